// Package reduce cuts a function down with llvm-reduce for as long as it shows its loss between two
// engines, and writes the result as a test for LLVM's lit, with a report.
package reduce

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/engine/llc"
	"github.com/occubench/occubench/internal/disk"
	"github.com/occubench/occubench/internal/experiment"
	"github.com/occubench/occubench/internal/inputfile"
	"github.com/occubench/occubench/reports"
)

// Request says how to reduce.
type Request struct {
	Dir      string        // for the test and the report
	Metric   string        // from [ParseMetric]; empty for the main loss
	Reducer  string        // the llvm-reduce to use; empty to look for one
	Time     time.Duration // for the search; 0 for no limit
	Jobs     int
	Progress func(format string, args ...any)
}

var (
	errTimeUp      = errors.New("the time was up")
	errInterrupted = errors.New("it was interrupted")
)

// Run reduces the subject, and writes the test and the report. If ctx ends during the search, it writes the best so far.
func Run(ctx context.Context, s *experiment.Subject, request Request) (reports.Reduction, error) {
	lost, err := lossOf(s, request.Metric)
	if err != nil {
		return reports.Reduction{}, err
	}
	tool, err := findReducer(ctx, request.Reducer, s.Older())
	if err != nil {
		return reports.Reduction{}, err
	}
	if err := os.MkdirAll(request.Dir, 0o777); err != nil {
		return reports.Reduction{}, err
	}
	scratch, err := disk.NewScratch("")
	if err != nil {
		return reports.Reduction{}, err
	}
	defer scratch.Remove()
	j, err := newJudge(ctx, s, lost)
	if err != nil {
		return reports.Reduction{}, err
	}
	original := j.best
	r := reports.Reduction{
		Target: s.Head.Options.Target.Name(), File: s.Input.Name, Function: s.Function, Metric: lost.name(), Reducer: tool.version,
		InstructionsBefore: original.instructions,
		Test:               filepath.Join(request.Dir, "reduced"+inputfile.Extension(s.Input.Format)),
		Report:             filepath.Join(request.Dir, "report.md"),
	}

	x := &search{judge: j, reducer: tool, dir: scratch.Path, jobs: request.Jobs}
	ended := x.runShowingProgress(ctx, request)
	best, tries := j.state()
	switch {
	case ended == nil && x.failure != nil && best.instructions == original.instructions:
		return r, fmt.Errorf("nothing was reduced: %w", x.failure)
	case ended == nil:
		r.Ended = "nothing more could be removed"
	case errors.Is(ended, errTimeUp), errors.Is(ended, errInterrupted):
		r.Ended = ended.Error()
	default:
		return r, ended
	}
	if x.failure != nil {
		r.Notes = append(r.Notes, fmt.Sprintf("A part of the search was lost, since %v.", x.failure))
	}
	r.InstructionsAfter, r.Tries = best.instructions, tries
	r.Base = reports.ReducedSide{Run: s.Base.Run, Engine: identityOf(s.Base), Before: s.Base.Result, After: best.base}
	r.Head = reports.ReducedSide{Run: s.Head.Run, Engine: identityOf(s.Head), Before: s.Head.Result, After: best.head}
	err = write(context.WithoutCancel(ctx), &r, s, lost, best)
	return r, err
}

// newJudge starts from the input as plain llc has to get it, which is without its pin if the runs dropped that.
func newJudge(ctx context.Context, s *experiment.Subject, lost loss) (*judge, error) {
	options := s.Base.Options
	options.Retarget = options.Retarget || s.Head.Options.Retarget
	_, content, err := llc.ByHand(s.Base.Engine.Identity(), s.Input, options)
	if err != nil {
		return nil, err
	}
	j := &judge{subject: s, loss: lost, verdicts: map[[sha256.Size]byte]bool{}}
	start := time.Now()
	var shown bool
	j.best, shown, err = j.measure(ctx, content)
	if err != nil {
		return nil, err
	}
	if !shown {
		return nil, errors.New("the loss does not show each time that the function is compiled")
	}
	if s.Input.Format == engine.MIR {
		j.checksLiveness, err = s.Base.Engine.VerifiesLiveness(ctx, j.best.Input, s.Base.Options)
		if err != nil {
			return nil, err
		}
	}
	// A candidate is smaller than the function, so one that takes far longer has sent llc into a loop.
	patience := time.Minute + 10*time.Since(start)
	for _, side := range []*experiment.Side{s.Base, s.Head} {
		side.Options.Timeout = min(patience, cmp.Or(side.Options.Timeout, patience))
	}
	return j, nil
}

// runShowingProgress returns errInterrupted if ctx ends.
func (s *search) runShowingProgress(ctx context.Context, request Request) error {
	const progressInterval = 10 * time.Second
	original, _ := s.state()
	request.Progress("Reducing %d instructions with %s, for as long as the head's %s is worse. Ctrl-C keeps the best so far.",
		original.instructions, s.reducer.path, s.loss.name())
	start, done := time.Now(), make(chan error)
	go func() { done <- s.run(ctx, request.Time) }()
	ticker := time.NewTicker(progressInterval)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			best, tries := s.state()
			request.Progress("%v: %d of %d instructions left after %d attempts", time.Since(start).Round(time.Second), best.instructions, original.instructions, tries)
		case err := <-done:
			if ctx.Err() != nil {
				return errInterrupted
			}
			return err
		}
	}
}

// write leaves the reduced input behind even if no test can be made of it, since it took long to find.
func write(ctx context.Context, r *reports.Reduction, s *experiment.Subject, lost loss, best candidate) error {
	if best.Format == engine.MIR {
		// llvm-reduce writes MIR as llc does, with all that llc cannot read back.
		mended, _, err := s.Base.Engine.Mend(ctx, best.Input, s.Base.Options)
		if err == nil {
			best.Input = mended
		}
	}
	if err := os.WriteFile(r.Test, best.Content, 0o666); err != nil {
		return err
	}
	if err := os.Remove(r.Report); err != nil && !errors.Is(err, os.ErrNotExist) {
		return err
	}
	test, err := makeTest(ctx, r, s, lost, best)
	if err != nil {
		return fmt.Errorf("%s holds the reduced input, but is no test: %w", r.Test, err)
	}
	if err := os.WriteFile(r.Test, []byte(test), 0o666); err != nil {
		return err
	}
	var report strings.Builder
	if err := reports.WriteReduction(&report, reports.Markdown, *r); err != nil {
		return err
	}
	return os.WriteFile(r.Report, []byte(report.String()), 0o666)
}
