package experiment

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/testenv"
)

func TestCuts(t *testing.T) {
	for _, test := range []struct {
		name, base, head string
		want             []cut
	}{
		{"a pass is taken out", "cse sink peephole", "cse peephole", []cut{{0, 0}, {1, 1}, {2, 1}, {3, 2}}},
		{"the scheduler stays aligned", "a b machine-scheduler", "machine-scheduler a b", []cut{{0, 0}, {1, 0}, {2, 0}, {3, 1}, {3, 2}, {3, 3}}},
		{"none before the rewriter", "greedy copies virtregrewriter z", "regallocbasic copies virtregrewriter z", []cut{{0, 0}, {3, 3}, {4, 4}}},
		{"between like allocators", "greedy virtregrewriter greedy virtregrewriter", "greedy virtregrewriter greedy virtregrewriter", []cut{{0, 0}, {2, 2}, {4, 4}}},
		{"not between unlike ones", "greedy virtregrewriter greedy virtregrewriter", "greedy virtregrewriter greedy virtregrewriter greedy virtregrewriter", []cut{{0, 0}, {4, 6}}},
	} {
		if got := cutsOf([2][]string{strings.Fields(test.base), strings.Fields(test.head)}); !slices.Equal(got, test.want) {
			t.Errorf("%s: %v, want %v", test.name, got, test.want)
		}
	}
}

func TestAStoredCommandIsRunOnlyIfThisMachineVouchesForIt(t *testing.T) {
	llc := testenv.LLC(t, 22)
	for name, test := range map[string]struct {
		lab                              Lab
		configured, remembered, mayStart bool
	}{
		"someone else's":        {},
		"another engine named":  {lab: Lab{HeadEngine: "absent-llc"}, remembered: true},
		"in bench.toml":         {configured: true, mayStart: true},
		"run here before":       {remembered: true, mayStart: true},
		"the user's own server": {lab: Lab{Trust: Trust{OwnDatabase: true}}, mayStart: true},
	} {
		script := filepath.Join(t.TempDir(), "llc")
		if err := os.WriteFile(script, []byte("#!/bin/sh\n: >\"$0.started\"\n"), 0o700); err != nil {
			t.Fatal(err)
		}
		test.lab.Trust.Home = t.TempDir()
		if test.configured {
			test.lab.Trust.Configured = []string{script}
		}
		if test.remembered {
			remember(t, test.lab.Trust.Home, script)
		}
		row := record.Row{Target: "gfx906", Function: engine.Function{Name: "f", Status: engine.OK}}
		_, err := test.lab.Prepare(t.Context(), Case{
			BaseRun: record.Run{ID: 1, Engine: engine.Identity{Command: llc, Opaque: true}},
			HeadRun: record.Run{ID: 2, Engine: engine.Identity{Command: script}},
			Base:    row, Head: row,
		})
		_, missing := os.Stat(script + ".started")
		if started := missing == nil; started != test.mayStart || err == nil || !strings.Contains(err.Error(), "--head-engine") {
			t.Errorf("%s: started is %v, with the error %v", name, started, err)
		}
	}
}

func remember(t *testing.T, home, command string) {
	if err := Remember(home, command); err != nil {
		t.Fatal(err)
	}
}

func TestWhichCommandsAreTrusted(t *testing.T) {
	llc := testenv.LLC(t, 22)
	trust := Trust{Home: t.TempDir()}
	enterFolderWithLLC := func() {
		t.Chdir(t.TempDir())
		if err := os.WriteFile("llc", []byte("#!/bin/sh\n"), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	enterFolderWithLLC()
	remember(t, trust.Home, "./llc")
	remember(t, trust.Home, "sh llc")
	if !trust.Allows("./llc") || !trust.Allows("sh llc") || trust.Allows("./llc -O1") {
		t.Error("want just the remembered commands to be allowed")
	}
	enterFolderWithLLC()
	here, _ := filepath.Abs("llc")
	for command, want := range map[string]bool{
		llc: true, "llc-22 -O2 -enable-misched=0 -mattr=+xnack --amdgpu-sched-strategy max-ilp": true, "/opt/rocm/llvm/bin/llc": true,
		"./llc": false, "sh llc": false, here: false, "/usr/.." + here: false, "env llc-22": false, "opt-22": false, "": false, "'": false,
		"llc-22 -load=a.so": false, "llc-22 --load-pass-plugin a.so": false, "llc-22 -info-output-file=5": false,
		"llc-22 -time-trace": false, "llc-22 @flags": false, "llc-22 -amdgpu-sched-strategy @flags": false,
	} {
		if trust.Allows(command) != want {
			t.Errorf("Allows(%q) is not %t", command, want)
		}
	}
}
