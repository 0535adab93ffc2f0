// Package engine defines what a scheduling engine is, and what it measures.
package engine

import (
	"context"
	"strings"
	"time"

	"github.com/occubench/occubench/targets"
)

// Engine measures one file at a time. It is safe for concurrent use.
type Engine interface {
	Identity() Identity
	// Measure returns at least one function. Whatever goes wrong with the file is
	// a result; an error means that the run cannot go on, or that ctx has ended.
	Measure(ctx context.Context, in Input, opts Options) (Result, error)
}

// CostlyTimer is an engine that cannot always be timed while it measures.
type CostlyTimer interface {
	// TimingTakesProcess reports whether even one timing takes a further process for each file.
	TimingTakesProcess(Options) bool
}

// Identity tells one engine from another.
type Identity struct {
	Command     string // as the user wrote it
	Version     string // for people, such as "LLVM 22.1.8"
	Fingerprint string // covers the flags, the executable and its LLVM libraries
	// Opaque marks a wrapper, which can change while its fingerprint stays the same.
	Opaque bool
	// RoundTrip marks an engine that writes IR out as MIR and reads it back, which by
	// itself changes some figures.
	RoundTrip bool
}

// Format is the language of an input.
type Format string

const (
	IR      Format = "ir"
	Bitcode Format = "bitcode"
	MIR     Format = "mir"
)

// Input is one uncompressed file. Text is UTF-8 with LF line ends and no BOM.
type Input struct {
	Name    string // results must not depend on it, since they are cached by content
	Format  Format
	Content []byte
	// Launches say how its kernels are started. Where several select one kernel, each
	// overrides what it states of those before it.
	Launches []Launch
}

// Depth says how far down the compiler a measurement goes.
type Depth string

const (
	Full  Depth = "full"  // through the register allocator, to the final code
	Sched Depth = "sched" // to the end of scheduling
)

// Options says how to measure.
type Options struct {
	Target   targets.Target
	Depth    Depth
	Retarget bool          // drop the processor that the input is pinned to
	Remats   bool          // count rematerializations
	Listings bool          // keep what explaining a change takes
	Timings  int           // how many times to take compile time and peak memory
	Timeout  time.Duration // per process; 0 for none
	Memory   int64         // bytes of address space per process; 0 for no limit
}

// BuiltCommand names the engine that compiles nothing, and reads figures from finished code.
const BuiltCommand = "built"

// Built reports whether this is that engine, with any flags.
func (i Identity) Built() bool { return IsBuilt(i.Command) }

// IsBuilt is [Identity.Built] for an engine that is not open yet.
func IsBuilt(command string) bool {
	name, _, _ := strings.Cut(strings.TrimSpace(command), " ")
	return name == BuiltCommand
}
