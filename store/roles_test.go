package store_test

import (
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/occubench/occubench/internal/history"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/testenv/nights"
	"github.com/occubench/occubench/internal/testenv/testdb"
	"github.com/occubench/occubench/store"
)

func newRole(t *testing.T, url, options string) string {
	name := `Role "` + rand.Text()
	testdb.Exec(t, url, `CREATE ROLE `+pgx.Identifier{name}.Sanitize()+` LOGIN `+options)
	return name
}

// login returns the address for a new role with this access.
func login(t *testing.T, owner *store.Store, url string, access store.Access) string {
	name := newRole(t, url, "")
	check(owner.Grant(t.Context(), map[string]store.Access{name: access}))
	return url + " user='" + name + "'"
}

func open(t *testing.T, url string) *store.Store {
	s := must(store.Open(t.Context(), store.Config{URL: url}))
	t.Cleanup(func() { s.Close() })
	return s
}

// wantNoEffect passes if each statement is refused for lack of a right, or touches no row.
// The owner's attempt, which is taken back, shows that the statement itself is sound.
func wantNoEffect(t *testing.T, ownerURL, url string, statements ...string) {
	t.Helper()
	try := func(url, sql string) (bool, error) {
		conn := must(pgx.Connect(t.Context(), url))
		defer conn.Close(t.Context())
		tag, err := must(conn.Begin(t.Context())).Exec(t.Context(), sql)
		return err == nil && (tag.RowsAffected() > 0 || !tag.Insert() && !tag.Update() && !tag.Delete()), err
	}
	for _, sql := range statements {
		if effect, err := try(ownerURL, sql); !effect {
			t.Errorf("the owner cannot %s: %v", sql, err)
		}
		effect, err := try(url, sql)
		if refusal, ok := errors.AsType[*pgconn.PgError](err); effect || err != nil && (!ok || refusal.Code != "42501") {
			t.Errorf("not refused: %s (%v)", sql, err)
		}
	}
}

const (
	newRun = `INSERT INTO runs (corpus, engine_opaque, engine_round_trip, depth, targets, include, retarget, date, state, pr, name)
		VALUES ('c', false, false, 'full', '{}', '{}', false, now(), %s)`
	newJob = `INSERT INTO river_job (kind, max_attempts, queue, args) VALUES ('measure', 1, %s)`
)

func TestWorkOfRoles(t *testing.T) {
	owner, url := testdb.Open(t)
	ctx := t.Context()
	for _, pr := range []int{0, 7} {
		night := nights.New(nights.Config{Functions: 2}).Next()
		night.PR = pr
		measured(t, owner, night)
	}
	testdb.Exec(t, url, `UPDATE run_plans SET offered = true`)
	for access, want := range map[store.Access]int{store.PullRequest: 1, store.Writer: 2} {
		member := must(open(t, login(t, owner, url, access)).Join(ctx))
		defer member.Close()
		var statuses []store.WorkerStatus
		for _, offer := range must(member.Offers(ctx)) {
			statuses = append(statuses, store.WorkerStatus{Run: offer.Run, State: store.Working})
		}
		if err := member.Beat(ctx, statuses); err != nil || len(statuses) != want || !must(member.MayWork(ctx)) {
			t.Errorf("a %s is offered %d runs, want %d; its heartbeat gives %v", access, len(statuses), want, err)
		}
	}
	if must(open(t, login(t, owner, url, store.Reader)).MayWork(ctx)) {
		t.Error("a reader may work")
	}
}

