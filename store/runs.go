package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/occubench/occubench/engine"
)

// runColumns is what scanRun reads.
const runColumns = `id, name, corpus, engine, engine_version, engine_fingerprint, engine_opaque, engine_round_trip,
	depth, targets, include, retarget, series, revision, coalesce(pr, 0), date,
	CASE WHEN ` + abandoned + ` THEN 'interrupted' ELSE state END, error, started, ok, failures, skipped,
	commit, parents, subject, coalesce(commit_count, 0), dirty, merge_base, corpora, unbuilt`

func scanRun(row pgx.Row) (engine.RunSummary, error) {
	var r engine.RunSummary
	err := row.Scan(&r.ID, textInto{&r.Name}, textInto{&r.Corpus},
		textInto{&r.Engine.Command}, textInto{&r.Engine.Version}, textInto{&r.Engine.Fingerprint}, &r.Engine.Opaque, &r.Engine.RoundTrip,
		&r.Depth, &r.Targets, &r.Include, &r.Retarget, textInto{&r.Series}, textInto{&r.Revision}, &r.PR, &r.Date,
		&r.State, textInto{&r.Error}, &r.Started, &r.OK, &r.Failures, &r.Skipped,
		textInto{&r.Source.Commit}, &r.Source.Parents, textInto{&r.Source.Subject}, &r.Source.Count, &r.Source.Dirty,
		textInto{&r.Source.MergeBase}, &r.Corpora, &r.Unbuilt)
	r.Targets, r.Include = mapped(r.Targets, unescape), mapped(r.Include, unescape)
	if r.Corpora != nil {
		r.Corpora = mapped(r.Corpora, unescape)
	}
	r.Date, r.Started = r.Date.UTC(), r.Started.UTC()
	return r, err
}

// insertRun adds a run in the state running, and returns its id.
func insertRun(ctx context.Context, tx pgx.Tx, r engine.Run) (id int64, err error) {
	if r.PR < 0 {
		return 0, fmt.Errorf("%d is not the number of a pull request", r.PR)
	}
	err = tx.QueryRow(ctx, `
		INSERT INTO runs (name, corpus, engine, engine_version, engine_fingerprint, engine_opaque, engine_round_trip,
			depth, targets, include, retarget, series, revision, pr, date, state,
			commit, parents, subject, commit_count, dirty, merge_base, corpora, unbuilt)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, nullif($14, 0), coalesce($15, now()), 'running',
			$16, $17, $18, nullif($19, 0), $20, $21, nullif($22::text[], '{}'), $23)
		RETURNING id`,
		optional(r.Name), escape(r.Corpus),
		optional(r.Engine.Command), optional(r.Engine.Version), optional(r.Engine.Fingerprint), r.Engine.Opaque, r.Engine.RoundTrip,
		cmp.Or(r.Depth, engine.Full), mapped(r.Targets, escape), mapped(r.Include, escape), r.Retarget,
		optional(r.Series), optional(r.Revision), r.PR, pgtype.Timestamptz{Time: r.Date, Valid: !r.Date.IsZero()},
		optional(r.Source.Commit), r.Source.Parents, optional(r.Source.Subject), r.Source.Count, r.Source.Dirty,
		optional(r.Source.MergeBase), mapped(r.Corpora, escape), r.Unbuilt,
	).Scan(&id)
	return id, err
}

// Runs lists every run, newest first.
func (s *Store) Runs(ctx context.Context) ([]engine.RunSummary, error) {
	rows, _ := s.pool.Query(ctx, `SELECT `+runColumns+` FROM runs ORDER BY id DESC`)
	runs, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (engine.RunSummary, error) { return scanRun(row) })
	if err != nil {
		return nil, fmt.Errorf("listing runs: %w", err)
	}
	return runs, nil
}

// FindRun returns the run with this id, or the newest with this name, finished or
// not. The prefixes "id:" and "name:" say which is meant.
func (s *Store) FindRun(ctx context.Context, ref string) (engine.Run, error) {
	idText, name := ref, ref
	if rest, ok := strings.CutPrefix(ref, "id:"); ok {
		idText, name = rest, ""
	} else if rest, ok := strings.CutPrefix(ref, "name:"); ok {
		idText, name = "", rest
	}
	var byID engine.Run
	if id, err := strconv.ParseInt(idText, 10, 64); err == nil && strconv.FormatInt(id, 10) == idText {
		if byID, err = s.firstRun(ctx, `id = $1::bigint`, id); err != nil {
			return engine.Run{}, err
		}
	}
	byName, err := s.firstRun(ctx, `name = $1 ORDER BY id DESC`, optional(name))
	switch {
	case err != nil:
		return engine.Run{}, err
	case byID.ID == 0 && byName.ID == 0:
		return engine.Run{}, fmt.Errorf("there is no run %q; `bench runs` lists them", ref)
	case byID.ID == 0:
		return byName, nil
	case byName.ID != 0 && byName.ID != byID.ID:
		return engine.Run{}, fmt.Errorf("%[1]s is both a run's id and the name of run %[2]d; write id:%[1]s or name:%[1]s", ref, byName.ID)
	}
	return byID, nil
}

// Baseline returns the latest finished run before head in its series, of the same
// corpus and depth. A pull request's run is never a baseline, nor one that measured nothing.
func (s *Store) Baseline(ctx context.Context, head engine.Run) (engine.Run, error) {
	if head.Series == "" {
		return engine.Run{}, fmt.Errorf("run %d is in no series, so it has no baseline; name the run to compare it with", head.ID)
	}
	base, err := s.firstRun(ctx, `
		series = $1 AND corpus = $2 AND depth = $3 AND state = 'finished' AND ok > 0 AND pr IS NULL
		AND id <> $5 AND (date, id) < ($4, $5) ORDER BY date DESC, id DESC`,
		escape(head.Series), escape(head.Corpus), head.Depth, head.Date, head.ID)
	if err == nil && base.ID == 0 {
		err = fmt.Errorf("run %d has no baseline: series %q has no earlier finished run of corpus %q at depth %s",
			head.ID, head.Series, head.Corpus, head.Depth)
	}
	return base, err
}

// firstRun returns the first run that the clauses select, or one with the id 0.
func (s *Store) firstRun(ctx context.Context, clauses string, args ...any) (engine.Run, error) {
	found, err := scanRun(s.pool.QueryRow(ctx, `SELECT `+runColumns+` FROM runs WHERE `+clauses+` LIMIT 1`, args...))
	if errors.Is(err, pgx.ErrNoRows) {
		return engine.Run{}, nil
	}
	if err != nil {
		return engine.Run{}, fmt.Errorf("looking for a run: %w", err)
	}
	return found.Run, nil
}
