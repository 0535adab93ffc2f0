package config

import (
	"reflect"
	"regexp"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/testenv"
	"github.com/occubench/occubench/internal/verdict"
)

const whole = `targets = ["gfx906", "GFX90A"]
timeout = "90s"
jobs = 3
timing = false

[corpora.kernels]
[corpora.tests]
path = "/data/mir"
depth = "sched"
targets = ["gfx1100"]

[engines.llvm]
command = "build/bin/llc -enable-misched=0"
repo = "../llvm"

[gates]
min_coverage = "75%"
function = { vgpr_spills = 2, scratch_bytes = "10%", sgpr_spills = "off" }
shift.compile_ms = "5%"

[[ignore]]
function = "blur*"
target = "GFX906"
`

func TestWholeFile(t *testing.T) {
	got, err := parse("ci/bench.toml", []byte(whole))
	want := &File{
		Path: "ci/bench.toml", Targets: []string{"gfx906", "gfx90a"}, Depth: engine.Full, Jobs: 3, Timeout: 90 * time.Second,
		Memory: 4 << 30, Remats: true, Listings: true, MinCoverage: 0.75,
		Corpora: []Corpus{
			{Name: "kernels", Path: "ci/kernels", Targets: []string{"gfx906", "gfx90a"}, Depth: engine.Full},
			{Name: "tests", Path: "/data/mir", Targets: []string{"gfx1100"}, Depth: engine.Sched},
		},
		Engines: []Engine{{Name: "llvm", Command: "build/bin/llc -enable-misched=0", Dir: "llvm", Folder: "ci", Series: "llvm", Repo: "llvm"}},
		Rules: verdict.Rules{
			FunctionGates: map[engine.Metric]verdict.Threshold{
				engine.VGPRSpills: {Amount: 2}, engine.ScratchBytes: {Amount: 0.1, Relative: true}, engine.SGPRSpills: {Off: true},
			},
			ShiftGates: map[engine.Metric]verdict.Threshold{engine.CompileMillis: {Amount: 0.05, Relative: true}},
			Ignore:     []verdict.Ignore{{Function: "blur*", Target: "gfx906"}},
		},
	}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Fatalf("got %+v, %v\nwant %+v", got, err, want)
	}

	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(whole)
	for name, text := range map[string]string{
		"CRLF": strings.ReplaceAll(whole, "\n", "\r\n"), "CR": strings.ReplaceAll(whole, "\n", "\r"), "BOM": "\ufeff" + whole, "UTF-16": wide,
		"capitals": strings.NewReplacer("timeout", "Timeout", "[gates]", "[GATES]", "vgpr_spills", "VGPR_spills").Replace(whole),
	} {
		if got, err := parse("ci/bench.toml", []byte(text)); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("with %s: got %+v, %v", name, got, err)
		}
	}
}

