package engine

import "github.com/occubench/occubench/targets"

// Pressure is the register pressure of one function.
type Pressure struct {
	Function  string
	Occupancy int     // that the peaks allow
	Uncounted int     // registers of no known class, such as generic ones, which the peaks leave out
	Peaks     [3]Peak // of SGPRs, VGPRs and AGPRs
	Launch    targets.Launch
	Limits    []targets.Limit // what stands in the way of more waves; none for a limit that an attribute sets
	// Unrounded is the occupancy if part of a workgroup counted.
	Unrounded int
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

// Profile is the register pressure along a function, in the order of its text.
type Profile struct {
	Steps []Step
	// Live lists the values that count towards the pressure at a step.
	Live func(step int) []Held
}

// Step is one instruction, and the pressure at it.
type Step struct {
	Block               int
	Instruction         string // as the listing has it
	SGPRs, VGPRs, AGPRs int
}

// Held is a value that is live at some step.
type Held struct {
	LiveValue
	File       Metric // SGPRs, VGPRs or AGPRs
	Definition int    // the last step up to that one that writes it, or else the first after it
}
