package store

import (
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/series"
)

// ErrNoBaseline is wrapped by the error for a run that has nothing to be judged against.
var ErrNoBaseline = errors.New("no baseline")

// commitPrefix is how many bytes of a commit's hash an ancestry keeps.
const commitPrefix = 8

func insertAncestry(ctx context.Context, tx pgx.Tx, run int64, commits []string) error {
	if len(commits) == 0 {
		return nil
	}
	var packed []byte
	for _, commit := range commits {
		hash, err := hex.DecodeString(commit)
		if err != nil || len(hash) < commitPrefix {
			return fmt.Errorf("%q is not the hash of a commit", commit)
		}
		packed = append(packed, hash[:commitPrefix]...)
	}
	_, err := tx.Exec(ctx, `INSERT INTO ancestries (run_id, start, commits) VALUES ($1, $2, $3)`, run, commits[0], packed)
	return err
}

// eligible selects the runs that may be the baseline of the run $1, whose series, corpus,
// depth, targets and globs follow. One of fewer files than the head would hide the others.
const eligible = `id <> $1 AND series = $2 AND corpus = $3 AND depth = $4 AND targets && $5 AND (include = '{}' OR include = $6)
	AND state = 'finished' AND ok > 0 AND pr IS NULL AND NOT dirty`

// Baseline returns the run that head is judged against: the nearest finished one of its
// series, corpus and depth, by ancestry if head has a commit and otherwise by date. One that
// has all of head's targets is preferred. Runs of pull requests and of dirty trees never serve.
func (s *Store) Baseline(ctx context.Context, head record.Run) (base series.Baseline, err error) {
	if head.Series == "" {
		return base, fmt.Errorf("run %d has %w, since it is in no series; measure it with --series, or name the run to compare it with", head.ID, ErrNoBaseline)
	}
	args := []any{head.ID, escape(head.Series), escape(head.Corpus), head.Depth, mapped(head.Targets, escape), mapped(head.Include, escape)}
	missing := "earlier finished run"
	if head.Source.Commit == "" {
		// A revision that is measured again must not be judged against itself.
		base.Run, err = s.firstRun(ctx, eligible+` AND (date, id) < ($7, $1) AND ($8 AND revision = $9) IS NOT TRUE
			ORDER BY targets @> $5 DESC, date DESC, id DESC`, append(args, head.Date, head.PR == 0, optional(head.Revision))...)
	} else {
		var where string
		base, where, err = s.nearestAncestor(ctx, head, args)
		missing = "finished run " + where
	}
	if err == nil && base.ID == 0 {
		err = fmt.Errorf("run %d has %w: series %q has no %s of corpus %q at depth %s for %s",
			head.ID, ErrNoBaseline, head.Series, missing, head.Corpus, head.Depth, strings.Join(head.Targets, " or "))
	}
	return base, err
}

// nearestAncestor also says in words where it looked.
func (s *Store) nearestAncestor(ctx context.Context, head record.Run, args []any) (base series.Baseline, where string, err error) {
	var searched int
	err = s.pool.QueryRow(ctx, `SELECT start, length(commits) / $2 FROM ancestries WHERE run_id = $1`, head.ID, commitPrefix).Scan(&base.From, &searched)
	if errors.Is(err, pgx.ErrNoRows) {
		return base, fmt.Sprintf("before %.12s (the first commit)", head.Source.Commit), nil
	} else if err != nil {
		return base, "", fmt.Errorf("looking for a baseline: %w", err)
	}
	advice := ""
	if head.Source.Count == 0 {
		advice = " in a shallow clone; fetch its whole history"
	}
	where = fmt.Sprintf("at or before %.12s (commits searched: %d%s)", base.From, searched, advice)
	var id int64
	// An imported run has no commit, but may have one for its revision, abbreviated as git does.
	err = s.pool.QueryRow(ctx, `
		WITH list AS MATERIALIZED (SELECT commits || '' AS commits FROM ancestries WHERE run_id = $1),
		ancestors AS (
			SELECT distance, encode(substring(commits FROM distance * $7 + 1 FOR $7), 'hex') AS prefix
			FROM list, generate_series(0, length(commits) / $7 - 1) AS distance)
		SELECT id, distance FROM runs JOIN ancestors ON left(prefix, 7) = lower(left(coalesce(commit, revision), 7))
		WHERE starts_with(prefix, lower(left(coalesce(commit, revision), 2 * $7))) AND `+eligible+` ORDER BY targets @> $5 DESC, distance, id DESC LIMIT 1`, append(args, commitPrefix)...).Scan(&id, &base.Distance)
	if errors.Is(err, pgx.ErrNoRows) {
		return base, where, nil
	} else if err != nil {
		return base, "", fmt.Errorf("looking for a baseline: %w", err)
	}
	base.Run, err = s.firstRun(ctx, `id = $1`, id)
	return base, where, err
}
