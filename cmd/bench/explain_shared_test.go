package main

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/occubench/occubench/internal/sample"
	"github.com/occubench/occubench/internal/testenv"
	"github.com/occubench/occubench/store"
)

func TestExplainRunsNoCommandThatSomeoneElseStored(t *testing.T) {
	dir, llc := t.TempDir(), testenv.LLC(t, 22)
	server, err := store.Open(t.Context(), store.Config{Home: dir})
	if err != nil {
		t.Fatal(err)
	}
	defer server.Close()
	t.Chdir(dir)
	t.Setenv("BENCH_DB", fmt.Sprintf("host='%s/postgres' port=5432 dbname=postgres user=bench", dir))
	t.Setenv("BENCH_HOME", filepath.Join(dir, "author"))
	if err := sample.Write("sample"); err != nil {
		t.Fatal(err)
	}
	const ilp = " -amdgpu-sched-strategy=max-ilp"
	if err := os.WriteFile("wrapper", []byte("#!/bin/sh\n: >started\nexec "+llc+ilp+` "$@"`), 0o700); err != nil {
		t.Fatal(err)
	}
	for name, command := range map[string]string{"base": llc, "flagged": llc + ilp, "wrapped": "./wrapper"} {
		bench(t, "run", "sample/stencil.ll", "--target", "gfx906", "--no-timing", "--no-remats", "--engine", command, "--name", name)
	}
	explain := func(head string) string { return bench(t, "explain", "base", head, "wave_radius4", "--format", "json") }
	const named = `"pass": "machine-scheduler"`
	testenv.WantText(t, explain("wrapped"), named)

	t.Setenv("BENCH_HOME", filepath.Join(dir, "colleague"))
	if err := os.Remove("started"); err != nil {
		t.Fatal(err)
	}
	testenv.WantText(t, explain("flagged"), named)
	testenv.WantText(t, explain("wrapped"), `"pass": null`, "--head-engine")
	testenv.WantText(t, expectExit(t, exitError, "reduce", "base", "wrapped", "wave_radius4", "-o", "out"), "--head-engine")
	if _, err := os.Stat("started"); err == nil {
		t.Error("the wrapper was run")
	}
}
