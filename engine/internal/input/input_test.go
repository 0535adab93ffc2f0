package input

import (
	"strings"
	"testing"

	"github.com/occubench/occubench/internal/testenv"
	"github.com/occubench/occubench/targets"
)

func TestFunctionsMustBeInTheIR(t *testing.T) {
	llc := testenv.LLC(t, 22)
	target, err := targets.Lookup("gfx906")
	if err != nil {
		t.Fatal(err)
	}
	const function = "---\nname: f\nbody: |\n  bb.0:\n    S_ENDPGM 0\n...\n"
	for preamble, want := range map[string]string{
		"":                                "",
		"# RUN: llc \\\n#  | FileCheck\n": "",
		"--- |\n  define void @\"\\66\"() { ret void }\n...\n": "",
		"--- |\n  declare void @f()\n...\n":                    "",
		"--- |\n  define void @g() { ret void }\n...\n":        `line 5: the function "f" is not defined in the file's IR`,
		"--- |\n  @f = global i32 0\n...\n":                    `line 5: the function "f"`,
		"--- |\n...\n":                                         `line 4: the function "f"`,
	} {
		_, err := ReadMIR(preamble+function, target, false)
		if (err == nil) != (want == "") || err != nil && !strings.HasPrefix(err.Error(), want) {
			t.Errorf("with %q: %v, want %q", preamble, err, want)
		}
		if _, stderr, theirs := testenv.RunLLC(llc, preamble+function, "-x", "mir", "-mtriple=amdgcn", "-run-pass=none"); (theirs == nil) != (err == nil) {
			t.Errorf("with %q we say %v, and llc %s", preamble, err, stderr)
		}
	}
}

// A file is read a function at a time, but a fault in its text outweighs what was found before.
func TestALateFaultRefusesTheWholeFile(t *testing.T) {
	target, err := targets.Lookup("gfx906")
	if err != nil {
		t.Fatal(err)
	}
	const functions = "---\nname: f\nbody: |\n  bb.0:\n    S_ENDPGM 0\n...\n---\nname: g\nbody: |\n  bb.0:\n    S_ENDPGM (\n"
	for _, preamble := range []string{"", "--- |\n  define void @f() \"target-cpu\"=\"gfx90a\" { ret void }\n...\n"} {
		if _, err := ReadMIR(preamble+functions, target, false); err == nil || !strings.Contains(err.Error(), "the closing ')' is missing") {
			t.Errorf("with %q: %v", preamble, err)
		}
	}
}
