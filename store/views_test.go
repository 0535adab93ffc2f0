package store_test

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/history"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/testenv/nights"
	"github.com/occubench/occubench/internal/testenv/testdb"
	"github.com/occubench/occubench/internal/verdict"
)

func TestDocumentedViews(t *testing.T) {
	s, url := testdb.Open(t)
	ctx, doc := t.Context(), string(must(os.ReadFile("../docs/sql.md")))
	series := nights.New(nights.Config{Functions: 400, PerFile: 4, Changing: 0.2, Timed: true})
	var want []string
	for n := 1; n <= 4; n++ {
		night := series.Next()
		if n < 4 {
			must(s.Import(ctx, night))
		} else {
			staged(t, s, night)
		}
		for _, row := range night.Rows {
			text := fmt.Sprintf("(%d,%s,%s,%s,ok", n, row.Target, row.File, row.Name)
			for _, m := range engine.ExactMetrics() {
				if m == engine.EstCycles {
					text += fmt.Sprintf(",,%s,%s", row.InputHash, row.CodeHash)
				}
				value, _ := row.Values.Get(m)
				text += fmt.Sprint(",", value)
				if m == engine.DynamicLDSBytes {
					text += "," // dynamic_stack is unknown.
				}
			}
			want = append(want, text+",)") // So is occupancy_is_ceiling.
		}
	}
	check(s.Accept(ctx, []verdict.Acceptance{{BaseRun: &record.Run{ID: 1}, HeadRun: &record.Run{ID: 2}, Target: nights.Target, Metric: "vgprs"}}))
	line := record.Line{Series: nights.Series, Corpus: nights.Corpus, Depth: engine.Full}
	check(history.CatchUp(ctx, s, line))
	reader := login(t, s, url, "reader")

	for _, view := range []string{"v_results", "v_results_by_file"} {
		if got := testdb.Value[[]string](t, reader, `SELECT array_agg(v::text ORDER BY run_id, file, function) FROM `+view+` v`); !slices.Equal(got, want) {
			t.Errorf("the %d rows of %s are not the %d stored", len(got), view, len(want))
		}
	}
	regressions := must(history.Regressions(ctx, s, history.RegressionQuery{Line: line}))
	if n := testdb.Value[int](t, reader, `SELECT count(*) FROM v_regressions`); n == 0 || n != len(regressions.Regressions) {
		t.Errorf("v_regressions has %d rows, want %d", n, len(regressions.Regressions))
	}
	const trendIsTheMean = `
		SELECT count(*) FROM v_trend t WHERE metric = 'occupancy' AND abs(value - (SELECT avg(occupancy) FROM v_results WHERE run_id = t.run_id)) < 1e-9`
	if n := testdb.Value[int](t, reader, trendIsTheMean); n != 3 {
		t.Errorf("%d of 3 points of v_trend are right", n)
	}

	for _, view := range testdb.Value[[]string](t, url, `SELECT array_agg(viewname::text) FROM pg_views WHERE starts_with(viewname, 'v_')`) {
		columns := testdb.Value[string](t, url, "SELECT string_agg('`' || attname || '`', ', ' ORDER BY attnum) FROM pg_attribute WHERE attrelid = '"+view+"'::regclass")
		if !regexp.MustCompile("(?m)^\\| `" + view + "` \\|.*\\| " + columns + ` \|$`).MatchString(doc) {
			t.Errorf("the documentation does not give %s the columns %s", view, columns)
		}
	}
	examples := regexp.MustCompile("(?s)```sql\n(.*?);\n```").FindAllStringSubmatch(doc, -1)
	if len(examples) == 0 || len(examples) != strings.Count(doc, "```sql") {
		t.Fatalf("found %d examples", len(examples))
	}
	for _, example := range examples {
		if testdb.Value[int](t, reader, `SELECT count(*) FROM (`+example[1]+`) example`) == 0 {
			t.Errorf("no rows from:\n%s", example[1])
		}
	}
}
