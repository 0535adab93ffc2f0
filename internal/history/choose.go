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
	all, err := h.Targets(ctx)
	if err != nil || slices.Contains(all, wanted) {
		return wanted, err
	}
	var patterns []string
	if wanted != "" {
		patterns = []string{wanted}
	}
	if err := checkTargets(line.String(), all, patterns); err != nil {
		return "", err
	}
	selected := selectTargets(all, patterns)
	if len(selected) > 1 {
		return "", fmt.Errorf("there is more than one target; choose with --target: %s", strings.Join(selected, ", "))
	}
	return selected[0], nil
}

// selectTargets returns those that any of the patterns selects, or all if there is none.
func selectTargets(all, patterns []string) []string {
	return slices.DeleteFunc(slices.Clone(all), func(id string) bool {
		selects := func(pattern string) bool { return targets.Selects(pattern, id) }
		return len(patterns) > 0 && !slices.ContainsFunc(patterns, selects)
	})
}

// checkTargets fails if some history has no target, or if a pattern selects none, which would hide results in silence.
func checkTargets(history string, all, patterns []string) error {
	if len(all) == 0 {
		return notFound("%s has only revisions that do not build", history)
	}
	for _, pattern := range patterns {
		if len(selectTargets(all, []string{pattern})) == 0 {
			return notFound("%s has no results for %s; --target can be %s", history, pattern, strings.Join(all, ", "))
		}
	}
	return nil
}
