package unattended

import (
	"cmp"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"text/tabwriter"
	"time"
)

var (
	faultCount = flag.Int("faults", 1000, "how many faults the benchmark injects")
	faultTime  = flag.Duration("fault-time", 0, "end the benchmark's faults after this long")
	only       = flag.String("only", "", "strike only the commands and phases that match this expression")
)

// target is one phase of a scenario, with what the undisturbed twin did and left.
type target struct {
	scenario scenario
	phase    string
	moments  map[string]int // how many the phase has of each sort
	twin     []string

	struck  map[faultKind]int
	stopped int // faults that ended the command; it rode out the others
	missed  int // faults whose moment did not come, which do not count
}

func (t *target) name() string { return strings.TrimSpace(t.scenario.name + " " + t.phase) }

var nightPhases = []string{"start", "fetch", "build", "measure", "report", "announce"}

// targets runs the twins.
func (s *site) targets() (targets []*target) {
	chosen := regexp.MustCompile(*only)
	for _, c := range scenarios {
		phases := []string{""}
		if c.isNight() {
			phases = slices.Clone(nightPhases)
		}
		phases = slices.DeleteFunc(phases, func(phase string) bool { return !chosen.MatchString(c.name + " " + phase) })
		if len(phases) == 0 {
			continue
		}
		twin := s.attempt(c, fault{})
		if twin.status() != c.status {
			s.Fatalf("undisturbed, %s exits %d:\n%s", c.name, twin.status(), &twin.output)
		}
		facts := s.outcome(c)
		s.checkTwin(c, facts)
		for _, phase := range phases {
			t := &target{scenario: c, phase: phase, twin: facts, moments: map[string]int{}, struck: map[faultKind]int{}}
			for here, count := range twin.passed {
				if here.phase == phase {
					t.moments[here.at] = count
				}
			}
			if len(t.moments) == 0 {
				s.Fatalf("%s has no moment", t.name())
			}
			targets = append(targets, t)
		}
	}
	if len(targets) == 0 {
		s.Fatalf("no command or phase matches %q", *only)
	}
	return targets
}

// checkTwin makes sure that there is something to lose.
func (s *site) checkTwin(c scenario, facts []string) {
	for start, want := range c.leaves {
		count := 0
		for _, fact := range facts {
			if strings.HasPrefix(fact, start) {
				count++
			}
		}
		if count != want {
			s.Fatalf("undisturbed, %s leaves %d of %q, want %d", c.name, count, start, want)
		}
	}
}

// choose gives each sort of moment the same chance, since the rare ones, such as commits, matter most.
func (s *site) choose(t *target, random *rand.Rand) fault {
	sorts := slices.Sorted(maps.Keys(t.moments))
	for {
		f := fault{kind: faultKinds[random.IntN(len(faultKinds))], place: place{t.phase, sorts[random.IntN(len(sorts))]}}
		f.passed = random.IntN(t.moments[f.at])
		f.freeBlocks = []uint64{0, 0, 1, 4}[random.IntN(4)]
		if s.canStrike(t.scenario, f) {
			return f
		}
	}
}

// canStrike leaves out the faults that the command could not feel.
func (s *site) canStrike(c scenario, f fault) bool {
	switch f.kind {
	case killChild:
		return !slices.Contains([]string{atStatement, atCommit, atFile, atWebhook}, f.at)
	case cutConnections, crashServer:
		return !c.private
	case fillMachine:
		writesFiles := c.isNight() && f.phase != "announce" || c.private || strings.HasSuffix(c.command, backupFile)
		return s.machine.mounted && writesFiles
	case fillServer:
		return s.server.mounted && !c.private && !strings.HasPrefix(c.command, "db backup")
	}
	return true
}

// storm strikes each target in turn, until enough faults have landed.
func storm(t testing.TB, seed uint64, enough func(landed, targets int) bool) (landed int) {
	s := newSite(t)
	if !s.machine.mounted {
		t.Log("No disk is filled, since this user may not mount a tmpfs.")
	}
	s.prepare()
	targets := s.targets()
	defer printCounts(t, targets)
	for trial := uint64(0); !enough(landed, len(targets)); trial++ {
		target := targets[landed%len(targets)]
		f := s.choose(target, rand.New(rand.NewPCG(seed, trial)))
		a := s.attempt(target.scenario, f)
		if !a.wasStruck() {
			target.missed++
			continue
		}
		landed++
		target.struck[f.kind]++
		if a.status() != target.scenario.status {
			target.stopped++
		}
		if problems := a.recover(target.twin); len(problems) > 0 {
			t.Fail()
			// A benchmark's own log is cut after ten lines.
			fmt.Printf("FAULT %d of seed %d: %s, %v:\n%s\nThe command had said:\n%.1000s\n", landed, seed, target.scenario.name, f, strings.Join(problems, "\n"), &a.output)
		}
	}
	return landed
}

func printCounts(t testing.TB, targets []*target) {
	if _, isBenchmark := t.(*testing.B); !isBenchmark && !testing.Verbose() {
		return
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	defer table.Flush()
	fmt.Fprint(table, "\ncommand and phase\tmoments")
	for _, kind := range faultKinds {
		fmt.Fprint(table, "\t", kind)
	}
	fmt.Fprintln(table, "\tended it\tmissed")
	for _, target := range targets {
		moments := 0
		for _, count := range target.moments {
			moments += count
		}
		fmt.Fprint(table, target.name(), "\t", moments)
		for _, kind := range faultKinds {
			fmt.Fprint(table, "\t", target.struck[kind])
		}
		fmt.Fprintf(table, "\t%d\t%d\n", target.stopped, target.missed)
	}
}

// seed chooses the faults and their moments. Where a command does several things at once, timing has a say too.
func seed() uint64 { return must(strconv.ParseUint(cmp.Or(os.Getenv("BENCH_TEST_SEED"), "1"), 10, 64)) }

func TestOneFaultInEachCommandAndPhase(t *testing.T) {
	storm(t, seed(), func(landed, targets int) bool { return landed == targets })
}

// BenchmarkUnattended fails unless every fault is followed by a plain command that leaves what the twin left.
func BenchmarkUnattended(b *testing.B) {
	for b.Loop() {
		start := time.Now()
		landed := storm(b, seed(), func(landed, _ int) bool {
			return landed == *faultCount || *faultTime > 0 && time.Since(start) > *faultTime
		})
		b.ReportMetric(float64(landed), "faults")
	}
}
