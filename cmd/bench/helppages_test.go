package main

import (
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"

	"github.com/occubench/occubench/internal/testenv"
)

func TestCommandsPageIsCurrent(t *testing.T) {
	// The page must not depend on the machine that made it, so this one pretends to have other cores.
	cores := runtime.GOMAXPROCS(0)
	runtime.GOMAXPROCS(cores + 1)
	defer runtime.GOMAXPROCS(cores)

	written, current := testenv.ReadFile(t, "../../docs/commands.md"), commandsPage(documentedCommands())
	if written != current {
		t.Errorf("docs/commands.md is stale; run: go generate ./cmd/bench\n%s", udiff.Unified("written", "current", written, current))
	}
}

func TestManPages(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "man1")
	if status := execute(t.Context(), []string{"help-pages", "--man", dir}, t.Output(), t.Output()); status != 0 {
		t.Fatalf("exit status %d", status)
	}
	for name, parts := range map[string][]string{
		"bench.1":          {`\fBbench\-run\fR(1)`, `\fB\-v, \-\-version\fR`},
		"bench-run.1":      {"\\fB\\-\\-jobs N\\fR\nwork on N files at once (default one for each core)\n", `\fB\-\-db URL\fR`, ".SH EXAMPLES"},
		"bench-db-prune.1": {".SH NAME\nbench\\-db\\-prune \\- ", `\fBbench\-db\fR(1)`},
	} {
		page := testenv.ReadFile(t, filepath.Join(dir, name))
		for _, part := range parts {
			if !strings.Contains(page, part) {
				t.Errorf("%s lacks %q:\n%s", name, part, page)
			}
		}
	}
	if hidden, _ := filepath.Glob(filepath.Join(dir, "*help-pages*")); hidden != nil {
		t.Errorf("a hidden command has the page %s", hidden)
	}
}

func TestRoffTextStaysText(t *testing.T) {
	got := roffText(".ll and\n.mir\n'a\\b' --x ~/y")
	want := `\&.ll and` + "\n" + `\&.mir` + "\n" + `\(aqa\eb\(aq \-\-x \(ti/y`
	if got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
