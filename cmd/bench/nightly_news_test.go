package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/occubench/occubench/internal/testenv"
)

// newSizeProject judges one kernel by a code size that each commit dictates.
func newSizeProject(t *testing.T) *project {
	p := newProject(t, "[gates.function]\ncode_bytes = 100\n")
	p.configure(`["fft.ll", "reduce.ll"]`, `["quantize.ll"]`)
	p.configure("timing = false", "timing = false\nremats = false\nlistings = false")
	p.configure("sh -n llc.in;", "test x$BENCH_COMMIT != x$BROKEN;")
	p.size(1000)
	p.repo.Git("tag", "v1")
	return p
}

func (p *project) configure(old, new string) {
	text := testenv.ReadFile(p.t, "bench.toml")
	if err := os.WriteFile("bench.toml", []byte(strings.Replace(text, old, new, 1)), 0o600); err != nil || !strings.Contains(text, old) {
		p.t.Fatalf("replacing %s: %v", old, err)
	}
}

// size commits an engine whose functions all have this size, or all fail for 0.
func (p *project) size(bytes int) string {
	llc := testenv.LLC(p.t, 19)
	body := fmt.Sprintf(`%s "$@" | sed 's/codeLenInByte = .*/codeLenInByte = %d/'`, llc, bytes)
	if bytes == 0 {
		body = "echo 'error: out of order' >&2; exit 1"
	}
	p.repo.Write("llc.in", fmt.Sprintf("#!/bin/sh\ncase $* in *-version*|*-help*) exec %s \"$@\";; esac\n%s\n", llc, body))
	p.commits = append(p.commits, p.repo.Save(fmt.Sprint("Change ", len(p.commits))))
	return p.commits[len(p.commits)-1]
}

func TestNightlyTellsOfDriftOnce(t *testing.T) {
	p := newSizeProject(t)
	p.size(1060)
	p.night(exitFine, 0)

	// It crosses the threshold in a night whose message is lost.
	p.size(1120)
	p.setRefusing(true)
	p.night(exitError, 0, "403")
	p.setRefusing(false)
	report := testenv.ReadFile(t, "reports/llvm/latest-release.md")
	p.size(1130)
	p.night(exitFinding, 1, "Finishing the night")
	if m := p.messages[0]; !strings.Contains(m, `"against":"release"`) || !strings.Contains(m, "bench compare 2 4") {
		t.Errorf("the message does not lead to the comparison with the release: %s", m)
	}
	if kept, _ := filepath.Glob("reports/llvm/*-" + p.commits[2][:12] + "-release.md"); len(kept) != 1 || testenv.ReadFile(t, kept[0]) != report {
		t.Error("finishing a night lost its report against the release")
	}
	expectExit(t, exitFine, "db", "prune", "--keep-days", "0", "--keep-series-days", "0", "--keep-code-days", "0")
	p.size(1140)
	p.night(exitFinding, 1)

	// Other flags are another engine, for the release too.
	p.configure(`"./llc"`, `"./llc -O2"`)
	if out := expectExit(t, exitFinding, "nightly"); strings.Count(out, "Measuring") != 2 || len(p.messages) != 1 {
		t.Errorf("%d messages after a change of flags, and:\n%s", len(p.messages), out)
	}
}

func TestNightlyTellsOfDriftOnceTheReleaseBuilds(t *testing.T) {
	p := newSizeProject(t)
	p.size(1200)
	t.Setenv("BROKEN", p.commits[0])
	p.night(exitError, 0, "the release v1")
	t.Setenv("BROKEN", "")
	p.night(exitFinding, 1, "1000→1200")
	p.night(exitFinding, 1)
}

func TestNightlyNews(t *testing.T) {
	p := newSizeProject(t)
	p.configure(`release = "v1"`, "")
	p.night(exitFine, 0)

	// A run that someone makes during the day hides nothing.
	skipped := p.size(1200)
	p.size(1200)
	if err := os.WriteFile(p.repo.Path("llc"), []byte(testenv.ReadFile(t, p.repo.Path("llc.in"))), 0o700); err != nil {
		t.Fatal(err)
	}
	bench(t, "run")
	tip := p.size(1200)
	p.night(exitFinding, 1, "1000→1200")

	// To fill in the past is no news, and leaves the latest report alone.
	report := testenv.ReadFile(t, "reports/llvm/latest.md")
	t.Setenv("BROKEN", skipped)
	expectExit(t, exitError, "nightly", "--revision", skipped)
	// A bisection does not take a stored failure to build for the last word.
	t.Setenv("BROKEN", "")
	if out := bench(t, "bisect", "1", "3", "quantize_24", "--format", "json"); !strings.Contains(out, `"commit": "`+skipped) || strings.Contains(out, "does not build") {
		t.Errorf("the bisection did not find %s alone:\n%s", skipped, out)
	}
	expectExit(t, exitFinding, "nightly", "--revision", skipped)
	if len(p.messages) != 1 || testenv.ReadFile(t, "reports/llvm/latest.md") != report {
		t.Errorf("filling in the past changed the latest report, or sent a message: %q", p.messages)
	}

	// Nights in which everything fails are no baselines, and yet only the first is news.
	for range 2 {
		p.size(0)
		p.night(exitFinding, 2)
	}
	p.size(1000)
	p.night(exitFine, 2)
	expectExit(t, exitFine, "regressions")

	// A forced push takes the recovery back.
	recovered := p.commits[len(p.commits)-1]
	p.repo.Git("reset", "--hard", tip)
	p.size(1210)
	p.night(exitFinding, 3, "no longer on the branch", "1000→1210")
	expectExit(t, exitFinding, "regressions")
	p.repo.Git("reset", "--hard", recovered)
	p.night(exitFine, 3, "already")
	expectExit(t, exitFine, "regressions")
}

