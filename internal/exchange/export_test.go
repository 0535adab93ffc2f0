package exchange

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode"

	"go.yaml.in/yaml/v3"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/record"
)

func mustExport(t *testing.T, run record.RunResults, opts Options) (exported, omissions string) {
	t.Helper()
	var out strings.Builder
	notes, err := writeRun(&out, run, opts)
	if err != nil {
		t.Fatal(err)
	}
	return out.String(), strings.Join(notes, "\n")
}

func awkwardText(r *rand.Rand) (s string) {
	pieces := []string{
		"a", "é", "1", " ", "\u00a0", "\t", "\r", "\n", "\r\n", ",", ";", `"`, "'", "=", "+", "-", "@", "＝", ":", "%", "%20", "/",
		"\x00", "\xe9", "\x1c", "\ufeff", "\ufffd", "␛", "␛41", "NULL", "target", " - gfx906 shader: ", strings.Repeat("長", 90),
	}
	for range 1 + r.IntN(4) {
		s += pieces[r.IntN(len(pieces))]
	}
	return s
}

// awkwardRun has any text as names, and any of the values unknown.
func awkwardRun(seed uint64) record.RunResults {
	r := rand.New(rand.NewPCG(seed, 0))
	someValues := func(values engine.Values, metrics []engine.Metric) engine.Values {
		for _, m := range metrics {
			if r.IntN(20) > 0 {
				values.Set(m, r.Int64N(1<<r.IntN(41)))
			}
		}
		return values
	}
	run := runOf()
	run.Depth = []engine.Depth{engine.Full, engine.Sched}[r.IntN(2)]
	seen := map[string]bool{}
	for range 12 {
		file, hash := awkwardText(r), []string{"", fmt.Sprintf("%x", r.Uint64())}[r.IntN(2)]
		if seen[file] {
			continue
		}
		seen[file] = true
		for _, target := range []string{"gfx906", "gfx90a"} {
			sample := someValues(engine.Values{}, engine.NoisyMetrics())
			for range 3 {
				f := engine.Function{Name: awkwardText(r), Status: engine.OK, Values: someValues(sample, engine.ExactMetrics()), CodeHash: hash}
				if r.IntN(4) == 0 {
					f = engine.Function{Name: []string{"", f.Name}[r.IntN(2)], Status: engine.Statuses()[1+r.IntN(5)], Values: sample}
				}
				if f.Status != engine.OK || r.IntN(4) == 0 {
					f.Reason = awkwardText(r)
				}
				run.Rows = append(run.Rows, record.Row{Target: target, File: file, InputHash: hash, Function: f})
			}
		}
	}
	slices.SortFunc(run.Rows, func(a, b record.Row) int { return record.CompareRows(&a, &b) })
	run.Rows = slices.CompactFunc(run.Rows, func(a, b record.Row) bool { return record.CompareRows(&a, &b) == 0 })
	return run
}

func TestExportedCSVImportsAsTheSameRun(t *testing.T) {
	for seed := range uint64(100) {
		run := awkwardRun(seed)
		exported, _ := mustExport(t, run, Options{Format: CSV})
		got, warnings, err := ReadCSV(strings.NewReader(exported), "exported")
		if err != nil || len(warnings) > 0 || got.Depth != run.Depth || !slices.Equal(got.Rows, run.Rows) {
			t.Fatalf("seed %d: %v\n%q", seed, err, exported)
		}
		for _, separator := range ",;\t" {
			reader := csv.NewReader(strings.NewReader(exported))
			reader.Comma, reader.LazyQuotes, reader.FieldsPerRecord = separator, true, -1
			records, err := reader.ReadAll()
			if err != nil {
				t.Fatal(err)
			}
			for _, cell := range slices.Concat(records...) {
				if strings.IndexAny(cell, "=+-@＝") == 0 {
					t.Fatalf("seed %d: split at %q, the cell %q is a formula", seed, separator, cell)
				}
			}
		}
	}
}

func TestAnUnfinishedRunCannotBecomeAFinishedOne(t *testing.T) {
	run := runOf(waves("a.ll", "f", 8))
	for _, run.State = range []record.RunState{record.Running, record.Interrupted, record.Aborted} {
		_, err := writeRun(io.Discard, run, Options{Format: CSV})
		wantError(t, err, "has not finished")
		shown := show(t, run)
		_, _, err = ReadCSV(strings.NewReader(shown), "shown")
		wantError(t, err, `line 2, column "run_state"`, string(run.State))
		for end := range len(shown) {
			if _, _, err := ReadCSV(strings.NewReader(shown[:end]), "cut"); err == nil {
				t.Errorf("%q is imported", shown[:end])
			}
		}
	}
}

func TestShaderDBLeavesOutWhatIsUnknown(t *testing.T) {
	got, omissions := mustExport(t, runOf(
		okRow("dir/a b.mir", "f", numbers{engine.Occupancy: 8, engine.ReportedOccupancy: 10, engine.VGPRs: 64, engine.VGPRSpills: 0, engine.Remats: 2, engine.LDSBytes: 8}),
		okRow("dir/c.mir", "g", numbers{engine.Remats: 1, engine.Occupancy: 4, engine.VGPRs: 65, engine.VGPRSpills: 3}),
		okRow("dir/c.mir", "indirect", numbers{engine.VGPRSpills: 0}),
		okRow("dir/c.mir", "blank", nil),
		badRow("dir/d.mir", "", engine.Crashed),
	), Options{Format: ShaderDB})
	if want := "dir/a%20b.mir:f - gfx906 shader: 8 waves, 64 vgprs, 0 spills\ndir/c.mir:g - gfx906 shader: 4 waves, 65 vgprs, 3 spills\n"; got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
	wantText(t, omissions, "1 row with the status crashed: gfx906/dir/d.mir\n", "no figures: gfx906/dir/c.mir:blank",
		"unknown occupancy: gfx906/dir/c.mir:indirect", "lds_bytes, which is unknown for 1 of 2", "every function: agprs, sgprs")

	for want, run := range map[string]record.RunResults{
		"no function with a figure": runOf(badRow("a", "f", engine.Failed)),
		"no metric in common":       runOf(waves("a", "f", 8), okRow("a", "g", numbers{engine.VGPRs: 1})),
	} {
		_, err := writeRun(io.Discard, run, Options{Format: ShaderDB})
		wantError(t, err, want)
	}
}

