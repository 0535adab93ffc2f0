package cycles

import (
	"strings"

	"github.com/occubench/occubench/targets"
)

// Clock is [Estimate] for final code, which also waits where s_waitcnt and s_nop say so.
type Clock struct {
	latencies   Latencies
	storesCount bool // in vmcnt, as they do before gfx10
	now         int64
	readyAt     [len(files)][fileSize]int64 // by file and register
	vm, lgkm    []int64                     // when each access that a counter counts is done, the oldest first
}

// NewClock starts a function.
func NewClock(target targets.Target) *Clock {
	_, noWave32 := target.WithWave(32)
	return &Clock{latencies: LatenciesOf(target), storesCount: noWave32 != nil}
}

// Cycles is the estimate for the instructions so far.
func (c *Clock) Cycles() int64 { return c.now }

// Issue takes the next line of assembly, without its comment and outer spaces.
func (c *Clock) Issue(line string) {
	if line == "" || line[0] == '.' || line[len(line)-1] == ':' {
		return
	}
	opcode, operands, _ := strings.Cut(line, " ")
	latency, result := int32(1), true
	var counter *[]int64
	switch family, operation, _ := strings.Cut(opcode, "_"); family {
	case "v":
		latency = c.vectorLatency(operation)
	case "s":
		switch {
		case operation == "waitcnt":
			c.await(&c.vm, operands, "vmcnt(")
			c.await(&c.lgkm, operands, "lgkmcnt(")
		case operation == "nop":
			extra, _ := number(operands)
			c.now += int64(extra)
		case strings.HasPrefix(operation, "load") || strings.HasPrefix(operation, "buffer_load"):
			latency, counter = c.latencies.smem, &c.lgkm
		}
	case "ds":
		latency, counter, result = c.latencies.lds, &c.lgkm, containsAny(operation, "read", "load", "rtn", "permute", "swizzle")
	case "global", "flat", "scratch", "buffer", "tbuffer", "image":
		latency = c.latencies.vmem
		result = !strings.HasPrefix(operation, "store")
		if strings.HasPrefix(operation, "atomic") {
			result = containsAny(operands, " glc", " sc0", "_RETURN")
		}
		if result || c.storesCount {
			counter = &c.vm
		}
	}

	written, others, _ := strings.Cut(operands, ",")
	results := c.awaitRegisters(written)
	c.awaitRegisters(others)
	done := c.now + int64(latency)
	for i := 0; result && i < len(results); i++ {
		results[i] = done
	}
	if counter != nil {
		*counter = append(*counter, done)
	}
	c.now++
}

func (c *Clock) vectorLatency(operation string) int32 {
	switch stem, _, _ := strings.Cut(operation, "_"); {
	case isMatrixStem(stem):
		return c.latencies.matrix
	case isTranscendentalStem(stem):
		return c.latencies.transcendental
	}
	return c.latencies.valu
}

// await waits until a counter is down to what the operands allow, if they name it.
func (c *Clock) await(pending *[]int64, operands, counter string) {
	_, count, named := strings.Cut(operands, counter)
	for left, _ := number(count); named && len(*pending) > left; *pending = (*pending)[1:] {
		c.now = max(c.now, (*pending)[0])
	}
}

// awaitRegisters waits for each register such as v4 or s[0:3], and returns the last one's lanes.
func (c *Clock) awaitRegisters(operands string) (lanes []int64) {
	for i := range len(operands) {
		r, found := RegistersAt(operands, i)
		if !found {
			continue
		}
		lanes = c.readyAt[strings.IndexByte(files, r.File)][r.First : r.Last+1]
		for _, at := range lanes {
			c.now = max(c.now, at)
		}
	}
	return lanes
}
