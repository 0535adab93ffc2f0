package review

import (
	"context"
	"errors"
	"fmt"

	"github.com/occubench/occubench/internal/explain"
	"github.com/occubench/occubench/internal/verdict"
	"github.com/occubench/occubench/reports"
	"github.com/occubench/occubench/store"
)

const mostExamples = 3

// Report compares each pair. Whatever keeps one from being compared becomes the report's
// problem, so that it cannot pass. Examples take time, and so are made only on request.
func Report(ctx context.Context, db *store.Store, pairs []Pair, opts verdict.Options, examples bool) reports.Report {
	selected, err := selectPairs(ctx, db, pairs, opts)
	r := reports.Report{Problem: err}
	for _, s := range selected {
		p := s.Pair
		c, err := Compare(ctx, db, p, s.opts)
		if err != nil {
			r.Problem = errors.Join(r.Problem, err)
			continue
		}
		r.Comparisons = append(r.Comparisons, c)
		worst := c.Worst(mostExamples)
		r.Reproduce = append(r.Reproduce, reproduce(s, c)...)
		if c.Regressed() {
			r.Accept = append(r.Accept, "bench accept "+p.refs()+s.filters()+" --reason 'WHY'")
		}
		if len(worst) > 0 {
			r.Explain = append(r.Explain, explainCommand(c.BaseRunOf(worst[0]), p.Head, *worst[0].Head))
			r.Reduce = append(r.Reduce, reduceCommands(c, worst[0])...)
		}
		if examples {
			share := max(1, mostExamples/len(selected))
			r.Examples = append(r.Examples, examplesOf(ctx, db, c, worst[:min(len(worst), share)])...)
		}
	}
	return r
}

func examplesOf(ctx context.Context, db *store.Store, c *verdict.Comparison, pairs []verdict.Pair) (examples []reports.Example) {
	for _, p := range pairs {
		example := reports.Example{Corpus: c.Head.Corpus, Target: p.Target(), File: p.File(), Function: p.Name()}
		if run := c.BaseRunOf(p); run != c.Base.ID {
			example.Cause = fmt.Sprintf("The base has no figures for it. Run %d was the last that had.", run)
		} else if e, err := explain.Function(ctx, db, c.Base, c.Head, *p.Base, *p.Head); err != nil {
			example.Cause = "It could not be explained: " + err.Error() // the verdict stands without it
		} else {
			example.Cause, example.Diff = e.Digest()
		}
		examples = append(examples, example)
	}
	return examples
}
