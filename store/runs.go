package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/record"
)

// runColumns is what scanRun reads.
const runColumns = `id, name, corpus, engine, engine_version, engine_fingerprint, engine_opaque, engine_round_trip,
	depth, targets, include, retarget, series, revision, coalesce(pr, 0), date,
	CASE WHEN ` + abandoned + ` THEN 'interrupted' ELSE state END, error, started, ok, failures, skipped,
	commit, parents, subject, coalesce(commit_count, 0), dirty, merge_base, corpora, unbuilt, corpus_path,
	tree, batch, last_row, unended, coalesce(change, 0), coalesce(vary, ''), run_lines, EXISTS (SELECT FROM stranded_runs WHERE run_id = runs.id),
	(SELECT replaced_by FROM stranded_runs WHERE run_id = runs.id), setup_build, setup_inputs`

func scanRun(row pgx.Row) (record.RunSummary, error) {
	var r record.RunSummary
	var lastRow []string
	err := row.Scan(&r.ID, textInto{&r.Name}, textInto{&r.Corpus},
		textInto{&r.Engine.Command}, textInto{&r.Engine.Version}, textInto{&r.Engine.Fingerprint}, &r.Engine.Opaque, &r.Engine.RoundTrip,
		&r.Depth, &r.Targets, &r.Include, &r.Retarget, textInto{&r.Series}, textInto{&r.Revision}, &r.PR, &r.Date,
		&r.State, textInto{&r.Error}, &r.Started, &r.OK, &r.Failures, &r.Skipped,
		textInto{&r.Source.Commit}, &r.Source.Parents, textInto{&r.Source.Subject}, &r.Source.Count, &r.Source.Dirty,
		textInto{&r.Source.MergeBase}, &r.Corpora, &r.Unbuilt, textInto{&r.CorpusPath},
		textInto{&r.Source.Tree}, textInto{&r.Batch}, &lastRow, &r.Unended, &r.Source.Change, &r.Vary, &r.RunLines, &r.Stranded, textInto{&r.ReplacedBy},
		textInto{&r.Setup.Build}, textInto{&r.Setup.Inputs})
	if len(lastRow) == 3 {
		r.LastRow = record.FunctionKey{Target: unescape(lastRow[0]), File: unescape(lastRow[1]), Name: unescape(lastRow[2])}
	}
	r.Targets, r.Include = mapped(r.Targets, unescape), mapped(r.Include, unescape)
	if r.Corpora != nil {
		r.Corpora = mapped(r.Corpora, unescape)
	}
	r.Date, r.Started = r.Date.UTC(), r.Started.UTC()
	return r, err
}

func collectRuns(rows pgx.Rows) ([]record.RunSummary, error) {
	return pgx.CollectRows(rows, func(row pgx.CollectableRow) (record.RunSummary, error) { return scanRun(row) })
}

// insertRun adds a run in the state running, and returns its id.
func insertRun(ctx context.Context, tx pgx.Tx, r record.Run) (id int64, err error) {
	if r.PR < 0 {
		return 0, fmt.Errorf("%d is not the number of a pull request", r.PR)
	}
	var lastRow []string
	if last := r.LastRow; last != (record.FunctionKey{}) {
		lastRow = []string{escape(last.Target), escape(last.File), escape(last.Name)}
	}
	err = tx.QueryRow(ctx, `
		INSERT INTO runs (name, corpus, engine, engine_version, engine_fingerprint, engine_opaque, engine_round_trip,
			depth, targets, include, retarget, series, revision, pr, date, state,
			commit, parents, subject, commit_count, dirty, merge_base, corpora, unbuilt, corpus_path, tree, batch, last_row, unended, change, vary, run_lines,
			setup_build, setup_inputs)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, nullif($14, 0), coalesce($15, now()), 'running',
			$16, $17, $18, nullif($19, 0), $20, $21, nullif($22::text[], '{}'), $23, $24, $25, $26, $27, $28, nullif($29, 0), $30, $31, $32, $33)
		RETURNING id`,
		optional(r.Name), escape(r.Corpus),
		optional(r.Engine.Command), optional(r.Engine.Version), optional(r.Engine.Fingerprint), r.Engine.Opaque, r.Engine.RoundTrip,
		cmp.Or(r.Depth, engine.Full), mapped(r.Targets, escape), mapped(r.Include, escape), r.Retarget,
		optional(r.Series), optional(r.Revision), r.PR, pgtype.Timestamptz{Time: r.Date, Valid: !r.Date.IsZero()},
		optional(r.Source.Commit), r.Source.Parents, optional(r.Source.Subject), r.Source.Count, r.Source.Dirty,
		optional(r.Source.MergeBase), mapped(r.Corpora, escape), r.Unbuilt, optional(r.CorpusPath),
		optional(r.Source.Tree), optional(r.Batch), lastRow, r.Unended, r.Source.Change, optional(string(r.Vary)), r.RunLines,
		optional(r.Setup.Build), optional(r.Setup.Inputs),
	).Scan(&id)
	if err != nil {
		return 0, err
	}
	return id, insertAncestry(ctx, tx, id, r.Source)
}

