package roundtrip

// A wave starts with its user SGPRs, such as the pointer to the kernel's arguments, and right
// after those with its system SGPRs, such as the workgroup's id. The descriptor says how many
// user SGPRs there are. MIR does not: llc adds up the entries of argumentInfo again, and so misses
// the padding to 16 SGPRs on gfx11, and before LLVM 22 the arguments that are preloaded. The code
// then reads the workgroup's id from s13, say, while the hardware puts it in s8.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/occubench/occubench/internal/mir"
)

// firstWithPreloadKeys is the LLVM version whose MIR can state further user SGPRs.
const firstWithPreloadKeys = 22

// userArguments are the SGPRs that llc counts for each entry of argumentInfo.
var userArguments = map[string]int{
	"privateSegmentBuffer": 4, "dispatchPtr": 2, "queuePtr": 2, "kernargSegmentPtr": 2,
	"dispatchID": 2, "flatScratchInit": 2, "implicitBufferPtr": 2,
}

var systemArguments = []string{"workGroupIDX", "workGroupIDY", "workGroupIDZ", "workGroupInfo", "privateSegmentWaveByteOffset"}

// userSGPRs returns how many a kernel will be given, and how many its code counts on. Both are 0
// for other functions, and for a header that lists no arguments.
func userSGPRs(file *mir.File, f *mir.Function, arguments mir.Arguments) (given, expected int) {
	if !isKernel(file.IR.Function(f.Name)) || len(f.Blocks) == 0 || len(arguments.ByName) == 0 {
		return 0, 0
	}
	if arguments.Preloaded != nil {
		given = *arguments.Preloaded
	}
	var system []int
	for name, argument := range arguments.ByName {
		if !strings.HasPrefix(argument.Reg, "$sgpr") {
			continue
		}
		given += userArguments[name]
		if slices.Contains(systemArguments, name) {
			system = append(system, int(mir.UnitsOf(argument.Reg).First-mir.SGPRUnits))
		}
	}
	if len(system) > 0 {
		return given, slices.Min(system)
	}
	// From gfx12 on the ids come in other registers, so only the code shows what it reads.
	for _, name := range f.Blocks[0].LiveIns {
		if strings.HasPrefix(name, "$sgpr") {
			expected = max(expected, int(mir.UnitsOf(name).End-mir.SGPRUnits))
		}
	}
	return given, expected
}

// CheckUserSGPRs fails for a kernel whose code reads SGPRs that its descriptor will not set up.
// It needs neither llc nor the IR that the file was made from.
func CheckUserSGPRs(file *mir.File) error {
	for _, f := range file.Functions {
		arguments, err := f.Arguments()
		if err != nil {
			return atLineOf(f, err)
		}
		given, expected := userSGPRs(file, f, arguments)
		if given < expected {
			return fmt.Errorf("line %d: the code of %.100s expects %d user SGPRs, but llc would declare %d, since MIR before LLVM %d cannot state padding or preloaded arguments",
				f.Line, f.Name, expected, given, firstWithPreloadKeys)
		}
	}
	return nil
}

// padUserSGPRs states the padding as preloaded arguments. gfx11 cannot preload any, so llc adds
// them to the count and does nothing else with them.
func padUserSGPRs(file *mir.File, r Reader) (changed bool, err error) {
	if !strings.HasPrefix(r.Target.Name(), "gfx11") {
		return false, nil
	}
	for _, f := range file.Functions {
		arguments, err := f.Arguments()
		if err != nil {
			return false, atLineOf(f, err)
		}
		given, expected := userSGPRs(file, f, arguments)
		// Where the version is unknown, a header that has the key shows that its llc knows it.
		canState := r.Major >= firstWithPreloadKeys || r.Major == 0 && arguments.Preloaded != nil
		_, preloads := arguments.ByName["firstKernArgPreloadReg"]
		if given >= expected || !canState || preloads {
			continue // CheckUserSGPRs reports what is still missing
		}
		if err := f.SetPreloadedSGPRs(given, expected-given); err != nil {
			return false, atLineOf(f, err)
		}
		changed = true
	}
	return changed, nil
}

// dropCallableUserSGPRs is for shader functions that are called. llc gives them the scratch
// buffer by itself, and counts it as four user SGPRs only if the header names it too.
func dropCallableUserSGPRs(file *mir.File, _ Reader) (changed bool, err error) {
	for _, f := range file.Functions {
		source := file.IR.Function(f.Name)
		if source == nil || source.CallingConv == "" || source.IsEntryPoint() {
			continue
		}
		arguments, err := f.Arguments()
		if err != nil {
			return false, atLineOf(f, err)
		}
		_, hasScratch := arguments.ByName["privateSegmentBuffer"]
		if !hasScratch || len(arguments.ByName) > 1 {
			continue
		}
		if err := f.RemoveArguments(); err != nil {
			return false, atLineOf(f, err)
		}
		changed = true
	}
	return changed, nil
}

func atLineOf(f *mir.Function, err error) error { return fmt.Errorf("line %d: %w", f.Line, err) }
