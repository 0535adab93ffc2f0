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

func (s *site) runTwins() (targets []*target) {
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

// storm is a prepared site, with the twins of its scenarios.
type storm struct {
	*site
	targets []*target
}

func newStorm(t testing.TB) storm {
	s := newSite(t)
	if !s.machine.mounted {
		t.Log("No disk is filled, since this user may not mount a tmpfs.")
	}
	s.prepare()
	return storm{s, s.runTwins()}
}

// try fails the test unless all is well after a fault. It reports whether the fault landed.
func (s storm) try(t *target, f fault) bool {
	a := s.attempt(t.scenario, f)
	if !a.wasStruck() {
		t.missed++
		return false
	}
	t.struck[f.kind]++
	if a.status() != t.scenario.status {
		t.stopped++
	}
	if problems := a.check(t.twin); len(problems) > 0 {
		s.Fail()
		// A benchmark's own log is cut after ten lines.
		fmt.Printf("%s, %v:\n%s\nThe command had said:\n%.1000s\n", t.scenario.name, f, strings.Join(problems, "\n"), &a.output)
	}
	return true
}

// blow strikes each target in turn, until enough faults have landed.
func (s storm) blow(enough func(landed int) bool) (landed int) {
	for trial := uint64(0); !enough(landed); trial++ {
		t := s.targets[landed%len(s.targets)]
		if s.try(t, s.choose(t, rand.New(rand.NewPCG(seed(), trial)))) {
			landed++
		}
	}
	return landed
}

func (s storm) printCounts() {
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	defer table.Flush()
	fmt.Fprint(table, "\ncommand and phase\tmoments")
	for _, kind := range faultKinds {
		fmt.Fprint(table, "\t", kind)
	}
	fmt.Fprintln(table, "\tended it\tmissed")
	for _, target := range s.targets {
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

// narrowFaults hit moments that a small sample would seldom find, each with the harm that it could do.
var narrowFaults = []struct {
	scenario string
	fault
}{
	// The pass of the night before stays as the latest report.
	{"nightly", fault{kind: fillMachine, place: place{"start", atStatement}}},
	// The build cannot log why it failed, and the commit is blamed.
	{"first nightly", fault{kind: fillMachine, place: place{"build", atStep}}},
	// The next build takes half a file for a whole one.
	{"nightly", fault{kind: killBench, place: place{"build", atStep}}},
	// A work tree without a HEAD makes every later fetch fail.
	{"first nightly", fault{kind: killGroup, place: place{"build", "locked-refs"}}},
	// The night before is not found, and the night counts as announced.
	{"nightly", fault{kind: cutConnections, place: place{"report", atStatement}, saying: "ancestries"}},
	// pg_dump overlooks that its last write failed, and half a backup gets the final name.
	{"db backup", fault{kind: fillMachine, place: place{"", atStatement}, saying: "COPY public.workers"}},
	// The schema is current, so the roles and the history are never renewed.
	{"migrate 13", fault{kind: killBench, place: place{"", atStatement}, saying: "FROM granted_roles WHERE"}},
}

func TestOneFaultInEachCommandAndPhase(t *testing.T) {
	s := newStorm(t)
	s.blow(func(landed int) bool { return landed == len(s.targets) })
	for _, target := range s.targets {
		for _, narrow := range narrowFaults {
			applies := narrow.scenario == target.scenario.name && narrow.phase == target.phase && s.canStrike(target.scenario, narrow.fault)
			if applies && !s.try(target, narrow.fault) {
				t.Errorf("%s never came to %v", narrow.scenario, narrow.fault)
			}
		}
	}
	if testing.Verbose() {
		s.printCounts()
	}
}

// BenchmarkUnattended fails unless every fault is followed by a plain command that leaves what the twin left.
// The package's comment has the method. Nights use the engine built. A full disk is a tmpfs in a private mount
// namespace, and where mounting is refused, those faults are left out.
func BenchmarkUnattended(b *testing.B) {
	for b.Loop() {
		s := newStorm(b)
		start := time.Now()
		landed := s.blow(func(landed int) bool {
			return landed == *faultCount || *faultTime > 0 && time.Since(start) > *faultTime
		})
		s.printCounts()
		b.ReportMetric(float64(landed), "faults")
	}
}
