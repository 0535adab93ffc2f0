package unattended

import (
	"bufio"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"golang.org/x/sys/unix"
)

// moment is a point in a command's work at which a fault can strike.
type moment struct {
	at   string // one of the constants below, or what a script calls it
	text string // a statement, or the arguments of git
	pid  int    // of the git or build step that waits here, or 0
}

const (
	atStatement = "statement"
	atCommit    = "commit"
	atFile      = "file"
	atWebhook   = "webhook"
	atGit       = "git"
	atStep      = "step"
)

// nameOfNight tells the question whether tonight has been announced from that about all earlier nights.
var nameOfNight = regexp.MustCompile(`nightly-kernels-[0-9a-f]{12}`)

// nightPhase follows a nightly from one moment to the next. The release is built and measured amid the reporting.
func nightPhase(phase string, m moment) string {
	says := func(words string) bool { return strings.Contains(m.text, words) }
	switch {
	case m.at == atGit && says(" init "):
		return "fetch"
	case m.at == atStep, m.at == atGit && (says(" checkout ") || says(" worktree ")):
		return "build"
	case m.at == atStatement && phase == "build":
		return "measure"
	case phase == "measure" && (says("history_lines") || m.at == atFile):
		return "report"
	case phase == "report" && says("announced") && nameOfNight.MatchString(m.text), m.at == atWebhook:
		return "announce"
	}
	return phase
}

// writeScripts makes git and the build stop at their moments. Without $MOMENTS they do not.
func (s *site) writeScripts(realGit string) {
	for name, body := range map[string]string{
		"moment":                `[ -z "$MOMENTS" ] || { echo "$*" >"$MOMENTS/ask"; read -r answer <"$MOMENTS/answer"; }`,
		"git":                   `[ -z "$MOMENTS" ] || moment git $$ "$*"; exec ` + realGit + ` "$@"`,
		"reference-transaction": `[ "$1" != prepared ] || moment locked-refs $PPID`,
		"smudge":                `moment checkout $PPID; exec cat`,
		// The pause lets the receiving git begin its file.
		"pack-objects": `"$@" | { dd bs=1 count=100 status=none; [ -z "$MOMENTS" ] || sleep 0.05; moment pack $PPID; cat; }`,
	} {
		writeFile(filepath.Join(s.tools, name), "#!/bin/sh\n"+body+"\n")
	}
	writeFile(filepath.Join(s.tools, "gitconfig"), fmt.Sprintf(
		"[core]\nhooksPath = %q\n[filter \"slow\"]\nsmudge = smudge\n[uploadpack]\npackObjectsHook = pack-objects\n[fetch]\nunpackLimit = 1\n", s.tools))
}

// listenToScripts serves the script moment, through two named pipes in dir.
func listenToScripts(dir string, reach func(moment)) (stop func()) {
	open := func(name string) *os.File {
		must(0, unix.Mkfifo(filepath.Join(dir, name), 0o600))
		return must(os.OpenFile(filepath.Join(dir, name), os.O_RDWR, 0))
	}
	ask, answer := open("ask"), open("answer")
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		for lines := bufio.NewScanner(ask); lines.Scan(); {
			m := moment{text: lines.Text()}
			must(fmt.Sscan(m.text, &m.at, &m.pid))
			reach(m)
			answer.WriteString("\n")
		}
	}()
	return func() {
		ask.Close()
		<-stopped
		os.RemoveAll(dir)
		answer.Close()
	}
}

// watchFolder makes a moment of each name that comes into a folder.
func watchFolder(dir string, reach func(moment)) (stop func()) {
	fd := must(unix.InotifyInit1(unix.IN_CLOEXEC | unix.IN_NONBLOCK))
	must(unix.InotifyAddWatch(fd, dir, unix.IN_CREATE|unix.IN_MOVED_TO))
	events := os.NewFile(uintptr(fd), "inotify")
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		oneEvent := make([]byte, unix.SizeofInotifyEvent+48)
		for {
			if _, err := events.Read(oneEvent); err != nil {
				return
			}
			reach(moment{at: atFile})
		}
	}()
	return func() {
		events.Close()
		<-stopped
	}
}
