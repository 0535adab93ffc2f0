package history_test

import (
	"testing"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/history"
	"github.com/occubench/occubench/internal/store"
)

// addTimes stores a night in which each word's number is its file's compile time; 0 is a cached result.
func (f *fixture) addTimes(words string, repeats int64) {
	run := f.next()
	run.Targets = []string{target}
	recording, err := f.db.Begin(f.Context(), run)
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
	_, err = recording.End(f.Context(), engine.Finished, "")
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