// Runs lists every run, newest first.
func (s *Store) Runs(ctx context.Context) ([]record.RunSummary, error) {
	return s.ListRuns(ctx, RunQuery{})
}

// FindRun returns the run with this id, or the newest with this name, finished or
// not. The prefixes "id:" and "name:" say which is meant. Unless a run has that name, "latest" is the newest of all.
func (s *Store) FindRun(ctx context.Context, ref string) (record.Run, error) {
	idText, name := ref, ref
	if rest, ok := strings.CutPrefix(ref, "id:"); ok {
		idText, name = rest, ""
	} else if rest, ok := strings.CutPrefix(ref, "name:"); ok {
		idText, name = "", rest
	}
	var byID record.Run
	if id, err := strconv.ParseInt(idText, 10, 64); err == nil && strconv.FormatInt(id, 10) == idText {
		if byID, err = s.firstRun(ctx, `id = $1::bigint`, id); err != nil {
			return record.Run{}, err
		}
	}
	byName, err := s.firstRun(ctx, `name = $1 ORDER BY id DESC`, optional(name))
	if ref == "latest" && err == nil && (byName.ID == 0 || byName.PR != 0) {
		// Those that bisect and headroom make for themselves are no run that the user would mean.
		byName, err = s.firstRun(ctx, madeByUser+` ORDER BY id DESC`)
	}
	switch {
	case err != nil:
		return record.Run{}, err
	case byID.ID == 0 && byName.ID == 0:
		return record.Run{}, fmt.Errorf("there is no run %q; `bench runs` lists them", ref)
	case byID.ID == 0:
		return byName, nil
	case byName.ID != 0 && byName.ID != byID.ID:
		return record.Run{}, fmt.Errorf("%[1]s is both a run's id and the name of run %[2]d; write id:%[1]s or name:%[1]s", ref, byName.ID)
	}
	return byID, nil
}

// Batch returns the runs that one command made of several corpora, newest first.
func (s *Store) Batch(ctx context.Context, batch string) ([]record.RunSummary, error) {
	return runsWhere(ctx, s.pool, `batch = $1 ORDER BY id DESC`, escape(batch))
}

// querier is the pool, or a transaction.
type querier interface {
	Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error)
}

func runsWhere(ctx context.Context, db querier, clauses string, args ...any) ([]record.RunSummary, error) {
	rows, _ := db.Query(ctx, `SELECT `+runColumns+` FROM runs WHERE `+clauses, args...)
	runs, err := collectRuns(rows)
	if err != nil {
		return nil, fmt.Errorf("reading runs: %w", err)
	}
	return runs, nil
}

// fillRuns gives each place the run that has its id. One that was deleted has only its id.
func fillRuns(ctx context.Context, db querier, places map[int64]*record.Run) error {
	if len(places) == 0 {
		return nil
	}
	for id, place := range places {
		place.ID = id
	}
	found, err := runsWhere(ctx, db, `id = ANY ($1::integer[])`, slices.Collect(maps.Keys(places)))
	for _, r := range found {
		*places[r.ID] = r.Run
	}
	return err
}

// Unbuilt stores a run whose revision does not build.
func (s *Store) Unbuilt(ctx context.Context, run record.Run, reason string) (record.Run, error) {
	run.Unbuilt = true
	var stored record.RunSummary
	err := pgx.BeginFunc(ctx, s.pool, func(tx pgx.Tx) error {
		id, err := insertRun(ctx, tx, run)
		if err == nil {
			stored, err = endRun(ctx, tx, id, record.Aborted, reason)
		}
		return err
	})
	if err != nil {
		return record.Run{}, fmt.Errorf("storing a failed build: %w", err)
	}
	return stored.Run, nil
}

// firstRun returns the first run that the clauses select, or one with the id 0.
func (s *Store) firstRun(ctx context.Context, clauses string, args ...any) (record.Run, error) {
	found, err := scanRun(s.pool.QueryRow(ctx, `SELECT `+runColumns+` FROM runs WHERE `+clauses+` LIMIT 1`, args...))
	if errors.Is(err, pgx.ErrNoRows) {
		return record.Run{}, nil
	}
	if err != nil {
		return record.Run{}, fmt.Errorf("looking for a run: %w", err)
	}
	return found.Run, nil
}
