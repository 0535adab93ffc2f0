package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/occubench/occubench/internal/github/githubtest"
	"github.com/occubench/occubench/internal/sample"
	"github.com/occubench/occubench/internal/testenv"
	"github.com/occubench/occubench/internal/testenv/testgit"
	"github.com/occubench/occubench/store"
)

// expectExit runs a command in this process, and returns both of its outputs.
func expectExit(t *testing.T, want int, args ...string) string {
	t.Helper()
	var out strings.Builder
	if got := execute(t.Context(), args, &out, &out); got != want {
		t.Fatalf("bench %v: exit status %d, want %d\n%.4000s", args, got, want, out.String())
	}
	return out.String()
}

// inActions sets what GitHub Actions sets for a pull request, and returns the step summary's path.
func inActions(t *testing.T) (*githubtest.Server, string) {
	server, summary := githubtest.New(), filepath.Join(t.TempDir(), "summary")
	t.Cleanup(server.Close)
	useFreshDatabase(t)
	t.Setenv("GITHUB_API_URL", server.URL)
	t.Setenv("GITHUB_TOKEN", githubtest.ActionsToken)
	t.Setenv("GITHUB_REPOSITORY", githubtest.Repo)
	t.Setenv("GITHUB_REF", fmt.Sprintf("refs/pull/%d/merge", githubtest.PR))
	t.Setenv("GITHUB_BASE_REF", "main")
	t.Setenv("GITHUB_ACTOR", githubtest.PersonalLogin)
	t.Setenv("GITHUB_STEP_SUMMARY", summary)
	return server, summary
}

func expectComment(t *testing.T, server *githubtest.Server, phrases ...string) string {
	t.Helper()
	comments := server.Comments()
	if len(comments) != 1 {
		t.Fatalf("there are %d comments, want 1", len(comments))
	}
	for _, phrase := range phrases {
		if !strings.Contains(comments[0].Body, phrase) {
			t.Errorf("the comment lacks %q:\n%.6000s", phrase, comments[0].Body)
		}
	}
	return comments[0].Body
}

func TestPullRequest(t *testing.T) {
	server, summary := inActions(t)
	kernels := t.TempDir()
	if err := sample.Write(kernels); err != nil {
		t.Fatal(err)
	}
	repo := testgit.New(t)
	t.Chdir(repo.Path())
	commitEngine := func(version int, subject string) string {
		repo.Write("llc", "#!/bin/sh\nexec "+testenv.LLC(t, version)+` "$@"`+"\n")
		return repo.Save(subject)
	}
	repo.Write("bench.toml", fmt.Sprintf(`targets = ["gfx906"]
timing = false
corpora.kernels = { path = %q, include = ["fft.ll"] }
corpora.small = { path = %[1]q, include = ["reduce.ll"] }
engines.llvm = { command = "./llc", repo = "." }
`, kernels))
	base := commitEngine(19, "The base")
	repo.Save("Not measured")
	repo.Git("checkout", "--quiet", "-b", "patch")
	commitEngine(22, "Schedule differently")

	expectExit(t, exitError, "pr")
	expectComment(t, server, "No verdict", "no baseline")

	repo.Git("checkout", "--quiet", base)
	expectExit(t, exitFine, "run")
	repo.Git("checkout", "--quiet", "patch")
	expectExit(t, exitFinding, "pr", "--report", "report.html")
	expectComment(t, server, "fft_radix8", "7→6", "1 commit", base[:12], "```diff", "bench accept", "--engine ./llc")
	if server.Count("POST") != 1 || server.Count("PATCH") != 1 {
		t.Errorf("%d comments were created and %d updated, want one of each", server.Count("POST"), server.Count("PATCH"))
	}
	for _, path := range []string{summary, "report.html"} {
		if !strings.Contains(testenv.ReadFile(t, path), "fft_radix8") {
			t.Errorf("%s lacks the regression", path)
		}
	}

	// The name stands for both corpora, though the newest run of that name is the one without a regression.
	expectExit(t, exitFinding, "compare", "pr-7")
	expectExit(t, exitError, "accept", "pr-7", "--function", "no_such*", "--reason", "x")
	expectExit(t, exitFine, "accept", "pr-7", "--reason", "worth a wave")
	expectExit(t, exitFine, "comment", "pr-7")
	expectComment(t, server, "accepted", "worth a wave", githubtest.PersonalLogin)

	repo.Save("Address the review")
	expectExit(t, exitFine, "pr")
	expectComment(t, server, "Address the review", "worth a wave")
	expectExit(t, exitFine, "run", "--pr", "8", "--name", "other")
	expectExit(t, exitFinding, "compare", "other")

	expectExit(t, exitFine, "accept", "pr-7", "--revoke")
	expectExit(t, exitFinding, "compare", "pr-7")
}

