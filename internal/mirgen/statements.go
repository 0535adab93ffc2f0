package mirgen

import "fmt"

// statement emits a few instructions, or a piece of control flow.
func (g *generator) statement() {
	g.Statements--
	const deepest = 3
	nest := g.depth < deepest
	var choices []func()
	for _, kind := range []struct {
		enabled bool
		weight  int
		emit    func()
	}{
		{true, 6, g.vectorArithmetic},
		{true, 3, g.scalarArithmetic},
		{true, 1, g.selectByLane},
		{len(g.distant) > 0, 3, g.distantUse},
		{g.Remats, 3, g.cheapValue},
		{g.SubRegisters, 2, g.tuple},
		{g.Tied, 2, g.tied},
		{g.Physical, 3, g.physical},
		{g.Memory, 3, g.load},
		{g.Memory, 2, g.store},
		{g.Barriers, 1, g.barrier},
		{g.Convergent, 1, g.crossLane},
		{g.Bundles, 1, g.bundle},
		{g.AGPRs, 2, g.accumulate},
		{g.UniformBranches && nest, 1, g.uniformBranch},
		{g.DivergentBranches && nest, 1, g.divergentBranch},
		{g.UniformLoops && nest, 1, g.uniformLoop},
		{g.DivergentLoops && nest, 1, g.divergentLoop},
	} {
		for i := 0; kind.enabled && i < kind.weight; i++ {
			choices = append(choices, kind.emit)
		}
	}
	choices[g.random.IntN(len(choices))]()
}

func (g *generator) vectorArithmetic() {
	switch g.random.IntN(5) {
	case 0:
		g.compute(vector, "%sV_MUL_F32_e32 %s, %s, implicit $mode, implicit $exec", g.oneOf("", "nofpexcept "), g.pick(vector), g.pick(vector))
	case 1:
		g.compute(vector, "V_ADD_U32_e64 %s, %s, 0, implicit $exec", g.pick(scalar), g.pick(vector))
	case 2:
		g.compute(vector, "COPY %s", g.pick(scalar))
	default:
		g.compute(vector, "%s %s, %s, implicit $exec", g.oneOf("V_ADD_U32_e32", "V_SUB_U32_e32", "V_AND_B32_e32"), g.pick(vector), g.pick(vector))
	}
}

func (g *generator) scalarArithmetic() {
	if g.random.IntN(3) == 0 {
		g.compute(scalar, "S_MUL_I32 %s, %s", g.pick(scalar), g.pick(scalar))
		return
	}
	g.compute(scalar, "%s %s, %s, implicit-def dead $scc", g.oneOf("S_ADD_I32", "S_XOR_B32", "S_LSHL_B32"), g.pick(scalar), g.pick(scalar))
}

func (g *generator) laneCondition() string {
	return g.define(mask, "V_CMP_LT_U32_e64 %s, %s, implicit $exec", g.pick(vector), g.pick(vector))
}

func (g *generator) selectByLane() {
	g.compute(vector, "V_CNDMASK_B32_e64 0, %s, 0, %s, %s, implicit $exec", g.pick(vector), g.pick(vector), g.laneCondition())
}

// cheapValue defines something that can be rematerialized.
func (g *generator) cheapValue() {
	switch number := g.random.IntN(4096); g.random.IntN(7) {
	case 0, 1:
		g.compute(scalar, "S_MOV_B32 %d", number)
	case 2:
		g.compute(vector, "V_CVT_F32_U32_e32 %s, implicit $mode, implicit $exec", g.pick(scalar))
	case 3:
		g.compute(vector, "V_LSHLREV_B32_e32 %d, %s, implicit $exec", number%32, g.pick(vector))
	case 4:
		g.offer(scalar, g.define(loadedWord, "S_LOAD_DWORD_IMM %s, %d, 0 :: (dereferenceable invariant load (s32), addrspace 4)", g.arguments, number%64*4))
	default:
		g.compute(vector, "V_MOV_B32_e32 %d, implicit $exec", number)
	}
}

func (g *generator) distantUse() {
	g.offer(vector, g.fold([]*value{g.distant[g.random.IntN(len(g.distant))]}))
}

func (g *generator) accumulate() {
	if g.random.IntN(2) == 0 {
		g.compute(accumulator, "V_ACCVGPR_WRITE_B32_e64 %d, implicit $exec", g.random.IntN(64))
		return
	}
	g.compute(accumulator, "V_ACCVGPR_WRITE_B32_e64 %s, implicit $exec", g.pick(vector))
}

// tuple builds a wide register by parts, and offers the parts.
func (g *generator) tuple() {
	var reg string
	if g.SSA {
		reg = g.define(vectorPair, "REG_SEQUENCE %s, %%subreg.sub0, %s, %%subreg.sub1", g.pick(vector), g.pick(vector))
	} else {
		reg = g.newRegister()
		first := g.random.IntN(2)
		g.emit("undef %s.sub%d:%s = V_MOV_B32_e32 %d, implicit $exec", reg, first, vectorPair, g.random.IntN(64))
		g.vectorArithmetic()
		g.emit("%s.sub%d:%s = V_NOT_B32_e32 %s, implicit $exec", reg, 1-first, vectorPair, g.pick(vector))
	}
	shifted := g.define(vectorPair, "V_LSHLREV_B64_e64 1, %s, implicit $exec", reg)
	g.offer(vector, reg+".sub1")
	g.offer(vector, shifted+".sub0")
	if !g.SSA && g.random.IntN(2) == 0 { // overwrites a part that has been read
		g.emit("%s.sub1:%s = COPY %s", reg, vectorPair, g.pick(vector))
	}
}

