package main

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/occubench/occubench/internal/sample"
	"github.com/occubench/occubench/internal/testenv"
	"github.com/occubench/occubench/store"
)

// TestRoles runs whole commands under real logins. A script could not keep the server up between them.
func TestRoles(t *testing.T) {
	dir, llc := t.TempDir(), testenv.LLC(t, 22)
	keeper, err := store.Open(t.Context(), store.Config{Home: dir})
	if err != nil {
		t.Fatal(err)
	}
	defer keeper.Close()
	if err := sample.Write(filepath.Join(dir, "sample")); err != nil {
		t.Fatal(err)
	}
	t.Chdir(dir)
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute) // a refused job would be tried again for ever
	defer cancel()
	run := "run sample --include quantize.ll --series s --target gfx906 --no-remats --engine " + llc
	for _, step := range []struct {
		role, command string
		status        int
		output        string
	}{
		{"bench", "db psql -Xc CREATE~ROLE~web~LOGIN;CREATE~ROLE~ci~LOGIN;CREATE~ROLE~night~LOGIN", 0, "CREATE ROLE"},
		{"bench", "db grant --reader web --writer web", 2, "two kinds of access"},
		{"bench", "db grant --reader web --pull-request ci --writer night", 0, "access of ci: pull-request"},
		{"night", run + " --name first", 0, ""},
		{"ci", run + "~-amdgpu-sched-strategy=max-ilp --name proposal --pr 7", 0, "0 of 1 file-target pairs came"},
		{"ci", run + " --name cached --pr 8", 0, "1 of 1 file-target pairs came"},
		{"night", run + "~-amdgpu-sched-strategy=max-ilp --name second", 0, "0 of 1 file-target pairs came"},
		{"ci", "compare cached", 0, ""},
		{"ci", run, 2, "only runs for a pull request"},
		{"ci", "db prune --keep-pr-days 0", 2, "may not"},
		{"web", run + " --pr 7", 2, "permission denied"},
		{"web", "runs", 0, "proposal"},
		{"web", "show proposal", 0, "quantize"},
		{"web", "export second", 0, "quantize"},
		{"web", "compare second proposal", 0, ""},
		{"web", "explain first proposal quantize_24", 0, "quantize"},
		{"web", "trend --series s --target gfx906", 0, "occupancy"},
		{"web", "regressions", 0, ""},
		{"web", "db status", 0, "4 runs"},
		{"night", "db prune --keep-pr-days 0", 0, "proposal"},
	} {
		args := []string{"--db", fmt.Sprintf("host='%s/postgres' port=5432 dbname=postgres user=%s", dir, step.role)}
		for word := range strings.FieldsSeq(step.command) {
			args = append(args, strings.ReplaceAll(word, "~", " "))
		}
		cmd := exec.CommandContext(ctx, "bench", args...)
		output, _ := cmd.CombinedOutput()
		if status := cmd.ProcessState.ExitCode(); status != step.status || !strings.Contains(string(output), step.output) {
			t.Errorf("as %s, bench %s exits %d, want %d and %q:\n%s", step.role, step.command, status, step.status, step.output, output)
		}
	}
}
