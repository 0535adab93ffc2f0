package runplan

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/occubench/occubench/internal/config"
	"github.com/occubench/occubench/internal/runner"
	"github.com/occubench/occubench/internal/testenv/testgit"
)

func given(flags ...string) Given {
	return func(flag string) bool { return slices.Contains(flags, flag) }
}

func TestFlagsWinOverTheFile(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "a.ll"), []byte("x"), 0o644); err != nil {
		t.Fatal(err)
	}
	file := config.Default()
	file.Jobs, file.Repeat = 3, 2
	file.Corpora = []config.Corpus{{Name: "a", Path: dir, Targets: []string{"gfx906"}}, {Name: "b", Path: dir, Targets: []string{"gfx908"}}}

	var f Flags
	f.Options.Timeout = time.Second
	plans, err := f.Plans(file, given("timeout"), nil)
	if err != nil || len(plans) != 2 {
		t.Fatalf("got %+v, %v", plans, err)
	}
	p := plans[1]
	if p.Jobs != 3 || p.Options.Timeout != time.Second || p.Options.Timings != 2 || !p.NoCache || p.Run.Targets[0] != "gfx908" || len(p.Run.Corpora) != 2 {
		t.Errorf("got %+v", p)
	}

	f.Run.Corpus, f.Run.Targets = "b", []string{"gfx90a"}
	plans, err = f.Plans(file, given("target"), []string{dir})
	if err != nil || len(plans) != 1 || plans[0].Run.Corpus != "b" || plans[0].Run.Targets[0] != "gfx90a" {
		t.Errorf("got %+v, %v", plans, err)
	}
	f.Run.Corpus = "c"
	if _, err := f.Plans(file, nil, nil); err == nil {
		t.Error("an unknown corpus is taken for all of them")
	}
}

func TestLabelsFromGit(t *testing.T) {
	t.Setenv("GITHUB_BASE_REF", "")
	repo := testgit.New(t)
	repo.Write("f", "1")
	commit := repo.Save("first")
	file := &config.File{Engines: []config.Engine{{Name: "e", Command: "./llc", Repo: repo.Path(), Series: "s", CacheKey: "k"}}}
	choose := func() (c runner.Config, warning string) {
		t.Helper()
		command, warning, err := EngineFlags{}.Choose(t.Context(), file, nil, &c)
		if err != nil || command != filepath.Join(repo.Path(), "llc") {
			t.Fatalf("got %q, %v", command, err)
		}
		return c, warning
	}
	if c, warning := choose(); c.Run.Revision != commit || c.Run.Date.IsZero() || !c.Run.InSeries() || c.CacheKey != "k" || warning != "" {
		t.Errorf("got %+v and %q", c, warning)
	}
	repo.Write("f", "2")
	if c, warning := choose(); !c.Run.Date.IsZero() || c.Run.InSeries() || !strings.Contains(warning, "uncommitted changes") {
		t.Errorf("with changes, got %+v and %q", c, warning)
	}
}
