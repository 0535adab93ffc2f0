package built

import (
	"debug/elf"
	"fmt"
	"regexp"
	"strings"

	"github.com/occubench/occubench/engine"
)

var (
	// entryID is the kind of a bundle's entry, and a triple with or without a target id.
	entryID = regexp.MustCompile(`^[a-z][a-z0-9]*-[\w.:+-]+$`)
	// version3Features is how code objects of version 3 wrote their settings.
	version3Features = strings.NewReplacer("+xnack", ":xnack+", "+sram-ecc", ":sramecc+")
)

// targetOf takes the target id from a triple that ends in one, such as amdgcn-amd-amdhsa--gfx90a:xnack-.
func targetOf(triple string) (string, error) {
	const tripleParts = 4
	parts := strings.SplitN(triple, "-", tripleParts+1)
	id := parts[len(parts)-1]
	if at := strings.Index(triple, "-gfx"); at >= 0 { // old bundles have a triple of three parts
		id = triple[at+1:]
	}
	target, err := engine.TargetNamed(version3Features.Replace(id))
	if err != nil {
		return "", fmt.Errorf("%.80q names no AMDGPU processor", triple)
	}
	return target.ID(), nil
}

// machines names the values of EF_AMDGPU_MACH, from firstMachine on. A code object names its
// target in its metadata, so this serves only for those of version 3, and for damaged ones.
var machines = strings.Fields(`
	gfx600 gfx601 gfx700 gfx701 gfx702 gfx703 gfx704 - gfx801 gfx802 gfx803 gfx810 gfx900 gfx902 gfx904 gfx906
	gfx908 gfx909 gfx90c gfx1010 gfx1011 gfx1012 gfx1030 gfx1031 gfx1032 gfx1033 gfx602 gfx705 gfx805 gfx1035 gfx1034 gfx90a
	gfx940 gfx1100 gfx1013 gfx1150 gfx1103 gfx1036 gfx1101 gfx1102 gfx1200 gfx1250 gfx1151 gfx941 gfx942 - gfx1201 gfx950
	- gfx9-generic gfx10-1-generic gfx10-3-generic gfx11-generic gfx1152 - - gfx1153 gfx12-generic gfx1251 - - - - gfx9-4-generic`)

const firstMachine = 0x20

// targetOfHeader reads e_flags. It returns nothing for a processor that it does not know.
func targetOfHeader(header elf.Header64) string {
	index := int(header.Flags&0xff) - firstMachine
	if index < 0 || index >= len(machines) || machines[index] == "-" {
		return ""
	}
	const version4 = 2 // as the ABI version
	xnack, sramecc := header.Flags>>8&3, header.Flags>>10&3
	if header.Ident[elf.EI_ABIVERSION] < version4 { // a bit for each, which says that it is on
		xnack, sramecc = header.Flags>>8&1*3, header.Flags>>9&1*3
	}
	return machines[index] + []string{"", "", ":sramecc-", ":sramecc+"}[sramecc] + []string{"", "", ":xnack-", ":xnack+"}[xnack]
}
