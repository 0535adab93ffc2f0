package engine

// Pressure is the register pressure of one function.
type Pressure struct {
	Function  string
	Occupancy int     // that the peaks allow
	Uncounted int     // registers of no known class, such as generic ones, which the peaks leave out
	Peaks     [3]Peak // of SGPRs, VGPRs and AGPRs
}

// Peak is the highest pressure in one register file, and where it is first reached.
type Peak struct {
	Metric      Metric // SGPRs, VGPRs or AGPRs
	Registers   int
	Budget      int
	Block, Line int // these and the rest are set only if Registers is not 0
	Instruction string
	Live        []LiveValue
}

// LiveValue is a virtual register that counts towards a peak.
type LiveValue struct {
	Register  string
	Class     string
	Registers int // its live 32-bit lanes
}