func TestPullRequestRole(t *testing.T) {
	owner, url := testdb.Open(t)
	ctx := t.Context()
	series := nights.New(nights.Config{Functions: 20, PerFile: 2, Changing: 0.2, Timed: true})
	nightly := must(measured(t, owner, series.Next()).End(ctx, record.Finished, "")).Run // run 1
	check(history.CatchUpAll(ctx, owner))
	prURL := login(t, owner, url, store.PullRequest)
	job := open(t, prURL)

	night := series.Next()
	night.PR = 7
	finished := must(measured(t, job, night).End(ctx, record.Finished, "")).Run // run 2
	wantRows(t, "its own run", must(job.Results(ctx, finished)).Rows, night.Rows)
	if base := must(history.Baseline(ctx, job, finished, nil)); base.ID != nightly.ID {
		t.Errorf("its baseline is run %d", base.ID)
	}
	measured(t, job, night)           // run 3, in progress
	measured(t, owner, series.Next()) // run 4, likewise
	testdb.Exec(t, prURL, fmt.Sprintf(newJob, `'run-3', '{"run": 3, "tasks": []}'`))
	testdb.Exec(t, url, fmt.Sprintf(newJob, `'run-4', '{"run": 4, "tasks": []}'`)+`;
		INSERT INTO river_queue (name, updated_at) VALUES ('run-4', now())`)

	wantNoEffect(t, url, prURL,
		fmt.Sprintf(newRun, `'running', NULL, NULL`),
		fmt.Sprintf(newRun, `'running', 7, 'night-1'`),
		`UPDATE runs SET state = 'failed' WHERE id IN (1, 2, 4)`,
		`UPDATE runs SET pr = NULL WHERE id = 3`,
		`DELETE FROM runs WHERE id = 2`,
		`INSERT INTO ancestries VALUES (1, '', '')`,
		`INSERT INTO run_files VALUES (4, 999, 1)`,
		`INSERT INTO run_files VALUES (2, 999, 1)`,
		`DELETE FROM run_files WHERE run_id = 4`,
		`INSERT INTO packed_runs VALUES (4, '{1}')`,
		`UPDATE packed_runs SET chunk_ids = '{0}'`,
		`UPDATE chunks SET result_ids = '{}'`,
		`INSERT INTO samples VALUES (1, 9, '', '', '')`,
		`UPDATE functions SET occupancy = 1`,
		`UPDATE results SET function_ids = '{}'`,
		`INSERT INTO results (digest, ok, failures, skipped) VALUES ('planted', 1, 0, 0)`,
		`INSERT INTO files (digest, target, path) VALUES (file_digest('t', 'one', NULL), 't', 'another')`,
		`INSERT INTO cache (key, scope, result_id) VALUES ('planted', 'main', 1)`,
		`UPDATE cache SET result_id = 1`,
		`INSERT INTO listings VALUES ('planted', 'main', 3, '')`,
		`INSERT INTO inputs (hash, zstd, trusted) VALUES ('planted', '', true)`,
		`UPDATE inputs SET zstd = ''`,
		`INSERT INTO acceptances (base_run, head_run, target, metric, reason, author) VALUES (1, 2, '', '', '', '')`,
		`INSERT INTO history_lines (series, corpus, depth) VALUES ('', '', '')`,
		fmt.Sprintf(newJob, `'run-4', '{"run": 4}'`),
		fmt.Sprintf(newJob, `'run-3', '{"run": 4}'`),
		fmt.Sprintf(newJob, `'run-3', '{"run": 3, "RUN": 4}'`),
		`UPDATE river_job SET queue = 'run-4' WHERE queue = 'run-3'`,
		`DELETE FROM river_job WHERE queue = 'run-4'`,
		`UPDATE river_queue SET paused_at = now()`,
		`UPDATE run_plans SET cache_key = 'other' WHERE run_id = 4`,
		`INSERT INTO suspects (run_id, input_hash, target, strikes) VALUES (4, '', '', 9)`,
		`INSERT INTO workers (run_id, id, name, slots, state, jobs) VALUES (4, '', '', 1, 'working', '{}')`,
		`UPDATE granted_roles SET access = 'writer'`,
		`ALTER TABLE runs DISABLE ROW LEVEL SECURITY`,
		`TRUNCATE cache`,
	)
	_, err := job.Import(ctx, withOneRow(record.Run{}))
	wantError(t, err, "only runs for a pull request")
	wantError(t, job.Grant(ctx, nil), "only the owner")
}

// A pull request's job stores the coming night, and its rows are then falsified as if it had lied.
func TestNightlyTrustsNothingThatAPullRequestPlanted(t *testing.T) {
	owner, url := testdb.Open(t)
	night := nights.New(nights.Config{Functions: 20, PerFile: 2}).Next()
	night.PR = 7
	must(measured(t, open(t, login(t, owner, url, store.PullRequest)), night).End(t.Context(), record.Finished, ""))
	testdb.Exec(t, url, `UPDATE functions SET occupancy = 99`)

	night.PR = 0
	nightly := open(t, login(t, owner, url, store.Writer))
	recording := must(nightly.Begin(t.Context(), night.Run, store.Plan{}, nil))
	defer recording.Close()
	if hit := must(nightly.Reuse(t.Context(), recording.ID(), []store.Pair{withCacheKeys(night)[0].Pair})); hit[0] {
		t.Error("the nightly read a pull request's cache entry")
	}
	run := must(measured(t, nightly, night).End(t.Context(), record.Finished, "")).Run
	wantRows(t, "the nightly", must(owner.Results(t.Context(), run)).Rows, night.Rows)
}

