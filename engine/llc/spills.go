package llc

// llc counts the VGPR spills of every function, but on amdhsa and amdpal prints them only for entry
// points. For the others, the same count is rebuilt from the code. llc counts each 32-bit register
// that a spill saves, the callee-saved ones included:
//
//   - A save to memory has the comment "N-byte Folded Spill", or gets one from [machinecode.CommentEachSpill].
//   - A save to a free register of the other vector file has the comment "Reload Reuse", and so has
//     its restore. The first move of a pair is the save. gfx908 cannot store an AGPR, so there a
//     move to a VGPR and the store of that VGPR are one save.
//   - An SGPR for which no lane is free goes to memory through a borrowed VGPR, with EXEC set to a
//     constant. Each store on the way counts, with or without a comment.
//
// The prologue has two kinds of store with the same comments, which are no spills to llc: of the
// VGPRs whose lanes will hold SGPRs, with all lanes on; and of the frame and base pointers.
//
// The weakness is that a later pass can merge or delete a save that llc has already counted.

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/engine/internal/machinecode"
	"github.com/occubench/occubench/internal/ir"
	"github.com/occubench/occubench/targets"
)

// firstWithClauseComments is the LLVM version from which we know a clause of spills to say so.
// Before, it looks like any other clause of stores to the stack.
const firstWithClauseComments = 22

var commentedClause = regexp.MustCompile(`\ts_clause \S+ +; \d+-byte Folded`)

var uncommentedClause = regexp.MustCompile(`\ts_clause \S+\n(\t(scratch|buffer)_.*\n)*?\t(scratch_store\S+ off,|buffer_store.* s3[23]\b)`)

var (
	spillSize     = regexp.MustCompile(`(\d+)-byte (?:Folded )?Spill`)
	storedVGPR    = regexp.MustCompile(`\bv\d+\b`)
	allLanesOn    = regexp.MustCompile(`^s_x?or_saveexec_b\d+ \S+ -1$`)
	someLanesOn   = regexp.MustCompile(`^s_mov_b\d+ exec(_lo)?, (-?\d|0x)`)
	restoresExec  = regexp.MustCompile(`^s_mov_b\d+ exec(_lo)?, [sv]`)
	invertsExec   = regexp.MustCompile(`^s_not_b\d+ exec(_lo)?, exec`)
	setsFrame     = regexp.MustCompile(`^s_\w+ s33, `)
	movesStack    = regexp.MustCompile(`^s_\w+ s32, `)
	copiesPointer = regexp.MustCompile(`^v_mov_b32_e32 (v\d+), s\d+$`)
)

// spillCounter reads the instructions of one function in turn.
type spillCounter struct {
	count   int64
	unknown bool

	pastLaneSaves     bool // nothing but scalar set-up comes before them
	inLaneSaves       bool
	inFrameSetup      bool // from the write of the frame pointer to that of the stack pointer
	pastFrameSetup    bool
	inScalarSpill     bool            // EXEC is a constant
	provenScalarSpill bool            // and that is for a spill
	pendingStores     int64           // without a comment, since EXEC became a constant
	slots             map[string]bool // registers that hold a spilled one
	staged            map[string]bool // registers whose next store is counted already, or is a pointer's
	previous          string          // the last instruction that was not a wait
}

// countVGPRSpills takes a function's assembly. The count is not known if the code does not show it.
func countVGPRSpills(code string, target targets.Target, major int) (count int64, known bool) {
	if major < firstWithClauseComments && uncommentedClause.MatchString(code) {
		return 0, false
	}
	if !strings.Contains(code, " Spill") && !strings.Contains(code, "Reload Reuse") {
		return 0, true
	}
	code, certain := machinecode.CommentEachSpill(code, target)
	if !certain {
		return 0, false
	}
	c := spillCounter{slots: map[string]bool{}, staged: map[string]bool{}}
	inUserAsm := false
	for line := range strings.Lines(code) {
		instruction, comment, _ := strings.Cut(strings.TrimSpace(line), ";")
		instruction = strings.TrimSpace(instruction)
		switch {
		case comment == ";#ASMSTART" || comment == ";#ASMEND":
			inUserAsm, c.pastLaneSaves = comment == ";#ASMSTART", true
		case inUserAsm, instruction == "", instruction[0] == '.', strings.HasSuffix(instruction, ":"):
		case strings.HasPrefix(instruction, "s_") && !strings.HasPrefix(instruction, "s_clause"):
			c.readScalar(instruction)
		case !c.inLaneSaves:
			c.readVector(instruction, comment)
		}
	}
	return c.count, !c.unknown
}

