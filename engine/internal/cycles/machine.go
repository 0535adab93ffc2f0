package cycles

import "strings"

// class is a scheduling class: a set of instructions that share a latency on every processor.
type class uint8

const (
	scalarOp class = iota
	scalarFloat
	scalarTranscendental // v_s_exp_f32 and the like
	vectorOp
	conversion
	transcendental
	integerMultiply
	integer64
	divisionStep // v_div_scale_f32 and v_div_fmas_f32
	double
	doubleConversion
	doubleDivisionStep
	doubleTranscendental
	localAccess // LDS and scalar memory
	vectorAccess
	export
	barrier
	call
	matrixOp // its latency depends on its shape
	classCount
)

// machine is what llvm-mca 22 knows of a family of processors. The latencies are those
// that its -instruction-info prints.
type machine struct {
	generation int
	latency    [classCount]int32
	// inOrder marks the classes that write their results in program order among themselves.
	inOrder [classCount]bool
	// matrixPasses is how long a matrix instruction holds the matrix unit. It is nil
	// where llvm-mca takes it for any other vector instruction.
	matrixPasses func(shape matrixShape) int32
}

var (
	gcnMachine = machine{
		generation: 9,
		latency: [classCount]int32{
			scalarOp: 1, scalarFloat: 1, scalarTranscendental: 4,
			vectorOp: 1, conversion: 4, transcendental: 4, integerMultiply: 4, integer64: 2, divisionStep: 16,
			double: 8, doubleConversion: 4, doubleDivisionStep: 16, doubleTranscendental: 16,
			localAccess: 5, vectorAccess: 80, export: 4, barrier: 500, call: 100, matrixOp: 1,
		},
		matrixPasses: gfx908Passes,
	}
	rdnaMachine = machine{
		generation: 10,
		latency: [classCount]int32{
			scalarOp: 2, scalarFloat: 4, scalarTranscendental: 7,
			vectorOp: 5, conversion: 5, transcendental: 10, integerMultiply: 8, integer64: 6, divisionStep: 5,
			double: 22, doubleConversion: 22, doubleDivisionStep: 22, doubleTranscendental: 24,
			localAccess: 20, vectorAccess: 320, export: 16, barrier: 2000, call: 100, matrixOp: 5,
		},
	}
)

// machineOf returns the model of a processor. One that is newer than all of these gets
// the model of its generation, or else that of gfx12.
func machineOf(processor string) machine {
	version, numbered := strings.CutPrefix(processor, "gfx")
	switch {
	case version == "90a":
		return cdnaMachine()
	case hasAnyPrefix(version, "94", "9-4", "95"):
		m := cdnaMachine()
		m.matrixPasses = gfx942Passes
		if strings.HasPrefix(version, "95") {
			m.matrixPasses = gfx950Passes
		}
		for _, c := range []class{integerMultiply, integer64, divisionStep, double, doubleConversion, doubleDivisionStep, doubleTranscendental} {
			m.inOrder[c] = true
		}
		return m
	case !numbered || hasAnyPrefix(version, "6", "7", "8", "9"):
		return gcnMachine
	case strings.HasPrefix(version, "10"):
		return rdnaMachine
	case strings.HasPrefix(version, "11"):
		m := rdnaMachine
		m.generation = 11
		m.setDoubles(38, 40)
		return m
	case hasAnyPrefix(version, "125", "12-5"):
		m := gfx12Machine()
		m.setDoubles(32, 38)
		m.latency[transcendental] = 7
		m.latency[scalarTranscendental] = 8
		m.latency[integerMultiply] = 11
		m.latency[integer64] = 7
		m.matrixPasses = gfx1250Passes
		return m
	}
	return gfx12Machine()
}

func cdnaMachine() machine {
	m := gcnMachine
	m.setDoubles(1, 4)
	m.latency[integerMultiply] = 1
	m.latency[integer64] = 1
	m.latency[divisionStep] = 1
	return m
}

func gfx12Machine() machine {
	m := rdnaMachine
	m.generation = 12
	m.setDoubles(38, 40)
	for c := range m.inOrder {
		m.inOrder[c] = true
	}
	return m
}

func (m *machine) setDoubles(arithmetic, transcendental int32) {
	m.latency[double] = arithmetic
	m.latency[doubleConversion] = arithmetic
	m.latency[doubleDivisionStep] = arithmetic
	m.latency[doubleTranscendental] = transcendental
}

// matrixShape is what the name of a matrix instruction says: v_mfma_f32_32x32x8_f16 has
// 32 rows, a depth of 8 and inputs of "_f16".
type matrixShape struct {
	rows, depth int
	inputs      string
	double      bool
}

func shapeOf(opcode string) matrixShape {
	shape := matrixShape{double: strings.Contains(opcode, "f64")}
	before, after, _ := strings.Cut(opcode, "x")
	shape.rows, _ = number(before[strings.LastIndexByte(before, '_')+1:])
	_, after, _ = strings.Cut(after, "x")
	shape.depth, shape.inputs = number(after)
	return shape
}

func gfx908Passes(shape matrixShape) int32 {
	if shape.double && shape.rows == 4 {
		return 4
	}
	return int32(min(max(shape.rows/2, 2), 16))
}

// gfx942Passes halves the time of the deep shapes, which are those of narrow inputs in one block.
func gfx942Passes(shape matrixShape) int32 {
	deep := shape.rows >= 16 && (shape.depth >= 8 || shape.inputs == "_xf32")
	if deep {
		return gfx908Passes(shape) / 2
	}
	return gfx908Passes(shape)
}

func gfx950Passes(shape matrixShape) int32 {
	if shape.double && shape.rows == 16 {
		return 16
	}
	return gfx942Passes(shape)
}

func gfx1250Passes(shape matrixShape) int32 {
	if hasAnyPrefix(shape.inputs, "_iu", "_f32", "_f8f6f4", "_f4") {
		return 16
	}
	return 8
}
