package sample_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/occubench/occubench/internal/sample"
	"github.com/occubench/occubench/internal/testenv"
	"github.com/occubench/occubench/targets"
)

// corpus writes the sample and returns each file's text by name.
func corpus(t *testing.T) map[string]string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "new", "folder")
	for range 2 { // the second time over existing files
		if err := sample.Write(dir); err != nil {
			t.Fatal(err)
		}
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		t.Fatal(err)
	}
	files := map[string]string{}
	for _, entry := range entries {
		files[entry.Name()] = testenv.ReadFile(t, filepath.Join(dir, entry.Name()))
	}
	return files
}

func TestEverySourceHasPortableIR(t *testing.T) {
	files := corpus(t)
	sources, err := filepath.Glob("src/*.cl")
	if err != nil || len(sources) == 0 || len(sources) != len(files) {
		t.Fatalf("%d sources (%v) for %d files; run go generate", len(sources), err, len(files))
	}
	for _, source := range sources {
		name := strings.TrimSuffix(filepath.Base(source), ".cl") + ".ll"
		if !strings.Contains(files[name], `target triple = "amdgcn-amd-amdhsa"`) {
			t.Errorf("%s is missing, or not for amdhsa", name)
		}
		for _, unwanted := range []string{"target-cpu", "target-features", "source_filename", "clang version"} {
			if strings.Contains(files[name], unwanted) {
				t.Errorf("%s contains %q", name, unwanted)
			}
		}
	}
}

func TestWriteNamesTheFolderItCannotMake(t *testing.T) {
	dir := filepath.Join(os.DevNull, "corpus")
	if err := sample.Write(dir); err == nil || !strings.Contains(err.Error(), os.DevNull) {
		t.Errorf("Write(%q) = %v", dir, err)
	}
}

// Waves are those that vector registers allow, since the occupancy that llc
// prints follows a different formula in each version.
type figures struct{ waves, spills int }

var metadata = regexp.MustCompile(`(?s)\.symbol: +(\S+).*?\.vgpr_count: +(\d+).*?\.vgpr_spill_count: +(\d+)`)

// measure compiles the corpus for the demo's targets.
func measure(t *testing.T, llc string, flags ...string) map[string]figures {
	t.Helper()
	kernels, files := map[string]figures{}, corpus(t)
	for _, cpu := range []string{"gfx906", "gfx90a", "gfx1100"} {
		target, err := targets.Lookup(cpu)
		if err != nil {
			t.Fatal(err)
		}
		for name, text := range files {
			asm, diagnostics, err := testenv.RunLLC(llc, text, append([]string{"-mcpu=" + cpu}, flags...)...)
			if err != nil || diagnostics != "" {
				t.Fatalf("%s for %s: %v\n%s", name, cpu, err, diagnostics)
			}
			found := metadata.FindAllStringSubmatch(asm, -1)
			if want := strings.Count(text, " amdgpu_kernel "); want == 0 || len(found) != want {
				t.Fatalf("%s for %s: %d of %d kernels compiled", name, cpu, len(found), want)
			}
			for _, m := range found {
				vgprs, _ := strconv.Atoi(m[2]) // the pattern admits only digits
				spills, _ := strconv.Atoi(m[3])
				kernels[cpu+" "+m[1]] = figures{target.Occupancy(targets.Usage{VGPRs: vgprs}), spills}
			}
		}
	}
	return kernels
}

// wantDifferences checks that a demo of these two engines has something to show in both directions.
func wantDifferences(t *testing.T, base, head map[string]figures) {
	t.Helper()
	var lost, gained, spillier int
	for name, b := range base {
		h := head[name]
		if h.waves < b.waves {
			lost++
		}
		if h.waves > b.waves {
			gained++
		}
		if h.spills > b.spills {
			spillier++
		}
	}
	t.Logf("of %d kernels, %d lose waves, %d gain waves and %d spill more", len(base), lost, gained, spillier)
	if lost == 0 || gained == 0 || spillier == 0 {
		t.Error("want some of each")
	}
}

func TestCompilesAndShowsDifferences(t *testing.T) {
	measured := map[int]map[string]figures{}
	for _, version := range []int{15, 16, 19, 22} {
		t.Run(fmt.Sprintf("llc-%d with and without its scheduler", version), func(t *testing.T) {
			llc := testenv.LLC(t, version)
			measured[version] = measure(t, llc)
			wantDifferences(t, measured[version], measure(t, llc, "-enable-misched=0"))
		})
	}
	t.Run("llc-19 against llc-22", func(t *testing.T) {
		if measured[19] == nil || measured[22] == nil {
			t.Skip("needs the results of both")
		}
		wantDifferences(t, measured[19], measured[22])
	})
}
