package engine

// Metric identifies one measured quantity.
type Metric int

const (
	Occupancy Metric = iota
	ReportedOccupancy
	VGPRs
	AGPRs
	SGPRs
	VGPRSpills
	SGPRSpills
	Remats
	ScratchBytes
	LDSBytes
	CodeBytes
	EstCycles    // for one wave to issue each instruction once: a static figure, not a timing
	LLVMSchedule // 1 if the native engine kept LLVM's own schedule; otherwise 0 at --effort=max, and unknown
	VGPRBound    // at --effort=max, the VGPRs that every order needs, where registers limit occupancy
	CompileMillis
	PeakMemoryKiB

	Workgroup       // the exact size, where it is known
	DynamicLDSBytes // asked for at launch; unknown where there is some and its size is not known
	DynamicStack    // 1 where ScratchBytes is only a floor
	Instructions    // in the final code
	LoopSpills      // spill stores and reloads inside loops
	LoopCopies      // moves between registers inside loops, AGPR reads and writes among them
	LoopCycles      // for one trip of the hottest loop; unknown without a loop
	// OccupancyIsCeiling is 1 where LDS of unknown size may leave fewer waves than Occupancy.
	OccupancyIsCeiling

	// These split Instructions by kind.
	VALUInstructions
	SALUInstructions
	MatrixInstructions
	MemoryInstructions
	LDSInstructions
	WaitInstructions

	// Conditions packs all that occupancy depends on, besides the figures above. See [Values.OccupancyUnder].
	Conditions
	metricCount
)

// Direction says which way a metric improves. A difference times its metric's
// direction is positive for a gain.
type Direction int

const (
	LowerIsBetter  Direction = -1
	Neutral        Direction = 0
	HigherIsBetter Direction = 1
)

// Gate says when a worsening of a metric is a regression.
type Gate int

const (
	NoGate       Gate = iota
	FunctionGate      // in any one function
	ShiftGate         // as a significant shift across the corpus
	LoopGate          // in any one function, if it is large and buys no wave
)

// Role says where a metric is shown.
type Role int

const (
	Figure Role = iota // everywhere: it is compared, totalled and followed over time
	Mark               // as true or false; it says how to read a figure
	Part               // in JSON and explanations, as a part of Instructions
	Hidden             // nowhere
)

// MetricInfo declares a metric.
type MetricInfo struct {
	Name      string // its column in every output, and in the database
	Direction Direction
	Gate      Gate
	Role      Role
	Relative  bool // seldom zero, so that ratios make sense
	Noisy     bool // differs from one measurement to the next; taken per file
}

var metricTable = [metricCount]MetricInfo{
	Occupancy:         {Name: "occupancy", Direction: HigherIsBetter, Gate: FunctionGate, Relative: true},
	ReportedOccupancy: {Name: "reported_occupancy", Relative: true}, // its formula depends on the LLVM version
	VGPRs:             {Name: "vgprs", Direction: LowerIsBetter, Gate: ShiftGate, Relative: true},
	AGPRs:             {Name: "agprs", Direction: LowerIsBetter},
	SGPRs:             {Name: "sgprs", Direction: LowerIsBetter, Relative: true},
	VGPRSpills:        {Name: "vgpr_spills", Direction: LowerIsBetter, Gate: FunctionGate},
	SGPRSpills:        {Name: "sgpr_spills", Direction: LowerIsBetter, Gate: FunctionGate},
	Remats:            {Name: "remats"}, // they are how spills are avoided
	ScratchBytes:      {Name: "scratch_bytes", Direction: LowerIsBetter, Gate: FunctionGate},
	LDSBytes:          {Name: "lds_bytes", Direction: LowerIsBetter},
	CodeBytes:         {Name: "code_bytes", Direction: LowerIsBetter, Gate: ShiftGate, Relative: true},
	EstCycles:         {Name: "est_cycles", Direction: LowerIsBetter, Relative: true},
	LLVMSchedule:      {Name: "llvm_schedule"},
	VGPRBound:         {Name: "vgpr_bound"},
	CompileMillis:     {Name: "compile_ms", Direction: LowerIsBetter, Relative: true, Noisy: true},
	PeakMemoryKiB:     {Name: "peak_memory_kib", Direction: LowerIsBetter, Relative: true, Noisy: true},

	Workgroup:          {Name: "workgroup"},
	DynamicLDSBytes:    {Name: "dynamic_lds_bytes", Direction: LowerIsBetter},
	DynamicStack:       {Name: "dynamic_stack", Role: Mark},
	Instructions:       {Name: "instructions", Direction: LowerIsBetter, Relative: true},
	LoopSpills:         {Name: "loop_spills", Direction: LowerIsBetter, Gate: FunctionGate},
	LoopCopies:         {Name: "loop_copies", Direction: LowerIsBetter, Gate: LoopGate},
	LoopCycles:         {Name: "loop_cycles", Direction: LowerIsBetter, Gate: LoopGate, Relative: true},
	OccupancyIsCeiling: {Name: "occupancy_is_ceiling", Role: Mark},
	VALUInstructions:   {Name: "valu_instructions", Role: Part},
	SALUInstructions:   {Name: "salu_instructions", Role: Part},
	MatrixInstructions: {Name: "matrix_instructions", Role: Part},
	MemoryInstructions: {Name: "memory_instructions", Role: Part},
	LDSInstructions:    {Name: "lds_instructions", Role: Part},
	WaitInstructions:   {Name: "wait_instructions", Role: Part},
	Conditions:         {Name: "conditions", Role: Hidden},
}

// Info returns the metric's declaration.
func (m Metric) Info() MetricInfo { return metricTable[m] }

// String returns the metric's name.
func (m Metric) String() string { return metricTable[m].Name }

// MetricNamed returns the figure with this name, and whether there is one.
func MetricNamed(name string) (Metric, bool) {
	for m := range metricCount {
		if metricTable[m].Name == name && metricTable[m].Role == Figure {
			return m, true
		}
	}
	return 0, false
}

// ExactMetrics lists the figures that repeat exactly.
func ExactMetrics() []Metric {
	return metricsWhere(func(m MetricInfo) bool { return !m.Noisy && m.Role == Figure })
}

// FunctionMetrics lists all that a function's result can hold: the exact figures, and the metrics of other roles.
func FunctionMetrics() []Metric { return metricsWhere(func(m MetricInfo) bool { return !m.Noisy }) }

// NoisyMetrics lists those that are taken per file.
func NoisyMetrics() []Metric { return metricsWhere(func(m MetricInfo) bool { return m.Noisy }) }

func metricsWhere(wanted func(MetricInfo) bool) []Metric {
	var list []Metric
	for m := range metricCount {
		if wanted(metricTable[m]) {
			list = append(list, m)
		}
	}
	return list
}
