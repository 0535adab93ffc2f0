package store

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/record"
)

// errDryRun rolls a pruning back.
var errDryRun = errors.New("a dry run")

// PruneChoice is what a pruning lets go.
type PruneChoice struct {
	Doomed    []record.RunSummary // oldest first
	Unsampled []int64             // runs that stay, without their samples
	Uncoded   []int64             // runs whose code is not needed, which goes for the doomed too
	Cache     time.Time           // entries from before it go
}

// Chooser decides what to prune. It is given every run, oldest first, and the ids of those
// that must stay because other rows refer to them. It is called again once writers are held up.
type Chooser func(runs []record.RunSummary, referred map[int64]bool) (PruneChoice, error)

// Prune deletes what is chosen, and then whatever nothing refers to: all of it,
// or none. A dry run does the very same and takes it back. Runs in progress wait meanwhile.
// Regressions protect their runs, so histories should be up to date first.
func (s *Store) Prune(ctx context.Context, choose Chooser, dryRun bool) (record.Pruned, error) {
	// Joins of whole tables must not loop, whatever the planner's statistics say.
	const begin = `BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL jit = off; SET LOCAL work_mem = '64MB';
		SET LOCAL enable_nestloop = off`
	p := pruning{store: s, choose: choose, Pruned: record.Pruned{DryRun: dryRun}}
	session, err := s.session(ctx)
	if err != nil {
		return record.Pruned{}, fmt.Errorf("pruning: %w", err)
	}
	defer session.Close(ctx)
	err = pgx.BeginTxFunc(ctx, session, pgx.TxOptions{BeginQuery: begin}, func(tx pgx.Tx) error {
		p.tx = tx
		if err := p.run(ctx); err != nil || !dryRun {
			return err
		}
		return errDryRun
	})
	if err == nil {
		_, err = session.Exec(ctx, `VACUUM (ANALYZE, SKIP_LOCKED) run_files, samples, cache, listings, inputs, chunks, results, functions, files`)
	}
	if refusalAmong(err, insufficientPrivilege, readOnlyTransaction) != nil {
		return record.Pruned{}, errors.New("this role may not prune the database; that takes its owner, or a writer")
	}
	if err != nil && !errors.Is(err, errDryRun) {
		return record.Pruned{}, fmt.Errorf("pruning: %w", err)
	}
	return p.Pruned, nil
}

type pruning struct {
	record.Pruned
	store  *Store
	choose Chooser
	tx     pgx.Tx

	// What the runs that keep their code need.
	marked   map[int64]bool // those that are finished, and so need no second look
	listings map[string]bool
	inputs   map[string]bool
	results  map[int32]bool
}

func (p *pruning) run(ctx context.Context) error {
	p.marked, p.listings, p.inputs, p.results = map[int64]bool{}, map[string]bool{}, map[string]bool{}, map[int32]bool{}
	// Runs whose process died must not pass for runs in progress.
	if err := sweep(ctx, p.tx); err != nil {
		return err
	}
	// The first round does the slow part while runs go on. The second adds what they did meanwhile.
	if _, err := p.mark(ctx); err != nil {
		return err
	}
	if err := p.excludeWriters(ctx); err != nil {
		return err
	}
	choice, err := p.mark(ctx)
	if err != nil {
		return err
	}
	if err := p.deleteRuns(ctx, choice.Doomed); err != nil {
		return err
	}
	// A run in progress may have stored inputs that it has no results for yet.
	if err := p.tx.QueryRow(ctx, `SELECT EXISTS (SELECT FROM runs WHERE state = 'running')`).Scan(&p.InputsInUse); err != nil {
		return err
	}
	const unlisted = ` NOT EXISTS (SELECT FROM (SELECT unnest($1::%s[])) AS kept (value) WHERE value = %s)`
	for _, step := range []struct {
		count    *int64
		deletion string
		args     []any
	}{
		{&p.Samples, `samples WHERE run_id = ANY ($1::int[]) RETURNING run_id`, []any{choice.Unsampled}},
		// A hit stores no listing, so an entry must not outlive its code.
		{&p.Cache, `cache WHERE` + fmt.Sprintf(unlisted, "int", "result_id") + ` RETURNING ctid`, []any{slices.Collect(maps.Keys(p.results))}},
		{&p.Cache, `cache WHERE created < $1 RETURNING ctid`, []any{choice.Cache}},
		{&p.Listings, `listings WHERE` + fmt.Sprintf(unlisted, "bytea", keyOfRow) + ` RETURNING ctid`, []any{keyBytes(slices.Collect(maps.Keys(p.listings)))}},
		{new(int64), stalePointers, []any{choice.Uncoded, choice.Cache}},
		{&p.Listings, strayVariants, nil},
		{&p.Inputs, `inputs WHERE NOT $2 AND` + fmt.Sprintf(unlisted, "text", "hash") + ` RETURNING ctid`, []any{slices.Collect(maps.Keys(p.inputs)), p.InputsInUse}},
		{new(int64), unreferred("chunks", `SELECT unnest(chunk_ids) FROM packed_runs`), nil},
		{&p.Files, unreferred("files", `SELECT unnest(file_ids) FROM chunks UNION ALL SELECT file_id FROM run_files`), nil},
		{&p.Results, unreferred("results", `SELECT unnest(result_ids) FROM chunks UNION ALL SELECT result_id FROM run_files UNION ALL SELECT result_id FROM cache`), nil},
		{&p.Functions, unreferred("functions", `SELECT unnest(function_ids) FROM results`), nil},
	} {
		var count int64
		err := p.tx.QueryRow(ctx, `WITH gone (id) AS (DELETE FROM `+step.deletion+`) SELECT count(DISTINCT id) FROM gone`, step.args...).Scan(&count)
		if err != nil {
			return err
		}
		*step.count += count
	}
	return nil
}

