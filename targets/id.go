package targets

import (
	"fmt"
	"slices"
	"strings"
)

// A target id is a processor, and the settings that its code is built for: gfx90a:sramecc+:xnack-.
// A setting that is left out may have either value. The settings bear on no budget, but code for
// gfx90a:xnack- and for gfx90a:xnack+ differs, so the two are different targets.

// cutSettings splits an id that is in lower case. The settings come back in LLVM's order, each after a colon.
func cutSettings(id string) (processor, settings string, err error) {
	processor, rest, found := strings.Cut(id, ":")
	if !found {
		return processor, "", nil
	}
	list := strings.Split(rest, ":")
	slices.Sort(list)
	for i, setting := range list {
		if !slices.Contains([]string{"sramecc+", "sramecc-", "xnack+", "xnack-"}, setting) {
			return processor, "", fmt.Errorf("unknown target %q; after the processor come only :sramecc and :xnack, each with + or -", id)
		}
		if i > 0 && setting[0] == list[i-1][0] {
			return processor, "", fmt.Errorf("the target %q has a setting twice", id)
		}
	}
	return processor, ":" + strings.Join(list, ":"), nil
}

// ID is [Target.Name] with the settings that the target was looked up with, such as gfx90a:xnack-.
func (t Target) ID() string { return t.name + t.settings }

// Selects reports whether a target that a user gave as a filter takes in another. A processor alone
// selects all its variants, and gfx90a:xnack- only those with that setting.
func Selects(pattern, id string) bool {
	if pattern == id {
		return true
	}
	wanted := strings.Split(strings.ToLower(pattern), ":")
	have := strings.Split(strings.ToLower(id), ":")
	lacks := func(setting string) bool { return !slices.Contains(have[1:], setting) }
	return isSameProcessor(wanted[0], have[0]) && !slices.ContainsFunc(wanted[1:], lacks)
}