func (g *generator) tied() {
	const multiplyAdd = "nofpexcept V_FMAC_F32_e32 %s, %s, %s, implicit $mode, implicit $exec"
	if g.SSA {
		g.compute(vector, multiplyAdd, g.pick(vector), g.pick(vector), g.pick(vector))
		return
	}
	sum := g.define(vector, "COPY %s", g.pick(vector))
	for range 1 + g.random.IntN(2) {
		g.emit("%s:%s = "+multiplyAdd, sum, vector, g.pick(vector), g.pick(vector), sum)
	}
	g.offer(vector, sum)
}

// physical passes a value through SCC, VCC or M0, with other code in between.
func (g *generator) physical() {
	switch g.random.IntN(3) {
	case 0:
		g.emit("S_CMP_LT_U32 %s, %s, implicit-def $scc", g.pick(scalar), g.pick(scalar))
		g.vectorArithmetic()
		g.compute(scalar, "S_CSELECT_B32 %s, %s, implicit $scc", g.pick(scalar), g.pick(scalar))
	case 1:
		g.compute(vector, "V_ADD_CO_U32_e32 %s, %s, implicit-def $vcc, implicit $exec", g.pick(vector), g.pick(vector))
		g.scalarArithmetic()
		g.compute(vector, "V_ADDC_U32_e32 %s, %s, implicit-def dead $vcc, implicit $vcc, implicit $exec", g.pick(vector), g.pick(vector))
	default:
		g.emit("$m0 = COPY %s", g.pick(scalar))
		g.vectorArithmetic()
		g.compute(vector, "V_MOV_B32_e32 $m0, implicit $exec")
	}
}

// pointer names the place of a global access, or leaves it unknown.
func (g *generator) pointer(preposition string, offset int) string {
	if name := g.oneOf("", "a", "a", "b"); name != "" {
		return fmt.Sprintf(" %s %%ir.%s + %d", preposition, name, offset)
	}
	return ""
}

func (g *generator) load() {
	switch offset := 4 + 4*g.random.IntN(6); g.random.IntN(5) {
	case 0:
		g.compute(vector, "DS_READ_B32_gfx9 %s, %d, 0, implicit $exec :: (load (s32), addrspace 3)", g.pick(vector), offset)
	case 1:
		g.compute(vector, "FLAT_LOAD_DWORD %s, %d, 0, implicit $exec, implicit $flat_scr :: (load (s32))", g.address, offset)
	case 2:
		if g.SubRegisters {
			quad := g.define(vectorQuad, "GLOBAL_LOAD_DWORDX4 %s, %d, 0, implicit $exec :: (load (s128)%s, align 4, addrspace 1)", g.address, offset, g.pointer("from", offset))
			for part := range 4 {
				g.offer(vector, fmt.Sprintf("%s.sub%d", quad, part))
			}
			return
		}
		fallthrough
	default:
		g.compute(vector, "GLOBAL_LOAD_DWORD %s, %d, 0, implicit $exec :: (load (s32)%s, addrspace 1)", g.address, offset, g.pointer("from", offset))
	}
}

func (g *generator) store() {
	offset := 4 + 4*g.random.IntN(6)
	if g.random.IntN(3) == 0 {
		g.emit("DS_WRITE_B32_gfx9 %s, %s, %d, 0, implicit $exec :: (store (s32), addrspace 3)", g.pick(vector), g.pick(vector), offset)
		return
	}
	g.emit("GLOBAL_STORE_DWORD %s, %s, %d, 0, implicit $exec :: (store (s32)%s, addrspace 1)", g.address, g.pick(vector), offset, g.pointer("into", offset))
}

func (g *generator) barrier() {
	if g.random.IntN(3) == 0 {
		g.compute(vector, "GLOBAL_LOAD_DWORD %s, 0, 0, implicit $exec :: (volatile load (s32), addrspace 1)", g.address)
		return
	}
	g.emit("%s", g.oneOf("S_BARRIER", "WAVE_BARRIER", "S_NOP 0", "SCHED_BARRIER 0", "S_SETPRIO 1"))
}

func (g *generator) crossLane() {
	switch g.random.IntN(3) {
	case 0:
		g.offer(scalar, g.define(loadedWord, "V_READFIRSTLANE_B32 %s, implicit $exec", g.pick(vector)))
	case 1:
		g.compute(vector, "DS_BPERMUTE_B32 %s, %s, 0, implicit $exec", g.pick(vector), g.pick(vector))
	default:
		old := g.newRegister()
		result := old
		if g.SSA {
			result = g.newRegister()
		}
		g.emit("%s:%s = COPY %s", old, vector, g.pick(vector))
		g.emit("%s:%s = V_MOV_B32_dpp %s, %s, 273, 15, 15, 0, implicit $exec", result, vector, old, g.pick(vector))
		g.offer(vector, result)
	}
}

// bundle has a header that sums up its members. In SSA form that would be a second
// definition, so there the members only read.
func (g *generator) bundle() {
	a, b := g.pick(vector), g.pick(vector)
	if g.SSA {
		g.emit("BUNDLE implicit %s, implicit %s {", a, b)
		g.emit("  S_NOP 0, implicit %s", a)
		g.emit("  S_NOP 0, implicit %s", b)
		g.emit("}")
		return
	}
	x, y := g.newRegister(), g.newRegister()
	g.emit("BUNDLE implicit-def %s, implicit-def %s, implicit %s, implicit %s, implicit $exec {", x, y, a, b)
	g.emit("  %s:%s = V_NOT_B32_e32 %s, implicit $exec", x, vector, a)
	g.emit("  %s:%s = V_BFREV_B32_e32 %s, implicit $exec", y, vector, b)
	g.emit("}")
	g.offer(vector, x)
	g.offer(vector, y)
}
