package mir

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/occubench/occubench/internal/sample"
	"github.com/occubench/occubench/internal/testenv"
)

// lowerSamples returns the sample kernels as llc writes them before a pass.
func lowerSamples(t testing.TB, version int, flags ...string) (texts []string) {
	llc, dir := testenv.LLC(t, version), t.TempDir()
	if err := sample.Write(dir); err != nil {
		t.Fatal(err)
	}
	if version == 14 {
		flags = append(flags, "-opaque-pointers", "-disable-lsr") // its LSR mishandles opaque pointers
	}
	paths, _ := filepath.Glob(dir + "/*.ll")
	for _, path := range testenv.Sample(paths, 3) {
		text := testenv.ReadFile(t, path)
		if version == 14 {
			text = strings.ReplaceAll(text, " nocallback", "")
		}
		out, stderr, err := testenv.RunLLC(llc, text, append(flags, "-mcpu=gfx1030")...)
		if err != nil {
			t.Fatalf("%s: %v\n%s", path, err, stderr)
		}
		texts = append(texts, out)
	}
	return texts
}

func TestWhatLLCWritesIsPrintedUnchanged(t *testing.T) {
	for _, version := range []int{14, 15, 16, 19, 22} {
		for _, flags := range []string{"-stop-before=machine-scheduler", "-global-isel -stop-after=irtranslator", "-stop-after=si-insert-hard-clauses"} {
			t.Run(fmt.Sprint(version, flags), func(t *testing.T) {
				for _, text := range lowerSamples(t, version, strings.Fields(flags)...) {
					if file := mustParse(t, text); len(file.Functions) == 0 || string(file.Append(nil)) != text {
						t.Error("the text changed")
					}
				}
			})
		}
	}
}

func TestLLCReadsTheSameAfterPrinting(t *testing.T) {
	llc := testenv.LLC(t, 19)
	paths, _ := filepath.Glob(testenv.Corpus(t, "llvm-tests") + "/*.mir")
	nested, _ := filepath.Glob(filepath.Dir(paths[0]) + "/*/*.mir")
	runLineFlags := regexp.MustCompile(`-mcpu[= ]\S+|-mattr=\S+`)
	addresses := regexp.MustCompile(`<0x[0-9a-f]+>`) // how llc prints metadata that nothing uses
	accepted := 0
	for _, path := range testenv.Sample(append(paths, nested...), 8) {
		text := testenv.ReadFile(t, path)
		file, parseErr := Parse(path, text)
		// Files suit one processor or another, so try those that they name.
		var attempts [][]string
		for line := range strings.Lines(text) {
			if strings.Contains(line, "RUN:") {
				attempts = append(attempts, strings.Fields(strings.Join(runLineFlags.FindAllString(line, -1), " ")))
			}
		}
		for _, flags := range append(attempts, []string{"-mcpu=gfx900"}, []string{"-mcpu=gfx90a"}, []string{"-mcpu=gfx1100"}, nil) {
			flags = slices.Concat(flags, []string{"-x=mir", "-mtriple=amdgcn", "-run-pass=none"})
			want, _, err := testenv.RunLLC(llc, text, flags...)
			if err != nil {
				continue
			}
			accepted++
			if parseErr != nil {
				t.Error(parseErr)
			} else if got, stderr, _ := testenv.RunLLC(llc, string(file.Append(nil)), flags...); addresses.ReplaceAllString(got, "") != addresses.ReplaceAllString(want, "") {
				t.Errorf("%s reads differently once printed\n%s", path, stderr)
			}
			break
		}
	}
	t.Logf("llc accepted %d files", accepted)
	if accepted < 100 {
		t.Error("that is too few to show anything")
	}
}

func BenchmarkParse(b *testing.B) {
	texts := lowerSamples(b, 22, "-stop-before=machine-scheduler")
	b.SetBytes(int64(len(strings.Join(texts, ""))))
	b.ReportAllocs()
	var out []byte
	for b.Loop() {
		for _, text := range texts {
			out = mustParse(b, text).Append(out[:0])
		}
	}
}
