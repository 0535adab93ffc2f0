package nightly

import (
	"context"
	"fmt"
	"slices"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/history"
	"github.com/occubench/occubench/internal/review"
)

// loss is one regression that no earlier night had.
type loss struct {
	Corpus   string  `json:"corpus"`
	Target   string  `json:"target"`
	File     *string `json:"file"` // null, like Function, for a corpus-wide shift
	Function *string `json:"function"`
	Metric   string  `json:"metric"`
	// Base and Head are null for a failure. For a shift they are 0 and its effect.
	Base    *float64 `json:"base"`
	Head    *float64 `json:"head"`
	Against string   `json:"against"` // "night" or "release"
}

type lossKey struct{ corpus, target, file, function, metric string }

// losses lists each regression once, however many comparisons show it.
type losses struct {
	list []loss
	seen map[lossKey]bool
}

func (l *losses) add(k lossKey, base, head float64, against string) {
	if l.seen[k] {
		return
	}
	l.seen[k] = true
	item := loss{Corpus: k.corpus, Target: k.target, Metric: k.metric, Against: against}
	if k.file != "" {
		item.File, item.Function = &k.file, &k.function
	}
	if k.metric != engine.StatusMetric {
		item.Base, item.Head = &base, &head
	}
	l.list = append(l.list, item)
}

// addOutstanding takes regressions in the form in which they would be accepted.
func (l *losses) addOutstanding(corpus string, regressions []engine.Acceptance, against string) {
	for _, a := range regressions {
		if k := keyOf(corpus, a); a.IsShift() {
			l.add(k, 0, a.Effect, against)
		} else {
			l.add(k, float64(a.Base), float64(a.Head), against)
		}
	}
}

func keyOf(corpus string, a engine.Acceptance) lossKey {
	return lossKey{corpus, a.Target, a.File, a.Function, a.Metric}
}

// announce calls the webhook for those of the runs that it has not been called for.
func (n *night) announce(ctx context.Context, heads []engine.Run, nights, drifts []review.Pair) error {
	open, err := n.db.Unannounced(ctx, n.Engine.Series, heads[0].Name)
	if err != nil {
		return err
	}
	heads = slices.DeleteFunc(slices.Clone(heads), func(r engine.Run) bool { return !contains(open, r) })
	if n.Webhook != "" && len(heads) > 0 {
		m := message{Series: n.Engine.Series, Commit: heads[0].Source.Commit, Subject: heads[0].Source.Subject}
		found := losses{seen: map[lossKey]bool{}}
		for _, night := range nights {
			if before := len(found.list); contains(heads, night.Head) {
				if err := n.findLosses(ctx, &found, night, drifts); err != nil {
					return err
				}
				if len(found.list) > before {
					m.Runs = append(m.Runs, runPair{night.Head.Corpus, night.Base.ID, night.Head.ID, n.link(night)})
				}
			}
		}
		if len(found.list) > 0 {
			if err := post(ctx, n.Webhook, m.with(found.list)); err != nil {
				return fmt.Errorf("the webhook: %w; the next nightly will try again", err)
			}
			n.note("Told the webhook; new regressions: %d", len(found.list))
		}
	}
	return n.db.Announce(ctx, heads)
}

func (n *night) findLosses(ctx context.Context, found *losses, night review.Pair, drifts []review.Pair) error {
	corpus := night.Head.Corpus
	if told, err := n.toldOfCommit(ctx, night.Head); err != nil || told {
		return err
	}
	regressions, err := n.outstanding(ctx, night)
	if err != nil {
		return err
	}
	found.addOutstanding(corpus, regressions, "night")

	// History also knows a function that failed for a night, and came back worse.
	opened, err := history.Regressions(ctx, n.db, history.RegressionQuery{Line: night.Head.Line(), OpenedBy: night.Head.ID, State: engine.RegressionOpen})
	if err != nil {
		return err
	}
	for _, r := range opened.Regressions {
		found.add(lossKey{corpus, r.Target, r.File, r.Function, r.Metric}, r.Before, r.After, "night")
	}

	// Drift is new in the night in which it crosses its threshold.
	i := slices.IndexFunc(drifts, func(p review.Pair) bool { return p.Head.ID == night.Head.ID })
	if i < 0 {
		return nil
	}
	known, err := n.outstanding(ctx, review.Pair{Base: drifts[i].Base, Head: night.Base.Run})
	if err != nil {
		return err
	}
	old := map[lossKey]bool{}
	for _, a := range known {
		old[keyOf(corpus, a)] = true
	}
	regressions, err = n.outstanding(ctx, drifts[i])
	found.addOutstanding(corpus, slices.DeleteFunc(regressions, func(a engine.Acceptance) bool { return old[keyOf(corpus, a)] }), "release")
	return err
}

// toldOfCommit reports whether head only repeats a run that has been announced, as under --force.
func (n *night) toldOfCommit(ctx context.Context, head engine.Run) (bool, error) {
	stored, err := n.db.Runs(ctx)
	if err != nil {
		return false, err
	}
	earlier := newestLike(slices.DeleteFunc(stored, func(r engine.RunSummary) bool { return r.ID >= head.ID }), head, engine.Finished)
	if earlier.ID == 0 {
		return false, nil
	}
	before, after, err := n.db.Differences(ctx, earlier, head)
	return len(before.Rows)+len(after.Rows) == 0, err
}

func (n *night) outstanding(ctx context.Context, p review.Pair) ([]engine.Acceptance, error) {
	c, err := review.Compare(ctx, n.db, p, n.Gates)
	if err != nil {
		return nil, err
	}
	return c.Acceptances(""), nil
}
