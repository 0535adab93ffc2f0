// Package checker applies the rules of package check to a corpus, and writes reproducers.
package checker

import (
	"context"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/engine/check"
	"github.com/occubench/occubench/internal/corpus"
	"github.com/occubench/occubench/internal/launch"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/targets"
)

// Config says what to check.
type Config struct {
	Targets  []string
	Rules    []string       // none for all
	Options  engine.Options // of which Retarget, Timeout and Memory count
	Launches launch.Rules
	Jobs     int
	// MinCoverage is the share of the functions that a rule applies to which it must judge.
	MinCoverage float64
	// NeedsEach also asks that each target, and each rule that Rules names, applies to enough functions.
	NeedsEach bool
	// Dir gets a folder for each violation, and is made only if there is one. If it is
	// empty, no reproducer is written.
	Dir string
	// Progress, if it is set, is called after each file and target, and never concurrently.
	Progress func(done, total int)
}

// Run checks an engine on a corpus. If base is not nil, violations that it has too are
// counted but not listed; it is run only where the head has some, or finds the input unfit. A file that cannot be
// checked does not stop the others.
func Run(ctx context.Context, c *corpus.Corpus, head, base engine.Engine, config Config) (result record.CheckResult, err error) {
	config.Options = engine.Options{Retarget: config.Options.Retarget, Timeout: config.Options.Timeout, Memory: config.Options.Memory}
	w := work{Config: config}
	w.Rules, err = check.SelectRules(config.Rules)
	if err != nil {
		return result, err
	}
	w.head, err = check.New(ctx, head, config.Options)
	if err != nil {
		return result, err
	}
	result.Engine = head.Identity()
	if base != nil {
		result.Base = base.Identity()
		w.base, err = check.New(ctx, base, config.Options)
		if err != nil {
			return result, err
		}
	}
	var items []*item
	for _, name := range config.Targets {
		opts := config.Options
		opts.Target, err = targets.Lookup(name)
		if err != nil {
			return result, err
		}
		for _, file := range c.Files {
			items = append(items, &item{file: file, target: name, opts: opts})
		}
	}

	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(max(1, config.Jobs))
	var finished int
	var lock sync.Mutex
	for _, it := range items {
		group.Go(func() error {
			if err := w.do(ctx, it); err != nil {
				return err
			}
			lock.Lock()
			defer lock.Unlock()
			finished++
			if config.Progress != nil {
				config.Progress(finished, len(items))
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return result, err
	}
	result = sum(result, w.Rules, items)
	result.Shortfalls = w.shortfalls(items, len(config.Rules) > 0)
	return result, nil
}

type work struct {
	Config
	head, base *check.Checker
}

// item is one file for one target.
type item struct {
	file     corpus.File
	target   string // as Config.Targets spells it
	opts     engine.Options
	findings []finding
}

// subject is what a verdict is about, within a file.
type subject struct{ rule, function string }

// finding is a verdict without the code behind it, which would fill the memory.
type finding struct {
	record.Violation
	outcome  check.Outcome
	obstacle check.Obstacle
	inBase   bool
}

func (w work) do(ctx context.Context, it *item) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	add := func(v check.Verdict) *finding {
		it.findings = append(it.findings, finding{outcome: v.Outcome, obstacle: v.Obstacle, Violation: record.Violation{
			Rule: v.Rule, Target: it.opts.Target.Name(), File: it.file.Path, Function: strings.Clone(v.Function), Detail: v.Detail, Pass: strings.Clone(v.Pass),
		}})
		return &it.findings[len(it.findings)-1]
	}
	in, err := it.file.Read()
	if err != nil {
		for _, rule := range w.Rules {
			add(check.Verdict{Rule: rule, Outcome: check.NotChecked, Obstacle: check.Unfit, Detail: err.Error()})
		}
		return nil
	}
	in.Launches = append(in.Launches, w.Launches.For(it.file.Path)...)
	verdicts, err := w.head.File(ctx, in, it.opts, w.Rules)
	if err != nil {
		return err
	}
	inBase, err := w.askBase(ctx, in, it.opts, verdicts)
	if err != nil {
		return err
	}
	for _, v := range verdicts {
		old := inBase[subject{v.Rule, v.Function}]
		if isUnfit(v) && (old.Outcome == check.Passed || old.Outcome == check.Violated) {
			v.Obstacle = check.Undecided // the base shows that the input is not to blame
		}
		if v.Outcome != check.Violated || excuses(old, v) {
			add(v).inBase = v.Outcome == check.Violated
			continue
		}
		v, files, err := w.head.Reproduce(ctx, in, it.opts, v)
		if err != nil {
			return err
		}
		if w.base != nil && old.Outcome != check.Passed && old.Outcome != check.Violated {
			v.Detail += " (the base could not be checked, so this may not be new)"
		}
		f := add(v)
		if w.Dir != "" {
			f.Reproducer, err = write(w.Dir, f.Violation, files)
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// excuses reports whether the base has the head's violation too. A base whose code merely
// differs does not excuse a head that crashes.
func excuses(base, head check.Verdict) bool {
	return base.Outcome == check.Violated && (base.EngineFailed || !head.EngineFailed)
}

func isUnfit(v check.Verdict) bool { return v.Outcome == check.NotChecked && v.Obstacle == check.Unfit }

// askBase returns the base's verdicts, by rule and function, for the rules that the head broke
// or could not be held to.
func (w work) askBase(ctx context.Context, in engine.Input, opts engine.Options, head []check.Verdict) (map[subject]check.Verdict, error) {
	var rules []string
	for _, v := range head {
		if v.Outcome == check.Violated || isUnfit(v) {
			rules = append(rules, v.Rule)
		}
	}
	if w.base == nil || len(rules) == 0 {
		return nil, nil
	}
	verdicts, err := w.base.File(ctx, in, opts, rules)
	bySubject := map[subject]check.Verdict{}
	for _, v := range verdicts {
		bySubject[subject{v.Rule, v.Function}] = v
		if v.Outcome == check.Passed {
			bySubject[subject{v.Rule, ""}] = v // for a head that cannot even list the functions
		}
	}
	return bySubject, err
}

func sum(result record.CheckResult, rules []string, items []*item) record.CheckResult {
	for _, rule := range rules {
		result.Rules = append(result.Rules, record.RuleTally{Rule: rule})
	}
	for _, it := range items {
		judged, missed := map[string]bool{}, map[string]bool{}
		for _, f := range it.findings {
			switch tally := &result.Rules[slices.Index(rules, f.Rule)]; {
			case f.outcome == check.NotChecked:
				tally.Unchecked++
				missed[f.Function] = true
				result.Unchecked = append(result.Unchecked, record.Unchecked{Rule: f.Rule, Target: f.Target, File: f.File, Function: f.Function, Reason: f.Detail})
				continue
			case f.outcome == check.Passed:
				tally.Passed++
			case f.inBase:
				tally.InBase++
			default:
				tally.Violated++
				result.Violations = append(result.Violations, f.Violation)
			}
			judged[f.Function] = true
		}
		result.Checked += len(judged)
		for function := range missed {
			if judged[function] {
				result.Partly++
			} else {
				result.Skipped++
			}
		}
	}
	return result
}