func TestPullRequestUnderItsRole(t *testing.T) {
	server, _ := inActions(t)
	home, kernels := t.TempDir(), t.TempDir()
	keeper, err := store.Open(t.Context(), store.Config{Home: home})
	if err != nil {
		t.Fatal(err)
	}
	defer keeper.Close()
	if err := sample.Write(kernels); err != nil {
		t.Fatal(err)
	}
	logIn := func(role string) {
		t.Setenv("BENCH_DB", fmt.Sprintf("host='%s/postgres' port=5432 dbname=postgres user=%s", home, role))
	}
	logIn("bench")
	if out, err := exec.Command("bench", "db", "psql", "-Xc", "CREATE ROLE ci LOGIN").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	expectExit(t, exitFine, "db", "grant", "--pull-request", "ci")

	repo := testgit.New(t)
	t.Chdir(repo.Path())
	repo.Write("bench.toml", fmt.Sprintf(`targets = ["gfx906"]
timing = false
corpora.kernels = { path = %q, include = ["fft.ll"] }
engines.old = { command = %q, series = "llvm", repo = "." }
engines.new = { command = %q, series = "llvm", repo = "." }
`, kernels, testenv.LLC(t, 19), testenv.LLC(t, 22)))
	repo.Save("The base")
	expectExit(t, exitFine, "run", "--engine", "old")
	repo.Git("checkout", "--quiet", "-b", "patch")
	repo.Save("The change")

	logIn("ci")
	expectExit(t, exitFinding, "pr", "--engine", "new", "--check", "determinism", "--check-base", "old")
	expectComment(t, server, "fft_radix8", "```diff")
	expectExit(t, exitError, "accept", "pr-7", "--reason", "my own")
	expectExit(t, exitFinding, "comment", "pr-7")
	logIn("bench")
	expectExit(t, exitFine, "accept", "pr-7", "--reason", "worth a wave")
	logIn("ci")
	expectExit(t, exitError, "accept", "pr-7", "--revoke")
	expectExit(t, exitFine, "comment", "pr-7")
	expectComment(t, server, "worth a wave")
}

func TestCommentUnderStrain(t *testing.T) {
	server, summary := inActions(t)
	t.Chdir(t.TempDir())
	for name, waves := range map[string]int{"base": 8, "head": 4} {
		var csv strings.Builder
		csv.WriteString("target,file,function,occupancy\n")
		for i := range 50_000 {
			fmt.Fprintf(&csv, "gfx90a,f%d.ll,@everyone <img src=x> [a](b) %d,%d\n", i/500, i, waves)
		}
		if err := os.WriteFile(name+".csv", []byte(csv.String()), 0o600); err != nil {
			t.Fatal(err)
		}
		expectExit(t, exitFine, "import", name+".csv", "--name", name)
	}
	expectExit(t, exitFinding, "comment", "base", "head")
	expectComment(t, server, "50000 functions worse")

	t.Setenv("GITHUB_TOKEN", githubtest.ReadOnlyToken)
	if out := expectExit(t, exitFine, "comment", "base", "base", "--key", "fork"); !strings.Contains(out, "in the step summary") {
		t.Errorf("with a read-only token: %s", out)
	}
	if text := testenv.ReadFile(t, summary); len(text) > 1<<20 || strings.Count(text, "Verdict") != 2 {
		t.Errorf("the step summary has %d bytes and %d verdicts", len(text), strings.Count(text, "Verdict"))
	}
	t.Setenv("GITHUB_STEP_SUMMARY", "")
	expectExit(t, exitError, "comment", "base", "base", "--key", "fork")

	t.Setenv("GITHUB_TOKEN", githubtest.ActionsToken)
	for base, want := range map[string]string{`"llc"`: "too early |", "null": "too early (checked without --base, so this may not be new)"} {
		check := `{"base": ` + base + `, "checked": 1, "rules": [], "violations": [{"rule": "exec-mask", "target": "gfx90a", "file": "a.ll", "function": "f", "detail": "too early"}]}`
		if err := os.WriteFile("check.json", []byte(check), 0o600); err != nil {
			t.Fatal(err)
		}
		expectExit(t, exitFinding, "comment", "base", "base", "--violations", "check.json")
		expectComment(t, server, "1 new violation", want)
	}
}
