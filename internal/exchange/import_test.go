package exchange

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/reports"
)

const plainCSV = "target,file,function,occupancy,vgprs\ngfx906,é.ll,f,8,\ngfx906,é.ll,g,4,64\n"

func spellings(t testing.TB) map[string]string {
	return map[string]string{
		"plain":            plainCSV,
		"BOM and CRLF":     "\ufeff" + strings.ReplaceAll(plainCSV, "\n", "\r\n"),
		"CR":               strings.ReplaceAll(plainCSV, "\n", "\r"),
		"UTF-16 with tabs": utf16Of(t, strings.ReplaceAll(plainCSV, ",", "\t")),
		"semicolons":       strings.ReplaceAll(plainCSV, ",", ";"),
		"sep line":         "sep=|\n" + strings.ReplaceAll(plainCSV, ",", "|"),
		"title and blanks": "Results for a 5\" file, by target\n,,,\n\n" + plainCSV + "\n,,,,\n  \n",
		"NaN":              strings.Replace(plainCSV, ",\n", ",NaN\n", 1),
		"padding":          strings.ReplaceAll(plainCSV, ",", " , "),
		"trailing commas":  strings.ReplaceAll(plainCSV, "\n", ",,\n"),
		"no last newline":  strings.TrimSpace(plainCSV),
		"concatenated":     strings.Replace(plainCSV, ",\n", ",\ntarget,file,function,occupancy,vgprs\n", 1),
		"rearranged":       ",VGPRs,Function,Note,Status,TARGET,File,Occupancy,Input Hash\n0,64.0,g,x,OK,GFX906,é.ll,4.00,NULL\n1,NA,f,,,gfx906,é.ll,8,NULL\n",
	}
}

