package experiment

// On a shared server, someone else may have stored a run's command, and even to ask for its version runs it.
// Nothing in the database can vouch for it, since whoever stored the command also stored its fingerprint.
// So we decide from what is on this machine alone.

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"github.com/occubench/occubench/internal/inputfile"
	"github.com/occubench/occubench/internal/runline"
)

// Trust says which stored commands may be run unasked. Its zero value allows only an installed llc.
type Trust struct {
	OwnDatabase bool     // nobody but the user can write to the database, so all may
	Configured  []string // the commands of the engines in the user's bench.toml
	Home        string   // where [Remember] notes the commands that the user has run
}

// Allows reports whether a stored command may be run from the working folder.
func (t Trust) Allows(command string) bool {
	if t.OwnDatabase || slices.Contains(t.Configured, command) || isInstalledLLC(command) {
		return true
	}
	note, found := notePath(t.Home, command)
	_, err := os.Stat(note)
	return found && err == nil
}

// Remember notes that the user has chosen to run a command, so that experiments may run it again.
func Remember(home, command string) error {
	note, found := notePath(home, command)
	if !found || isInstalledLLC(command) {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(note), 0o700); err != nil {
		return err
	}
	return os.WriteFile(note, nil, 0o600)
}

// notePath names an empty file for what a command means here. From another folder, "./llc" or "sh wrap" is another program.
func notePath(home, command string) (path string, found bool) {
	words, err := shellquote.Split(command)
	if err != nil || len(words) == 0 || home == "" {
		return "", false
	}
	program, err := exec.LookPath(words[0])
	if err != nil {
		return "", false
	}
	folder := ""
	if !filepath.IsAbs(program) || runline.CheckHarmless(words[1:]) != nil {
		folder, err = os.Getwd()
	}
	digest := inputfile.Hash(fmt.Appendf(nil, "%q %q %q", program, words[1:], folder))
	return filepath.Join(home, "known-engines", digest), err == nil
}

var llcName = regexp.MustCompile(`^llc(-[\d.]+)?$`)

// isInstalledLLC reports whether a command is an llc on PATH or under /usr or /opt, with flags that only choose code.
// Any other file of that name may have come with a checkout, or lie in a folder that others can write to.
func isInstalledLLC(command string) bool {
	words, err := shellquote.Split(command)
	if err != nil || len(words) == 0 {
		return false
	}
	program, name := words[0], filepath.Base(words[0])
	onPath, err := exec.LookPath(name)
	isOnPath := err == nil && (program == name || program == onPath)
	isSystems := program == filepath.Clean(program) && (strings.HasPrefix(program, "/usr/") || strings.HasPrefix(program, "/opt/"))
	return llcName.MatchString(name) && (isOnPath || isSystems) && runline.CheckHarmless(words[1:]) == nil
}