func TestReaderRole(t *testing.T) {
	owner, url := testdb.Open(t)
	ctx := t.Context()
	run := must(owner.Import(ctx, withOneRow(record.Run{})))
	readerURL := login(t, owner, url, store.Reader)
	reader := open(t, readerURL)
	wantRows(t, "Results", must(reader.Results(ctx, run)).Rows, withOneRow(run).Rows)
	const writable = `SELECT count(*) FROM pg_class WHERE relnamespace = 'public'::regnamespace AND relkind IN ('r', 'v')
		AND (has_table_privilege(oid, 'DELETE, TRUNCATE') OR has_any_column_privilege(oid, 'INSERT, UPDATE'))`
	if n := testdb.Value[int](t, readerURL, writable); n != 0 {
		t.Errorf("it may write to %d tables", n)
	}
	wantNoEffect(t, url, readerURL, fmt.Sprintf(newRun, `'running', 7, NULL`), `DELETE FROM v_runs`, `CREATE TABLE more ()`)

	// A role loses what it had before, and gets a migration's new tables.
	name := newRole(t, url, "")
	for _, access := range []store.Access{store.PullRequest, store.Reader} {
		check(owner.Grant(ctx, map[string]store.Access{name: access}))
	}
	testdb.Exec(t, url, `CREATE TABLE more ()`)
	check(owner.Grant(ctx, nil))
	if n := testdb.Value[int](t, url+" user='"+name+"'", `SELECT (`+writable+`) + count(*) FROM more`); n != 0 {
		t.Errorf("it may still write to %d tables", n)
	}
	check(owner.Grant(ctx, map[string]store.Access{name: store.NoAccess}))
	_, err := store.Open(ctx, store.Config{URL: url + " user='" + name + "'"})
	wantError(t, err, "may not read the database")

	testdb.Exec(t, url, `DELETE FROM bench_migration WHERE version_id = (SELECT max(version_id) FROM bench_migration)`)
	_, err = store.Open(ctx, store.Config{URL: readerURL})
	wantError(t, err, "run `bench db migrate` as the database's owner")
}

func TestGrantRefusesRolesThatItCannotConfine(t *testing.T) {
	owner, url := testdb.Open(t)
	for role, text := range map[string]string{
		"nobody at all":                              "does not exist",
		newRole(t, url, "SUPERUSER"):                 "superuser",
		newRole(t, url, "BYPASSRLS"):                 "bypass",
		newRole(t, url, "IN ROLE pg_write_all_data"): "can change history",
	} {
		wantError(t, owner.Grant(t.Context(), map[string]store.Access{role: store.PullRequest}), text)
	}
	if testdb.Value[bool](t, url, `SELECT EXISTS (TABLE granted_roles)`) {
		t.Error("a refused grant was kept")
	}
}

func TestClientGetsNoPasswordInItsArguments(t *testing.T) {
	_, url := testdb.Open(t)
	socket, database := strings.Split(url, "'")[1], url[strings.LastIndex(url, "=")+1:]
	for _, address := range []string{
		url + ` password = 'open \' host=sesame' pool_max_conns=2 work_mem=5MB`,
		"postgres://bench:open%20sesame@/" + database + "?host=" + socket + "&pool_max_conns=2&work_mem=5MB",
		"postgres:///" + database + "?user=bench&password=open-sesame&host=" + socket + "&work_mem=5MB",
	} {
		psql := must(open(t, address).Client(t.Context(), "psql", "-XAtc", `SELECT current_database(), current_setting('work_mem')`))
		if strings.Contains(psql.String(), "sesame") || !strings.HasSuffix(psql.Env[len(psql.Env)-1], "sesame") {
			t.Errorf("the password is not in the environment alone: %s", psql)
		}
		if out, err := psql.CombinedOutput(); string(out) != database+"|5MB\n" {
			t.Errorf("%s said %q (%v)", psql, out, err)
		}
	}
}

func TestPlantedInputIsNeverUsed(t *testing.T) {
	owner, url := testdb.Open(t)
	ctx, job := t.Context(), open(t, login(t, owner, url, store.PullRequest))
	hash := fmt.Sprintf("%x", sha256.Sum256([]byte("true")))
	check(job.PutInputs(ctx, map[string][]byte{hash: []byte("false")}))
	if content, err := owner.Input(ctx, hash); !errors.Is(err, store.ErrNotKept) {
		t.Errorf("got %q and %v", content, err)
	}
	check(owner.PutInputs(ctx, map[string][]byte{hash: []byte("true")}))
	check(job.PutInputs(ctx, map[string][]byte{hash: []byte("false")}))
	if got := must(owner.JobInputs(ctx, store.Job{Tasks: []store.Task{{InputHash: hash}}}))[hash]; string(got) != "true" {
		t.Errorf("a worker would measure %q", got)
	}
}