func TestReadCSVSpellings(t *testing.T) {
	want := runOf(waves("é.ll", "f", 8), okRow("é.ll", "g", numbers{engine.Occupancy: 4, engine.VGPRs: 64}))
	want.Targets = []string{"gfx906"}
	for name, content := range spellings(t) {
		want.LastRow, want.Unended = want.Rows[1].Key(), name == "no last newline"
		if name == "rearranged" {
			want.LastRow = want.Rows[0].Key()
		}
		if got, _, err := ReadCSV(strings.NewReader(content), name); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
}

func TestReadCSVFailedRowKeepsNoNumbers(t *testing.T) {
	run, _, err := ReadCSV(strings.NewReader("target,file,function,status,vgprs\ngfx906,a.ll,,crashed,0\n"), "in.csv")
	if err != nil || run.Rows[0].Values != (engine.Values{}) || run.Rows[0].Reason == "" {
		t.Errorf("got %+v, %v", run, err)
	}
}

const firstLines = "title\ntarget,file,function,status,vgprs,depth,input_hash\ngfx906,a.ll,f,ok,8,full,h1\n"

var badImports = map[string]string{
	"target,file,function,compile_ms\ngfx906,a,f,1\ngfx906,a,g,2": `line 3, column "compile_ms": it is 2 here but 1 on line 2`,

	"":                                         "the file is empty",
	"\x7fELF\x00\x01":                          "found no header",
	"file,function,vgprs\n":                    "line 1: the header has no column named target",
	"target,file,function,waves\n":             "line 1: the header has no metric",
	"target,file,function,vgprs,VGPRs\n":       `line 1: the header has the column "vgprs" twice`,
	"target,file,function,vgprs\n":             "there are no rows",
	firstLines + "gfx9,a.ll,g,ok,8,,":          `line 4, column "target": unknown target`,
	firstLines + "gfx906,,g,ok,8,,":            `line 4, column "file": the cell is empty`,
	firstLines + "gfx906,\xe9,g,ok,8,,":        `line 4, column "file": "\xe9" is not UTF-8`,
	firstLines + "gfx906,a.ll,g,pass,8,,":      `line 4, column "status": unknown status "pass"`,
	firstLines + "gfx906,a.ll,g,ok,-1,,":       `line 4, column "vgprs": "-1" is negative`,
	firstLines + "gfx906,a.ll,g,ok,1.000,,":    `line 4, column "vgprs": "1.000" is ambiguous`,
	firstLines + "\ngfx906,a.ll,g,ok,1.5,,":    `line 5, column "vgprs": "1.5" is not a whole number`,
	firstLines + "GFX906,a.ll,f,ok,8,,":        `line 4, column "function": duplicate of line 3`,
	firstLines + "gfx906,a.ll,,ok,8,,":         `line 4, column "function": an ok row needs a name`,
	firstLines + "gfx906,a.ll,g,ok,8,sched,":   `line 4, column "depth": the depth is sched here but full on line 3`,
	firstLines + "gfx906,a.ll,g,ok,8,deep,":    `line 4, column "depth": unknown depth`,
	firstLines + "gfx906,a.ll,g,ok,8,,h2":      `line 4, column "input_hash": "a.ll" has another hash on line 3`,
	firstLines + "gfx906,a.ll,g,ok,8":          `line 4, column "depth": the row ends after 5 of 7 cells; the file is cut short`,
	firstLines + "gfx906,a.ll,g,ok,1,024,,h1":  `line 4, column 8: the header has only 7 columns`,
	firstLines + "gfx906,a.ll,\"g,ok,8,,\n":    `line 4, column "function": the file ends inside this quoted cell`,
	firstLines + "gfx906,a.ll,\"g\"h,ok,8,,\n": `line 4, column "function": extraneous or missing "`,
	firstLines + "gfx906,a.ll,g,ok,8,,\xc3":    `line 4, column "input_hash": the file ends inside a character`,
	"gfx906,a.ll,e,ok,8,,\n" + firstLines:      "line 1: this row is above the header, which is on line 3",
}

func TestReadCSVErrors(t *testing.T) {
	for content, want := range badImports {
		_, _, err := ReadCSV(strings.NewReader(content), "in.csv")
		wantError(t, err, "in.csv: "+want)
	}
}

func roundTrip(t testing.TB, run record.RunResults) record.RunResults {
	t.Helper()
	shown := show(t, run)
	again, _, err := ReadCSV(strings.NewReader(shown), "shown")
	if err != nil {
		t.Fatalf("%v\n%s", err, shown)
	}
	return again
}

func TestOnlyAnExportMayHaveAProcessorWithoutAModel(t *testing.T) {
	const header = "target,file,function,occupancy,reported_occupancy,input_hash\n"
	run, _, err := ReadCSV(strings.NewReader(header+"gfx1399,a.ll,f,,8,abc\n"), "export")
	if err != nil || run.Rows[0].Target != "gfx1399" {
		t.Errorf("got %v, %v", run.Rows, err)
	}
	for _, row := range []string{"gfx1399,a.ll,f,8,8,abc\n", "gfx1399,a.ll,f,,8,\n"} {
		_, _, err := ReadCSV(strings.NewReader(header+row), "typed")
		wantError(t, err, "unknown target")
	}
}

func TestWarnings(t *testing.T) {
	for content, want := range map[string]string{
		plainCSV:                    "",
		strings.TrimSpace(plainCSV): `in.csv: line 3 has no line end; if the file was cut short, rows are missing and its vgprs, "64", may be wrong`,
		"target,file,function,vgprs,\ngfx906,a,f,8,":            "",
		"target,file,function,waves,sgprs\ngfx906,a,f,2,20\n":   `in.csv: ignored the column "waves"; the metrics are [occupancy `,
		",target,file,function,vgprs,My Note\n0,gfx906,a,f,8,x": `in.csv: ignored the columns 1, "my_note";`,
	} {
		_, warnings, err := ReadCSV(strings.NewReader(content), "in.csv")
		got := strings.Join(warnings, "\n")
		if err != nil || len(warnings) != min(1, len(want)) || !strings.HasPrefix(got, want) {
			t.Errorf("%q gives %q, %v", content, got, err)
		}
	}
}

// Cut at any byte, a file is refused, or warned of, or has lost only whole rows.
func TestNoCutChangesAValueInSilence(t *testing.T) {
	const rows = "target,file,function,reason,vgprs\ngfx906,é.ll,f,\"a,\"\"b\"\"\nc\",128\ngfx906,é.ll,g,,256\n"
	const nameLast = "vgprs,target,file,function\n128,gfx906,a.ll,fé\n256,gfx906,a.ll,gé\n"
	for _, content := range []string{rows, nameLast, strings.ReplaceAll(rows, "\n", "\r\n"), utf16Of(t, rows), utf16Of(t, nameLast)} {
		whole, _, err := ReadCSV(strings.NewReader(content), "whole")
		if err != nil {
			t.Fatal(err)
		}
		for end := range len(content) {
			cut, warnings, err := ReadCSV(strings.NewReader(content[:end]), "cut")
			if err == nil && len(warnings) == 0 && !slices.Equal(cut.Rows, whole.Rows[:len(cut.Rows)]) {
				t.Errorf("%q gives %+v", content[:end], cut.Rows)
			}
		}
	}
}

func FuzzReadCSV(f *testing.F) {
	for _, content := range spellings(f) {
		f.Add(content)
	}
	for content := range badImports {
		f.Add(content)
	}
	f.Add("target,file,function,status,vgprs,reason\ngfx906,'=a,\"'\n b '\",failed,,\"two\nlines\"\n")
	f.Fuzz(func(t *testing.T, content string) {
		run, _, err := ReadCSV(strings.NewReader(content), "fuzz")
		if err != nil {
			if err.Error() != reports.Printable(err.Error()) {
				t.Errorf("unsafe message %q", err)
			}
			return
		}
		run.LastRow = run.Rows[len(run.Rows)-1].Key() // an export is sorted
		run.Unended = false
		if again := roundTrip(t, run); !reflect.DeepEqual(again, run) {
			t.Errorf("got %+v\nwant %+v", again, run)
		}
	})
}
