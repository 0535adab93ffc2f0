package mirgen

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// class is a register class. Tuples are aligned, as gfx90a requires.
type class string

const (
	vector      class = "vgpr_32"
	vectorPair  class = "vreg_64_align2"
	vectorQuad  class = "vreg_128_align2"
	accumulator class = "agpr_32"
	scalar      class = "sreg_32"
	loadedWord  class = "sreg_32_xm0_xexec"
	scalarPair  class = "sgpr_64"
	mask        class = "sreg_64_xexec"
)

// value is a 32-bit register or subregister that later code may read.
type value struct {
	operand string
	class   class // vector, scalar or accumulator
	read    bool
}

type block struct {
	number     int
	successors []*block
	lines      []string
}

func (b *block) String() string { return fmt.Sprintf("%%bb.%d", b.number) }

func (b *block) add(format string, args ...any) {
	b.lines = append(b.lines, fmt.Sprintf(format, args...))
}

// branch ends the block with a jump, after any conditional branches to the others.
func (b *block) branch(to *block, others ...*block) {
	b.add("S_BRANCH %s", to)
	b.successors = append(others, to)
}

func (b *block) write(text *strings.Builder) {
	fmt.Fprintf(text, "  bb.%d:\n", b.number)
	if len(b.successors) > 0 {
		var names []string
		for _, next := range b.successors {
			names = append(names, next.String())
		}
		fmt.Fprintf(text, "    successors: %s\n", strings.Join(names, ", "))
	}
	if b.number == 0 {
		text.WriteString("    liveins: $vgpr0, $sgpr4_sgpr5, $sgpr8\n")
	}
	for _, line := range b.lines {
		fmt.Fprintf(text, "    %s\n", line)
	}
}

type generator struct {
	Features
	random, debug *rand.Rand

	blocks    []*block // the last is being written
	registers int
	visible   []*value
	distant   []*value // held back, so that their live ranges are long
	depth     int

	arguments, address string
}

func (g *generator) current() *block { return g.blocks[len(g.blocks)-1] }

func (g *generator) newBlock() *block {
	g.blocks = append(g.blocks, &block{number: len(g.blocks)})
	return g.current()
}

func (g *generator) emit(format string, args ...any) { g.current().add(format, args...) }

func (g *generator) newRegister() string {
	g.registers++
	return fmt.Sprintf("%%%d", g.registers-1)
}

// define emits an instruction whose result is a new register, and returns that.
func (g *generator) define(c class, format string, args ...any) string {
	reg := g.newRegister()
	g.emit("%s:%s = %s", reg, c, fmt.Sprintf(format, args...))
	for g.Debug && g.debug.IntN(4) == 0 {
		g.emit("DBG_VALUE %s, $noreg, !5, !DIExpression(), debug-location !7", reg)
	}
	return reg
}

// offer lets later code read an operand.
func (g *generator) offer(c class, operand string) {
	g.visible = append(g.visible, &value{operand: operand, class: c})
}

// compute defines a value and offers it.
func (g *generator) compute(c class, format string, args ...any) {
	g.offer(c, g.define(c, format, args...))
}

// pick returns a vector or scalar to read, most often a recent one.
func (g *generator) pick(c class) string {
	from := len(g.visible) - 1 - g.random.IntN(min(len(g.visible), 6))
	if g.random.IntN(4) == 0 {
		from = g.random.IntN(len(g.visible))
	}
	for g.visible[from].class != c { // the first two values are one of each
		from = (from + len(g.visible) - 1) % len(g.visible)
	}
	g.visible[from].read = true
	return g.visible[from].operand
}

func (g *generator) oneOf(choices ...string) string { return choices[g.random.IntN(len(choices))] }

// fold reads the values that nothing has read yet, and returns a vector made of them.
func (g *generator) fold(values []*value) string {
	sum := g.pick(vector)
	for _, v := range values {
		if v.read {
			continue
		}
		operand := v.operand
		v.read = true
		if v.class == accumulator {
			operand = g.define(vector, "V_ACCVGPR_READ_B32_e64 %s, implicit $exec", operand)
		}
		sum = g.define(vector, "V_XOR_B32_e32 %s, %s, implicit $exec", operand, sum)
	}
	return sum
}

func (g *generator) kernel() {
	g.newBlock()
	g.compute(vector, "COPY $vgpr0")
	g.compute(scalar, "COPY $sgpr8")
	g.arguments = g.define(scalarPair, "COPY $sgpr4_sgpr5")
	g.address = g.define(vectorPair, "COPY %s", g.arguments)
	if g.Pressure {
		g.holdBack(20+g.random.IntN(30), g.vectorArithmetic)
		g.holdBack(10+g.random.IntN(35), g.scalarArithmetic)
	}
	if g.Remats {
		g.holdBack(6+g.random.IntN(24), g.cheapValue)
	}
	for g.Statements > 0 {
		g.statement()
	}
	sum := g.fold(slices.Concat(g.visible, g.distant))
	g.emit("GLOBAL_STORE_DWORD %s, %s, 0, 0, implicit $exec :: (store (s32), addrspace 1)", g.address, sum)
	g.emit("S_ENDPGM 0")
}

// holdBack sets aside the values that a statement makes, for distantUse or the end.
func (g *generator) holdBack(count int, statement func()) {
	for range count {
		mark := len(g.visible)
		statement()
		g.distant, g.visible = append(g.distant, g.visible[mark:]...), g.visible[:mark]
	}
}
