package history

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/store"
	"github.com/occubench/occubench/targets"
)

// ErrNotFound is in the chain of an error that says that there is no such line, target or function.
var ErrNotFound = errors.New("not found")

type notFoundError struct{ error }

func (notFoundError) Is(other error) bool { return other == ErrNotFound }

func notFound(format string, args ...any) error { return notFoundError{fmt.Errorf(format, args...)} }

var lineFields = []struct {
	name string
	of   func(record.Line) string
}{
	{"series", func(l record.Line) string { return l.Series }},
	{"corpus", func(l record.Line) string { return l.Corpus }},
	{"depth", func(l record.Line) string { return string(l.Depth) }},
}

// matchLines returns the lines that have the fields which are set in want. It fails if there is none.
func matchLines(ctx context.Context, db *store.Store, want record.Line) ([]record.Line, error) {
	lines, err := db.Lines(ctx)
	if err != nil {
		return nil, err
	}
	if len(lines) == 0 {
		return nil, notFound("no series has a finished run yet; give bench run or bench import a --series")
	}
	for _, field := range lineFields {
		wanted, choices := field.of(want), distinct(lines, field.of)
		lines = slices.DeleteFunc(lines, func(l record.Line) bool { return wanted != "" && field.of(l) != wanted })
		if len(lines) == 0 {
			return nil, notFound("there is no history for the %s %q; --%[1]s can be %[3]s", field.name, wanted, strings.Join(choices, ", "))
		}
	}
	return lines, nil
}

// ChooseLine is matchLines for exactly one.
func ChooseLine(ctx context.Context, db *store.Store, want record.Line) (record.Line, error) {
	lines, err := matchLines(ctx, db, want)
	if err != nil {
		return record.Line{}, err
	}
	for _, field := range lineFields {
		if choices := distinct(lines, field.of); len(choices) > 1 {
			return record.Line{}, fmt.Errorf("there is more than one %s; choose with --%[1]s: %s", field.name, strings.Join(choices, ", "))
		}
	}
	return lines[0], nil
}

func distinct[T any](items []T, field func(T) string) (values []string) {
	for _, item := range items {
		values = append(values, field(item))
	}
	slices.Sort(values)
	return slices.Compact(values)
}

// chooseTarget returns the line's name for the wanted target, or its only one.
func chooseTarget(ctx context.Context, h *store.History, line record.Line, wanted string) (string, error) {
	choices, err := h.Targets(ctx)
	switch {
	case err != nil:
		return "", err
	case len(choices) == 0:
		return "", notFound("%s has only revisions that do not build", line)
	case wanted == "" && len(choices) == 1:
		return choices[0], nil
	case wanted == "":
		return "", fmt.Errorf("there is more than one target; choose with --target: %s", strings.Join(choices, ", "))
	case slices.Contains(choices, wanted):
		return wanted, nil
	}
	selected := slices.DeleteFunc(slices.Clone(choices), func(id string) bool { return !targets.Selects(wanted, id) })
	if len(selected) == 1 {
		return selected[0], nil
	}
	if len(selected) > 1 {
		return "", fmt.Errorf("there is more than one target for %s; choose with --target: %s", wanted, strings.Join(selected, ", "))
	}
	return "", notFound("%s has no results for %s; --target can be %s", line, wanted, strings.Join(choices, ", "))
}
