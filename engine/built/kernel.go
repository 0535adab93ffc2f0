package built

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"strconv"
	"strings"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/engine/internal/kernel"
	"github.com/occubench/occubench/engine/internal/machinecode"
	"github.com/occubench/occubench/targets"
)

// Kernel is one kernel of a file, before it is known how it is launched.
type Kernel struct {
	Target   string // the whole id, such as gfx90a:xnack-
	Name     string
	CodeHash string // of its machine code; for assembly, of its instructions as text

	unit      *unit
	extent    extent
	symbol    string // of its function, if that is not its name
	stated    stated
	values    engine.Values
	allocated int32 // the vector registers that its descriptor asks for; 0 if unknown
	outline   outline
	// operations is from [digestOperations]. It is 0 until the instructions have been read.
	operations uint64
	// vgprsAreBound is set while VGPRs is only the most that the metadata allows.
	vgprsAreBound bool
	// sizeIsEstimate is set for assembly whose size only an assembler can tell.
	sizeIsEstimate bool
	// usesLaunchLDS is set if the kernel is known to use LDS that is sized at launch.
	usesLaunchLDS bool
	// hidesLDSUse is set while nothing has shown whether its instructions use LDS.
	hidesLDSUse bool
}

// unit is a code object, or one module of assembly.
type unit struct {
	place      place
	isAssembly bool
}

// extent is where a kernel's code lies in its code object.
type extent struct {
	section, size uint32
	address       uint64
}

// absent stands for a figure that is not stated.
const absent = -1

// stated is what the metadata says of a kernel. It is the same in every form of that kernel.
type stated struct {
	vector, agprs, sgprs   int32 // vector is .vgpr_count, which covers the AGPRs
	vgprSpills, sgprSpills int32
	scratch, lds           int32
	dynamicStack           int32
	minGroup, maxGroup     int32
	wave                   int32
	cuMode                 bool
	isHSA, isGraphics      bool
}

func nothingStated() stated {
	return stated{vector: absent, agprs: absent, sgprs: absent, vgprSpills: absent, sgprSpills: absent, scratch: absent, lds: absent, dynamicStack: absent}
}

// IsAssembly reports whether the kernel was read from assembly, and not from a code object.
func (k *Kernel) IsAssembly() bool { return k.unit.isAssembly }

func (k *Kernel) symbolName() string { return cmp.Or(k.symbol, k.Name) }

// CodeBytes is the size of its machine code, or 0 if that is not known.
func (k *Kernel) CodeBytes() int64 {
	size, _ := k.values.Get(engine.CodeBytes)
	return size
}

// Identity is a digest of a kernel's name, code and metadata. Copies of a kernel in one form have the same,
// wherever they lie, and whether or not they are stripped or disassembled.
func (k *Kernel) Identity() [sha256.Size]byte {
	s := k.stated
	text := make([]byte, 0, 512)
	for _, part := range []string{k.Target, k.Name, k.CodeHash} {
		text = append(append(text, part...), 0)
	}
	for _, n := range []int32{s.vector, s.agprs, s.sgprs, s.vgprSpills, s.sgprSpills, s.scratch, s.lds, s.dynamicStack, s.minGroup, s.maxGroup, s.wave, k.allocated, asNumber(s.cuMode)} {
		text = binary.LittleEndian.AppendUint32(text, uint32(n))
	}
	return sha256.Sum256(text)
}

func asNumber(b bool) int32 {
	if b {
		return 1
	}
	return 0
}

// AssumeLaunchLDS says that the kernel may use LDS that is sized at launch, as every kernel of Triton's does.
func (k *Kernel) AssumeLaunchLDS() { k.usesLaunchLDS = true }

// Figures returns those that are known so far, and that depend on no launch.
func (k *Kernel) Figures() engine.Values { return k.values }

// processor returns the kernel's processor in its default mode. One without a model is a stand-in.
func (k *Kernel) processor() targets.Target { return processorOf(k.Target) }

func processorOf(id string) targets.Target {
	target, err := targets.Lookup(id)
	if err != nil {
		return targets.Unknown(id)
	}
	return target
}

