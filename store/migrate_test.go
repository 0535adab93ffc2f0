package store_test

import (
	"database/sql"
	"slices"
	"testing"

	_ "github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/testenv/testdb"
	"github.com/occubench/occubench/migrations"
	"github.com/occubench/occubench/store"
)

// firstSchema is a run as the first schema held it. The result's digest is the true one.
const firstSchema = `
	INSERT INTO runs (corpus, engine_opaque, engine_round_trip, depth, targets, include, retarget, date, state, ok, failures)
	VALUES ('c', false, false, 'full', '{gfx906}', '{}', false, now(), 'finished', 2, 2);
	INSERT INTO files (digest, target, path, input_hash) VALUES ('1', 'gfx906', 'a.ll', 'in'), ('2', 'gfx906', U&'b\FFFDff', NULL);
	INSERT INTO results (digest, ok, failures, skipped) VALUES (sha256(E'\n66 ok 77  vgprs=7\n67 failed 78 '::bytea), 1, 1, 0);
	INSERT INTO functions (result_id, position, name, status, reason, vgprs) VALUES (1, 1, 'g', 'failed', 'x', NULL), (1, 0, 'f', 'ok', 'w', 7);
	INSERT INTO run_files VALUES (1, 1, 1), (1, 2, 1);
	INSERT INTO samples VALUES (1, 1, 1, 30, NULL), (1, 1, 0, 10, 5);
	INSERT INTO cache (key, scope, result_id) VALUES ('a key of more than sixteen bytes', 'main', 1)`

func TestMigrationKeepsTheFirstSchemasData(t *testing.T) {
	ctx, url := t.Context(), testdb.URL(t)
	db := must(sql.Open("pgx", url))
	defer db.Close()
	must(must(goose.NewProvider(goose.DialectPostgres, db, migrations.Files, goose.WithTableName("bench_migration"))).UpTo(ctx, 1))
	testdb.Exec(t, url, firstSchema)
	s := must(store.Open(ctx, store.Config{URL: url}))
	defer s.Close()

	var want []record.Row
	for _, file := range []string{"a.ll", "b\xff"} {
		f, g := okRow(file, "f", map[engine.Metric]int64{engine.VGPRs: 7}), okRow(file, "g", nil)
		f.Reason, g.Status, g.Reason = "w", engine.Failed, "x"
		want = append(want, f, g)
	}
	for i := range 2 {
		want[i].InputHash = "in"
		want[i].Values.Set(engine.CompileMillis, 20)
		want[i].Values.Set(engine.PeakMemoryKiB, 5)
	}
	old := record.Run{ID: 1}
	wantRows(t, "Results", must(s.Results(ctx, old)).Rows, want)
	wantRows(t, "Problems", must(s.Problems(ctx, old)).Rows, want)
	must(s.Import(ctx, record.RunResults{Rows: want}))
	if n := testdb.Value[[]int](t, url, `SELECT ARRAY[(SELECT count(*) FROM files), (SELECT count(*) FROM results)]`); !slices.Equal(n, []int{2, 1}) {
		t.Errorf("an equal run shares too little: there are %v files and results", n)
	}
	recording := must(s.Begin(ctx, record.Run{}, store.Plan{}, nil))
	if hit := must(s.Reuse(ctx, recording.ID(), []store.Pair{{Path: "c", CacheKey: []byte("a key of more than sixteen bytes")}})); !hit[0] {
		t.Error("the cache entry is lost")
	}
	must(recording.End(ctx, record.Finished, ""))
}
