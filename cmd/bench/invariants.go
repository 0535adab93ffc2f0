package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/engine/check"
	"github.com/occubench/occubench/internal/checker"
	"github.com/occubench/occubench/internal/config"
	"github.com/occubench/occubench/internal/corpus"
	"github.com/occubench/occubench/internal/exchange"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/review"
	"github.com/occubench/occubench/internal/runner"
	"github.com/occubench/occubench/reports"
)

// invariants is the check whose new violations join a report.
type invariants struct {
	list    string
	rules   []string // none for no check
	include []string
}

func (v *invariants) addFlags(cmd *cobra.Command) {
	cmd.Flags().StringVar(&v.list, "check", "", "also report new violations of the rules in `LIST`, or all, or none (default as in bench.toml)")
}

func (v *invariants) configure(file *config.File) (err error) {
	v.include = file.Check.Include
	switch list := cmp.Or(v.list, strings.Join(file.Check.Rules, ",")); list {
	case "", "none":
	case "all":
		v.rules, err = check.SelectRules(nil)
	default:
		v.rules, err = check.SelectRules(strings.Split(list, ","))
	}
	return err
}

// addViolations checks head on each corpus, and adds what base does not have too.
func (a *app) addViolations(ctx context.Context, r *reports.Report, v invariants, plans []runner.Plan, base, head engine.Engine) {
	if len(v.rules) == 0 {
		return
	}
	checked := false
	for _, p := range plans {
		files := p.Files
		if len(v.include) > 0 {
			var err error
			if files, err = v.narrow(p); err != nil {
				r.NotChecked = append(r.NotChecked, err.Error())
				continue
			}
		}
		a.note("Checking %s for %s", p.Run.Corpus, strings.Join(v.rules, ", "))
		result, err := checker.Run(ctx, files, head, base, checker.Config{
			Targets: p.Run.Targets, Rules: v.rules, Options: p.EngineOptions(), Jobs: p.Jobs, Dir: "bench-reproducers",
		})
		if checked = true; err != nil {
			r.Problem = errors.Join(r.Problem, fmt.Errorf("checking %s: %w", p.Run.Corpus, err))
			continue
		}
		if r.AddCheck(result); len(result.Violations) > 0 {
			r.Reproduce = append(r.Reproduce, review.CheckCommand(p.Run, result))
		}
	}
	if !checked {
		r.AddCheck(record.CheckResult{})
	}
}

// narrow returns the measured files that are to be checked.
func (v invariants) narrow(p runner.Plan) (*corpus.Corpus, error) {
	wanted, err := corpus.Open(p.Run.CorpusPath, v.include)
	if err == nil {
		wanted.Files = slices.DeleteFunc(wanted.Files, func(f corpus.File) bool {
			_, measured := slices.BinarySearchFunc(p.Files.Files, f, func(a, b corpus.File) int { return cmp.Compare(a.Path, b.Path) })
			return !measured
		})
		if len(wanted.Files) == 0 {
			err = fmt.Errorf("no measured file of %s matches check.include", p.Run.Corpus)
		}
	}
	return wanted, err
}

func addViolationsFrom(r *reports.Report, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	result, err := exchange.ReadCheck(file, path)
	if err == nil {
		r.AddCheck(result)
	}
	return err
}