func (c *spillCounter) readScalar(instruction string) {
	switch {
	case strings.HasPrefix(instruction, "s_wait"), strings.HasPrefix(instruction, "s_nop"):
		return
	case !c.pastLaneSaves && allLanesOn.MatchString(instruction):
		c.inLaneSaves, c.pastLaneSaves = true, true
	case restoresExec.MatchString(instruction):
		c.inLaneSaves, c.inScalarSpill = false, false
	case !c.inLaneSaves && someLanesOn.MatchString(instruction):
		c.inScalarSpill, c.provenScalarSpill = true, false
		c.pendingStores = 0
	case !c.pastLaneSaves && setsFrame.MatchString(instruction):
		c.inFrameSetup = true
	case movesStack.MatchString(instruction), strings.Contains(instruction, "branch"):
		c.inFrameSetup, c.pastFrameSetup, c.pastLaneSaves = false, true, true
	}
	c.previous = instruction
}

func (c *spillCounter) readVector(instruction, comment string) {
	opcode, operands := cutWord(instruction)
	isStore, isSpill := strings.Contains(opcode, "_store_"), strings.Contains(comment, "Spill")
	switch {
	case isSpill && (strings.HasSuffix(opcode, "_block") || invertsExec.MatchString(c.previous)):
		// A mask in M0 says which registers a block holds. Without an SGPR to save EXEC in, nothing
		// delimits the stores of a scalar spill.
		c.unknown = true
	case isSpill:
		c.readSave(operands, comment)
	case strings.Contains(comment, "Reload Reuse"):
		c.readMove(operands)
	case c.inScalarSpill && isStore:
		c.pendingStores++
	case c.inFrameSetup || !c.pastFrameSetup && strings.HasSuffix(operands, ", s33"): // LLVM 15 saves it first
		c.inFrameSetup = true
		if pointer := copiesPointer.FindStringSubmatch(instruction); pointer != nil {
			c.staged[pointer[1]] = true
		}
	}
	// The constant EXEC may be the program's own. A spill or a reload shows that it is not, and so
	// does the use of a lane after its VGPR has been stored.
	usesLane := opcode == "v_writelane_b32" || opcode == "v_readlane_b32"
	c.provenScalarSpill = c.provenScalarSpill || strings.Contains(comment, "Folded") || usesLane && c.pendingStores > 0
	if c.inScalarSpill && c.provenScalarSpill {
		c.count += c.pendingStores
		c.pendingStores = 0
	}
	c.pastLaneSaves, c.previous = true, instruction
}

func (c *spillCounter) readSave(operands, comment string) {
	size := spillSize.FindStringSubmatch(comment)
	register := storedVGPR.FindString(operands)
	switch {
	case size == nil:
		c.unknown = true
	case c.staged[register]:
		delete(c.staged, register)
	default:
		bytes, _ := strconv.ParseInt(size[1], 10, 64)
		c.count += (bytes + 3) / 4
	}
}

func (c *spillCounter) readMove(operands string) {
	to, from, _ := strings.Cut(operands, ", ")
	if !c.slots[from] {
		c.slots[to], c.staged[to] = true, true
		c.count++
	}
}

// LaneSpills takes the code of an [engine.Listing]. It returns the numbers, from 0, of the lines
// that save an SGPR to a lane of a VGPR or restore it, by the rule of the loop figures.
func LaneSpills(code string) map[int]bool { return machinecode.LaneSpills(code) }

// settleLoopSpills decides what the accesses in loops are that the code leaves in doubt. Where
// nothing decides it, the metric stays unknown. The function's VGPR spills must be set, if known.
func (j *job) settleLoopSpills(values *engine.Values, code *asmFunction, source *ir.Function) {
	spills := code.loopSpills
	if spills.InDoubt == 0 {
		return
	}
	vgprSpills, known := values.Get(engine.VGPRSpills)
	byCount, settled := spills.Under(vgprSpills)
	switch {
	case known && vgprSpills == 0, j.major >= firstWithClauseComments && !commentedClause.MatchString(code.raw):
		values.Set(engine.LoopSpills, spills.Certain)
	case j.major < firstWithClauseComments && j.hasOnlySpillsOnStack(code, source):
		values.Set(engine.LoopSpills, spills.Certain+spills.InDoubt)
	case known && settled && code.entryPoint: // another function's count is our own, from the same comments
		values.Set(engine.LoopSpills, byCount)
	}
}

// hasOnlySpillsOnStack holds for a kernel without private variables or calls. MIR can have
// objects on its stack that its IR does not show.
func (j *job) hasOnlySpillsOnStack(code *asmFunction, source *ir.Function) bool {
	if !code.entryPoint || source == nil || j.machine != nil || code.loopSpills.HasVariables {
		return false
	}
	return !strings.Contains(source.Body, "alloca ") && !strings.Contains(code.raw, "s_swappc")
}
