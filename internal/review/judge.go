package review

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"

	"github.com/occubench/occubench/internal/history"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/series"
	"github.com/occubench/occubench/internal/verdict"
	"github.com/occubench/occubench/store"
)

// Background is what bears on a comparison, besides its two runs and the rules.
type Background struct {
	timeline *series.Timeline // of their series; empty if they have none
	accepted []verdict.Acceptance
}

// LoadBackground finds the series through the base if the head has none, as a pull request's run may not.
func LoadBackground(ctx context.Context, db *store.Store, p Pair, rules verdict.Rules) (Background, error) {
	timeline, err := history.Timeline(ctx, db, p.line())
	if err != nil {
		return Background{}, err
	}
	accepted, err := history.Acceptances(ctx, db, p.line(), timeline, rules)
	return Background{timeline, accepted}, err
}

func (p Pair) line() record.Line {
	line := p.Head.Line()
	line.Series = cmp.Or(line.Series, p.Base.Series)
	return line
}

// Digest changes whenever the background does, for those who keep a comparison.
func (b Background) Digest() string {
	digest := sha256.New()
	for position, run := range b.timeline.Runs {
		fmt.Fprintln(digest, run.ID, b.timeline.Standings[position])
	}
	for _, a := range b.accepted {
		fmt.Fprintln(digest, a.ID, a.Place, a.UndoneBy)
	}
	return hex.EncodeToString(digest.Sum(nil))
}

// Compare gathers all that is stored about a pair, and puts it before the judge.
func Compare(ctx context.Context, db *store.Store, p Pair, opts verdict.Options) (*verdict.Comparison, error) {
	base, head, err := db.ResultsPair(ctx, p.Base.Run, p.Head)
	if err != nil {
		return nil, err
	}
	background, err := LoadBackground(ctx, db, p, opts.Rules)
	if err != nil {
		return nil, err
	}
	opts = p.narrow(opts)
	opts.Baseline = p.Base
	opts.Accepted = background.accepted
	if p.line().Series != "" {
		opts.Span = background.timeline.Span(p.Base.Run, p.Head)
	}
	if opts.BaseSamples, err = db.Repeats(ctx, p.Base.Run); err != nil {
		return nil, err
	}
	if opts.HeadSamples, err = db.Repeats(ctx, p.Head); err != nil {
		return nil, err
	}
	c, err := verdict.Compare(base, head, opts)
	if err != nil {
		return nil, err
	}

	// Only the comparison shows which functions the base says nothing about. On most days there are none.
	position, inLine := background.timeline.Position(p.Base.ID)
	if !inLine || position == 0 || opts.Span.To <= opts.Span.From || len(c.Unpaired) == 0 {
		return c, nil
	}
	opts.Earlier, err = history.EarlierResults(ctx, db, background.timeline, c)
	if err != nil || len(opts.Earlier) == 0 {
		return c, err
	}
	return verdict.Compare(base, head, opts)
}

// narrow keeps a baseline that was looked up to what the head measured. The report names the filter.
func (p Pair) narrow(opts verdict.Options) verdict.Options {
	if p.Found {
		return opts.NarrowedTo(p.Base.Run, p.Head)
	}
	return opts
}
