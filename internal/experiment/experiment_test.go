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

func TestCommandOfAPullRequestIsRunOnlyIfSomeoneVouchesForIt(t *testing.T) {
	llc := testenv.LLC(t, 22)
	for name, test := range map[string]struct {
		lab      Lab
		pr       int
		mayStart bool
	}{
		"a pull request":        {pr: 7},
		"another engine named":  {lab: Lab{HeadEngine: "absent-llc"}, pr: 7},
		"a trusted role's run":  {mayStart: true},
		"the user's own server": {lab: Lab{OwnDatabase: true}, pr: 7, mayStart: true},
	} {
		script := filepath.Join(t.TempDir(), "llc")
		if err := os.WriteFile(script, []byte("#!/bin/sh\n: >\"$0.started\"\n"), 0o700); err != nil {
			t.Fatal(err)
		}
		row := record.Row{Target: "gfx906", Function: engine.Function{Name: "f", Status: engine.OK}}
		_, err := test.lab.Prepare(t.Context(), Case{
			BaseRun: record.Run{ID: 1, Engine: engine.Identity{Command: llc, Opaque: true}},
			HeadRun: record.Run{ID: 2, Engine: engine.Identity{Command: script}, PR: test.pr},
			Base:    row, Head: row,
		})
		_, missing := os.Stat(script + ".started")
		if started := missing == nil; started != test.mayStart || err == nil || !strings.Contains(err.Error(), "--head-engine") {
			t.Errorf("%s: started is %v, with the error %v", name, started, err)
		}
	}
}