func TestShaderDBLinesAreAlikeAndDistinct(t *testing.T) {
	shape, digits := regexp.MustCompile(`^(.+) - (gfx\w+) shader: (\d+ \w+(?:, \d+ \w+)*)\n$`), regexp.MustCompile(`\d+`)
	for seed := range uint64(30) {
		exported, _ := mustExport(t, awkwardRun(seed), Options{Format: ShaderDB})
		names, metrics := map[[2]string]bool{}, map[string]bool{}
		for line := range strings.Lines(exported) {
			parts := shape.FindStringSubmatch(line)
			if parts == nil || strings.ContainsFunc(parts[1], unicode.IsSpace) || names[[2]string(parts[1:3])] {
				t.Fatalf("seed %d: %q", seed, line)
			}
			names[[2]string(parts[1:3])], metrics[digits.ReplaceAllString(parts[3], "")] = true, true
		}
		if len(metrics) != 1 {
			t.Fatalf("seed %d: the lines have the metrics %v", seed, metrics)
		}
	}
}

type parsedLNT struct {
	Version      string `json:"format_version"`
	Machine, Run map[string]string
	Tests        []map[string]json.RawMessage
}

func parseLNT(t *testing.T, run record.RunResults, order string) (report parsedLNT) {
	t.Helper()
	exported, _ := mustExport(t, run, Options{Format: LNT, Order: order})
	if err := json.Unmarshal([]byte(exported), &report); err != nil {
		t.Fatal(err)
	}
	return report
}

func TestLNTReport(t *testing.T) {
	run := runOf(okRow("a.ll", "f", numbers{engine.Occupancy: 8, engine.Remats: 0, engine.ReportedOccupancy: 10}), badRow("a.ll", "g", engine.Failed))
	run.Series, run.Corpus, run.PR, run.Date = "main", "kernels", 7, time.Date(2025, 3, 31, 12, 0, 0, 0, time.FixedZone("", 3600))
	run.Source = record.Source{Commit: "abc123", Count: 561234}
	want := `{2 map[depth:full name:main.kernels.full.pr7] ` +
		`map[end_time:2025-03-31T11:00:00 engine_revision:abc123 llvm_project_revision:561234 start_time:2025-03-31T11:00:00] ` +
		`[map[name:"gfx906/a.ll:f" occupancy:8 remats:0]]}`
	if got := fmt.Sprintf("%s", parseLNT(t, run, "")); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestLNTOrderIsNeverAHash(t *testing.T) {
	for _, c := range []struct {
		revision    string
		source      record.Source
		given, want string
	}{
		{"22", record.Source{Count: 9}, "", "9"},
		{"22", record.Source{Count: 9}, "5", "5"},
		{"22.1.0", record.Source{}, "", "22.1.0"},
		{"22", record.Source{Commit: "22ab"}, "", "22"},
		{"", record.Source{}, "", ""},
		{"4f2a9c1", record.Source{}, "", ""},
		{"4729013", record.Source{Commit: "4729013fe"}, "", ""},
		{"22", record.Source{}, "4f2a9c1", ""},
	} {
		if got, err := lntOrder(record.Run{Revision: c.revision, Source: c.source}, c.given); got != c.want || (err != nil) != (c.want == "") {
			t.Errorf("%+v gives %q, %v", c, got, err)
		}
	}
}

func TestLNTReportsFitTheSchema(t *testing.T) {
	var schema struct {
		Version string `yaml:"format_version"`
		Metrics []struct {
			Name, Type string
			Bigger     bool `yaml:"bigger_is_better"`
		}
	}
	written := render(t, writeLNTSchema)
	wantText(t, written, `format_version: "2"`, "- name: llvm_project_revision\n    order: true", "machine_fields:")
	if err := yaml.Unmarshal([]byte(written), &schema); err != nil {
		t.Fatal(err)
	}
	declared := map[string]bool{"name": true}
	for _, m := range schema.Metrics {
		declared[m.Name] = true
		if m.Type != "Real" || m.Bigger != (m.Name == "occupancy") {
			t.Errorf("the schema has %+v", m)
		}
	}
	for seed := range uint64(30) {
		run := awkwardRun(seed)
		run.Rows = append(run.Rows, waves("a:b", "c", 1), waves("a", "b:c", 1), waves("a", strings.Repeat("x", 300), 1), waves("a", strings.Repeat("x", 301), 1))
		names := map[string]bool{}
		for _, test := range parseLNT(t, run, "1").Tests {
			var name string
			if err := json.Unmarshal(test["name"], &name); err != nil || len(name) > 256 {
				t.Fatalf("seed %d: the name %q: %v", seed, name, err)
			}
			names[name] = true
			for key := range test {
				if !declared[key] {
					t.Fatalf("the schema lacks %s", key)
				}
			}
		}
		if len(names) != run.Summary().OK {
			t.Fatalf("seed %d: %d names for %d functions", seed, len(names), run.Summary().OK)
		}
	}
}
