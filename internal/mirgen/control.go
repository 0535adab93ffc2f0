package mirgen

import "slices"

// execOperands are the implicit operands of the control-flow pseudos.
const execOperands = "implicit-def dead $exec, implicit-def dead $scc, implicit $exec"

func (g *generator) body() {
	g.depth++
	for range 2 + g.random.IntN(8) {
		g.statement()
	}
	g.depth--
}

// arm writes a conditional body, whose values leave only through the returned vector.
func (g *generator) arm() string {
	mark := len(g.visible)
	g.body()
	result := g.fold(g.visible[mark:])
	g.visible = g.visible[:mark]
	return result
}

// variable is a value that differs by the way that control came: a PHI, or a register
// with two definitions.
type variable struct {
	register, initial string
	class             class
	from              *block
}

func (g *generator) newVariable(c class, initial string) variable {
	v := variable{g.newRegister(), initial, c, g.current()}
	if !g.SSA {
		g.emit("%s:%s = COPY %s", v.register, c, initial)
	}
	return v
}

// assign gives the variable a value on the edge from the current block to join.
func (g *generator) assign(v variable, operand string, join *block) {
	if !g.SSA {
		g.emit("%s:%s = COPY %s", v.register, v.class, operand)
		return
	}
	rest := join.lines
	join.lines = nil
	join.add("%s:%s = PHI %s, %s, %s, %s", v.register, v.class, v.initial, v.from, operand, g.current())
	join.lines = append(join.lines, rest...)
}

// conditional writes an arm that the current block may skip, and then the join. It
// returns them for the caller to end the block with its branch.
func (g *generator) conditional(v variable) (arm, join *block) {
	arm, join = g.newBlock(), &block{}
	g.assign(v, g.arm(), join)
	join.number = len(g.blocks)
	g.current().branch(join)
	g.blocks = append(g.blocks, join)
	return arm, join
}

func (g *generator) uniformBranch() {
	v := g.newVariable(vector, g.pick(vector))
	g.emit("S_CMP_EQ_U32 %s, 0, implicit-def $scc", g.pick(scalar))
	head := g.current()
	arm, join := g.conditional(v)
	head.add("S_CBRANCH_SCC1 %s, implicit $scc", join)
	head.branch(arm, join)
	g.offer(vector, v.register)
}

func (g *generator) divergentBranch() {
	v, condition := g.newVariable(vector, g.pick(vector)), g.laneCondition()
	head, waiting, hasElse := g.current(), g.newRegister(), g.random.IntN(2) == 0
	arm, join := g.conditional(v)
	if g.SSA {
		head.add("%s:%s = SI_IF %s, %s, %s", waiting, mask, condition, join, execOperands)
	} else {
		saved, taken := waiting, g.newRegister()
		if hasElse {
			saved = g.newRegister()
		}
		head.add("%s:%s = COPY $exec, implicit-def $exec", saved, mask)
		head.add("%s:%s = S_AND_B64 %s, %s, implicit-def dead $scc", taken, mask, saved, condition)
		if hasElse {
			head.add("%s:%s = S_XOR_B64 %s, %s, implicit-def dead $scc", waiting, mask, taken, saved)
		}
		head.add("$exec = S_MOV_B64_term %s", taken)
		head.add("S_CBRANCH_EXECZ %s, implicit $exec", join)
	}
	head.branch(arm, join)
	if hasElse {
		v, waiting = g.elseArm(v, waiting)
	}
	g.restoreExec(waiting)
	g.offer(vector, v.register)
}

// elseArm runs the lanes that waited, and returns the result and those that wait now.
func (g *generator) elseArm(then variable, waiting string) (v variable, done string) {
	flow, done := g.current(), g.newRegister()
	if g.SSA {
		v = g.newVariable(vector, then.register)
	} else {
		v = then
		old := g.newRegister()
		g.emit("%s:%s = S_OR_SAVEEXEC_B64 %s, implicit-def $exec, implicit-def dead $scc, implicit $exec", old, mask, waiting)
		g.emit("%s:%s = S_AND_B64 $exec, %s, implicit-def dead $scc", done, mask, old)
	}
	arm, join := g.conditional(v)
	if g.SSA {
		flow.add("%s:%s = SI_ELSE %s, %s, %s", done, mask, waiting, join, execOperands)
	} else {
		flow.add("$exec = S_XOR_B64_term $exec, %s, implicit-def dead $scc", done)
		flow.add("S_CBRANCH_EXECZ %s, implicit $exec", join)
	}
	flow.branch(arm, join)
	return v, done
}

func (g *generator) restoreExec(waiting string) {
	if g.SSA {
		g.emit("SI_END_CF %s, %s", waiting, execOperands)
	} else {
		g.emit("$exec = S_OR_B64 $exec, %s, implicit-def dead $scc", waiting)
	}
}

// loop writes a loop up to its exit test, with a scalar counter and a vector carried
// around it. It returns the header, and the counter's next value.
func (g *generator) loop() (header *block, count string) {
	counter, carried := g.newVariable(scalar, g.define(scalar, "S_MOV_B32 0")), g.newVariable(vector, g.pick(vector))
	entry := g.current()
	header = g.newBlock()
	entry.branch(header)
	g.offer(vector, carried.register)
	g.offer(scalar, counter.register)
	g.body()
	count = g.define(scalar, "S_ADD_I32 %s, 1, implicit-def dead $scc", counter.register)
	// Cheap, read only after the loop, and made of a scalar of the last iteration: the
	// bait for temporal divergence.
	g.compute(vector, "V_ADD_U32_e64 %s, 1, 0, implicit $exec", count)
	next := g.define(vector, "V_ADD_U32_e32 %s, %s, implicit $exec", counter.register, carried.register)
	g.assign(carried, next, header)
	g.assign(counter, count, header)
	return header, count
}

func (g *generator) leaveLoop(header *block) {
	latch := g.current()
	latch.branch(g.newBlock(), header)
}

func (g *generator) uniformLoop() {
	header, count := g.loop()
	g.emit("S_CMP_LT_U32 %s, %d, implicit-def $scc", count, 2+g.random.IntN(60))
	g.emit("S_CBRANCH_SCC1 %s, implicit $scc", header)
	g.leaveLoop(header)
}

func (g *generator) divergentLoop() {
	left, mark, limit := g.newVariable(mask, g.define(mask, "S_MOV_B64 0")), len(g.visible), g.pick(vector)
	header, count := g.loop()
	leaving := g.define(mask, "V_CMP_GE_U32_e64 %s, %s, implicit $exec", count, limit)
	waiting := left.register
	if g.SSA {
		waiting = g.define(mask, "SI_IF_BREAK %s, %s, implicit-def dead $scc", leaving, left.register)
		g.assign(left, waiting, header)
		g.emit("SI_LOOP %s, %s, %s", waiting, header, execOperands)
	} else {
		g.emit("%s:%s = S_OR_B64 %s, %s, implicit-def dead $scc", waiting, mask, leaving, waiting)
		g.emit("$exec = S_ANDN2_B64_term $exec, %s, implicit-def dead $scc", waiting)
		g.emit("S_CBRANCH_EXECNZ %s, implicit $exec", header)
	}
	g.leaveLoop(header)
	g.restoreExec(waiting)
	// Lanes left with different values of the loop's scalars, so only vectors get out.
	kept := slices.DeleteFunc(g.visible[mark:], func(v *value) bool { return v.class == scalar })
	g.visible = g.visible[:mark+len(kept)]
}
