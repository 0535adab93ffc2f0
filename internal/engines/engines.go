// Package engines turns the strings that users give into engines.
package engines

import (
	"context"
	"debug/buildinfo"
	"io"
	"os/exec"
	"strings"
	"time"

	"github.com/kballard/go-shellquote"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/engine/built"
	"github.com/occubench/occubench/engine/llc"
	"github.com/occubench/occubench/engine/native"
)

const modulePath = "github.com/occubench/occubench"

// Open returns the engine that a string names. Its first word is "native", "built",
// another build of bench, or an llc; the rest are its flags.
func Open(ctx context.Context, command string, timeout time.Duration) (engine.Engine, error) {
	if words, _ := shellquote.Split(command); len(words) > 0 {
		if words[0] == engine.BuiltCommand {
			return asEngine(built.Open(ctx, command, timeout))
		}
		if words[0] == "native" {
			return asEngine(native.Open(ctx, command, timeout))
		}
		if path, err := exec.LookPath(words[0]); err == nil && isBench(path) {
			return asEngine(openOtherBuild(ctx, path, command, timeout))
		}
	}
	return asEngine(llc.Open(ctx, command, timeout))
}

// HashFlags hashes an engine's flags and the files that they name, without opening it.
func HashFlags(digest io.Writer, command string) error {
	words, err := shellquote.Split(command)
	if err != nil || len(words) == 0 {
		return err
	}
	for i, word := range words {
		// The native engine's back end is a command within the command.
		backEnd, found := strings.CutPrefix(strings.TrimLeft(word, "-"), "llc=")
		if i > 0 && (words[i-1] == "--llc" || words[i-1] == "-llc") {
			backEnd, found = word, true
		}
		if !found {
			continue
		}
		if err := HashFlags(digest, backEnd); err != nil {
			return err
		}
	}
	return llc.HashFlags(digest, words[1:])
}

func asEngine(e engine.Engine, err error) (engine.Engine, error) {
	if err != nil {
		return nil, err
	}
	return e, nil
}

func isBench(path string) bool {
	info, err := buildinfo.ReadFile(path)
	return err == nil && info.Main.Path == modulePath
}
