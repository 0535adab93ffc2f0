package inspect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/engine/built"
	"github.com/occubench/occubench/internal/config"
	"github.com/occubench/occubench/internal/corpus"
	"github.com/occubench/occubench/internal/inputfile"
	"github.com/occubench/occubench/internal/launch"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/text"
	"github.com/occubench/occubench/internal/verdict"
	"github.com/occubench/occubench/reports"
)

// Budget is the most machine code that is disassembled unasked. It takes a few seconds.
const Budget = 8 << 20

// Path is a file or folder to inspect.
type Path struct {
	Path   string
	Corpus string       // the name that a run of it would have
	Rules  launch.Rules // those of bench.toml that apply to it
}

// PathIn gives a path the rules that a run of it would have.
func PathIn(file *config.File, path string) Path {
	absolute, _ := filepath.Abs(path) // without a working folder, the path cannot be opened either
	name := filepath.Base(absolute)
	for _, c := range file.Corpora {
		if file.HasCorpus(c.Name, path) {
			name = c.Name
			break
		}
	}
	return Path{path, name, file.Launches.OfCorpus(name)}
}

// Request says what to inspect.
type Request struct {
	Paths     []Path
	Targets   []string // filters; none for all
	Include   []string // globs of files
	Functions []string // globs of names, mangled or not; one without a wildcard may be any part of a name

	// Disassemble lifts the budget. Needs lists figures that must be known: any that takes disassembly lifts it too.
	Disassemble bool
	Needs       []engine.Metric

	Judging verdict.Options // of which the limits and the ignores count
	Options engine.Options  // the limits of llvm-objdump
	Jobs    int

	budget int64 // in place of Budget, for tests
}

// NeedsCode reports whether a figure comes from a kernel's instructions, and not from its metadata.
func NeedsCode(m engine.Metric) bool {
	return m.Info().Role == engine.Part ||
		slices.Contains([]engine.Metric{engine.EstCycles, engine.Instructions, engine.LoopSpills, engine.LoopCopies, engine.LoopCycles}, m)
}

// Inspect returns a row for every kernel, and for every file that could not be read.
func Inspect(ctx context.Context, e *built.Engine, r Request) (result reports.Inspection, err error) {
	catalogs, corpora, err := r.survey(ctx)
	if err != nil {
		return result, err
	}
	if err := r.keepFunctions(catalogs); err != nil {
		return result, err
	}
	var files []*File
	for _, c := range catalogs {
		files = append(files, c.Files...)
	}
	if result.Warnings, err = r.readCode(ctx, e, files); err != nil {
		return result, err
	}
	prefixed := sharePaths(catalogs)
	for i, c := range catalogs {
		rows := c.takeRows(r.Paths[i].Rules)
		if len(r.Paths) == 1 && len(r.Functions)+len(r.Include)+len(r.Targets) == 0 {
			for _, rule := range r.Paths[i].Rules.Unused(rows) {
				result.Warnings = append(result.Warnings, fmt.Sprintf("the %s matches no kernel", rule))
			}
		}
		if check := r.checkLimits(r.Paths[i].Corpus, rows); check != nil {
			result.Limits = append(result.Limits, check)
		}
		for j := range rows {
			if rows[j].Status.IsFailure() && !r.Judging.Rules.Ignores(r.Paths[i].Corpus, rows[j].Key()) {
				result.Failures++
			}
		}
		for j := 0; prefixed && j < len(rows); j++ {
			rows[j].File = path.Join(folderOf(corpora[i]), rows[j].File)
		}
		if result.Rows == nil {
			result.Rows = rows // without a copy
		} else {
			result.Rows = append(result.Rows, rows...)
		}
	}
	if len(catalogs) > 1 {
		slices.SortStableFunc(result.Rows, func(a, b record.Row) int { return record.CompareRows(&a, &b) })
	}
	result.Warnings = append(result.Warnings, warnOfTwins(result.Rows)...)
	return result, nil
}

// checkLimits works on a copy, since its findings refer to the rows, which are yet to be sorted.
func (r Request) checkLimits(corpus string, rows []record.Row) *verdict.LimitCheck {
	if len(r.Judging.Limits) == 0 {
		return nil
	}
	return verdict.CheckLimits(record.RunResults{Run: record.Run{Corpus: corpus}, Rows: slices.Clone(rows)}, r.Judging)
}

