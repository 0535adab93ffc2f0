package review

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/checker"
	"github.com/occubench/occubench/internal/corpus"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/runner"
	"github.com/occubench/occubench/internal/verdict"
	"github.com/occubench/occubench/reports"
)

// Check says which of the scheduler's invariants a change is held to.
type Check struct {
	Rules   []string // none for no check
	Include []string // narrows the measured files
	// MinCoverage is as for [checker.Config].
	MinCoverage float64
	Note        func(format string, args ...any)
}

// AddTo checks head on each corpus, and adds to a report the violations that base does not have too.
func (c Check) AddTo(ctx context.Context, r *reports.Report, plans []runner.Plan, base, head engine.Engine) {
	if len(c.Rules) == 0 {
		return
	}
	tried := false
	for _, p := range plans {
		files, err := c.files(p)
		if err != nil {
			r.NotChecked = append(r.NotChecked, err.Error())
			continue
		}
		tried = true
		c.Note("Checking %s for %s", p.Run.Corpus, strings.Join(c.Rules, ", "))
		result, err := checker.Run(ctx, files, head, base, checker.Config{
			Targets: p.Run.Targets, Rules: c.Rules, Options: p.EngineOptions(), Launches: p.Launches, Jobs: p.Jobs, Dir: "bench-reproducers", MinCoverage: c.MinCoverage,
		})
		if err != nil {
			r.Problem = errors.Join(r.Problem, fmt.Errorf("checking %s: %w", p.Run.Corpus, err))
			continue
		}
		AddCheck(r, result)
		if len(result.Violations) > 0 {
			r.Reproduce = append(r.Reproduce, checkCommand(p.Run, result))
		}
	}
	if !tried {
		AddCheck(r, record.CheckResult{})
	}
}

// files returns the measured files that are to be checked.
func (c Check) files(p runner.Plan) (*corpus.Corpus, error) {
	if p.Run.RunLines {
		return nil, fmt.Errorf("%s is measured by its RUN lines, which the check does not follow", p.Run.Corpus)
	}
	if len(c.Include) == 0 {
		return p.Files, nil
	}
	wanted, err := corpus.Open(p.Run.CorpusPath, c.Include)
	if err != nil {
		return nil, err
	}
	wanted.Files = slices.DeleteFunc(wanted.Files, func(f corpus.File) bool {
		_, measured := slices.BinarySearchFunc(p.Files.Files, f, func(a, b corpus.File) int { return cmp.Compare(a.Path, b.Path) })
		return !measured
	})
	if len(wanted.Files) == 0 {
		return nil, fmt.Errorf("no measured file of %s matches check.include", p.Run.Corpus)
	}
	return wanted, nil
}

// AddCheck makes a check's findings part of a report. A check that could judge too little keeps the report from passing.
func AddCheck(r *reports.Report, result record.CheckResult) {
	r.Violations = append(r.Violations, result.Violations...)
	r.NotChecked = append(r.NotChecked, reports.DescribeUnchecked(result)...)
	switch {
	case verdict.OfCheck(result) != verdict.CannotTell:
	case result.Checked == 0:
		r.Problem = errors.Join(r.Problem, errors.New("no function could be checked against the scheduler's invariants"))
	default:
		r.Problem = errors.Join(r.Problem, errors.New(strings.Join(result.Shortfalls, "; ")))
	}
}
