package bisect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/corpus"
	"github.com/occubench/occubench/internal/disk"
	"github.com/occubench/occubench/internal/inputfile"
	"github.com/occubench/occubench/internal/launch"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/runner"
	"github.com/occubench/occubench/internal/worktree"
)

const unbuilt = "does not build"

// runName is that of our own runs, which are in no series. It covers all that can be known
// of the engine without building it, since a later bisection trusts runs by this name.
func (b *bisection) runName() string {
	digest := worktree.BuildDigest(b.Engine, "")
	if b.Head.Engine.Built() { // its rows are read under their own launches
		digest = inputfile.Hash([]byte(digest + b.Launches.Digest()))
	}
	return fmt.Sprintf("bisect-%.8s", digest)
}

// isOtherBuild reports whether a nightly built a run in another way than the bisection's ends. A change
// of the build would pass for a commit's doing. If it lies between the ends, only today's build counts.
func (b *bisection) isOtherBuild(run record.Run, today string) bool {
	wanted := b.Head.Setup.Build
	if b.Base.Setup.Build != "" && wanted != "" && b.Base.Setup.Build != wanted {
		wanted = today
	}
	return wanted != "" && run.Setup.Build != "" && run.Setup.Build != wanted
}

// fileName is what the file is called in our own runs, where it is alone and not compressed.
// Built code is read whole, and keeps its name.
func (b *bisection) fileName() string {
	if b.Head.Engine.Built() {
		return b.HeadRow.File
	}
	name, _ := inputfile.CutCompression(path.Base(b.HeadRow.File))
	return name
}

// launches has the function launched in our own runs as it was in the head.
// The launch of built code may be what a commit changed.
func (b *bisection) launches() launch.Rules {
	if b.Head.Engine.Built() {
		return b.Launches
	}
	row := b.HeadRow
	if row.Status != engine.OK {
		row = b.BaseRow
	}
	row.File = b.fileName()
	return launch.Repeating(row)
}

func (b *bisection) inputHash() string { return cmp.Or(b.HeadRow.InputHash, b.BaseRow.InputHash) }

// recall reads the commits that this engine has been measured at, by a nightly or an earlier bisection.
func (b *bisection) recall(ctx context.Context) error {
	runs, err := b.db.Runs(ctx)
	if err != nil {
		return err
	}
	name, today := b.runName(), worktree.BuildDigest(b.Engine, "")
	for _, run := range runs {
		given := run.ID == b.Base.ID || run.ID == b.Head.ID
		ofSeries := run.Series == b.Head.Series && run.InSeries()
		i, file := slices.Index(b.commits, run.Source.Commit), b.HeadRow.File
		switch {
		case i < 0 || b.readings[i].value != "" || run.Source.Dirty || run.Depth != b.Head.Depth || run.Retarget != b.Head.Retarget:
			continue
		case run.Name == name:
			file = b.fileName()
		case !b.Engine.Made(run.Run) || b.isOtherBuild(run.Run, today) || !given && !ofSeries:
			continue
		}
		if run.Unbuilt {
			b.readings[i] = reading{run: run.ID, obstacle: unbuilt, recalled: true}
		} else if run.State == record.Finished {
			row, err := b.rowOf(ctx, run.Run, file)
			if err != nil {
				return err
			}
			if r := b.read(run.Run, row); r.value != "" && (row.InputHash == b.inputHash() || run.Engine.Built()) {
				b.readings[i] = r
			}
		}
	}
	return nil
}

// rowOf returns the function's row, or its file's, or the zero row.
func (b *bisection) rowOf(ctx context.Context, run record.Run, file string) (record.Row, error) {
	if run.Engine.Built() {
		return b.builtRowOf(ctx, run)
	}
	results, err := b.db.FileResults(ctx, run, b.HeadRow.Target, file)
	for _, row := range results.Rows {
		if row.Name == b.function || row.Name == "" {
			return row, err
		}
	}
	return record.Row{}, err
}

// builtRowOf finds the kernel wherever a commit has it, since it may have moved between the base and the head.
func (b *bisection) builtRowOf(ctx context.Context, run record.Run) (record.Row, error) {
	for _, place := range []record.Row{b.HeadRow, b.BaseRow} {
		results, err := b.db.FileResults(ctx, run, place.Target, place.File)
		if err != nil {
			return record.Row{}, err
		}
		for _, row := range results.Rows {
			if row.Name == cmp.Or(place.Name, b.function) || row.Name == "" {
				return row, nil
			}
		}
	}
	return record.Row{}, nil
}

