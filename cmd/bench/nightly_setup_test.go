package main

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/occubench/occubench/internal/testenv"
	"github.com/occubench/occubench/internal/testenv/testbuilt"
)

// wantBuilds runs a night, and checks how many builds it took.
func (p *project) wantBuilds(builds, exit, messages int, phrases ...string) {
	p.t.Helper()
	before := len(p.built())
	p.night(exit, messages, phrases...)
	if got := len(p.built()) - before; got != builds {
		p.t.Errorf("the night took %d builds, want %d", got, builds)
	}
}

func TestNightlyMeasuresACommitAgainWithAnotherSetup(t *testing.T) {
	p := newSizeProject(t)
	p.configure(`release = "v1"`, "")
	p.configure("[gates.function]", noSpills+"[gates.function]")
	p.configure(`["quantize.ll"]`, `["quantize.ll", "new.ll"]`)
	p.night(exitFine, 0)
	p.size(1001)
	p.night(exitFine, 0)
	p.wantBuilds(0, exitFine, 0, "already")

	testbuilt.Write(t, "kernels", "new.ll", []byte(testbuilt.IR(lean)))
	p.wantBuilds(1, exitFine, 0, "again")
	testbuilt.Write(t, "kernels", "new.ll", []byte(testbuilt.IR(spilling)))
	p.wantBuilds(1, exitFinding, 1, "spills are slow")
	p.wantBuilds(0, exitFinding, 1, "already")

	// What the webhook has heard of this commit is no news.
	p.configure("[gates.function]", "[[launch]]\nfile = \"new.ll\"\nlds = 32768\n[gates.function]")
	p.wantBuilds(1, exitFinding, 1)
	testenv.WantText(t, bench(t, "show", "latest", "--format", "csv"), ",32768,")
	if err := os.Remove("kernels/new.ll"); err != nil {
		t.Fatal(err)
	}
	p.wantBuilds(1, exitFine, 1)
	p.configure(`command = `, "cache_key = \"other\"\ncommand = ")
	p.wantBuilds(1, exitFine, 1)

	p.configure("cp llc.in llc", "sed s/1001/1500/ llc.in >llc; chmod +x llc")
	p.wantBuilds(1, exitFinding, 2, "1000→1500")
	p.wantBuilds(0, exitFinding, 2, "already")
}

func TestNightlyReportsALossAgainstAnEarlierBuildOfItsCommit(t *testing.T) {
	for name, sizes := range map[string][]int{"on the first night": {1000}, "which undoes its gain": {1500, 1000}} {
		t.Run(name, func(t *testing.T) {
			p := newSizeProject(t)
			p.configure(`release = "v1"`, "")
			for _, size := range sizes {
				p.size(size)
				p.night(exitFine, 0)
			}
			p.configure("cp llc.in llc", "sed s/1000/1500/ llc.in >llc; chmod +x llc")
			p.night(exitFinding, 1, "1000→1500")
			testenv.WantText(t, testenv.ReadFile(t, "reports/llvm/latest.md"), "Verdict: regressed")
		})
	}
}

func TestNightlyMeasuresNoCompilerThatAnEarlierBuildLeft(t *testing.T) {
	p := newSizeProject(t)
	p.configure(`release = "v1"`, "")
	p.configure("cp llc.in llc", "cp llc.in llc | cat") // the pipe hides a failure
	p.night(exitFine, 0)
	p.repo.Git("rm", "llc.in")
	p.repo.Save("Break the build")
	p.night(exitError, 0, "does not build")
	testenv.WantText(t, expectExit(t, exitError, "regressions", "--format", "json"), `"reason": "The latest revision`)
}

func TestNightlyOfSeveralCorporaIsMeasuredAgainAsAWhole(t *testing.T) {
	p := newSizeProject(t)
	p.configure("corpora.kernels.", "corpora.more.path = \"more\"\ncorpora.kernels.")
	testbuilt.Write(t, "more", "k.ll", []byte(testbuilt.IR(lean)))
	p.night(exitFine, 0)
	p.wantBuilds(0, exitFine, 0, "already")
	testbuilt.Write(t, "more", "k.ll", []byte(testbuilt.IR(heavy)))
	p.wantBuilds(2, exitFine, 0) // the commit and the release
	p.wantBuilds(0, exitFine, 0, "already")
	if runs := bench(t, "runs"); strings.Count(runs, "nightly-llvm-") != 4 {
		t.Errorf("want two nights of two corpora:\n%s", runs)
	}
}

func TestBisectBlamesNoCommitForAChangeOfTheBuild(t *testing.T) {
	p := newSizeProject(t)
	p.configure(`release = "v1"`, "")
	p.night(exitFine, 0)
	p.size(1000)
	p.configure("cp llc.in llc", "sed s/1000/1500/ llc.in >llc; chmod +x llc")
	p.night(exitFinding, 1)
	testenv.WantText(t, expectExit(t, exitError, "bisect", "1", "2", "quantize_24"), "another build")
}

func TestNightlyAndBisectOfATritonCache(t *testing.T) {
	p := newProject(t, "")
	config := fmt.Sprintf("corpora.cache = {}\nnightly.webhook_env = \"HOOK\"\n"+
		"engines.main = { repo = %q, command = \"built\", build = \"mkdir -p cache; cp -r entries/* cache\" }\n", p.repo.Path())
	testbuilt.Write(t, ".", "bench.toml", []byte(config))
	commit := func(shared int) string {
		if err := os.RemoveAll(p.repo.Path("entries")); err != nil {
			t.Fatal(err)
		}
		testbuilt.WriteTriton(t, p.repo.Path("entries"), testbuilt.Triton{Kernel: testbuilt.Kernel{Name: "mm", Live: 8}, Shared: shared})
		return p.repo.Save("Change the LDS")
	}
	commit(16384)
	p.night(exitFine, 0)
	commit(16000)
	guilty := commit(32000)
	commit(32100)
	commit(32768)
	p.night(exitFinding, 1, "4→2")
	testenv.WantText(t, bench(t, "bisect", "1", "2", "mm", "--format", "json"), `"commit": "`+guilty)
}

func TestTheWebhookMarksACeiling(t *testing.T) {
	p := newProject(t, "")
	config := fmt.Sprintf("corpora.cache = {}\nnightly.webhook_env = \"HOOK\"\nengines.main = { repo = %q, command = \"built\" }\n", p.repo.Path())
	testbuilt.Write(t, ".", "bench.toml", []byte(config))
	for night, live := range []int{8, 200} {
		if err := os.RemoveAll(p.repo.Path("cache")); err != nil {
			t.Fatal(err)
		}
		// Without its .json, nothing says how much LDS a Triton kernel is launched with.
		entry := testbuilt.WriteTriton(t, p.repo.Path("cache"), testbuilt.Triton{Kernel: testbuilt.Kernel{Name: "mm", Live: live}})
		if err := errors.Join(os.Remove(entry+"/mm.json"), os.Rename(entry, p.repo.Path("cache", "mm"))); err != nil {
			t.Fatal(err)
		}
		p.repo.Save("Change the kernel")
		p.night([]int{exitFine, exitFinding}[night], night)
	}
	testenv.WantText(t, p.messages[0], `"metric":"occupancy","base":8,"head":2,"against":"night","bound":"ceiling","base_bound":"ceiling"`)
}
