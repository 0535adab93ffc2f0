// Package mirgen writes random but valid MIR, to drive the passes against the
// verifier.
//
// A function is built from nested statements, each reading only values whose
// definitions dominate it, so it is valid by construction. Nearly every value is
// read in the end, which keeps pressure up and makes a wrong move visible. The code is
// for waves of 64 on gfx906, gfx908 and gfx90a. It is not meant to run: addresses
// and trip counts are arbitrary, and control flow is always structured.
package mirgen

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// Name is the name of the generated function.
const Name = "generated"

// Features selects what the function may contain. With none it is straight-line
// arithmetic and one store.
type Features struct {
	SSA        bool // PHIs and SI_IF, SI_LOOP and the like; otherwise as the scheduler sees it
	Statements int  // roughly how many; 0 means 60

	UniformBranches   bool
	DivergentBranches bool
	UniformLoops      bool
	DivergentLoops    bool

	SubRegisters bool
	Tied         bool
	Physical     bool // SCC, VCC and M0
	Memory       bool // global, flat, constant and LDS
	Barriers     bool // and volatile accesses
	Convergent   bool
	Bundles      bool
	AGPRs        bool // not for gfx906
	Debug        bool // adds DBG_VALUE lines, and changes nothing else

	Remats      bool // constants and cheap values with distant uses
	Pressure    bool // dozens of values that live throughout
	TightBudget bool // amdgpu-num-vgpr and amdgpu-num-sgpr below what Pressure needs
}

// All returns every feature but SSA and AGPRs, which limit where the result is of use.
func All() Features { return choose(func() bool { return true }) }

// Some returns a seeded choice among the features of All.
func Some(seed uint64) Features {
	random := rand.New(rand.NewPCG(seed, featureStream))
	return choose(func() bool { return random.IntN(3) > 0 })
}

func choose(on func() bool) Features {
	return Features{
		UniformBranches: on(), DivergentBranches: on(), UniformLoops: on(), DivergentLoops: on(),
		SubRegisters: on(), Tied: on(), Physical: on(), Memory: on(), Barriers: on(), Convergent: on(),
		Bundles: on(), Debug: on(), Remats: on(), Pressure: on(), TightBudget: on(),
	}
}

// Separate streams keep one kind of choice from shifting another.
const (
	codeStream = iota
	debugStream
	featureStream
)

// Generate returns a MIR file with one kernel. The same arguments give the same text.
func Generate(seed uint64, features Features) string {
	g := &generator{
		Features: features,
		random:   rand.New(rand.NewPCG(seed, codeStream)),
		debug:    rand.New(rand.NewPCG(seed, debugStream)),
	}
	if g.Statements == 0 {
		g.Statements = 60
	}
	attributes := `"amdgpu-flat-work-group-size"="1,256"`
	if g.TightBudget {
		attributes += fmt.Sprintf(` "amdgpu-num-vgpr"="%d" "amdgpu-num-sgpr"="%d"`, 24+4*g.random.IntN(4), 40+8*g.random.IntN(3))
	}
	g.kernel()

	var text strings.Builder
	fmt.Fprintf(&text, header, Name, attributes, g.SSA)
	for _, b := range g.blocks {
		b.write(&text)
	}
	return text.String() + "...\n"
}

const header = `--- |
  target triple = "amdgcn-amd-amdhsa"

  define amdgpu_kernel void @%[1]s(ptr addrspace(1) %%a, ptr addrspace(1) %%b, ptr addrspace(3) %%shared) #0 !dbg !3 {
    ret void
  }

  attributes #0 = { %[2]s }

  !llvm.dbg.cu = !{!0}
  !llvm.module.flags = !{!2}

  !0 = distinct !DICompileUnit(language: DW_LANG_C99, file: !1, emissionKind: FullDebug)
  !1 = !DIFile(filename: "generated.c", directory: "/")
  !2 = !{i32 2, !"Debug Info Version", i32 3}
  !3 = distinct !DISubprogram(name: "%[1]s", file: !1, line: 1, type: !4, spFlags: DISPFlagDefinition, unit: !0)
  !4 = !DISubroutineType(types: !{})
  !5 = !DILocalVariable(name: "x", scope: !3, file: !1, line: 1, type: !6)
  !6 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
  !7 = !DILocation(line: 1, scope: !3)
...
---
name: %[1]s
tracksRegLiveness: true
isSSA: %[3]t
machineFunctionInfo:
  isEntryFunction: true
  scratchRSrcReg: '$sgpr24_sgpr25_sgpr26_sgpr27'
  stackPtrOffsetReg: '$sgpr32'
  argumentInfo:
    privateSegmentBuffer: { reg: '$sgpr0_sgpr1_sgpr2_sgpr3' }
    kernargSegmentPtr: { reg: '$sgpr4_sgpr5' }
    flatScratchInit: { reg: '$sgpr6_sgpr7' }
    workGroupIDX: { reg: '$sgpr8' }
    privateSegmentWaveByteOffset: { reg: '$sgpr9' }
    workItemIDX: { reg: '$vgpr0' }
body: |
`
