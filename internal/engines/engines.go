// Package engines turns the strings that users give into engines.
package engines

import (
	"context"
	"debug/buildinfo"
	"os/exec"
	"time"

	"github.com/kballard/go-shellquote"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/engine/llc"
	"github.com/occubench/occubench/engine/native"
)

const modulePath = "github.com/occubench/occubench"

// Open returns the engine that a string names. Its first word is "native", another
// build of bench, or an llc; the rest are its flags.
func Open(ctx context.Context, command string, timeout time.Duration) (engine.Engine, error) {
	if words, _ := shellquote.Split(command); len(words) > 0 {
		if words[0] == "native" {
			return asEngine(native.Open(ctx, command, timeout))
		}
		if path, err := exec.LookPath(words[0]); err == nil && isBench(path) {
			return asEngine(openOtherBuild(ctx, path, command, timeout))
		}
	}
	return asEngine(llc.Open(ctx, command, timeout))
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
