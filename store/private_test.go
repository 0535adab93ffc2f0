package store_test

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/store"
)

const userHomeVariable = "BENCH_TEST_USER_HOME"

// actAsUser is a child process that stores a run, says so, and keeps the private
// cluster open until its input ends.
func actAsUser(home string) {
	// A shell's background job inherits an ignored SIGINT, so dying of it must be asked for.
	interrupt := make(chan os.Signal, 1)
	signal.Notify(interrupt, os.Interrupt)
	go func() {
		<-interrupt
		os.Exit(1)
	}()
	ctx := context.Background()
	s := must(store.Open(ctx, store.Config{Home: home}))
	must(s.Import(ctx, withOneRow(record.Run{})))
	fmt.Println("ready")
	must(io.ReadAll(os.Stdin))
	must(s.Runs(ctx))
	if err := s.Close(); err != nil {
		panic(err)
	}
}

type user struct {
	*exec.Cmd
	input  io.Closer
	output *bufio.Reader
}

func startUser(t *testing.T, program, home string, account *syscall.Credential) user {
	cmd := exec.Command(program)
	cmd.Env = append(os.Environ(), userHomeVariable+"="+home, "PGPORT=1", "PGOPTIONS=-c nonsense=1", "PGSSLMODE=require")
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Credential: account}
	u := user{cmd, must(cmd.StdinPipe()), bufio.NewReader(must(cmd.StdoutPipe()))}
	cmd.Stderr = cmd.Stdout
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		u.input.Close()
		cmd.Wait()
	})
	return u
}

func (u user) awaitReady(t *testing.T) {
	t.Helper()
	if line, _ := u.output.ReadString('\n'); line != "ready\n" {
		u.input.Close()
		t.Fatalf("%s%s", line, must(io.ReadAll(u.output)))
	}
}

// leave reads the output to its end, which comes only if the server does not hold it.
func (u user) leave(t *testing.T) {
	t.Helper()
	u.input.Close()
	output := must(io.ReadAll(u.output))
	if err := u.Wait(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
}

// serverPID is 0 once the server has stopped cleanly.
func serverPID(home string) int {
	text, _ := os.ReadFile(home + "/postgres/data/postmaster.pid")
	line, _, _ := strings.Cut(string(text), "\n")
	pid, _ := strconv.Atoi(line)
	return pid
}

func wantRunsAndStop(t *testing.T, home string, n int) {
	t.Helper()
	s := must(store.Open(t.Context(), store.Config{Home: home}))
	if got := len(must(s.Runs(t.Context()))); got != n {
		t.Errorf("%d runs are stored, want %d", got, n)
	}
	if err := s.Close(); err != nil || serverPID(home) != 0 {
		t.Errorf("the server was not stopped: %v", err)
	}
}

func TestPrivateCluster(t *testing.T) {
	// Only its owner may enter the parent, and the path is too long for a socket.
	home := filepath.Join(t.TempDir(), strings.Repeat("a 'long', name ", 14))
	self := must(os.Executable())

	t.Run("the last of several processes stops it", func(t *testing.T) {
		var users []user
		for range 6 {
			users = append(users, startUser(t, self, home, nil))
		}
		for _, u := range users {
			u.awaitReady(t)
		}
		if log := string(must(os.ReadFile(home + "/postgres.log"))); !strings.Contains(log, "Unix socket") || strings.Contains(log, "IPv") {
			t.Errorf("it does not listen on a socket alone:\n%s", log)
		}
		pid := serverPID(home)
		for _, u := range users {
			if pid == 0 || serverPID(home) != pid {
				t.Fatal("the server stopped while in use")
			}
			u.leave(t)
		}
		if serverPID(home) != 0 {
			t.Error("the server still runs")
		}
		wantRunsAndStop(t, home, 6)
	})
	t.Run("it outlives Ctrl-C and is adopted", func(t *testing.T) {
		first := startUser(t, self, home, nil)
		first.awaitReady(t)
		pid := serverPID(home)
		syscall.Kill(-first.Process.Pid, syscall.SIGINT)
		must(io.ReadAll(first.output))
		second := startUser(t, self, home, nil)
		second.awaitReady(t)
		if serverPID(home) != pid {
			t.Error("the server was replaced")
		}
		second.leave(t)
		wantRunsAndStop(t, home, 8)
	})
	t.Run("it recovers from being killed", func(t *testing.T) {
		u := startUser(t, self, home, nil)
		u.awaitReady(t)
		u.Process.Kill()
		u.Wait()
		if pid := serverPID(home); pid > 0 {
			syscall.Kill(pid, syscall.SIGKILL)
		}
		wantRunsAndStop(t, home, 9)
	})
	t.Run("a newer PostgreSQL beside its own does not disturb it", func(t *testing.T) {
		newer := t.TempDir()
		for _, program := range []string{"postgres", "initdb", "pg_dump"} {
			must(0, os.WriteFile(filepath.Join(newer, program), []byte("#!/bin/sh\necho '"+program+" (PostgreSQL) 99.0'\nexit 1\n"), 0o755))
		}
		t.Setenv("PATH", newer+":"+os.Getenv("PATH"))
		wantRunsAndStop(t, home, 9)
		s := must(store.Connect(t.Context(), store.Config{Home: home}))
		defer s.Close()
		if out, err := must(s.Client(t.Context(), "pg_dump", "--table=runs")).CombinedOutput(); err != nil {
			t.Errorf("pg_dump said %q (%v)", out, err)
		}
		// A new cluster does get the newer version, so it was found.
		_, err := store.Open(t.Context(), store.Config{Home: t.TempDir()})
		wantError(t, err, "initdb")
	})
	t.Run("a server that cannot start says why", func(t *testing.T) {
		must(0, os.WriteFile(home+"/postgres/data/postgresql.auto.conf", []byte("nonsense = 1\n"), 0o600))
		_, err := store.Open(t.Context(), store.Config{Home: home})
		wantError(t, err, "contains errors")
	})
	t.Run("it needs the version that made it", func(t *testing.T) {
		must(0, os.WriteFile(home+"/postgres/data/PG_VERSION", []byte("999\n"), 0o600))
		_, err := store.Open(t.Context(), store.Config{Home: home})
		wantError(t, err, "apt-get install postgresql-999")
	})
}

func TestPrivateClusterWithoutRoot(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("the other tests cover it")
	}
	const nobody = 65534
	dir := must(os.MkdirTemp("", "bench-user"))
	t.Cleanup(func() { os.RemoveAll(dir) })
	must(0, os.Chown(dir, nobody, nobody))
	must(0, os.WriteFile(dir+"/test", must(os.ReadFile(must(os.Executable()))), 0o755))
	u := startUser(t, dir+"/test", dir+"/home", &syscall.Credential{Uid: nobody, Gid: nobody})
	u.awaitReady(t)
	u.leave(t)
	wantRunsAndStop(t, dir+"/home", 1)
}