// setStated turns the metadata into figures.
//
// .vgpr_count is the VGPRs only if there are no AGPRs. On a unified file it is the VGPRs, rounded up to
// a multiple of 4, and the AGPRs: 108 with 16 AGPRs means 89 to 92. On gfx908 it is the larger of the two.
// The upper end holds until [Kernel.offerVGPRs] learns better. Occupancy is the same throughout the range.
func (k *Kernel) setStated(s stated) error {
	target := k.processor()
	if s.agprs == absent && target.Known() && target.AGPRs() == targets.NoAGPRs {
		s.agprs = 0
	}
	k.stated = s
	switch {
	case s.vector == absent:
		return fmt.Errorf("the metadata of %.200s lacks .vgpr_count", k.Name)
	case s.sgprs == absent:
		return fmt.Errorf("the metadata of %.200s lacks .sgpr_count", k.Name)
	case s.agprs > s.vector:
		return fmt.Errorf("the metadata of %.200s has more AGPRs than vector registers", k.Name)
	}
	vgprs := s.vector
	switch {
	case s.agprs <= 0:
	case target.AGPRs() == targets.SplitAGPRs:
		k.vgprsAreBound = s.agprs == s.vector
	default:
		vgprs, k.vgprsAreBound = s.vector-s.agprs, s.vector > s.agprs
	}
	for _, figure := range []struct {
		metric engine.Metric
		value  int32
	}{
		{engine.VGPRs, vgprs}, {engine.AGPRs, s.agprs}, {engine.SGPRs, s.sgprs}, {engine.VGPRSpills, s.vgprSpills},
		{engine.SGPRSpills, s.sgprSpills}, {engine.ScratchBytes, s.scratch}, {engine.LDSBytes, s.lds}, {engine.DynamicStack, s.dynamicStack},
	} {
		if figure.value != absent {
			k.values.Set(figure.metric, int64(figure.value))
		}
	}
	return nil
}

// offerVGPRs takes an exact count, if one is lacking and the metadata allows this one.
func (k *Kernel) offerVGPRs(count int64) {
	most, _ := k.values.Get(engine.VGPRs)
	least := most - 3
	if k.processor().AGPRs() == targets.SplitAGPRs {
		least = 0
	}
	if k.vgprsAreBound && least <= count && count <= most {
		k.values.Set(engine.VGPRs, count)
		k.vgprsAreBound = false
	}
}

// newCounter starts on the kernel's instructions.
func (k *Kernel) newCounter() *machinecode.Function {
	return machinecode.NewFunction(k.processor())
}

// takeEncoding adds what machine code shows without a disassembler.
func (k *Kernel) takeEncoding(code []byte) {
	shape, usesLDS, whole := isaOf(k.processor().Name()).walk(code)
	if !whole {
		k.hidesLDSUse = true
		return
	}
	k.outline = shape
	k.noteLDSUse(usesLDS)
}

// noteLDSUse takes whether the instructions use LDS. If they do and none is declared, it comes with the launch.
// HIP does not always leave an argument that stands for such LDS. So in a kernel that also declares some,
// nothing may show it, and the waves are then overstated unless a launch is stated.
func (k *Kernel) noteLDSUse(uses bool) {
	k.usesLaunchLDS = k.usesLaunchLDS || uses && k.stated.lds <= 0
	k.hidesLDSUse = false
}

// takeCode adds the figures of all the kernel's instructions.
func (k *Kernel) takeCode(code *machinecode.Function) {
	if spills, known := k.values.Get(engine.VGPRSpills); known {
		code.KnowSpills(spills)
	}
	counted := code.Figures()
	for _, m := range engine.FunctionMetrics() {
		if value, known := counted.Get(m); known {
			k.values.Set(m, value)
		}
	}
	k.operations = digestOperations(code)
	if k.vgprsAreBound && counted.Knows(engine.Instructions) && !code.Calls() {
		k.offerVGPRs(int64(code.NamedVGPRs()))
	}
	k.noteLDSUse(code.AccessesLDS())
}

