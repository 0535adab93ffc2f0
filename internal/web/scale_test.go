package web

import (
	"flag"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"
	"time"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/history"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/series"
	"github.com/occubench/occubench/internal/testenv/nights"
	"github.com/occubench/occubench/internal/testenv/testdb"
	"github.com/occubench/occubench/store"
)

var scaleFunctions = flag.Int("functions", 100_000, "how many functions each night of BenchmarkWebScale has")

// changesPerNight is 0.5% of the full size. A smaller corpus keeps it, so that its history is as long, and its lists fill a page.
const changesPerNight = 500

// past is a database with some nights.
type past struct {
	db     *store.Store
	nights int64
	lost   series.Regression // the newest
}

func newPast(b *testing.B, count int64) past {
	db, url := testdb.Open(b)
	line := record.Line{Series: nights.Series, Corpus: nights.Corpus, Depth: engine.Full}
	generator := nights.New(nights.Config{Functions: *scaleFunctions, Changing: min(1, changesPerNight/float64(*scaleFunctions)), Seed: 1})
	for range count {
		_, err := db.Import(b.Context(), generator.Next())
		must(b, err)
		must(b, history.CatchUp(b.Context(), db, line))
	}
	testdb.Exec(b, url, `VACUUM ANALYZE`)
	list, err := history.Regressions(b.Context(), db, history.RegressionQuery{Line: line, Limit: 1})
	must(b, err)
	if len(list.Regressions) == 0 {
		b.Fatal("nothing regressed; raise -functions")
	}
	return past{db, count, list.Regressions[0]}
}

// BenchmarkWebScale reports each page's median time with 36 nights and with 365, and their ratio.
// The two take turns. Each request goes to a new server, so that its cache of results is empty.
func BenchmarkWebScale(b *testing.B) {
	pasts := []past{newPast(b, 36), newPast(b, 365)}
	fixed := func(path string) func(past) address { return func(past) address { return address{path: path} } }
	for _, page := range []struct {
		name string
		at   func(past) address
	}{
		{"overview", fixed("/")},
		{"series", fixed("/series")},
		{"regressions", fixed("/regressions")},
		{"worst", fixed("/regressions?sort=worst")},
		{"runs", fixed("/runs")},
		{"choose", fixed("/compare")},
		{"run", func(p past) address { return runAddress(p.nights) }},
		{"comparison", func(p past) address { return comparisonAddress(p.nights-1, p.nights) }},
		{"function", func(p past) address {
			return functionAddress(p.lost.Target, p.lost.File, p.lost.Function).in(p.lost.Opened.Line())
		}},
		{"search", fixed("/search?q=kernel00001")},
	} {
		b.Run(page.name, func(b *testing.B) {
			var times [2][]float64
			for b.Loop() {
				for i, p := range pasts {
					s := &server{db: p.db, cache: newCache(), Config: Config{Log: func(message string) { b.Error(message) }}}
					routes, answer := s.routes(), httptest.NewRecorder()
					start := time.Now()
					routes.ServeHTTP(answer, httptest.NewRequest(http.MethodGet, page.at(p).String(), nil))
					if times[i] = append(times[i], time.Since(start).Seconds()*1000); answer.Code != http.StatusOK {
						b.Fatalf("%s: status %d", page.at(p), answer.Code)
					}
				}
			}
			median := func(list []float64) float64 { return slices.Sorted(slices.Values(list))[len(list)/2] }
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(median(times[0]), "ms-36-nights")
			b.ReportMetric(median(times[1]), "ms-365-nights")
			b.ReportMetric(median(times[1])/median(times[0]), "ratio")
		})
	}
}
