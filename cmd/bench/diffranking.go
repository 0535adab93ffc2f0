package main

import (
	"errors"
	"io"

	"github.com/occubench/occubench/internal/verdict"
	"github.com/occubench/occubench/reports"
)

// rank publishes the reports on several heads as one ranking, and returns the error that gives its exit status.
func (a *app) rank(d *diff, each []reports.Report) error {
	ranking := reports.Ranking{Base: d.base.engine.Identity().Command, Reports: each}
	comparisons := make([][]*verdict.Comparison, len(each))
	for i, head := range d.heads {
		ranking.Heads = append(ranking.Heads, head.engine.Identity().Command)
		comparisons[i] = each[i].Comparisons
	}
	ranking.Tournament = verdict.Rank(comparisons)
	var err error
	for _, file := range d.files {
		err = errors.Join(err, file.Replace(func(w io.Writer) error { return reports.WriteRanking(w, file.Format, ranking, d.all) }))
	}
	a.published = true
	if err := errors.Join(err, reports.WriteRanking(a.stdout, a.format, ranking, d.all)); err != nil {
		return errors.Join(ranking.Err(), err)
	}
	return conclude(ranking.Verdict().Outcome(), ranking.Err())
}
