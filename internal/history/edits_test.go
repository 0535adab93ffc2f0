package history_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/history"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/verdict"
)

// steady keeps a night whole whatever becomes of one more function.
const steady = " s0:s0=8 s1:s1=8 s2:s2=8 s3:s3=8 s4:s4=8 s5:s5=8 s6:s6=8 s7:s7=8 s8:s8=8 s9:s9=8"

func newEditedFixture(t *testing.T) *fixture {
	f := newFixture(t)
	f.rules.Vary = record.VaryInputs
	return f
}

func (f *fixture) addSteady(nights ...string) (runs []record.Run) {
	for _, words := range nights {
		runs = append(runs, f.add(words+steady)...)
	}
	return runs
}

func TestAnEditIsAStep(t *testing.T) {
	f := newEditedFixture(t)
	f.addSteady("a=8", "a@1=4", "a@2=4")
	f.wantTrend(history.TrendQuery{Function: "f"}, "8 4 4 | r2:8>4")
	f.wantRegressions("a:f r1>r2 8>4>4 open")
	f.addSteady("a@3=crashed", "a@4=8")
	f.wantRegressions("a:f r1>r2 8>4>8 closed r5; a:f r3>r4 crashed closed r5")
}

func TestEachNightSaysWhatVaries(t *testing.T) {
	f := newFixture(t)
	for _, night := range []struct {
		fingerprint string
		vary        record.Vary
		words       string
	}{{"1", "", "a=8"}, {"1", "", "a@1=7"}, {"2", "", "a@2=6"}, {"3", record.VaryBoth, "a@3=5"}} {
		run := f.next()
		run.Engine, run.Vary = engine.Identity{Command: "llc", Fingerprint: night.fingerprint}, night.vary
		f.store(run, parseRows(night.words+steady))
		f.update()
	}
	f.wantRegressions("a:f r1>r2 8>7>7 input_changed r3; a:f r3>r4 6>5>5 open")
}

func TestRegressionsGoWithAFunctionThatMoves(t *testing.T) {
	f := newEditedFixture(t)
	runs := f.addSteady("a=8", "a@1=6", "b=6", "c=4")
	f.wantRegressions("c:f r1>r2 8>6>4 open; c:f r3>r4 6>4>4 open")
	f.wantTrend(history.TrendQuery{Function: "f"}, "8 6 6 4 | r2:8>6 r4:6>4")

	f.accept(runs[0], runs[1])
	f.prune(runs[3])
	f.wantRegressions("b:f r1>r2 8>6>6 accepted")

	f.accept(runs[2], f.addSteady("c=4")[0])
	f.wantRegressions("c:f r1>r2 8>6>4 accepted; c:f r3>r5 6>4>4 accepted")
}

// editedNights has functions with names of their own, whose files are edited and renamed.
func editedNights(random *rand.Rand, count int) (nights [][]record.Row) {
	const functions = 8
	var file, version, waves [functions]int
	for range count {
		var words []string
		for i := range functions {
			if random.IntN(6) == 0 {
				file[i] = random.IntN(3)
			}
			if waves[i] == 0 || random.IntN(3) == 0 {
				version[i]++
				waves[i] = 4 + random.IntN(4)
			}
			words = append(words, fmt.Sprintf("%d-%d:f%d@%d=%d", i, file[i], i, version[i], waves[i]))
		}
		nights = append(nights, parseRows(strings.Join(words, " ")))
	}
	return nights
}

func TestEditedHistoriesAgreeWithCompare(t *testing.T) {
	shared := newEditedFixture(t)
	for seed := range uint64(3) {
		random := rand.New(rand.NewPCG(seed, 2))
		nights := editedNights(random, 8)
		inOrder, shuffled := shared.another(), shared.another()
		var base record.RunResults
		for night, rows := range nights {
			head := record.RunResults{Run: inOrder.store(inOrder.run(night+1), rows), Rows: rows}
			inOrder.update()
			if night > 0 {
				inOrder.wantOpenedAsCompared(base, head)
			}
			base = head
		}
		for _, night := range random.Perm(len(nights)) {
			shuffled.store(shuffled.run(night+1), nights[night])
			shuffled.update()
		}
		shuffled.wantRegressions(describeRegressions(inOrder.regressions(history.RegressionQuery{}).Regressions))
		shuffled.wantTrend(history.TrendQuery{Function: "*"}, describeTrend(inOrder.trend(history.TrendQuery{})))
	}
}

func (f *fixture) wantOpenedAsCompared(base, head record.RunResults) {
	f.Helper()
	c, err := verdict.Compare(base, head, verdict.Options{Rules: f.rules})
	f.check(err)
	var got, want []string
	for _, a := range c.Outstanding() {
		want = append(want, fmt.Sprint(a.File, a.Function, a.Base, a.Head))
	}
	for _, r := range f.regressions(history.RegressionQuery{OpenedBy: head.ID}).Regressions {
		got = append(got, fmt.Sprint(r.File, r.Function, r.Before, r.After))
	}
	slices.Sort(got)
	slices.Sort(want)
	if !slices.Equal(got, want) {
		f.Errorf("%s opened %v; compare finds %v", head.Revision, got, want)
	}
}
