package verdict_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/testenv/testrows"
	"github.com/occubench/occubench/internal/verdict"
	"github.com/occubench/occubench/reports"
)

var (
	oneLLC     = engine.Identity{Command: "llc", Fingerprint: "1"}
	anotherLLC = engine.Identity{Command: "llc", Fingerprint: "2"}
	wrapper    = engine.Identity{Command: "./llc.sh", Fingerprint: "3", Opaque: true}
	built      = engine.Identity{Command: engine.BuiltCommand, Fingerprint: "4"}
)

func by(e engine.Identity, rows ...record.Row) record.RunResults {
	run := runOf(rows...)
	run.Engine = e
	return run
}

func TestWhatVaries(t *testing.T) {
	builtWithFlags := engine.Identity{Command: "built --objdump=none", Fingerprint: "5"}
	for _, test := range []struct {
		name             string
		base, head       engine.Identity
		flag, run, rules record.Vary
		want             record.Vary
	}{
		{"one engine", oneLLC, oneLLC, "", "", "", record.VaryInputs},
		{"two engines", oneLLC, anotherLLC, "", "", "", record.VaryEngine},
		{"a wrapper may have changed", wrapper, wrapper, "", "", "", record.VaryEngine},
		{"imported", engine.Identity{}, engine.Identity{}, "", "", "", record.VaryEngine},
		{"built", built, builtWithFlags, "", "", "", record.VaryInputs},
		{"the rules", oneLLC, anotherLLC, "", "", record.VaryBoth, record.VaryBoth},
		{"the run over the rules", oneLLC, oneLLC, "", record.VaryEngine, record.VaryBoth, record.VaryEngine},
		{"the flag over all", oneLLC, oneLLC, record.VaryBoth, record.VaryEngine, record.VaryEngine, record.VaryBoth},
	} {
		t.Run(test.name, func(t *testing.T) {
			head := by(test.head, testrows.Parse("a@edited=4 b=8")...)
			head.Vary = test.run
			c := compareWith(t, by(test.base, testrows.Parse("a=8 b=8")...), head, verdict.Options{Vary: test.flag, Rules: verdict.Rules{Vary: test.rules}})
			if c.Vary != test.want {
				t.Errorf("%s varies, want %s", c.Vary, test.want)
			}
			if c.Regressed() != test.want.JudgesEdits() {
				t.Errorf("with --vary %s the verdict on an edit that loses waves is %q", c.Vary, c.Verdict)
			}
			marked := strings.Contains(report(t, reports.Table, c), "  input changed")
			if marked != (test.want == record.VaryBoth) {
				t.Errorf("with --vary %s the edit is marked: %t", c.Vary, marked)
			}
		})
	}
}

func coded(code string, row record.Row) record.Row {
	row.CodeHash = code
	return row
}

// kernel is a built one, whose code is known by its waves.
func kernel(file, name string, n int64) record.Row {
	return coded(fmt.Sprint("code", n), waves(file, name, n))
}

// describePairing lists the losses, and then what was not compared.
func describePairing(c *verdict.Comparison) string {
	var words []string
	for _, p := range c.Worse {
		words = append(words, fmt.Sprintf("%s:%s>%s:%s", p.Base.File, p.Base.Name, p.Head.File, p.Head.Name))
	}
	for _, category := range []verdict.Category{verdict.Added, verdict.Removed, verdict.Ambiguous} {
		if n := c.Functions[category]; n > 0 {
			words = append(words, fmt.Sprint(n, " ", category))
		}
	}
	return strings.Join(append(words, "("+string(c.Verdict)+")"), " ")
}

