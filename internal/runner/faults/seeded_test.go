package faults

import (
	"math/rand/v2"
	"os"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/occubench/occubench/store"
)

// party is a process with its own way to the database. It is started again when it ends.
type party struct {
	*child
	role  role
	proxy *proxy
}

// storm keeps runs going on three workers, and disturbs them.
type storm struct {
	*site
	random  *rand.Rand
	run     *party
	workers []*party
	resumed int
	refused int // starts that met a fault before the run had begun
}

func newStorm(s *site, seed uint64, delay time.Duration) *storm {
	join := func(r role) *party {
		p := &party{role: r, proxy: s.proxy()}
		p.role.Database = p.proxy.database
		p.child = p.role.start(s)
		return p
	}
	st := &storm{site: s, random: rand.New(rand.NewPCG(seed, 0))}
	for range 3 {
		st.workers = append(st.workers, join(role{Delay: delay}))
	}
	// The first run fills the cache under faults, and the last one reads it.
	st.run = join(role{Corpus: s.corpus, WorkersOnly: true, Cached: true})
	return st
}

func (st *storm) faults() []func() {
	worker := func() *party { return st.workers[st.random.IntN(len(st.workers))] }
	return []func(){
		func() { worker().kill() },
		func() { st.restartServer(syscall.SIGQUIT) },
		func() { worker().proxy.Cut() },
		func() { st.run.kill() },
		func() { st.restartServer(syscall.SIGINT) },
		func() { st.run.proxy.Cut() },
		func() {
			stalled := worker().child
			stalled.signal(syscall.SIGSTOP)
			time.AfterFunc(time.Duration(st.random.Int64N(int64(store.Lease*3/2))), func() { stalled.signal(syscall.SIGCONT) })
		},
	}
}

// revive starts what has ended. Only a process that has yet to start work may give up by itself.
func (st *storm) revive(p *party) {
	if !p.hasEnded() {
		return
	}
	said := p.said()
	if strings.Contains(said, "Resuming") {
		st.resumed++
	}
	if p.succeeded() {
		p.role.Cached = false
	} else if p.cmd.ProcessState.Exited() {
		if st.refused++; !strings.HasPrefix(said, "error: ") || !startsUp(said) {
			st.Fatalf("a process gave up:\n%s", said)
		}
	}
	p.child = p.role.start(st)
}

func startsUp(message string) bool {
	return strings.Contains(message, "cannot connect") || strings.Contains(message, "schema version") || strings.Contains(message, "starting a run")
}

func (st *storm) measured() (files int) {
	for _, w := range st.workers {
		files += strings.Count(w.said(), "measuring")
	}
	return files
}

// awaitWork returns when a worker has just begun another file, so that each fault meets work in progress.
func (st *storm) awaitWork() {
	before := st.measured()
	eventually(st, func() string { return st.run.said() }, func() bool {
		for _, p := range append(st.workers, st.run) {
			st.revive(p)
		}
		now := st.measured()
		before = min(before, now)
		return now > before
	})
}

// blow injects faults, of each kind in turn but in seeded order, and then checks every run.
func (st *storm) blow(faults int) (finished int) {
	kinds := st.faults()
	for i := range faults {
		if i%len(kinds) == 0 {
			st.random.Shuffle(len(kinds), func(a, b int) { kinds[a], kinds[b] = kinds[b], kinds[a] })
		}
		st.awaitWork()
		time.Sleep(time.Duration(st.random.IntN(500)) * time.Millisecond)
		kinds[i%len(kinds)]()
	}
	eventually(st, func() string { return st.run.said() }, func() bool {
		for _, p := range st.workers {
			st.revive(p)
		}
		if st.run.hasEnded() && !st.run.succeeded() {
			st.revive(st.run)
		}
		return st.run.succeeded()
	})
	role{Database: st.private(), Corpus: st.corpus, Cached: true}.start(st).awaitSuccess(st)
	finished, _ = st.checkRuns()
	if finished < 2 {
		st.Fatalf("%d runs finished", finished)
	}
	return finished - 1
}

func TestOneFaultOfEachKind(t *testing.T) {
	t.Parallel()
	st := newStorm(newSite(t, 100), 1, 100*time.Millisecond)
	st.blow(len(st.faults()))
}

// BenchmarkFaults fails unless every run has the rows of an undisturbed one. BENCH_TEST_SEED
// chooses the faults and their pauses; what they hit depends on timing too.
// The runs have three worker processes. The faults are kills of workers and runs, clean and unclean restarts
// of the database, cut connections and stalls.
func BenchmarkFaults(b *testing.B) {
	faults := 100
	if testing.Short() {
		faults = 28
	}
	seed, _ := strconv.ParseUint(os.Getenv("BENCH_TEST_SEED"), 10, 64)
	for b.Loop() {
		st := newStorm(newSite(b, 400), seed, 20*time.Millisecond)
		finished := st.blow(faults)
		b.ReportMetric(float64(faults), "faults")
		b.ReportMetric(float64(finished), "runs")
		b.ReportMetric(float64(finished*len(st.want)), "rows-compared")
		b.ReportMetric(float64(st.resumed), "resumes")
		b.ReportMetric(float64(st.refused), "refused-starts")
	}
}
