package review

import (
	"context"
	"errors"

	"github.com/occubench/occubench/internal/explain"
	"github.com/occubench/occubench/reports"
	"github.com/occubench/occubench/store"
)

const mostExamples = 3

// Compare judges a pair, with the acceptances and timings that are stored for it.
func Compare(ctx context.Context, db *store.Store, p Pair, opts reports.Options) (*reports.Comparison, error) {
	base, head, err := db.ResultsPair(ctx, p.Base.Run, p.Head)
	if err != nil {
		return nil, err
	}
	opts = p.narrow(opts)
	opts.Baseline = p.Base
	if opts.Accepted, err = db.Acceptances(ctx, p.Base.Run, p.Head); err != nil {
		return nil, err
	}
	if opts.BaseSamples, err = db.Repeats(ctx, p.Base.Run); err != nil {
		return nil, err
	}
	if opts.HeadSamples, err = db.Repeats(ctx, p.Head); err != nil {
		return nil, err
	}
	return reports.Compare(base, head, opts)
}

// Report compares each pair. Whatever keeps one from being compared becomes the report's
// problem, so that it cannot pass. Examples take time, and so are made only on request.
func Report(ctx context.Context, db *store.Store, pairs []Pair, opts reports.Options, examples bool) reports.Report {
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
		r.Reproduce = append(r.Reproduce, reproduce(s)...)
		if c.Regressed() {
			r.Accept = append(r.Accept, "bench accept "+p.refs()+s.filters()+" --reason 'WHY'")
		}
		if len(worst) > 0 {
			r.Explain = append(r.Explain, explainCommand(p, worst[0].Head))
		}
		if examples {
			share := max(1, mostExamples/len(selected))
			r.Examples = append(r.Examples, examplesOf(ctx, db, p, worst[:min(len(worst), share)])...)
		}
	}
	return r
}

func examplesOf(ctx context.Context, db *store.Store, p Pair, rows []reports.RowPair) (examples []reports.Example) {
	for _, pair := range rows {
		example := reports.Example{Corpus: p.Head.Corpus, Target: pair.Head.Target, File: pair.Head.File, Function: pair.Head.Name}
		if e, err := explain.Function(ctx, db, p.Base.Run, p.Head, pair.Base, pair.Head); err != nil {
			example.Cause = "It could not be explained: " + err.Error() // the verdict stands without it
		} else {
			example.Cause, example.Diff = e.Digest()
		}
		examples = append(examples, example)
	}
	return examples
}
