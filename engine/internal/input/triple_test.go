package input

import (
	"strings"
	"testing"

	"github.com/occubench/occubench/targets"
)

// The pairs are those that LLVM 23 accepts and refuses.
func TestTripleAdmits(t *testing.T) {
	for want, pairs := range map[bool]string{
		true:  ":gfx906 9.42:gfx942 9.0a:gfx90a 8:fiji 9:gfx90c 9:gfx9-generic 9.4:gfx950 9.4:gfx9-4-generic 10.3:gfx1036 11:gfx1154 11.7:gfx1171 12:gfx1201",
		false: "9.42:gfx906 8:gfx810 9:gfx908 9:gfx942 9.4:gfx906 9.42:gfx9-4-generic 11:gfx1170 12:gfx1250 12:gfx12-5-generic",
	} {
		for pair := range strings.FieldsSeq(pairs) {
			subarch, name, _ := strings.Cut(pair, ":")
			target, err := targets.Lookup(name)
			triple := "amdgpu" + subarch + "-amd-amdhsa"
			if err != nil || TripleAdmits(triple, target) != want || PortableTriple(triple) != "amdgcn-amd-amdhsa" {
				t.Errorf("%s on %s: want %t (%v)", triple, name, want, err)
			}
		}
	}
}
