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
	LLVMSchedule // at --effort=max, 1 if the schedule that was kept is LLVM's own, else 0
	VGPRBound    // at --effort=max, the VGPRs that every order needs, where registers limit occupancy
	CompileMillis
	PeakMemoryKiB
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
)

// MetricInfo declares a metric.
type MetricInfo struct {
	Name      string // its column in every output, and in the database
	Direction Direction
	Gate      Gate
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
}

// Info returns the metric's declaration.
func (m Metric) Info() MetricInfo { return metricTable[m] }

// String returns the metric's name.
func (m Metric) String() string { return metricTable[m].Name }

// MetricNamed returns the metric with this name, and whether there is one.
func MetricNamed(name string) (Metric, bool) {
	for m := range metricCount {
		if metricTable[m].Name == name {
			return m, true
		}
	}
	return 0, false
}

// ExactMetrics lists the metrics that repeat exactly. New ones go last, since history
// stores them by position.
func ExactMetrics() []Metric { return metricsWhere(false) }

// NoisyMetrics lists the other metrics.
func NoisyMetrics() []Metric { return metricsWhere(true) }

func metricsWhere(noisy bool) []Metric {
	var list []Metric
	for m := range metricCount {
		if metricTable[m].Noisy == noisy {
			list = append(list, m)
		}
	}
	return list
}

// Values holds a number for each metric that is known. The zero Values knows none.
type Values struct {
	known  uint32
	values [metricCount]int64
}

// Get returns the metric's value, and whether it is known.
func (v Values) Get(m Metric) (int64, bool) { return v.values[m], v.known&(1<<m) != 0 }

// Set makes the metric known.
func (v *Values) Set(m Metric, value int64) {
	v.known |= 1 << m
	v.values[m] = value
}
