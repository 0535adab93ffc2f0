package config

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/record"
)

func TestCommandUsesTheFilesOfItsOwnBuild(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.MkdirAll("tree/build", 0o755); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"build/llc", "build/pass.so", "flags", "basic"} {
		if err := os.WriteFile(filepath.Join("tree", name), nil, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	for command, want := range map[string]string{
		"llc-22 -load=build/pass.so -load ./build/pass.so": "llc-22 -load=tree/build/pass.so -load tree/build/pass.so",
		"llc-22 @flags -regalloc=basic":                    "llc-22 @tree/flags -regalloc=basic",
		"llc-22 @elsewhere -load=other/pass.so":            "llc-22 @elsewhere -load=other/pass.so",
		"env X=1 build/llc":                                "env X=1 tree/build/llc",
		"native --llc build/unbuilt":                       "native --llc tree/build/unbuilt",
		"native '-llc=build/llc @flags'":                   "native '-llc=tree/build/llc @tree/flags'",
	} {
		e := Engine{Command: command}
		got := e.CommandIn("tree")
		if got != want {
			t.Errorf("%s becomes %s, want %s", command, got, want)
		}
		madeBy := func(command string) bool { return e.Made(record.Run{Engine: engine.Identity{Command: command}}) }
		if !madeBy(got) || madeBy(got+"x") {
			t.Errorf("%s does not know its own runs from others", command)
		}
	}
}