// Launched returns the kernel's result under the launches that select it, and its listing without the code.
func (k *Kernel) Launched(launches []engine.Launch) (engine.Function, engine.Listing) {
	model, err := k.model(launches)
	if err != nil {
		return engine.Function{Name: k.Name, Status: engine.Failed, Reason: err.Error()}, engine.Listing{}
	}
	f := engine.Function{Name: k.Name, Status: engine.OK, Values: k.values, CodeHash: k.CodeHash}
	f.Values.SetLaunch(model.Attributes.Launch)
	f.Values.SetOccupancy(model)
	if k.vgprsAreBound {
		f.Values.MarkVGPRsAsCeiling(k.processor().AGPRs())
		f.Reason = "vgprs is an upper bound, since the metadata counts VGPRs and AGPRs together; its assembly or disassembly gives the exact number"
	}
	return f, engine.Listing{Function: k.Name, Features: k.features(), Attributes: model.Attributes}
}

// features returns the kernel's modes, as a list for -mattr.
func (k *Kernel) features() string {
	var list []string
	if k.stated.wave != 0 {
		list = append(list, "+wavefrontsize"+strconv.Itoa(int(k.stated.wave)))
	}
	// On gfx13, a descriptor has workgroup_processor_mode 0 in either mode.
	if k.stated.cuMode && !strings.HasPrefix(k.Target, "gfx13") {
		list = append(list, "+cumode")
	}
	return strings.Join(list, ",")
}

func (k *Kernel) model(launches []engine.Launch) (engine.Model, error) {
	s := k.stated
	target := k.processor()
	if target.Known() {
		inMode, err := target.WithFeatures(k.features())
		if err != nil {
			return engine.Model{}, err
		}
		target = inMode.WithHSA(s.isHSA)
	}
	if l, found := engine.LaunchFile(launches); found && (!target.Is(l.Target) || l.Wave != int(cmp.Or(s.wave, int32(l.Wave)))) {
		return engine.Model{}, fmt.Errorf("the .json beside it is for %.40s with waves of %d, but it is built for %s with waves of %d", l.Target, l.Wave, k.Target, s.wave)
	}
	a := targets.Attributes{
		Workgroup: targets.Range{Min: int(s.minGroup), Max: int(s.maxGroup)},
		LDS:       int(max(0, s.lds)), HSA: s.isHSA, Graphics: s.isGraphics,
	}
	a.WavesPerEU = k.paddedTo(target, a)
	launch, statesLDS, err := kernel.Launch(k.Name, target, target.WorkgroupRange(a), launches)
	mayUseLaunchLDS := k.usesLaunchLDS || k.hidesLDSUse && s.lds <= 0
	launch.UnknownLDS = mayUseLaunchLDS && !statesLDS
	a.Launch = launch
	return engine.Model{Target: target, Attributes: a, Depth: engine.Full}, cmp.Or(err, kernel.CheckLDS(target, a))
}

// paddedTo recovers the maximum of amdgpu-waves-per-eu, where that costs waves. The metadata does not
// state it. The compiler enforces it by asking, in the descriptor, for more registers than the kernel uses.
func (k *Kernel) paddedTo(target targets.Target, a targets.Attributes) targets.Range {
	waves := func(vector int32) int {
		return target.UnroundedOccupancy(target.KernelUsage(a, int(vector), 0, int(k.stated.sgprs)))
	}
	if padded := waves(k.allocated); padded < waves(k.stated.vector) {
		return targets.Range{Min: padded, Max: padded}
	}
	return targets.Range{}
}

// ByUnit groups the kernels of one file by their code object or module, for [Engine.ReadCode].
func ByUnit(kernels []*Kernel) (groups [][]*Kernel) {
	index := map[*unit]int{}
	for _, k := range kernels {
		at, found := index[k.unit]
		if !found {
			at = len(groups)
			index[k.unit] = at
			groups = append(groups, nil)
		}
		groups[at] = append(groups[at], k)
	}
	return groups
}
