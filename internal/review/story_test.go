package review_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/history"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/review"
	"github.com/occubench/occubench/internal/series"
	"github.com/occubench/occubench/internal/testenv/testdb"
	"github.com/occubench/occubench/internal/testenv/testrows"
	"github.com/occubench/occubench/internal/verdict"
	"github.com/occubench/occubench/reports"
	"github.com/occubench/occubench/store"
)

func TestMain(m *testing.M) { os.Exit(testdb.Run(m)) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// night is one generated run, and whether a person accepts its losses.
type night struct {
	record.RunResults
	accepted bool
}

// generate makes a history of 24 files with losses, recoveries, failures, edits that are
// sometimes reverted, files that come and go, shifts of code size, and nights that are broken as a whole.
func generate(seed uint64, count int) (nights []night) {
	const files = 24
	random := rand.New(rand.NewPCG(seed, 0))
	oneIn := func(n int) bool { return random.IntN(n) == 0 }
	var waves [files]int64
	var versions [files]int
	size := int64(1000)
	for day := range count {
		n := night{accepted: oneIn(2)}
		n.Corpus, n.Depth, n.Targets = "c", engine.Full, []string{"gfx906"}
		n.Revision = fmt.Sprint("r", day)
		n.Date = time.Date(2025, 1, 1+day, 0, 0, 0, 0, time.UTC)
		broken := day > 0 && oneIn(7)
		if oneIn(6) {
			size += 20 * (random.Int64N(3) - 1)
		}
		for file := range files {
			if waves[file] == 0 || oneIn(50) {
				waves[file] = 4 + random.Int64N(4)
			}
			if oneIn(40) {
				versions[file] = random.IntN(2)
			}
			row := testrows.OK(fmt.Sprintf("%02d.ll", file), "f", testrows.Numbers{engine.Occupancy: waves[file], engine.CodeBytes: size})
			switch {
			case file > 0 && oneIn(70):
				continue
			case oneIn(70), broken && file > 2:
				row = testrows.Bad(row.File, "f", engine.Crashed)
			case oneIn(100):
				row = testrows.Bad(row.File, "f", engine.Skipped)
			}
			n.Rows = append(n.Rows, testrows.Hashed(fmt.Sprint(file, "/", versions[file]), row))
		}
		nights = append(nights, n)
	}
	return nights
}

// project is one series in a database.
type project struct {
	*testing.T
	db   *store.Store
	line record.Line
	opts verdict.Options
}

func newProject(t *testing.T, db *store.Store, name string, minCoverage float64) project {
	return project{t, db, record.Line{Series: name, Corpus: "c", Depth: engine.Full}, verdict.Options{MinCoverage: minCoverage}}
}

func (p project) add(results record.RunResults) record.Run {
	results.Series = p.line.Series
	run := must(p.db.Import(p.Context(), results))
	must(history.Update(p.Context(), p.db, p.line, history.Settings{MinCoverage: p.opts.MinCoverage, File: "bench.toml"}))
	return run
}

// report is that of bench compare HEAD.
func (p project) report(head record.Run) reports.Report {
	pairs, missing := review.WithBaselines(p.Context(), p.db, []record.Run{head}, nil)
	r := review.Report(p.Context(), p.db, pairs, p.opts, false)
	r.Problem = errors.Join(missing, r.Problem)
	return r
}

// accept is bench accept HEAD, where there is anything to accept.
func (p project) accept(head record.Run) {
	if p.report(head).Verdict().Outcome() == verdict.Fail {
		pairs := must(review.WithBaselines(p.Context(), p.db, []record.Run{head}, nil))
		must(review.Accept(p.Context(), p.db, pairs, p.opts, "", "intended", "a test"))
	}
}

func (p project) open() series.RegressionList {
	return must(history.Regressions(p.Context(), p.db, history.RegressionQuery{Line: p.line, State: series.RegressionOpen}))
}

// describeOpen leaves out ids, which depend on the order of import.
func (p project) describeOpen() string {
	list := p.open()
	lines := []string{fmt.Sprint("outcome ", list.Outcome())}
	for _, r := range list.Regressions {
		lines = append(lines, fmt.Sprintf("%s %s %s>%s %.4g>%.4g", r.File, r.Metric, r.Base.Revision, r.Opened.Revision, r.Before, r.After))
	}
	return strings.Join(lines, "\n")
}
