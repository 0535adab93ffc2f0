package llc

import (
	"context"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/engine/internal/input"
	"github.com/occubench/occubench/internal/mir"
)

// WithScheduler returns the same build with its scheduler on, and with further flags, which
// are not checked. It has no fingerprint.
func (e *Engine) WithScheduler(flags ...string) *Engine {
	other := *e
	other.flags = append(slices.DeleteFunc(slices.Clone(e.flags), func(flag string) bool {
		return strings.HasPrefix(strings.TrimLeft(flag, "-"), "enable-misched")
	}), flags...)
	words, _ := shellquote.Split(e.identity.Command) // it has been split once
	other.identity.Command = shellquote.Join(append(words[:1], other.flags...)...)
	other.schedulerOff, other.identity.Fingerprint = false, ""
	return &other
}

// Schedule runs only the scheduler over MIR. Errors are as for [Engine.Measure].
func (e *Engine) Schedule(ctx context.Context, in engine.Input, opts engine.Options) (Lowered, error) {
	return e.makeMIR(ctx, in, opts, (*job).schedule)
}

func (j *job) schedule() (string, error) {
	args, err := j.schedArgs()
	if err != nil {
		return "", err
	}
	out, err := j.runAdapting(args)
	if err != nil {
		return "", err
	}
	file, err := mir.Parse("llc's output", out.Stdout)
	if err != nil {
		return "", input.Failure("%v", err)
	}
	j.widenVCC(file)
	return string(file.Append(nil)), nil
}