func TestFunctionsThatMove(t *testing.T) {
	const small, large, eightWarps = "mm(warps=4,tile=64)", "mm(warps=4,tile=128)", "mm(warps=8,tile=64)"
	type rows = []record.Row
	for _, test := range []struct {
		name       string
		base, head rows
		want       string
	}{
		{"a renamed file", rows{kernel("a.so", "f", 8)}, rows{kernel("b.so", "f", 4)}, "a.so:f>b.so:f (regressed)"},
		{"a new parameter", rows{kernel("a.so", "_Z1fPf", 8), kernel("b.so", "_Z1fPf", 8)}, rows{kernel("a.so", "_Z1fPfi", 4), kernel("b.so", "_Z1fPfi", 8)},
			"a.so:_Z1fPf>a.so:_Z1fPfi (regressed)"},
		{"another template argument", rows{kernel("a.so", "_Z1fILi1EEvv", 8)}, rows{kernel("a.so", "_Z1fILi2EEvv", 4)}, "a.so:_Z1fILi1EEvv>a.so:_Z1fILi2EEvv (regressed)"},
		{"a new namespace", rows{kernel("a.so", "_Z1fv", 8)}, rows{kernel("a.so", "_ZN2ns1fEv", 4)}, "a.so:_Z1fv>a.so:_ZN2ns1fEv (regressed)"},
		{"a static kernel's hash", rows{kernel("a.so", "_ZL1fv.intern.1a", 8)}, rows{kernel("a.so", "_ZL1fv.intern.b2", 4)}, "a.so:_ZL1fv.intern.1a>a.so:_ZL1fv.intern.b2 (regressed)"},
		{"other tile shapes", rows{kernel(small, "mm", 8)}, rows{kernel(large, "mm", 4)}, "2 ambiguous ()"},
		{"a twin that became like the other", rows{kernel("a.so#00000001", "f", 8), kernel("a.so#00000002", "f", 2)}, rows{kernel("a.so", "f", 2)}, "1 ambiguous ()"},
		{"a renamed file that is cut", rows{kernel("a.so.1", "f", 8)}, rows{badRow("a.so.2", "", engine.Failed)}, "1 added 1 removed ()"},
		{"a renamed folder", rows{kernel("a/x.o", "f", 8), kernel("a/y.o", "f", 5)}, rows{kernel("b/x.o", "f", 7), kernel("b/y.o", "f", 6)}, "a/x.o:f>b/x.o:f (mixed)"},
		{"the same code needs no guess", rows{kernel("x.o", "f", 8), kernel("y.o", "f", 5)}, rows{kernel("p.o", "f", 5), kernel("q.o", "f", 7)}, "x.o:f>q.o:f (regressed)"},
		{"two fit, and one has lost", rows{kernel("x.o", "f", 8), kernel("y.o", "f", 5)}, rows{kernel("p.o", "f", 7), kernel("q.o", "f", 6)}, "4 ambiguous ()"},
		{"two fit, and none has lost", rows{kernel("x.o", "f", 7), kernel("y.o", "f", 5)}, rows{kernel("p.o", "f", 6), kernel("q.o", "f", 8)}, "4 ambiguous (unchanged)"},
		{"a cache in another folder", rows{kernel("a/"+small, "mm", 8), kernel("a/"+large, "mm", 3)}, rows{kernel("b/"+small, "mm", 4), kernel("b/"+large, "mm", 3)},
			"a/" + small + ":mm>b/" + small + ":mm (regressed)"},
		{"another configuration is another kernel", rows{kernel(small, "mm", 8)}, rows{kernel(eightWarps, "mm", 4)}, "1 added 1 removed (unchanged)"},
		{"twins are never guessed", rows{kernel(small+"#00000001", "mm", 8), kernel(small+"#00000002", "mm", 6)},
			rows{kernel(small+"#00000001", "mm", 8), kernel(small+"#00000003", "mm", 4)}, "2 ambiguous ()"},
		{"a cache that kept the old kernel", rows{kernel(small, "mm", 8)}, rows{kernel(small+"#00000001", "mm", 8), kernel(small+"#00000002", "mm", 4)}, "1 ambiguous ()"},
		{"and one that kept two", rows{kernel(small+"#00000001", "mm", 8), kernel(small+"#00000002", "mm", 6)},
			rows{kernel(small+"#00000001", "mm", 8), kernel(small+"#00000002", "mm", 6), kernel(small+"#00000003", "mm", 4)}, "1 ambiguous ()"},
		{"a copy that got worse", rows{kernel("a.o", "f", 8)}, rows{kernel("a.o", "f", 8), kernel("fast/a.o", "f", 4)}, "1 ambiguous ()"},
		{"a copy that got better", rows{kernel("a.o", "f", 4)}, rows{kernel("a.o", "f", 4), kernel("fast/a.o", "f", 8)}, "1 added (unchanged)"},
		{"a better kernel that became a copy", rows{kernel("a.so", "f", 4), kernel("b.o", "f", 8)}, rows{kernel("a.so", "f", 4)}, "1 ambiguous ()"},
		{"a worse kernel that became a copy", rows{kernel("a.so", "f", 8), kernel("b.o", "f", 4)}, rows{kernel("a.so", "f", 8)}, "1 removed (unchanged)"},
		{"a copy of a kernel that moved", rows{kernel("a.o", "f", 8)}, rows{kernel("b.so", "f", 8), kernel("c.o", "f", 4)}, "1 ambiguous ()"},
		{"a library is no copy", rows{kernel("a.so", "f", 8)}, rows{kernel("a.so", "f", 8), kernel("b.so.1", "f", 4)}, "1 added (unchanged)"},
		{"nor is an object of another name", rows{kernel("a.o", "f", 8)}, rows{kernel("a.o", "f", 8), kernel("b.o.gz", "f", 4)}, "1 added (unchanged)"},
		{"nor is a Triton entry", rows{kernel(small, "mm", 8)}, rows{kernel(small, "mm", 8), kernel(eightWarps, "mm", 4)}, "1 added (unchanged)"},
		{"another target", rows{kernel("a.so", "f", 8)}, rows{on("gfx908", kernel("b.so", "f", 4))}, "1 added 1 removed (unchanged)"},
	} {
		t.Run(test.name, func(t *testing.T) {
			rest := files(40, numbers{engine.Occupancy: 8})
			base, head := by(built, append(test.base, rest...)...), by(built, append(test.head, rest...)...)
			c := mustCompare(t, base, head)
			if got := describePairing(c); got != test.want {
				t.Errorf("got  %s\nwant %s", got, test.want)
			}
			if moves := verdict.Moves(base.Rows, head.Rows); len(moves) != c.Moved {
				t.Errorf("history follows %d moves, and the comparison %d", len(moves), c.Moved)
			}
			for _, f := range formats {
				if said := report(t, f, c); len(c.Ambiguities) > 0 && !strings.Contains(said, "in the head") && !strings.Contains(said, `"loses"`) {
					t.Errorf("the %s does not report the ambiguity:\n%s", f, said)
				}
			}
			if c := compareWith(t, base, head, verdict.Options{Vary: record.VaryEngine}); c.Moved+len(c.Ambiguities) > 0 {
				t.Error("functions were followed although only the engine varies")
			}
		})
	}
}

