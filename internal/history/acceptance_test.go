package history_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/history"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/testenv/testdb"
)

func (f *fixture) wantLapse(want string) {
	f.Helper()
	got := testdb.Value[string](f, f.url, `
		SELECT string_agg(coalesce(l.revision, 'none'), ' ' ORDER BY a.id)
		FROM acceptances a JOIN runs b ON b.id = base_run LEFT JOIN runs l ON l.id = lapsed_run WHERE b.series = '`+f.line.Series+`'`)
	if got != want {
		f.Errorf("the acceptances lapsed in %s, want %s", got, want)
	}
}

func TestAcceptedLossLapsesWhenItRecovers(t *testing.T) {
	f := newFixture(t)
	runs := f.add("a=8", "a=6")
	f.accept(runs[0], runs[1])
	f.add("a=7")
	f.wantRegressions("a:f r1>r2 8>6>7 accepted")
	f.wantLapse("none")
	f.add("a=8", "a=6")
	f.wantRegressions("a:f r1>r2 8>6>8 closed r4; a:f r4>r5 8>6>6 open")
	f.wantLapse("r4")
}

func TestWorseThanAcceptedIsOpenAgain(t *testing.T) {
	f := newFixture(t)
	runs := f.add("a=8", "a=6", "a=4")
	f.accept(runs[0], runs[1])
	f.wantRegressions("a:f r1>r2 8>6>4 open; a:f r2>r3 6>4>4 open")
	f.accept(runs[1], runs[2])
	f.wantRegressions("a:f r1>r2 8>6>4 accepted; a:f r2>r3 6>4>4 accepted")
	testdb.Exec(t, f.url, fmt.Sprint("DELETE FROM acceptances WHERE head_run = ", runs[1].ID))
	f.wantRegressions("a:f r1>r2 8>6>4 open; a:f r2>r3 6>4>4 accepted")
}

func TestAcceptanceIsOfTheLossesBetweenItsRuns(t *testing.T) {
	f := newFixture(t)
	runs := f.add("a=8", "a=6", "a=4")
	f.accept(runs[1], runs[2])
	f.wantRegressions("a:f r1>r2 8>6>4 open; a:f r2>r3 6>4>4 accepted")

	f = f.another()
	runs = f.add("a=8", "a=4", "a=8", "a=6", "a=4")
	f.accept(runs[0], runs[4])
	f.wantRegressions("a:f r1>r2 8>4>8 closed r3; a:f r3>r4 8>6>4 accepted; a:f r4>r5 6>4>4 accepted")
	f.wantLapse("none")
}

// propose accepts the losses of a pull request against a base.
func (f *fixture) propose(base record.Run, words string) {
	request := f.next()
	request.PR = 12
	f.accept(base, f.store(request, parseRows(words)))
}

func TestAcceptanceOnAPullRequest(t *testing.T) {
	f := newFixture(t)
	f.propose(f.add("a=8 b=8 c=8")[0], "a=6 b=6 c=crashed")
	f.add("a=6 b=5 c=crashed")
	f.wantRegressions("a:f r1>r3 8>6>6 accepted; b:f r1>r3 8>5>5 open; c:f r1>r3 crashed accepted")
	f.add("a=8 b=8 c=8", "a=6 b=8 c=crashed")
	f.wantLapse("r4 r4 none")
	f.wantRegressions("a:f r1>r3 8>6>8 closed r4; b:f r1>r3 8>5>8 closed r4; c:f r1>r3 crashed closed r4; a:f r4>r5 8>6>6 open; c:f r4>r5 crashed open")
}

func TestAcceptanceOnAPullRequestExcusesNoOtherLoss(t *testing.T) {
	shared := newFixture(t)
	for _, c := range []struct{ name, nights, want string }{
		{"never merged", "a=8, a=4", "a:f r3>r4 8>4>4 open"},
		{"another size", "a=5", "a:f r1>r3 8>5>5 open"},
		{"merged, then edited", "a=4, a@2=8, a@2=5", "a:f r1>r3 8>4>4 input_changed r4; a:f r4>r5 8>5>5 open"},
		{"merged, then partly recovered", "a=4, a=7, a=5", "a:f r1>r3 8>4>5 accepted; a:f r4>r5 7>5>5 open"},
		{"merged in a night that did not build", "unbuilt, a=4", "a:f r1>r4 8>4>4 accepted"},
	} {
		t.Run(c.name, func(t *testing.T) {
			f := shared.another()
			f.TB = t
			f.propose(f.add("a=8")[0], "a=4")
			f.add(strings.Split(c.nights, ", ")...)
			f.wantRegressions(c.want)
		})
	}
}

// sizedRows has so many files of 1000 bytes of code, of which the first few have another size.
func sizedRows(files, grown int, size int64) (rows []record.Row) {
	for i := range files {
		row := parseRows(fmt.Sprintf("f%d=8", i))[0]
		if row.Values.Set(engine.CodeBytes, 1000); i < grown {
			row.Values.Set(engine.CodeBytes, size)
		}
		rows = append(rows, row)
	}
	return rows
}

func TestShiftAcceptedOnAPullRequestExcusesOnlyOne(t *testing.T) {
	f := newFixture(t)
	base := f.store(f.next(), sizedRows(20, 0, 0))
	request := f.next()
	request.PR = 12
	f.accept(base, f.store(request, sizedRows(20, 20, 1100)))
	f.store(f.next(), sizedRows(20, 20, 1100))
	f.store(f.next(), sizedRows(20, 20, 1155))
	f.wantRegressions(": r1>r3 0>0.1>0.155 accepted; : r3>r4 0>0.05>0.05 open")
}

func TestShiftsHaveALife(t *testing.T) {
	f := newFixture(t)
	night := func(files, grown int, size int64) record.Run {
		defer f.update()
		return f.store(f.next(), sizedRows(files, grown, size))
	}
	night(20, 0, 0)
	base := night(20, 10, 1002) // significant, but under the gate
	f.wantRegressions("")
	head := night(20, 10, 1102)
	shift := f.regressions(history.RegressionQuery{}).Regressions[0]
	if want := math.Sqrt(1102./1002) - 1; !shift.IsShift() || shift.Metric != "code_bytes" || math.Abs(shift.After-want) > 1e-9 {
		t.Errorf("the shift is %+v, want an effect of %g", shift, want)
	}
	night(30, 10, 1052)
	f.wantRegressions(": r2>r3 0>0.0487>0.0246 open")
	f.accept(base, head)
	f.wantRegressions(": r2>r3 0>0.0487>0.0246 accepted")
	night(30, 10, 1002)
	night(30, 10, 1102)
	f.wantRegressions(": r2>r3 0>0.0487>0 closed r5; : r5>r6 0>0.0322>0.0322 open")
	f.wantLapse("r5")
}

func TestAcceptanceLapsesWhenItsPullRequestRecovers(t *testing.T) {
	f := newFixture(t)
	f.propose(f.add("a=8")[0], "a=4")
	mended := f.next()
	mended.PR = 12
	f.store(mended, parseRows("a=8"))
	f.add("a=4")
	f.wantRegressions("a:f r1>r4 8>4>4 open")
}

func TestAcceptanceAgainstAReleaseLapses(t *testing.T) {
	f := newFixture(t)
	release := f.store(record.Run{Corpus: f.line.Corpus}, parseRows("a=8"))
	f.accept(release, f.add("a=4")[0])
	f.add("a=8")
	acceptances, err := f.db.Acceptances(t.Context(), f.line)
	if f.check(err); acceptances[0].LapsedRun == 0 {
		t.Error("it has not lapsed")
	}
}