func TestMistakes(t *testing.T) {
	for _, c := range [][2]string{
		{"\ntarget = ['gfx906']", `f:2: unknown key "target"; did you mean "targets"?`},
		{"[corpus.a]\npath = 'a'", `f:1: unknown key "corpus"; did you mean "corpora"?`},
		{"[engines.a]\ncomand = 'llc'", `f:2: unknown key "engines.a.comand"; did you mean "command"?`},
		{"[engines.a]\ncommand = 'llc'\nmemory = '1GiB'", `f:3: unknown key "engines.a.memory"; it belongs at the top`},
		{"min_coverage = 1", `it belongs under [gates]`},
		{"[gates]\noccupancy = 1", `f:2: unknown key "gates.occupancy"; a threshold belongs under [gates.function]`},
		{"[gates.function]\n\nocupancy = 1", `f:3: gates.function.ocupancy: unknown metric; did you mean "occupancy"?`},
		{"[gates.function]\nremats = 1", "cannot be a gate"},
		{"[gates.function]\nvgprs = -1", "give a number"},
		{"[gates.function]\nvgprs = nan", "give a number"},
		{"[gates.function]\ncompile_ms = 1", "under [gates.shift]"},
		{"[gates.shift]\nvgprs = 0.5", "give a percentage"},
		{"[[ignore]]\nfile = 'a'\n[[ignore]]\nreason = 'all'", "f:3: ignore.1: say what to ignore"},
		{"vary = 'kernels'", "f:1: vary: what varies is engine, inputs or both"},
		{"[[limit]]\nmax = 0", "f:1: limit.0: say what it limits"},
		{"[[limit]]\nmetric = 'vgpr_spill'\nmax = 0", `f:2: limit.0.metric: unknown metric; did you mean "vgpr_spills"?`},
		{"[[limit]]\nmetric = 'compile_ms'\nmax = 9", "is noisy"},
		{"[[limit]]\nmetric = 'vgprs'", "with min or max"},
		{"[[limit]]\nmetric = 'vgpr_spills'\nmin = 0", "did you mean max = 0?"},
		{"[[limit]]\nmetric = 'vgprs'\nmin = 9\nmax = 8", "f:3: limit.0.min: it is above max"},
		{"[[limit]]\nmetric = 'vgprs'\nmax = 1.5", "f:3: limit.0.max: give a whole number"},
		{"[[limit]]\nmetric = 'vgprs'\nmax = 8\ntarget = 'mi300'", "f:4: limit.0.target: "},
		{"ignore = [{fuction = 'a'}]", `did you mean "function"?`},
		{"[ignore]\nfile = 'a'", "f:1: ignore must be a list of tables, each under [[ignore]]"},
		{"[[corpora]]\npath = 'a'", "under [corpora.NAME]"},
		{"targets = 'gfx906'", `targets must be a list`},
		{"targets = ['gfx9O6']", `f:1: targets: `},
		{"timeout = 5", "f:1: timeout: give a time with its unit"},
		{"remats = 'no'", "true or false"},
		{"jobs = 1\njobs = 2", "f:2: "},
		{"jobs = 1\ndepth =\u00a0'full'", "f:2: unexpected character U+00A0"},
		{"depth = “full”", "f:1: unexpected character U+201C"},
		{"jobs = 1\ndepth = full", "f:2: "},
		{"engine = 'lvm'\n[engines.llvm]\ncommand = 'llc'", `did you mean "llvm"?`},
		{"[engines.a]\nrepo = '.'", "f:1: engines.a: an engine needs a name and a command"},
		{"targets = " + strings.Repeat("[", 40) + strings.Repeat("]", 40), "f:1: targets.0 must be text"},
		{"targets = " + strings.Repeat("[", 1e6), "f:1: "},
		{strings.Repeat("#", maxSize+1), "larger than the limit"},
	} {
		if _, err := parse("f", []byte(c[0])); err == nil || !strings.Contains(err.Error(), c[1]) {
			t.Errorf("%.60q: got %.300v, want %s", c[0], err, c[1])
		}
	}
}

func TestWebhookIsNotQuoted(t *testing.T) {
	_, err := parse("f", []byte("[nightly]\nwebhook_env = 'https://example.org/secret'"))
	if err == nil || strings.Contains(err.Error(), "example.org") {
		t.Errorf("got %v", err)
	}
}

func TestCommandIn(t *testing.T) {
	for _, c := range [][3]string{
		{"llc-22 -x='a b'", "/w", "llc-22 -x='a b'"},
		{"./llc -a", "/my work", "'/my work/llc' -a"},
		{"../llc", "sub", "./llc"},
		{"/usr/bin/llc", "/w", "/usr/bin/llc"},
		{"native --llc=bin/llc", "/w", "native --llc=/w/bin/llc"},
	} {
		if got := (Engine{Command: c[0]}).CommandIn(c[1]); got != c[2] {
			t.Errorf("%q in %q: got %q, want %q", c[0], c[1], got, c[2])
		}
	}
}

func TestDocumentedExamples(t *testing.T) {
	examples := regexp.MustCompile("(?s)```toml\n(.*?)```").FindAllStringSubmatch(testenv.ReadFile(t, "../../docs/config.md"), -1)
	if len(examples) == 0 {
		t.Fatal("the page has no example")
	}
	for _, example := range examples {
		if _, err := parse("docs/config.md", []byte(example[1])); err != nil {
			t.Error(err)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(whole)
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := parse("f", []byte(text)); err != nil && !strings.HasPrefix(err.Error(), "f:") {
			t.Errorf("the error does not name the file: %v", err)
		}
	})
}
