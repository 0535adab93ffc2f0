package runner

import (
	"testing"
	"time"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/testenv/testdb"
)

func TestOnlyOneHostTimesARun(t *testing.T) {
	for _, c := range []struct {
		name                  string
		byDefault, elsewhere  bool
		wantClaims, wantTimed int
	}{
		{"a worker on the run's host", true, false, 1, 3},
		{"a worker on another host", true, true, 1, 0},
		{"the first worker, when times are asked for", false, false, 0, 3},
		{"a later worker on another host", false, true, 0, 0},
	} {
		t.Run(c.name, func(t *testing.T) {
			f := newFixture(t, numberedFiles(3))
			run := f.startRun(engine.Identity{}, Config{Options: engine.Options{Timings: 1}, TimeOnlyIfFree: c.byDefault})
			for f.count("run_plans WHERE offered") == 0 {
				time.Sleep(50 * time.Millisecond)
			}
			if claims := f.count("run_plans WHERE host IS NOT NULL"); claims != c.wantClaims {
				t.Errorf("%d hosts have claimed the timings", claims)
			}
			if c.elsewhere {
				testdb.Exec(t, f.url, `UPDATE run_plans SET host = 'elsewhere'`)
			}
			f.startWorker(always(&scripted{}), "")
			run.awaitRows(3)
			if timed := must(f.db.Samples(t.Context(), run.summary.Run)); len(timed) != c.wantTimed {
				t.Errorf("the times are %+v", timed)
			}
		})
	}
}
