package corpus

import (
	"fmt"
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/inputfile"
)

func TestLargeFilesAreRefusedWithoutBeingHeld(t *testing.T) {
	lines, endless := strings.Repeat(strings.Repeat("x", 1023)+"\n", 1024), strings.Repeat("x", 1<<20)
	const longLine = "line 2: the line is longer than the limit of 16 MiB"
	for name, c := range map[string]struct {
		content string
		size    int64 // reached with a hole
		want    string
	}{
		"sparse.bc":     {"BC\xc0\xde", maxSize + 1, "limit of 512 MiB"},
		"endless.ll":    {"first\r\n", maxSize, longLine},
		"lines.ll.zst":  {strings.Repeat(zstdOf(lines), 10_000), 0, "limit of 512 MiB"},
		"endless.ll.gz": {gzipped("first\n") + strings.Repeat(gzipped(endless), 1000), 0, longLine},
		"window.ll.zst": {"\x28\xb5\x2f\xfd\x00\x98\x01\x00\x00", 0, "window is larger than the limit of 128 MiB"},
	} {
		root := write(t, map[string]string{name: c.content})
		check(t, os.Truncate(root+"/"+name, max(c.size, int64(len(c.content)))))
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		wantOutcomes(t, open(t, root), map[string]string{name: c.want})
		runtime.ReadMemStats(&after)
		if used := after.TotalAlloc - before.TotalAlloc; used > maxSize/4 {
			t.Errorf("refusing %s took %d MiB", name, used>>20)
		}
	}
}

func TestTheLimitOnLinesIsExact(t *testing.T) {
	longest := strings.Repeat("x", maxLine)
	wantOutcomes(t, open(t, write(t, map[string]string{
		"at.ll": "a\r" + longest + "\rb", "past.ll": "a\r" + longest + "x\rb", "code.bc": "BC\xc0\xde" + longest,
	})), map[string]string{"at.ll": "", "past.ll": "line 2: the line is longer", "code.bc": ""})
}

func numbered(format string, n int) string {
	var out strings.Builder
	for i := range n {
		fmt.Fprintf(&out, format, i)
	}
	return out.String()
}

func TestNesting(t *testing.T) {
	open := func(n int) string { return strings.Repeat("[", n) }
	stairs := ""
	for i := range maxYAMLDepth + 1 {
		stairs += strings.Repeat(" ", i) + "a:\n"
	}
	const function = "---\nname: f\nbody: |\n  bb.0:\n\n    S_ENDPGM 0\n"
	for name, c := range map[string]struct{ text, want string }{
		"at the limit.ll":  {strings.Repeat(open(maxIRNesting)+strings.Repeat("]", maxIRNesting), 2), ""},
		"past it.ll":       {"\n" + open(maxIRNesting-3) + "\n({<[", "line 3: brackets nest deeper than the limit of 256"},
		"not brackets.ll":  {`; "` + open(999) + "\n" + `c";\` + open(999) + `" /* ` + open(999) + " */", ""},
		"in the IR.mir":    {"# a\n--- |\n  ; b\n  " + open(999), "line 4: brackets nest"},
		"IR, not YAML.mir": {"--- |\n" + numbered("  *b%d:\n", 2000) + "...\n" + function, ""},
		"flow at.mir":      {"a: " + open(maxYAMLDepth-1), ""},
		"flow past.mir":    {function + "a: " + open(maxYAMLDepth), "line 7: the YAML nests deeper than the limit of 32"},
		"after a tag.mir":  {"a: !x &y " + open(99), "nests deeper"},
		"dashes.mir":       {"a:\n" + strings.Repeat("- ", 99), "line 2: the YAML nests"},
		"stairs.mir":       {stairs, "line 33: the YAML nests"},
		"text.mir":         {"a: 'it''s " + open(99) + "\n *x' # " + open(99) + "\nb: \"\\\" " + open(99) + "\"\nc: x*y" + open(99), ""},
		"body.mir":         {function + "# a\n" + numbered("  bb.%d:\n    *\n", 2000), ""},
		"alias.mir":        {"a: &a [x, x]\nb: [*a, *a]\n", "line 2: YAML aliases"},
		"keys.mir":         {"a:\n" + numbered("  k%d: 1\n", maxYAMLKeys+1), "line 1002: a YAML mapping has more than the limit of 1000 keys"},
		"long lists.mir":   {"a:\n" + numbered("- k: %d\n  l: { m: 1 }\n", 2000) + strings.Repeat(function, 2000), ""},
		"values.mir":       {"a: [" + strings.Repeat("x,", maxYAMLValues), "limit of 1000000 keys and values"},
		"registers.mir": {"registers:\n" + numbered("  - { id: %d, class: vgpr_32, preferred-register: '', \n      flags: [  ] }\n", 200_000) +
			numbered("  - { id: %d, class: vgpr_32, \n      preferred-register: '', flags: [ WWM_REG ] }\n", 2000), ""},
	} {
		format := inputfile.Format(name)
		if err := checkNesting(format, []byte(c.text)); (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s gives %v, want %q", name, err, c.want)
		}
	}
}

func FuzzNesting(f *testing.F) {
	f.Add("--- |\n  define void @f() { ; a\n  }\n...\n---\nname: 'f'\nstack:\n  - { id: 0, a: [ \"b\" ] }\nbody: |\n  bb.0:\n")
	f.Fuzz(func(t *testing.T, text string) {
		for _, format := range []engine.Format{engine.MIR, engine.IR} {
			if err := checkNesting(format, []byte(text)); err != nil && len(text) < maxYAMLDepth && !strings.Contains(text, "*") {
				t.Errorf("%q is too short to pass a limit, but: %v", text, err)
			}
		}
	})
}

func TestLinksCannotMultiplyPathsWithoutEnd(t *testing.T) {
	const levels = 30
	root := write(t, map[string]string{fmt.Sprint(levels, "/a.ll"): ""})
	for level := range levels {
		check(t, os.Mkdir(fmt.Sprint(root, "/", level), 0o755))
		for _, link := range []string{"left", "right"} {
			check(t, os.Symlink(fmt.Sprint("../", level+1), fmt.Sprint(root, "/", level, "/", link)))
		}
	}
	files := open(t, root+"/0").Files
	if _, err := files[len(files)-1].Read(); err == nil || !strings.Contains(err.Error(), "limit of 100 paths") {
		t.Errorf("the last of %d files gives %v", len(files), err)
	}
}
