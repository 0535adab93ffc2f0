package main

import (
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/occubench/occubench/internal/sample"
	"github.com/occubench/occubench/internal/testenv"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"bench": main})
}

// TestScripts runs the workflows under testdata, each with a private cluster of its
// own and the sample kernels in $WORK/sample.
func TestScripts(t *testing.T) {
	testenv.LLC(t, 19)
	testenv.LLC(t, 22)
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata",
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("BENCH_HOME", filepath.Join(env.WorkDir, "home"))
			env.Setenv("BENCH_TEST_DATA", os.Getenv("BENCH_TEST_DATA"))
			return sample.Write(filepath.Join(env.WorkDir, "sample"))
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"status": expectStatus},
	})
}

// expectStatus is "status N PROGRAM ARGS...": like exec, for one exit status.
func expectStatus(ts *testscript.TestScript, _ bool, args []string) {
	got := 0
	if err := ts.Exec(args[1], args[2:]...); err != nil {
		exit, ok := err.(interface{ ExitCode() int })
		if !ok {
			ts.Fatalf("%v", err)
		}
		got = exit.ExitCode()
	}
	if strconv.Itoa(got) != args[0] {
		ts.Fatalf("exit status %d, want %s", got, args[0])
	}
}
