package corpus

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/occubench/occubench/internal/inputfile"
	"github.com/occubench/occubench/internal/runline"
	"github.com/occubench/occubench/targets"
)

// Skipped is the error for a file that is sound, but not to be measured.
type Skipped struct{ error }

// RunLines says what became of the RUN lines of a corpus.
type RunLines struct {
	Targets        []string // that they name, in order
	Used, Unusable int
}

// ByRunLines returns a corpus with a file for each distinct way in which a test's RUN lines compile it, pinned to that
// line's processor. The filter, unless it is empty, chooses among processors. A test without a line that can be
// followed stays, under the first target, so that it gets a row which says why.
func (c *Corpus) ByRunLines(filter []string) (*Corpus, RunLines, error) {
	var (
		found      RunLines
		files, odd []File
		named      = map[string]bool{}
	)
	for _, f := range c.Files {
		variants, err := f.variants(filter, &found)
		if err != nil {
			f.problem = err
			odd = append(odd, f)
		}
		for _, v := range variants {
			named[v.Target] = true
		}
		files = append(files, variants...)
	}
	if len(files) == 0 {
		return nil, found, noRunLine(c.Name, filter, odd)
	}
	found.Targets = slices.Sorted(maps.Keys(named))
	for _, f := range odd {
		// A file that cannot be read may have been for any target, and has failed on each.
		for _, target := range found.Targets {
			f.Target = target
			files = append(files, f)
			if _, skipped := errors.AsType[Skipped](f.problem); skipped {
				break
			}
		}
	}
	slices.SortFunc(files, func(a, b File) int { return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Target, b.Target)) })
	return &Corpus{Name: c.Name, Files: files, IsLoneFile: c.IsLoneFile}, found, nil
}

func noRunLine(name string, filter []string, odd []File) error {
	err := fmt.Errorf("no RUN line in %q can be followed", name)
	if len(filter) > 0 {
		err = fmt.Errorf("%w for %s", err, strings.Join(filter, " or "))
	}
	if len(odd) > 0 {
		err = fmt.Errorf("%w; %s: %w", err, odd[0].Path, odd[0].problem)
	}
	return err
}

// variants returns none, and no error, for a test that is only for other processors.
func (f File) variants(filter []string, found *RunLines) (variants []File, err error) {
	in, err := f.Read()
	if err != nil {
		return nil, err
	}
	why, anyUsable := errors.New("it has no RUN line"), false
	for _, c := range slices.Backward(runline.Parse(in.Content)) {
		target, unknown := targets.Lookup(cmp.Or(c.Processor, "generic"))
		if unusable := cmp.Or(c.Unusable, unknown); unusable != nil {
			why = fmt.Errorf("no RUN line can be followed; line %d: %w", c.Line, unusable)
			found.Unusable++
			continue
		}
		anyUsable = true
		if len(filter) > 0 && !slices.ContainsFunc(filter, target.Is) {
			continue
		}
		found.Used++
		v := f
		v.Target, v.flags = target.Name(), slices.Sorted(slices.Values(c.Flags))
		if slices.ContainsFunc(c.Flags, func(flag string) bool { return isRepeated(c.Flags, flag) }) {
			v.flags = c.Flags // the later one wins, so their order matters
		}
		isSame := func(other File) bool { return other.Target == v.Target && slices.Equal(other.flags, v.flags) }
		if !slices.ContainsFunc(variants, isSame) {
			variants = append(variants, v)
		}
	}
	if !anyUsable {
		return nil, Skipped{why}
	}
	nameVariants(variants)
	return variants, nil
}

func isRepeated(flags []string, flag string) bool {
	return slices.ContainsFunc(flags, func(other string) bool { return other != flag && runline.Name(other) == runline.Name(flag) })
}

// nameVariants tells those of one target apart by the flags that they do not all have.
func nameVariants(variants []File) {
	taken := map[[2]string]bool{}
	for i := range variants {
		v := &variants[i]
		isCommon := func(flag string) bool {
			return !slices.ContainsFunc(variants, func(other File) bool { return other.Target == v.Target && !slices.Contains(other.flags, flag) })
		}
		name := inputfile.Variant(v.Path, slices.DeleteFunc(slices.Clone(v.flags), isCommon))
		if taken[[2]string{v.Target, name}] { // they differ only in their order
			name = inputfile.Variant(v.Path, v.flags)
		}
		v.Path, taken[[2]string{v.Target, name}] = name, true
	}
}

// Pairs counts the file-target pairs of a run.
func (c *Corpus) Pairs(targets []string) (pairs int) {
	for _, f := range c.Files {
		pairs += len(f.TargetsAmong(targets))
	}
	return pairs
}

// TargetsAmong returns those of a run's targets that the file is measured for.
func (f File) TargetsAmong(targets []string) []string {
	if f.Target == "" {
		return targets
	}
	return []string{f.Target}
}