// measure builds a commit, compiles the one file with it, and stores that as a run.
func (b *bisection) measure(ctx context.Context, i int) error {
	scratch, err := disk.NewScratch("")
	if err != nil {
		return err
	}
	defer scratch.Remove()
	dir := scratch.Path
	var files *corpus.Corpus
	if !b.Head.Engine.Built() {
		files, err = b.loneFile(ctx, dir)
	}
	if err != nil {
		return err
	}
	run, err := b.tree.Label(ctx, b.commits[i])
	if err != nil {
		return err
	}
	run.Name, run.Series, run.Source.Ancestry = b.runName(), "", nil
	run.Corpus, run.Targets, run.Depth, run.Retarget = b.Head.Corpus, []string{b.HeadRow.Target}, b.Head.Depth, b.Head.Retarget

	b.result.Builds++
	built, err := b.tree.Build(ctx, b.commits[i], b.Options.Timeout, worktree.Output{Path: b.Head.CorpusPath, Include: b.Head.Include})
	if failure, ok := errors.AsType[*worktree.BuildError](err); ok {
		fmt.Fprintf(b.Progress, "Stepping over it: %v\n", failure)
		return b.noteUnbuilt(ctx, i, run, failure.Cause)
	}
	if err == nil && files == nil {
		files, err = built.Kernels(b.Head.CorpusPath, b.Head.Include)
	}
	if err != nil {
		return err
	}
	options := engine.Options{Remats: true, Listings: true, Timeout: b.Options.Timeout, Memory: b.Options.Memory}
	summary, err := runner.Run(ctx, b.db, built.Engine, files, runner.Config{Run: run, Options: options, Launches: b.launches(), Jobs: 1, Origin: built.Origin("")})
	if err != nil && !errors.Is(err, runner.ErrNothingMeasured) {
		return err
	}
	row, err := b.rowOf(ctx, summary.Run, b.fileName())
	b.readings[i] = b.read(summary.Run, row)
	fmt.Fprintf(b.Progress, "%.12s: %s %s\n", b.commits[i], b.Metric, cmp.Or(b.readings[i].value, "not read, since "+b.readings[i].obstacle))
	return err
}

// noteUnbuilt records that a commit does not build, and stores that unless an earlier run says so.
func (b *bisection) noteUnbuilt(ctx context.Context, i int, run record.Run, cause string) error {
	if b.readings[i].recalled {
		b.readings[i] = reading{run: b.readings[i].run, obstacle: unbuilt}
		return nil
	}
	run.Engine.Command = b.Engine.Command
	run, err := b.db.Unbuilt(ctx, run, cause)
	b.readings[i] = reading{run: run.ID, obstacle: unbuilt}
	return err
}

// loneFile writes the input into dir, from the database or else from the corpus.
func (b *bisection) loneFile(ctx context.Context, dir string) (*corpus.Corpus, error) {
	in, err := b.db.InputWithLaunch(ctx, b.inputHash())
	if err != nil {
		in, err = b.readFromCorpus()
		if err != nil {
			return nil, fmt.Errorf("the database no longer has %s, and %w", b.HeadRow.File, err)
		}
	}
	if err := corpus.WriteInput(dir, b.fileName(), in.Content, in.Launches...); err != nil {
		return nil, err
	}
	return corpus.Open(filepath.Join(dir, b.fileName()), nil)
}

func (b *bisection) readFromCorpus() (engine.Input, error) {
	if b.Head.CorpusPath == "" {
		return engine.Input{}, errors.New("bench.toml does not say where its corpus is")
	}
	files, err := corpus.Open(b.Head.CorpusPath, nil)
	if err != nil {
		return engine.Input{}, err
	}
	for _, file := range files.Files {
		if file.Path == b.HeadRow.File {
			in, err := file.Read()
			if inputfile.Hash(in.Content) == b.inputHash() {
				in.Launches = nil // the run had no launch file
			}
			if err == nil && b.inputHash() != "" && launch.Hash(in) != b.inputHash() {
				err = errors.New("the corpus's copy has changed")
			}
			return in, err
		}
	}
	return engine.Input{}, errors.New("neither has the corpus")
}