// survey makes a catalog of each path. Copies count once within each, but not across them.
func (r Request) survey(ctx context.Context) (catalogs []*Catalog, corpora []*corpus.Corpus, err error) {
	var found, met []string
	for _, p := range r.Paths {
		if p.Path == "" {
			return nil, nil, errors.New("a path is empty")
		}
		c, err := corpus.OpenBuilt(p.Path, r.Include)
		if err != nil {
			return nil, nil, err
		}
		catalog, itsTargets, err := survey(ctx, c, r.Targets, r.Jobs)
		if err != nil {
			return nil, nil, err
		}
		catalogs, corpora = append(catalogs, catalog), append(corpora, c)
		found, met = append(found, catalog.Targets...), append(met, itsTargets...)
	}
	slices.Sort(met)
	return catalogs, corpora, checkFound(found, slices.Compact(met), r.Targets, corpora...)
}

// sharePaths reports whether two catalogs have a file of the same path.
func sharePaths(catalogs []*Catalog) bool {
	owner := map[string]*Catalog{}
	for _, c := range catalogs {
		for _, f := range c.Files {
			if cmp.Or(owner[f.Path], c) != c {
				return true
			}
			owner[f.Path] = c
		}
	}
	return false
}

// folderOf is the folder that the paths of a corpus start from, as the user gave it.
func folderOf(c *corpus.Corpus) string {
	if c.IsLoneFile {
		return filepath.Dir(c.Root)
	}
	return c.Root
}

// keepFunctions drops the kernels that no glob selects. A file that could not be read stays, since it may have had one.
func (r Request) keepFunctions(catalogs []*Catalog) error {
	if len(r.Functions) == 0 {
		return nil
	}
	unused := slices.Clone(r.Functions)
	selected := map[string]bool{}
	isLeftOut := func(k *kernel) bool {
		if _, known := selected[k.Name]; !known {
			matches := matcherOf(k.Name)
			selected[k.Name] = slices.ContainsFunc(r.Functions, matches)
			unused = slices.DeleteFunc(unused, matches)
		}
		return !selected[k.Name]
	}
	hasFailure := false
	for _, c := range catalogs {
		for _, f := range c.Files {
			f.kernels = slices.DeleteFunc(f.kernels, isLeftOut)
			hasFailure = hasFailure || f.problem != nil && f.problem.Status.IsFailure()
		}
	}
	if len(unused) > 0 && !hasFailure {
		return fmt.Errorf("no kernel matches --function %q", unused[0])
	}
	return nil
}

func matcherOf(symbol string) func(pattern string) bool {
	spellings := append(text.Spellings(symbol, ""), symbol)
	return func(pattern string) bool {
		return slices.ContainsFunc(spellings, func(name string) bool {
			isPart := !strings.ContainsAny(pattern, "*?") && strings.Contains(name, pattern)
			return isPart || engine.Launch{Function: pattern}.Selects(name)
		})
	}
}

func (r Request) readCode(ctx context.Context, e *built.Engine, files []*File) (warnings []string, err error) {
	size := MachineCode(files)
	isNeeded := r.Disassemble || slices.ContainsFunc(r.Needs, NeedsCode) ||
		slices.ContainsFunc(r.Judging.Limits, func(l verdict.Limit) bool { return NeedsCode(l.Metric) })
	fits := func(size int64) bool { return isNeeded || size <= cmp.Or(r.budget, Budget) }
	r.Options.Listings = false
	reader := CodeReader{Engine: e, Options: r.Options, Jobs: r.Jobs}
	if fits(MachineCode(behindAssembly(files))) {
		if err := reader.dropStaleAssembly(ctx, files); err != nil {
			return nil, err
		}
	}
	switch {
	case size == 0:
		return nil, nil
	case !e.Disassembles() && r.Disassemble:
		return nil, errors.New("--disassemble takes an llvm-objdump; install LLVM, or name one with --objdump")
	case e.LacksObjdump(), !e.Disassembles() && isNeeded:
		return []string{NoObjdumpWarning}, nil
	case !e.Disassembles():
		return nil, nil
	case !fits(size):
		return []string{fmt.Sprintf("there is %s of machine code, and only up to %s is disassembled unasked, %s; --disassemble gets them, and so does choosing less with --target or --function",
			humanize.IBytes(uint64(size)), humanize.IBytes(Budget), UnknownFigures)}, nil
	}
	troubles, err := reader.read(ctx, files)
	for _, trouble := range troubles {
		warnings = append(warnings, trouble+", "+UnknownFigures)
	}
	return warnings, err
}

func warnOfTwins(rows []record.Row) []string {
	var first *record.Row
	count := 0
	for i := range rows {
		if _, isTwin := inputfile.CutTwin(rows[i].File); isTwin {
			first = cmp.Or(first, &rows[i])
			count++
		}
	}
	if count == 0 {
		return nil
	}
	shared, _ := inputfile.CutTwin(first.File)
	return []string{fmt.Sprintf("%s share a target, a file and a name with a different one, such as %s in %s; the digest after # in the file tells these twins apart, and changes with their code",
		text.Count(count, "kernel"), text.Function(first.Name, 60), shared)}
}
