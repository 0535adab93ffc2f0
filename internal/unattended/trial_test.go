package unattended

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/occubench/occubench/internal/testenv/testdb"
	"github.com/occubench/occubench/internal/testenv/testproxy"
)

// faultKind is what goes wrong.
type faultKind string

const (
	killBench      faultKind = "kill"
	killGroup      faultKind = "kill group"
	killChild      faultKind = "kill child" // git or a build step, as when memory runs out
	cutConnections faultKind = "cut"
	crashServer    faultKind = "crash"
	fillMachine    faultKind = "full disk"
	fillServer     faultKind = "full server"
)

var faultKinds = []faultKind{killBench, killGroup, killChild, cutConnections, crashServer, fillMachine, fillServer}

// place is a sort of moment within a phase.
type place struct{ phase, at string }

// fault strikes when a command has passed its place so many times. The zero fault never does.
type fault struct {
	kind faultKind
	place
	passed     int
	freeBlocks uint64 // on a disk that it fills
	saying     string // if set, only the moments whose text has this count
}

func (f fault) String() string {
	return fmt.Sprintf("%s (%d blocks free) in phase %q at %s %d", f.kind, f.freeBlocks, f.phase, f.at, f.passed)
}

// attempt is one run of a scenario's command, under watch.
type attempt struct {
	*site
	scenario scenario
	fault    fault
	cmd      *exec.Cmd
	proxy    *testproxy.Proxy
	struck   chan struct{} // closed once the fault has struck
	output   strings.Builder

	mutex   sync.Mutex
	phase   string
	passed  map[place]int
	matched int // moments that are like the fault's
	ended   bool
}

// attempt loads a scenario's state and runs its command. It returns when the machine is sound and quiet again.
func (s *site) attempt(c scenario, f fault) *attempt {
	s.load(c.state)
	a := &attempt{site: s, scenario: c, fault: f, struck: make(chan struct{}), passed: map[place]int{}}
	dir := must(os.MkdirTemp(s.tools, "moments"))
	database, watched := address(dir, "trial"), "reports/kernels"
	if c.private {
		database, watched = "", "home/postgres"
	}
	if c.isNight() {
		a.phase = "start"
	}
	defer listenToScripts(dir, a.reach)()
	defer watchFolder(s.path(watched), a.reach)()
	s.watchWebhook(a.reach)
	defer s.watchWebhook(nil)
	a.proxy = newProxy(dir, s.socketDir(), a.reach)

	ctx, cancel := context.WithTimeout(s.Context(), patience)
	defer cancel()
	a.cmd = s.command(ctx, database, strings.Fields(c.command))
	a.cmd.Env = append(a.cmd.Env, "MOMENTS="+dir)
	a.cmd.Stdout, a.cmd.Stderr = &a.output, &a.output
	a.run()
	if ctx.Err() != nil {
		s.Errorf("%s hangs after %v:\n%s", c.name, f, &a.output)
	}
	a.proxy.Stop()
	a.proxy.Wait() // also for the clients that outlive a killed bench
	// A commit that was on its way has to land or fail before anyone can say what happened.
	s.await("the command's sessions to end", func() bool {
		return testdb.Value[bool](s, address(s.socketDir(), "postgres"),
			`SELECT NOT EXISTS (SELECT FROM pg_stat_activity WHERE datname = 'trial' AND backend_type = 'client backend')`)
	})
	return a
}

func (a *attempt) run() {
	a.mutex.Lock()
	must(0, a.cmd.Start())
	a.mutex.Unlock()
	ended := make(chan struct{})
	go func() {
		a.cmd.Wait()
		a.mutex.Lock()
		a.ended = true
		a.mutex.Unlock()
		close(ended)
	}()
	select {
	case <-ended:
	case <-a.struck:
		// A run waits for a server that is away, so that has to come back without waiting for the run.
		outage := map[faultKind]time.Duration{crashServer: 200 * time.Millisecond, fillServer: 10 * time.Second, fillMachine: patience}
		select {
		case <-ended:
		case <-time.After(outage[a.fault.kind]):
		}
	}
	if a.wasStruck() {
		a.repair()
	}
	<-ended
}

func (a *attempt) wasStruck() bool {
	select {
	case <-a.struck:
		return true
	default:
		return false
	}
}

// reach holds the command at a moment for as long as a fault takes to strike.
func (a *attempt) reach(m moment) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	if a.ended {
		return
	}
	if a.scenario.isNight() {
		a.phase = nightPhase(a.phase, m)
	}
	here := place{a.phase, m.at}
	a.passed[here]++
	if here != a.fault.place || !strings.Contains(m.text, a.fault.saying) {
		return
	}
	if a.matched == a.fault.passed {
		a.strike(m)
		close(a.struck)
	}
	a.matched++
}

func (a *attempt) strike(m moment) {
	switch a.fault.kind {
	case killBench:
		a.cmd.Process.Kill()
	case killGroup:
		syscall.Kill(-a.cmd.Process.Pid, syscall.SIGKILL)
	case killChild:
		syscall.Kill(m.pid, syscall.SIGKILL)
	case cutConnections:
		a.proxy.Cut()
	case crashServer:
		a.crashServer(a.proxy)
	case fillMachine:
		a.machine.fill(a.fault.freeBlocks)
	case fillServer:
		a.server.fill(a.fault.freeBlocks)
	}
	// A build dies with bench, but not at once. If it were let go now, it could finish its file first.
	if m.at == atStep && (a.fault.kind == killBench || a.fault.kind == killGroup) {
		a.await("the build to end", func() bool { return hasEnded(m.pid) })
	}
}

func (a *attempt) repair() {
	switch a.fault.kind {
	case crashServer:
		a.reviveServer()
	case fillMachine:
		a.machine.makeRoom()
	case fillServer:
		a.server.makeRoom()
		a.reviveServer()
	}
}

func (a *attempt) status() int { return a.cmd.ProcessState.ExitCode() }

// check runs the next plain command, and returns all that is then not as it should be.
func (a *attempt) check(twin []string) (problems []string) {
	const killed, gaveUp = -1, 2
	c := a.scenario
	if status := a.status(); status != c.status && status != killed && status != gaveUp || strings.Contains(a.output.String(), "goroutine ") {
		problems = append(problems, fmt.Sprintf("the command that was struck exits %d", status))
	}
	if strings.Contains(a.output.String(), "out of reach for") {
		problems = append(problems, "it waited in vain for a server that was back")
	}
	// Only a nightly that is killed at its start cannot take back the pass of the night before.
	for _, report := range latestReports {
		verdict := a.verdict(report)
		if verdict != "" && verdict != "regressed" && (a.status() != killed || a.fault.phase != "start") {
			problems = append(problems, report+" still says "+verdict)
		}
	}
	next, database := c.command, a.database()
	switch {
	case c.next != "":
		next = c.next
	case c.done != nil && c.done(a.site):
		next = c.instead
	case c.done != nil && a.status() == 0:
		problems = append(problems, "it succeeded without effect")
	}
	if c.private {
		database = ""
	}
	if status, output := a.plain(database, strings.Fields(next)...); status != c.status {
		return append(problems, fmt.Sprintf("the next bench %s exits %d:\n%.1000s", next, status, output))
	}
	return append(problems, differences(a.outcome(c), twin)...)
}
