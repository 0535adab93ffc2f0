package main

import (
	"bufio"
	"errors"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/occubench/occubench/internal/sample"
	"github.com/occubench/occubench/internal/testenv"
)

func TestServeExplainsRealCodeAndStopsOnInterrupt(t *testing.T) {
	engines, dir := []string{testenv.LLC(t, 19), testenv.LLC(t, 22)}, t.TempDir()
	t.Setenv("BENCH_HOME", filepath.Join(dir, "home"))
	t.Setenv("BENCH_DB", "")
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	check(sample.Write(filepath.Join(dir, "sample")))
	var stderr strings.Builder
	server := exec.CommandContext(t.Context(), "bench", "serve", "--listen", "0")
	server.Stderr = &stderr
	stdout, err := server.StdoutPipe()
	check(err)
	check(server.Start())
	defer func() {
		check(server.Process.Signal(os.Interrupt))
		if err := server.Wait(); err != nil || stderr.String() != "serving until Ctrl-C\n" {
			t.Errorf("it ended with %v and said %q", err, stderr.String())
		}
	}()
	root, err := bufio.NewReader(stdout).ReadString('\n')
	check(err)
	expect := func(path string, parts ...string) {
		t.Helper()
		response, err := http.Get(strings.TrimSpace(root) + path)
		check(err)
		defer response.Body.Close()
		body, err := io.ReadAll(response.Body)
		check(err)
		for _, part := range parts {
			if !strings.Contains(string(body), part) {
				t.Errorf("/%s lacks %q:\n%.2000s", path, part, body)
			}
		}
	}
	expect("", "No runs yet")
	for _, llc := range engines {
		run := exec.Command("bench", "run", filepath.Join(dir, "sample"), "--include", "nbody.ll", "--engine", llc, "--target", "gfx90a", "--series", "llvm")
		if out, err := run.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, out)
		}
	}
	expect("", "2 runs", "mean occupancy")
	expect("compare/1/2", "Verdict: ", "nbody.ll")
	expect("function?series=llvm&target=gfx90a&file=nbody.ll&name=nbody_x4&diff=all", `class="explanation"`, "<ins>", "<del>")
}

func TestServeShowsAPrivateDatabaseToItsOwnerAlone(t *testing.T) {
	if os.Getuid() != 0 {
		t.Skip("only root can act as another user")
	}
	useFreshDatabase(t)
	for address, want := range map[string]string{"0": " 403 ", "127.0.0.1:0": "No runs yet"} {
		server := exec.CommandContext(t.Context(), "bench", "serve", "--listen", address)
		stdout, err := server.StdoutPipe()
		if err := errors.Join(err, server.Start()); err != nil {
			t.Fatal(err)
		}
		root, _ := bufio.NewReader(stdout).ReadString('\n')
		port := strings.Trim(root[strings.LastIndex(root, ":")+1:], "/\n")
		const get, nobody = `exec 3<>/dev/tcp/127.0.0.1/$0; printf 'GET / HTTP/1.0\r\nHost: localhost\r\n\r\n' >&3; cat <&3`, 65534
		client := exec.Command("bash", "-c", get, port)
		client.Dir, client.SysProcAttr = "/", &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
		answer, _ := client.CombinedOutput()
		testenv.WantText(t, string(answer), want)
		if err := errors.Join(server.Process.Signal(os.Interrupt), server.Wait()); err != nil {
			t.Error(err)
		}
	}
}
