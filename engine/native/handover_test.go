package native

import (
	"fmt"
	"strings"
	"testing"

	"github.com/occubench/occubench/engine"
)

func TestAHugeFragmentIsHandedOverWithAWarning(t *testing.T) {
	var text strings.Builder
	text.WriteString("---\nname: huge\ntracksRegLiveness: true\nbody: |\n")
	for i := range 800 {
		fmt.Fprintf(&text, "  bb.%d:\n    %%%d:vgpr_32 = IMPLICIT_DEF\n", i, i)
	}
	text.WriteString("    S_ENDPGM 0\n...\n")
	h, err := NewHandOver(t.Context(), "", engine.Input{Name: "huge.mir", Content: []byte(text.String())}, options(t, "gfx906"))
	if err != nil {
		t.Fatal(err)
	}
	if notes := strings.Join(h.Notes, "\n"); !strings.Contains(notes, "800 blocks and 800 registers of huge") {
		t.Errorf("the notes are %q", notes)
	}
}