func TestNightlyFindsALossBehindAFailure(t *testing.T) {
	p := newSizeProject(t)
	p.configure(`release = "v1"`, "")
	p.configure(`["gfx906"]`, `["gfx906", "gfx908"]`)
	p.night(exitFine, 0)
	script := testenv.ReadFile(t, p.repo.Path("llc.in"))
	p.repo.Write("llc.in", strings.Replace(script, "esac", "*gfx908*) exit 1;; esac", 1))
	p.repo.Save("Fail for one target")
	p.night(exitFinding, 1)
	p.repo.Write("llc.in", strings.Replace(script, "esac", `*gfx908*) `+testenv.LLC(t, 19)+` "$@" | sed 's/codeLenInByte = .*/codeLenInByte = 2000/'; exit;; esac`, 1))
	p.repo.Save("Return with more code")
	p.night(exitFinding, 2, "Verdict: mixed", "1000→2000", "the base lacks figures for 2 functions")
}

func TestNightlyJudgesASquashedHistory(t *testing.T) {
	p := newSizeProject(t)
	p.configure(`release = "v1"`, "")
	p.size(1001)
	p.size(1002)
	p.night(exitFine, 0)
	p.repo.Git("reset", "--soft", "v1")
	p.size(1200)
	p.night(exitFinding, 1, "1002→1200")
	expectExit(t, exitFinding, "regressions")
}

func TestNightlyJudgesAResetToAMeasuredCommit(t *testing.T) {
	p := newSizeProject(t)
	p.configure(`release = "v1"`, "")
	large := p.size(1200)
	p.night(exitFine, 0)
	p.size(1000)
	p.night(exitFine, 0)
	p.repo.Git("reset", "--hard", large)
	p.night(exitFinding, 1, "1000→1200")
	p.night(exitFinding, 1)
	expectExit(t, exitFinding, "regressions")
}

func TestNightlyTellsOfAReturnToADroppedCommit(t *testing.T) {
	p := newSizeProject(t)
	p.configure(`release = "v1"`, "")
	start := p.size(1200)
	p.night(exitFine, 0)
	dropped := p.size(1201)
	p.night(exitFine, 0)
	p.repo.Git("reset", "--hard", start)
	p.size(1000)
	p.night(exitFine, 0)
	p.repo.Git("reset", "--hard", dropped)
	p.night(exitFinding, 1, "1000→1201")
}

func TestAcceptanceReachesTheSeriesOnlyWithItsPullRequest(t *testing.T) {
	for name, c := range map[string]struct {
		subject string
		status  int
	}{"squashed": {"Grow the code (#7)", exitFine}, "abandoned": {"Something else (#8)", exitFinding}} {
		t.Run(name, func(t *testing.T) {
			p := newSizeProject(t)
			p.configure(`release = "v1"`, "")
			p.night(exitFine, 0)
			p.repo.Git("checkout", "--quiet", "-b", "patch")
			p.size(1200)
			grown := testenv.ReadFile(t, p.repo.Path("llc.in"))
			if err := os.WriteFile(p.repo.Path("llc"), []byte(grown), 0o700); err != nil {
				t.Fatal(err)
			}
			bench(t, "run", "--pr", "7", "--name", "pr-7")
			bench(t, "accept", "pr-7", "--reason", "intended")

			p.repo.Git("checkout", "--quiet", "main")
			p.repo.Write("other", "work")
			p.repo.Save("Other work")
			if c.status == exitFine {
				p.night(exitFine, 0) // with git, any number of nights may pass before the merge
			}
			p.repo.Write("llc.in", grown)
			p.repo.Save(c.subject)
			p.repo.Save("Later work")
			expectExit(t, c.status, "nightly")
			expectExit(t, c.status, "regressions")
		})
	}
}

func TestAFailedNightlyWithdrawsTheLatestReport(t *testing.T) {
	p := newSizeProject(t)
	p.size(1001)
	p.night(exitFine, 0)
	expectExit(t, exitError, "nightly", "--jobs", "many")
	if report := testenv.ReadFile(t, "reports/llvm/latest.md"); !strings.Contains(report, "No verdict") {
		t.Errorf("the latest report is:\n%s", report)
	}
	if _, err := os.Stat("reports/llvm/latest-release.md"); err == nil {
		t.Error("the pass against the release is still there")
	}
}
