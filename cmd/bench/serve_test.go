package main

import (
	"bufio"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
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
	server := exec.CommandContext(t.Context(), "bench", "serve", "--listen", "127.0.0.1:0")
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
