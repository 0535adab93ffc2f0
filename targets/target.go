// Package targets models AMDGPU processors: how many waves a kernel's resources
// allow, and how many registers a function's attributes allow. Allocation follows
// LLVM 23. Beyond LLVM, it counts whole workgroups and the LDS that a launch asks for.
// The one model is applied to every engine, so that a change of formula in LLVM is
// never taken for a change in the code.
package targets

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// maxWorkgroup is the largest number of work-items in a workgroup.
const maxWorkgroup = 1024

// Target is a processor in one mode of execution. Get one from [Lookup].
type Target struct {
	name     string
	settings string // such as :xnack-
	family   *family
	wave     int
	cuMode   bool
	// noTrapHandler is set outside amdhsa, where no SGPRs are kept for one.
	noTrapHandler bool
	unknown       bool
}

// allNames returns every name that [Lookup] accepts, sorted.
func allNames() []string {
	names := slices.AppendSeq(slices.Collect(maps.Keys(processors)), maps.Keys(codeNames))
	slices.Sort(names)
	return names
}

// Lookup returns the named processor in its default mode, under amdhsa. Letter case is ignored.
// The name may be a whole target id, such as gfx90a:xnack-.
func Lookup(name string) (Target, error) {
	lower, settings, err := cutSettings(strings.ToLower(strings.TrimSpace(name)))
	if err != nil {
		return Target{}, err
	}
	f := processors[cmp.Or(codeNames[lower], lower)]
	if f == nil {
		return Target{}, fmt.Errorf("unknown target %q; %s", name, suggest(lower))
	}
	t := inDefaultMode(lower, f)
	t.settings = settings
	return t, nil
}

// Unknown returns a target for a processor that [Lookup] refuses but a compiler knows.
// It carries the name and the mode. Its other answers are those of a stand-in, so that
// code can be read, and must not be reported: see [Target.Known].
func Unknown(name string) Target {
	lower, settings, _ := cutSettings(strings.ToLower(strings.TrimSpace(name)))
	standIn := processors["gfx1200"]
	if strings.HasPrefix(lower, "gfx9") {
		standIn = processors["gfx900"]
	}
	t := inDefaultMode(lower, standIn)
	t.settings, t.unknown = settings, true
	return t
}

// Known reports whether the processor is modelled, so that its occupancy and budgets are true.
func (t Target) Known() bool { return t.family != nil && !t.unknown }

func inDefaultMode(name string, f *family) Target {
	t := Target{name: name, family: f, wave: 64}
	if f.wave32.total > 0 {
		t.wave = 32
	}
	return t
}

// suggest names the processors that share the longest prefix with name.
func suggest(name string) string {
	for n := len(name); n > len("gfx"); n-- {
		near := slices.DeleteFunc(allNames(), func(s string) bool { return !strings.HasPrefix(s, name[:n]) })
		if len(near) > 0 {
			return "similar ones are " + strings.Join(near, ", ")
		}
	}
	return "targets are AMDGPU processors, such as gfx906, gfx90a or gfx1100"
}

// Name is the name that the processor was looked up by, in lower case.
func (t Target) Name() string { return t.name }

// Is reports whether name stands for this processor, as fiji does for gfx803. Settings play no part.
func (t Target) Is(name string) bool {
	processor, _, _ := strings.Cut(name, ":")
	return isSameProcessor(processor, t.name)
}

func isSameProcessor(a, b string) bool { return cmp.Or(codeNames[a], a) == cmp.Or(codeNames[b], b) }

// Wave is the number of lanes in a wave.
func (t Target) Wave() int { return t.wave }

// MaxWaves is the number of wave slots in a SIMD.
func (t Target) MaxWaves() int { return t.family.maxWaves }

// AGPRs says whether there are accumulation registers, and where.
func (t Target) AGPRs() AGPRFile { return t.family.agprs }

// CUMode reports whether a workgroup is confined to one half of a workgroup processor.
func (t Target) CUMode() bool { return t.cuMode }

// WithHSA returns the target under amdhsa, whose trap handler takes SGPRs from every
// wave, or under another runtime. Methods that take [Attributes] follow those instead.
func (t Target) WithHSA(hsa bool) Target {
	t.noTrapHandler = !hsa
	return t
}

// WithWave returns the target at another wave size.
func (t Target) WithWave(lanes int) (Target, error) {
	t.wave = lanes
	if lanes != 32 && lanes != 64 || t.vectorFile().total == 0 {
		return Target{}, fmt.Errorf("%s does not support a wave size of %d", t.name, lanes)
	}
	return t, nil
}

// WithFeatures applies an LLVM feature list such as "+wavefrontsize64,+cumode".
// Features that do not bear on occupancy are ignored.
func (t Target) WithFeatures(list string) (Target, error) {
	var wave32, wave64 bool
	for feature := range strings.SplitSeq(strings.ToLower(list), ",") {
		feature = strings.TrimSpace(feature)
		switch on := !strings.HasPrefix(feature, "-"); strings.TrimLeft(feature, "+-") {
		case "cumode":
			t.cuMode = on && t.family.hasCUMode
		case "wavefrontsize32":
			wave32 = on
		case "wavefrontsize64":
			wave64 = on
		}
	}
	switch {
	case wave32 && wave64:
		return Target{}, fmt.Errorf("the features %q ask for both wave sizes", list)
	case wave32:
		return t.WithWave(32)
	case wave64:
		return t.WithWave(64)
	}
	return t, nil
}

// ExtraSGPRs is how many SGPRs a function allocates beyond the numbered ones,
// given the special registers that it uses. They overlap, so the largest counts.
func (t Target) ExtraSGPRs(vcc, flatScratch, xnack bool) int {
	gfx8or9 := t.family.generation == 8 || t.family.generation == 9
	switch {
	case gfx8or9 && (flatScratch || t.family.alwaysScratch):
		return 6
	case gfx8or9 && xnack, t.family.generation < 8 && flatScratch:
		return 4
	case vcc:
		return 2
	}
	return 0
}

func (t Target) vectorFile() vectorFile {
	if t.wave == 32 {
		return t.family.wave32
	}
	return t.family.wave64
}

func ceilDiv(n, d int) int   { return (n + d - 1) / d }
func roundUp(n, m int) int   { return ceilDiv(n, m) * m }
func roundDown(n, m int) int { return n / m * m }
