package unattended

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/occubench/occubench/internal/testenv/testdb"
	"github.com/occubench/occubench/internal/testenv/testproxy"
	"github.com/occubench/occubench/store"
)

var program = flag.String("program", "", "the bench to test, instead of a build of this tree")

// patience is for a command that hangs. None should come near it.
const patience = 5 * time.Minute

// site is a team's installation: a machine that runs bench, a database server and a webhook.
type site struct {
	testing.TB
	bench   string
	machine volume // has the working folder, with BENCH_HOME and TMPDIR in it
	server  volume
	tools   string // scripts and saved states, which no fault touches
	webhook string

	mutex     sync.Mutex
	heard     []string
	onWebhook func(moment)
}

func newSite(t testing.TB) *site {
	s := &site{TB: t, bench: *program, machine: newVolume(t), server: newVolume(t), tools: newVolume(t).path}
	if s.bench == "" {
		s.bench = filepath.Join(t.TempDir(), "bench")
		s.do("go", "build", "-ldflags=-s", "-o", s.bench, "github.com/occubench/occubench/cmd/bench")
	}
	s.writeScripts(must(exec.LookPath("git")))
	keeper := must(store.Connect(t.Context(), store.Config{Home: s.server.path}))
	t.Cleanup(func() { keeper.Close() })
	hook := httptest.NewServer(http.HandlerFunc(s.hear))
	t.Cleanup(hook.Close)
	s.webhook = hook.URL
	return s
}

// hear keeps a message without the ids of runs, which a fault may shift.
func (s *site) hear(_ http.ResponseWriter, r *http.Request) {
	var message struct {
		Commit      string
		Regressions json.RawMessage
	}
	if json.NewDecoder(r.Body).Decode(&message) != nil {
		return
	}
	s.mutex.Lock()
	s.heard = append(s.heard, message.Commit+" "+string(message.Regressions))
	reach := s.onWebhook
	s.mutex.Unlock()
	if reach != nil {
		reach(moment{at: atWebhook})
	}
}

func (s *site) watchWebhook(reach func(moment)) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.onWebhook = reach
}

func (s *site) takeMessages() []string {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	heard := s.heard
	s.heard = nil
	return heard
}

func (s *site) do(name string, args ...string) {
	if out, err := exec.Command(name, args...).CombinedOutput(); err != nil {
		s.Fatalf("%s %q: %v: %s", name, args, err, out)
	}
}

func writeFile(path, text string) {
	must(0, os.MkdirAll(filepath.Dir(path), 0o755))
	must(0, os.WriteFile(path, []byte(text), 0o755))
}

// path is inside the working folder.
func (s *site) path(name string) string { return filepath.Join(s.machine.path, "work", name) }
func (s *site) socketDir() string       { return filepath.Join(s.server.path, "postgres") }
func (s *site) database() string        { return address(s.socketDir(), "trial") }

func address(socketDir, database string) string {
	return fmt.Sprintf("host='%s' port=5432 user=bench dbname=%s sslmode=disable", socketDir, database)
}

func (s *site) administer(sql string) { testdb.Exec(s, address(s.socketDir(), "postgres"), sql) }

// save keeps the working folder and the database under a name.
func (s *site) save(state string) {
	s.do("cp", "-a", s.path(""), filepath.Join(s.tools, state))
	s.administer("CREATE DATABASE " + state + " TEMPLATE trial")
}

func (s *site) load(state string) {
	must(0, os.RemoveAll(s.path("")))
	s.do("cp", "-a", filepath.Join(s.tools, state), s.path(""))
	s.loadDatabase(state)
	s.takeMessages()
}

func (s *site) loadDatabase(state string) {
	s.administer("DROP DATABASE IF EXISTS trial WITH (FORCE)")
	s.administer("CREATE DATABASE trial TEMPLATE " + state)
	// PostgreSQL 15 copies a sequence with values that it takes to be logged already. If it crashed
	// before its next checkpoint, it would hand those out twice, through no fault of bench.
	s.administer("CHECKPOINT")
}

// crashServer ends the server without a checkpoint, so that it loses what it has not flushed.
func (s *site) crashServer(p *testproxy.Proxy) {
	text := must(os.ReadFile(filepath.Join(s.socketDir(), "data/postmaster.pid")))
	firstLine, _, _ := strings.Cut(string(text), "\n")
	pid := must(strconv.Atoi(firstLine))
	must(0, syscall.Kill(pid, syscall.SIGQUIT))
	s.await("the server to stop", func() bool {
		p.Cut() // the server would wait a minute for a new connection that is held up there
		return hasEnded(pid)
	})
}

func hasEnded(pid int) bool {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	return err != nil || strings.Contains(string(stat), ") Z ")
}

// reviveServer starts the server if it is down, and waits for it if it is recovering.
func (s *site) reviveServer() {
	db, err := store.Connect(s.Context(), store.Config{Home: s.server.path})
	if err != nil {
		log, _ := os.ReadFile(filepath.Join(s.server.path, "postgres.log"))
		s.Fatalf("%v\n%s", err, log[max(0, len(log)-2000):])
	}
	must(0, db.Close())
}

func (s *site) await(what string, done func() bool) {
	for deadline := time.Now().Add(patience); !done(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			panic("waited in vain for " + what)
		}
	}
}

// command prepares bench, in a process group of its own. An empty database is the private cluster.
func (s *site) command(ctx context.Context, database string, args []string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, s.bench, args...)
	cmd.Dir = s.path("")
	cmd.Env = []string{
		"PATH=" + s.tools + ":" + os.Getenv("PATH"), "BENCH_DB=" + database, "BENCH_HOME=" + s.path("home"), "TMPDIR=" + s.path("tmp"),
		"HOOK=" + s.webhook, "GIT_CONFIG_GLOBAL=" + filepath.Join(s.tools, "gitconfig"), "GIT_CONFIG_NOSYSTEM=1", "GIT_TEMPLATE_DIR=",
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	return cmd
}

// plain runs bench with nothing in its way.
func (s *site) plain(database string, args ...string) (status int, output string) {
	ctx, cancel := context.WithTimeout(s.Context(), patience)
	defer cancel()
	cmd := s.command(ctx, database, args)
	out, _ := cmd.CombinedOutput()
	return cmd.ProcessState.ExitCode(), string(out)
}

func (s *site) expect(want int, args ...string) {
	if status, output := s.plain(s.database(), args...); status != want {
		s.Fatalf("bench %q exits %d, want %d:\n%s", args, status, want, output)
	}
}