func unreferred(table, references string) string {
	return table + ` WHERE NOT EXISTS (SELECT FROM (` + references + `) AS used (id) WHERE used.id = ` + table + `.id) RETURNING id`
}

// referredRuns is those that an acceptance or a regression names, and the releases that nights were held against.
const referredRuns = `
	SELECT DISTINCT unnest(ARRAY[base_run, head_run, coalesce(lapsed_run, 0)]) FROM acceptances
	UNION SELECT release_run FROM announced WHERE release_run IS NOT NULL
	UNION SELECT unnest(ARRAY[base_run, opened_run, coalesce(ended_run, 0)])
	FROM (SELECT DISTINCT base_run, opened_run, ended_run FROM history_regressions) r`

// mark has the runs chosen, and notes what is needed by those that keep their code.
func (p *pruning) mark(ctx context.Context) (PruneChoice, error) {
	referred := map[int64]bool{}
	if err := queryRaw(ctx, p.tx, referredRuns, nil, func(row rawRow) { referred[int64(row.int32(0))] = true }); err != nil {
		return PruneChoice{}, err
	}
	all, err := p.store.Runs(ctx)
	if err != nil {
		return PruneChoice{}, err
	}
	slices.Reverse(all)
	choice, err := p.choose(all, referred)
	if err != nil {
		return choice, err
	}
	var runs []int64
	hasBuilt := false
	err = queryRaw(ctx, p.tx, `SELECT id, state, engine FROM runs WHERE id <> ALL (coalesce($1::int[], '{}'))`, []any{choice.Uncoded}, func(row rawRow) {
		if id := int64(row.int32(0)); !p.marked[id] {
			runs = append(runs, id)
			hasBuilt = hasBuilt || engine.IsBuilt(row.text(2))
			p.marked[id] = row.text(1) == string(record.Finished)
		}
	})
	if err != nil || len(runs) == 0 {
		return choice, err
	}
	return choice, queryRaw(ctx, p.tx, `
		WITH entries AS (
			SELECT file_id, result_id FROM run_files WHERE run_id = ANY ($1)
			UNION SELECT unnest(file_ids), unnest(result_ids) FROM chunks
			WHERE id IN (SELECT unnest(chunk_ids) FROM packed_runs WHERE run_id = ANY ($1)))
		SELECT result_id, target, input_hash, `+functionColumns+`
		FROM (SELECT file_id, result_id, unnest(function_ids) AS function_id FROM entries JOIN results ON id = result_id) held
		JOIN files ON files.id = file_id JOIN functions ON functions.id = function_id`,
		[]any{runs}, func(row rawRow) {
			p.results[row.int32(0)], p.inputs[string(row[2])] = true, true
			p.listings[listingKey(row.text(1), row.text(2), row[3:].function())] = true
			if hasBuilt {
				p.listings[listingKey(row.text(1), anyInput, row[3:].function())] = true
			}
		})
}

// excludeWriters takes the lock that they share. Whoever waits for it holds up new
// writers, so it waits only briefly each time.
func (p *pruning) excludeWriters(ctx context.Context) error {
	const patience = 5 * time.Minute
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(time.Second) {
		err := pgx.BeginFunc(ctx, p.tx, func(attempt pgx.Tx) error {
			_, err := attempt.Exec(ctx, `SET LOCAL lock_timeout = '2s'; SELECT pg_advisory_xact_lock(`+pruneLock+`); SET LOCAL lock_timeout = DEFAULT`)
			return err
		})
		if refusalAmong(err, lockNotAvailable) == nil {
			return err
		}
	}
	return fmt.Errorf("another process has been storing results for %v without a break; try again later", patience)
}

func (p *pruning) deleteRuns(ctx context.Context, doomed []record.RunSummary) error {
	// A run that seemed interrupted may be waiting for its connection, or just have been resumed.
	rows, _ := p.tx.Query(ctx, `DELETE FROM runs WHERE id = ANY ($1::int[]) AND state <> 'running' RETURNING id`,
		mapped(doomed, func(run record.RunSummary) int64 { return run.ID }))
	deleted, err := pgx.CollectRows(rows, pgx.RowTo[int64])
	slices.Sort(deleted)
	p.Runs = slices.DeleteFunc(doomed, func(run record.RunSummary) bool {
		_, found := slices.BinarySearch(deleted, run.ID)
		return !found
	})
	return err
}
