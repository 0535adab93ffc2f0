package llc

import (
	"slices"
	"strings"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/engine/internal/input"
	"github.com/occubench/occubench/internal/runline"
)

// forInput returns the engine with the flags of the input's RUN line, if it has one, and the input
// without them. The engine's own flags win, since they are what is being tried; features add up.
func (e *Engine) forInput(in engine.Input) (*Engine, engine.Input, error) {
	text, flags, err := runline.CutFlags(in.Content)
	if err != nil {
		return e, in, input.Failure("%v", err)
	}
	in.Content = text
	flags = slices.DeleteFunc(flags, func(flag string) bool {
		name := runline.Name(flag)
		return name != "mattr" && slices.ContainsFunc(e.flags, func(own string) bool { return isSameFlag(runline.Name(own), name) })
	})
	if len(flags) == 0 {
		return e, in, nil
	}
	// A wrapper's own arguments have to stay first. So the engine's features are given again, to come last.
	if e.features != "" && slices.ContainsFunc(flags, func(flag string) bool { return runline.Name(flag) == "mattr" }) {
		flags = append(flags, "-mattr="+strings.TrimPrefix(e.features, ","))
	}
	extended := *e
	extended.flags, extended.features = slices.Concat(e.flags, flags), ""
	extended.identity.Command += " " + strings.Join(flags, " ") // by which llc's answers about itself are kept
	if err := extended.readFlags(); err != nil {
		return e, in, input.Failure("its RUN line: %v", err)
	}
	return &extended, in, nil
}

func isSameFlag(a, b string) bool {
	isLevel := func(name string) bool { return len(name) == 2 && name[0] == 'O' }
	return a == b || isLevel(a) && isLevel(b)
}
