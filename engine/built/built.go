// Package built is the engine that compiles nothing. It reads the figures of kernels from finished
// code: assembly, code objects, offload bundles, and the host objects, archives, libraries and programs
// that hold them. docs/built.md says what can be had from each.
//
// Reading has two steps. [Read] lists a file's kernels with what their metadata says, which is quick.
// [Engine.ReadCode] then goes through the instructions of those that are wanted, which for a code
// object takes llvm-objdump, and is slow.
package built

import (
	"cmp"
	"context"
	"crypto/sha256"
	"flag"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/kballard/go-shellquote"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/targets"
)

// NoObjdump is the value of --objdump that leaves code objects undisassembled.
const NoObjdump = "none"

// Engine reads built code.
type Engine struct {
	identity engine.Identity
	objdump  string // its path; empty for none
	declined bool   // the user asked for none
}

// Open takes "built", perhaps followed by --objdump=PROGRAM. Without that, it uses the newest
// llvm-objdump that is installed, if there is one.
func Open(ctx context.Context, command string, timeout time.Duration) (*Engine, error) {
	words, err := shellquote.Split(command)
	if err != nil || len(words) == 0 {
		return nil, fmt.Errorf("cannot read the engine %q", command)
	}
	flags := flag.NewFlagSet(engine.BuiltCommand, flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	chosen := flags.String("objdump", "", "")
	if err := flags.Parse(words[1:]); err != nil || flags.NArg() > 0 {
		return nil, fmt.Errorf("cannot use the engine %q: its only flag is --objdump=PROGRAM, or --objdump=%s", command, NoObjdump)
	}
	tool, err := findObjdump(ctx, *chosen, timeout)
	if err != nil {
		return nil, err
	}
	version := "without llvm-objdump"
	if tool.path != "" {
		version = "with llvm-objdump " + tool.version
	}
	fingerprint := fmt.Sprintf("%x", sha256.Sum256([]byte(engine.BuiltCommand+"\n"+tool.about)))
	return &Engine{engine.Identity{Command: command, Version: version, Fingerprint: fingerprint}, tool.path, *chosen == NoObjdump}, nil
}

// Identity implements [engine.Engine].
func (e *Engine) Identity() engine.Identity { return e.identity }

// Disassembles reports whether the engine has an llvm-objdump.
func (e *Engine) Disassembles() bool { return e.objdump != "" }

// LacksObjdump reports whether it has none because none is installed, and not by choice.
func (e *Engine) LacksObjdump() bool { return e.objdump == "" && !e.declined }

// Measure implements [engine.Engine] for a file that is in memory. It gives the kernels whose target
// opts.Target selects. It fails if two of them have one name, since a result cannot hold both.
func (e *Engine) Measure(ctx context.Context, in engine.Input, opts engine.Options) (engine.Result, error) {
	file := inMemory(in.Content)
	contents := Read(ctx, in.Name, file, func(id string) bool { return targets.Selects(opts.Target.ID(), id) })
	if len(contents.Problems) > 0 {
		return engine.FileResult(contents.Problems[0].Status, contents.Problems[0].Reason), ctx.Err()
	}
	kernels := contents.Kernels
	slices.SortStableFunc(kernels, func(a, b *Kernel) int { return cmp.Compare(a.Name, b.Name) })
	kernels = slices.CompactFunc(kernels, func(a, b *Kernel) bool { return a.Identity() == b.Identity() })
	if len(kernels) == 0 {
		return engine.FileResult(engine.Skipped, "it has no kernel for "+opts.Target.ID()), ctx.Err()
	}
	for i := 1; i < len(kernels); i++ {
		if kernels[i].Name == kernels[i-1].Name {
			return engine.FileResult(engine.Failed, fmt.Sprintf("it has different kernels named %.200s", kernels[i].Name)), nil
		}
	}
	var result engine.Result
	code := map[*Kernel]string{}
	for _, unit := range ByUnit(kernels) {
		trouble, err := e.ReadCode(ctx, file, unit, opts, func(k *Kernel, text string) { code[k] = text })
		if err != nil {
			return result, err
		}
		result.Partial = result.Partial || trouble != ""
	}
	for _, k := range kernels {
		f, listing := k.Launched(in.Launches)
		result.Functions = append(result.Functions, f)
		if opts.Listings && f.Status == engine.OK {
			listing.Code = code[k]
			result.Listings = append(result.Listings, listing)
		}
	}
	return result, nil
}
