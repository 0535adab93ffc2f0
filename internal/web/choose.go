package web

import (
	"errors"
	"strings"

	"github.com/occubench/occubench/internal/history"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/store"
)

type choosePage struct {
	Runs runList `json:"runs"`
}

func (choosePage) Title() string { return "Compare" }

// choose offers runs, and sends a choice of them on to its stable URL.
func (s *server) choose(r *request) (content, error) {
	baseRef, headRef := strings.TrimSpace(r.Get("base")), strings.TrimSpace(r.Get("head"))
	if headRef == "" {
		if baseRef != "" {
			return nil, invalid("Choose a head too: the run that is judged against the base.")
		}
		runs, err := s.db.ListRuns(r.Context(), store.RunQuery{Limit: runsPerPage})
		return choosePage{runs}, err
	}
	head, err := s.db.FindRun(r.Context(), headRef)
	var base record.Baseline
	if err == nil && baseRef == "" {
		base, err = history.Baseline(r.Context(), s.db, head, nil)
	} else if err == nil {
		base.Run, err = s.db.FindRun(r.Context(), baseRef)
	}
	// The store wraps what comes from the database, and words the rest for users.
	if err != nil && (errors.Unwrap(err) == nil || errors.Is(err, history.ErrNoBaseline)) {
		return nil, missing("%v", err)
	} else if err != nil {
		return nil, err
	}
	return nil, redirect{comparisonAddress(base.ID, head.ID)}
}