func TestACopyThatMayHaveGotWorse(t *testing.T) {
	library, program := kernel("libk.so", "f", 8), kernel("tool", "f", 4)
	if c := mustCompare(t, by(built, library), by(built, library, program)); !c.LosesForGood() {
		t.Error("later runs may settle on the worse copy")
	}
	imported := engine.Identity{}
	c := compareWith(t, by(imported, library), by(imported, library, program), verdict.Options{Vary: record.VaryInputs})
	wantError(t, whyNot(c), "An [[ignore]] for tool")

	ignoring := verdict.Options{Rules: verdict.Rules{Ignore: []verdict.Ignore{{File: "tool"}}}}
	worse, better := kernel("libk.so", "f", 4), kernel("tool", "f", 8)
	if c := compareWith(t, by(built, worse, better), by(built, worse), ignoring); c.Verdict.Outcome() != verdict.Pass {
		t.Errorf("with the file that has gone ignored: %v", whyNot(c))
	}
}

func TestAnEditOfTheLaunchIsJudged(t *testing.T) {
	launched := func(hash string, lds int) record.Row {
		row := hashed(hash, okRow("mm(warps=4)", "mm", numbers{engine.VGPRs: 24, engine.SGPRs: 16, engine.LDSBytes: 0}))
		m := engine.Model{Target: testTarget(t), Depth: engine.Full}
		m.Attributes.Launch.Workgroup, m.Attributes.Launch.LDS = 256, lds
		row.Values.SetLaunch(m.Attributes.Launch)
		row.Values.SetOccupancy(m)
		return row
	}
	if c := mustCompare(t, by(built, launched("a", 8192)), by(built, launched("b", 32768))); !c.Regressed() {
		t.Errorf("four times the LDS is %q", c.Verdict)
	}
	if c := mustCompare(t, by(built, launched("a", 8192)), by(built, launched("a", 32768))); c.Verdict != verdict.Unchanged {
		t.Errorf("the same kernel under another rule of launch is %q", c.Verdict)
	}
}

func TestOneTritonKernelIsNoCorpusWideShift(t *testing.T) {
	cache := func(vgprs int64) record.RunResults {
		var rows []record.Row
		for tile := range 12 {
			rows = append(rows, hashed(fmt.Sprint(tile, vgprs), okRow(fmt.Sprintf("mm(warps=4 tiles=%d)", tile), "mm", numbers{engine.Occupancy: 4, engine.VGPRs: vgprs})))
		}
		return by(built, rows...)
	}
	if c := mustCompare(t, cache(50), cache(55)); c.Verdict != verdict.Unchanged {
		t.Errorf("the verdict is %q:\n%s", c.Verdict, report(t, reports.Table, c))
	}
}

func TestOnlyTheKernelsOfALibraryThatChangedAreEdited(t *testing.T) {
	library := func(hash string, waves int64) record.RunResults {
		return by(built, hashed(hash, kernel("a.so", "f", waves)), hashed(hash, kernel("a.so", "g", 5)))
	}
	if c := mustCompare(t, library("1", 8), library("2", 4)); c.Edited != 1 || len(c.Worse) != 1 {
		t.Errorf("%d are edited and %d worse, want one of each", c.Edited, len(c.Worse))
	}
}

func TestACeilingProvesNoGain(t *testing.T) {
	launched := func(hash string, waves, ceiling int64) record.RunResults {
		return by(oneLLC, hashed(hash, okRow("a.ll", "f", numbers{engine.Occupancy: waves, engine.OccupancyIsCeiling: ceiling})))
	}
	if c := mustCompare(t, launched("static", 2, 0), launched("dynamic", 8, 1)); c.Verdict != verdict.None {
		t.Errorf("from 2 waves to at most 8 is %q", c.Verdict)
	}
	if c := mustCompare(t, launched("static", 4, 0), launched("dynamic", 2, 1)); !c.Regressed() {
		t.Errorf("from 4 waves to at most 2 is %q", c.Verdict)
	}
}
