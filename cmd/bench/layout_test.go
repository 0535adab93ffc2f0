package main

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/occubench/occubench/"

// layers lists the folders from the top of the layout down. A package belongs to the
// longest entry that it lies in, and may import only from its own row and those above.
var layers = [][]string{
	// These know nothing of the product, and so stand above all of it.
	{"internal/chart", "internal/disk", "internal/escape", "internal/mangling", "internal/process", "internal/stats", "internal/text"},
	{"targets"},
	{"engine", "internal/inputfile", "internal/ir", "internal/mir", "internal/extract", "internal/runline"},
	{"engine/internal", "engine/built", "engine/llc", "engine/native", "engine/verify"},
	{"engine/check"},
	{"internal/record"},
	{"internal/launch"},
	{"internal/verdict"},
	{"internal/series"},
	{"migrations", "store"},
	{"reports"},
	{"internal", "examples"},
	{"cmd/bench"},
}

func layerOf(t *testing.T, pkg string) int {
	layer, longest := -1, 0
	for i, folders := range layers {
		for _, folder := range folders {
			if (pkg == folder || strings.HasPrefix(pkg, folder+"/")) && len(folder) > longest {
				layer, longest = i, len(folder)
			}
		}
	}
	if layer < 0 {
		t.Errorf("%s has no place in the layout", pkg)
	}
	return layer
}

// withoutIO is what the packages that only judge or only render must not import.
var withoutIO = map[string][]string{
	"internal/verdict": {"os", "io", "net", "database", "github.com/jackc", module + "internal/process", module + "internal/disk", module + "internal/text"},
	"internal/series":  {"os", "io", "net", "database", "github.com/jackc", module + "internal/process", module + "internal/disk", module + "internal/text"},
	"reports":          {"os", "io/fs", "net/http", "database", "github.com/jackc", module + "store", module + "internal/disk"},
}

func TestImportsFollowTheLayout(t *testing.T) {
	out, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, module+"...").Output()
	if err != nil || !strings.Contains(string(out), module+"internal/verdict ") {
		t.Fatalf("go list: %v", err)
	}
	for line := range strings.Lines(string(out)) {
		words := strings.Fields(line)
		pkg := strings.TrimPrefix(words[0], module)
		for _, imported := range words[1:] {
			if ours, ok := strings.CutPrefix(imported, module); ok && layerOf(t, ours) > layerOf(t, pkg) {
				t.Errorf("%s imports %s, which is below it", pkg, ours)
			}
			for _, forbidden := range withoutIO[pkg] {
				if imported == forbidden || strings.HasPrefix(imported, forbidden+"/") {
					t.Errorf("%s imports %s", pkg, imported)
				}
			}
			if strings.HasPrefix(imported, "github.com/jackc/pgx") && !strings.HasPrefix(pkg, "store") && !slices.Contains(mayUseDriver, pkg) {
				t.Errorf("%s talks to the database itself", pkg)
			}
		}
	}
}

// mayUseDriver lists who needs the driver's types: the job queue, and tests.
var mayUseDriver = []string{"internal/runner", "internal/testenv/testdb"}
