package mir

import (
	"strings"
	"testing"
)

// FuzzInfo requires that the short way through llc's layout reads what YAML does.
func FuzzInfo(f *testing.F) {
	f.Add("  isEntryFunction: true\n  argumentInfo:\n    occupancy: { reg: '$sgpr4' }\n  ldsSize:   64\n  spillPhysVGPRs:  []\n")
	f.Add("  other: 'a\n  ldsSize: 8\n  more: b'\n  occupancy: 3\n")
	f.Add("  other: { a: 1,\n  ldsSize: 8 }\n")
	f.Add("    ldsSize: 8\n    stackPtrOffsetReg: $sgpr32 # a comment\n")
	f.Fuzz(func(t *testing.T, entries string) {
		h := Header{Fields: []Field{{Key: "machineFunctionInfo", Text: "machineFunctionInfo:\n" + entries}}}
		want, err := decode[Info](&h.Fields[0])
		if err != nil {
			return
		}
		if got, err := h.Info(); err != nil || got != want {
			t.Errorf("got %+v and %v, want %+v", got, err, want)
		}
	})
}

func TestTabsAreNamedAsTheCause(t *testing.T) {
	f := mustParse(t, "name: f\nmachineFunctionInfo:\n\tldsSize: 4\n").Functions[0]
	if _, err := f.Info(); err == nil || !strings.Contains(err.Error(), "indented with tabs") {
		t.Errorf("got %v", err)
	}
}

func TestSpillSlotsKeepTheLayoutOfTheHeader(t *testing.T) {
	const argument = "  argumentInfo:\n    queuePtr:        { reg: '$sgpr2_sgpr3' }\n"
	file, err := Parse("", "name: f\nmachineFunctionInfo:\n  hasSpilledSGPRs: false\n"+argument+"body: |\n  bb.0:\n")
	if err != nil {
		t.Fatal(err)
	}
	f := file.Functions[0]
	err = f.AddSpillSlots([]SpillSlot{{Bytes: 4, Scalar: true}})
	if got := f.Field("machineFunctionInfo").Text; err != nil || got != "machineFunctionInfo:\n"+argument+"  hasSpilledSGPRs: true\n" {
		t.Errorf("%v:\n%s", err, got)
	}
}
