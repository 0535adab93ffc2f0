package reports

import (
	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/targets"
)

// Explanation says why one function changed between two runs.
type Explanation struct {
	Target, File, Function string
	Base, Head             ExplainedSide
	// Cause says in one sentence what changed. It is plain text, which may quote an
	// engine's message, so escape it before showing it.
	Cause string
	// Finding is nil unless a pass was looked for.
	Finding *PassFinding
	// Callee explains the function that it calls, if the change comes from there. Inherited says what shows that.
	Callee    *Explanation
	Inherited string
	// Pressures is for the kinds of register that the change is about, the main one first.
	Pressures []PressureChange
	// RematsCame and RematsWent are those of only the head, and of only the base.
	RematsCame, RematsWent []engine.Remat
	RematsCompared         bool
	Spills                 []SpillCode
	Diff                   *CodeDiff // nil unless the code of both sides was kept
	Notes                  []string  // on what is missing, or not quite what it seems
	Reproducer             *Reproducer
	// These are command lines, already quoted. Each is empty where it would be of no use.
	FindPass, Reduce string
}

// PassFinding is the outcome of looking for the pass that made a difference.
type PassFinding struct {
	Pass     string   // its command-line name; empty unless an experiment showed it
	Metric   string   // the figure that the experiments went by; empty if there were none
	Obstacle string   // why no pass is named, as a clause
	Seen     []string // what the experiments showed, in sentences
}

// ExplainedSide is the function in one run.
type ExplainedSide struct {
	Run record.Run
	// Result has no status if the run lacks the function, and no name if its whole file failed.
	Result engine.Function
	// Limits is nil if the figures are too few to tell.
	Limits *OccupancyLimits
	// Budget is nil if the function's attributes were not kept.
	Budget     *targets.Budget
	Attributes targets.Attributes
	Calls      bool // it calls other functions, whose registers count as its own
}

// OccupancyLimits says what stands between a function and more waves.
type OccupancyLimits struct {
	Wave, MaxWaves int
	// NextWaves is the next occupancy that whole workgroups can have. Unrounded is the
	// occupancy if part of one counted. Either is 0 if it is not known.
	NextWaves, Unrounded int
	// Next is all that must change for the next occupancy, and Lost for as many as the other side
	// has. Either may be empty for want of the function's attributes.
	Next, Lost []targets.Limit
}

// WavesPerEU is the resource of a limit that the function's attribute sets. Have is the
// most waves that it asks for.
const WavesPerEU targets.Resource = "amdgpu-waves-per-eu"

// PressureChange is the pressure on one kind of register, as the scheduler left it.
type PressureChange struct {
	Resource   targets.Resource
	Base, Head *PressureCurve // either may be nil
	Levels     []PressureLevel
	// Caveats say why the final code's count is not the peak.
	Caveats []string
	// Opcodes has those whose results hold more registers at one peak than at the other,
	// the largest difference first.
	Opcodes []OpcodePressure
}

// OpcodePressure is the registers that one opcode's results hold at each side's peak.
type OpcodePressure struct {
	Opcode     string
	Base, Head int
}

// PressureLevel is the most registers that allow some occupancy, or that may be used at all.
type PressureLevel struct {
	Registers int
	Waves     int // 0 for the budget
}

// PressureCurve is the pressure on one side.
type PressureCurve struct {
	Registers  []int // at each instruction
	Peak       int
	At         Instruction // the first with that pressure
	Live       []PeakValue // the kinds that grew most first
	Allocated  int         // registers in the final code; -1 at depth sched
	OverBudget int         // instructions at which the pressure is above the budget
}

// Instruction is one instruction of the scheduled code.
type Instruction struct {
	Number int    `json:"number"` // From 0, in the order of the text.
	Block  int    `json:"block"`
	Text   string `json:"text"`
	Source string `json:"source,omitempty"` // Its file and line, with debug information.
}

// PeakValue is a value that is live at a peak.
type PeakValue struct {
	Register   string      `json:"register"`
	Class      string      `json:"class"`
	Registers  int         `json:"registers"`
	Opcode     string      `json:"opcode"` // That of its definition, without the suffix of its encoding.
	Definition Instruction `json:"definition"`
}

// SpillCode counts the instructions of one kind at one depth of loops.
type SpillCode struct {
	Kind      string `json:"kind"`
	LoopDepth *int   `json:"loop_depth"` // It is unknown at depth `sched`.
	Base      int    `json:"base"`
	Head      int    `json:"head"`
}

// CodeDiff compares the final code, or at depth sched the MIR, without regard to which
// registers and labels it uses.
type CodeDiff struct {
	Lines     []DiffLine // none if that leaves no difference
	BaseLines int
	HeadLines int
	Telling   string // what the telling lines show, such as "the new spill code"
}

// DiffLine is a line of a unified diff.
type DiffLine struct {
	Mark       byte // ' ', '-', '+', or '@' for the start of a hunk, which has no text
	Text       string
	Base, Head int // the next line of each side, from 1
	// Telling marks a line that shows the change: new spill code, or a register beyond the limit.
	Telling bool
}

// Reproducer is a folder with the function, and the commands that measure it.
type Reproducer struct {
	Script string `json:"script"`
	Base   string `json:"base,omitempty"` // The base's command, if its engine is known.
	Head   string `json:"head,omitempty"`
}

// Figure returns a metric, and whether it was measured.
func (s *ExplainedSide) Figure(m engine.Metric) (int, bool) {
	value, known := s.Result.Values.Get(m)
	return int(value), known && s.Result.Status == engine.OK
}

// Figures returns a metric on both sides, and whether both measured it.
func (e *Explanation) Figures(m engine.Metric) (base, head int, known bool) {
	base, baseKnown := e.Base.Figure(m)
	head, headKnown := e.Head.Figure(m)
	return base, head, baseKnown && headKnown
}
