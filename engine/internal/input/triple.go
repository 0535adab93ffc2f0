package input

// LLVM 23 calls the architecture "amdgpu", and keeps "amdgcn" as an alias. The new name may go on
// with a subarchitecture, which is one processor (amdgpu9.42 is gfx942) or a family (amdgpu9.4).
// llc refuses any other processor, so a subarchitecture pins a file as "target-cpu" does.

import (
	"regexp"
	"slices"
	"strings"

	"github.com/occubench/occubench/targets"
)

var architecture = regexp.MustCompile(`^(?:amdgcn|amdgpu(\d+(?:\.[0-9a-f]+)?)?)(-.*)?$`)

// IsAMDGCN reports whether a triple is that of the processors in package targets.
func IsAMDGCN(triple string) bool { return architecture.MatchString(triple) }

// CheckTriple refuses a file for another architecture.
func CheckTriple(triple string) error {
	if triple != "" && !IsAMDGCN(triple) {
		return Failure("the file is for %.80s, not for AMDGPU (amdgcn or amdgpu)", triple)
	}
	return nil
}

// PortableTriple spells a triple as every LLVM version reads it, and for any processor.
func PortableTriple(triple string) string { return architecture.ReplaceAllString(triple, "amdgcn$2") }

// families lists the processors of each subarchitecture that is not simply a prefix of their names.
var families = map[string][]string{
	"6":   {"gfx600", "gfx601", "gfx602"},
	"7":   {"gfx700", "gfx701", "gfx702", "gfx703", "gfx704", "gfx705"},
	"8":   {"gfx801", "gfx802", "gfx803", "gfx805"},
	"9":   {"gfx900", "gfx902", "gfx904", "gfx906", "gfx909", "gfx90c"},
	"9.4": {"gfx942", "gfx950"},
}

// TripleAdmits reports whether a triple's subarchitecture, if it has one, includes the target.
func TripleAdmits(triple string, target targets.Target) bool {
	parts := architecture.FindStringSubmatch(triple)
	if parts == nil || parts[1] == "" {
		return true
	}
	subarch := parts[1]
	major, minor, _ := strings.Cut(subarch, ".")
	switch {
	case len(minor) > 1:
		return target.Is("gfx" + major + minor)
	case target.Is("gfx" + strings.ReplaceAll(subarch, ".", "-") + "-generic"):
		return true
	case families[subarch] != nil:
		return slices.ContainsFunc(families[subarch], target.Is)
	case minor != "":
		return strings.HasPrefix(target.Name(), "gfx"+major+minor)
	}
	// gfx117x and gfx125x are families of their own.
	ownFamily := strings.HasPrefix(target.Name(), "gfx117") || strings.HasPrefix(target.Name(), "gfx125")
	return strings.HasPrefix(target.Name(), "gfx"+major) && !ownFamily && !strings.HasSuffix(target.Name(), "-generic")
}

var tripleArchitecture = regexp.MustCompile(`(?m)^([ \t]*target\s+triple\s*=\s*")amdgpu[0-9a-f.]+`)

// WithoutSubarchitecture edits the triple of IR, or of the IR in MIR.
func WithoutSubarchitecture(text string) string {
	return tripleArchitecture.ReplaceAllString(text, "${1}amdgcn")
}
