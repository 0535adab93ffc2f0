package history_test

import (
	"cmp"
	"fmt"
	"testing"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/history"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/store"
)

// addTimes stores a night in which each word's number is its file's compile time; 0 is a cached result.
func (f *fixture) addTimes(words string, repeats int64) {
	run := f.next()
	run.Targets = []string{target}
	recording, err := f.db.Begin(f.Context(), run, store.Plan{}, nil)
	f.check(err)
	for _, row := range parseRows(words) {
		millis, _ := row.Values.Get(engine.Occupancy)
		row.Values.Set(engine.Occupancy, 8)
		result := engine.Result{Functions: []engine.Function{row.Function}}
		for i := int64(0); i < repeats && millis > 0; i++ {
			var sample engine.Values
			sample.Set(engine.CompileMillis, millis+i-repeats/2)
			result.Samples = append(result.Samples, sample)
		}
		f.check(f.db.Save(f.Context(), recording.ID(), []store.Measured{{Pair: store.Pair{Target: target, Path: row.File, InputHash: row.InputHash}, Result: result}}))
	}
	_, err = recording.End(f.Context(), record.Finished, "")
	f.check(err)
}

func TestCompileTime(t *testing.T) {
	f := newFixture(t)
	for _, night := range []string{"a=100 b=400", "a=0 b=0", "a=0 b=0 c=9000", "a=100 b@2=50 c=9000", "a=200 b@2=100 c=18000"} {
		f.addTimes(night, 5)
	}
	f.wantTrend(history.TrendQuery{Metric: engine.CompileMillis}, "200 unmeasured 200 200 400 | r5:200>400")
	f.wantTrend(history.TrendQuery{Metric: engine.CompileMillis, Function: "b.ll:f"}, "400 unmeasured unmeasured 50 100 | r5:50>100")
	f.wantTrend(history.TrendQuery{Metric: engine.PeakMemoryKiB, Last: 1}, "unmeasured |")

	f = f.another()
	for night := range 12 {
		f.addTimes([]string{"a=100", "a=101", "a=130", "a=131"}[night/6*2+night%2], 1)
	}
	trend := f.trend(history.TrendQuery{Metric: engine.CompileMillis})
	if len(trend.Changes) != 1 || trend.Changes[0].Run.Revision != "r7" || trend.Changes[0].Test != "e-divisive" {
		t.Errorf("single timings: %s", describeTrend(trend))
	}
}

func TestCompileTimeOfManyFiles(t *testing.T) {
	// So many that their samples take two blocks, and are read two runs at a time.
	const files = 10_001
	f := newFixture(t)
	for _, millis := range []int64{100, 0, 0, 0, 0, 0, 200} {
		var rows []record.Row
		for i := range files {
			row := parseRows(fmt.Sprintf("f%d=8", i))[0]
			if millis > 0 || i == 0 {
				row.Values.Set(engine.CompileMillis, cmp.Or(millis, 100))
			}
			rows = append(rows, row)
		}
		f.store(f.next(), rows)
	}
	f.wantTrend(history.TrendQuery{Metric: engine.CompileMillis, Function: "*"}, "100 100 100 100 100 100 200 |")
	f.wantTrend(history.TrendQuery{Metric: engine.CompileMillis, Function: "f9999.ll:f"}, "100 unmeasured unmeasured unmeasured unmeasured unmeasured 200 |")
}
