package kernel

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash"
	"strconv"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/engine/internal/cycles"
	"github.com/occubench/occubench/engine/internal/live"
	"github.com/occubench/occubench/engine/internal/program"
	"github.com/occubench/occubench/internal/mir"
)

// Limits works out the budget of a machine function.
func (c Context) Limits(file *mir.File, f *mir.Function) (live.Limits, error) {
	c.Module = file.IR
	source := file.IR.Function(f.Name)
	target, attributes, err := c.Describe(source)
	if err != nil {
		return live.Limits{}, err
	}
	info, err := f.Info()
	attributes.LDS = max(0, info.LDSSize)
	limits := live.Limits{Target: target, Attributes: attributes, Budget: target.Budget(attributes), EntryPoint: source != nil && source.IsEntryPoint()}
	limits.Budget.SGPRs -= info.Reserved(mir.SGPRUnits, limits.Budget.SGPRs)
	limits.Budget.VGPRs -= info.Reserved(mir.VGPRUnits, limits.Budget.VGPRs)
	return limits, cmp.Or(err, CheckLDS(target, attributes))
}

// Namer gives the functions of a file, in turn, their names in results. Unnamed ones are
// numbered, as they are in assembly.
type Namer struct{ unnamed int }

// Name returns the name of the next function.
func (n *Namer) Name(f *mir.Function) string {
	if f.Name != "" {
		return f.Name
	}
	n.unnamed++
	return fmt.Sprint("__unnamed_", n.unnamed)
}

// Names returns the name in results of each function of a file.
func Names(file *mir.File) (names []string) {
	var namer Namer
	for _, f := range file.Functions {
		names = append(names, namer.Name(f))
	}
	return names
}

// Scheduled returns the result at depth sched. Its register counts are peaks of pressure,
// and unknown if that leaves some registers out.
func Scheduled(name string, f *mir.Function, limits live.Limits, code *program.Func, peak live.Pressure) engine.Function {
	result := engine.Function{Name: name, Status: engine.OK, CodeHash: hashBody(f)}
	result.Values.Set(engine.Conditions, 0)
	if limits.EntryPoint {
		result.Values.SetLaunch(limits.Attributes.Launch)
	}
	if code.Classless() > 0 {
		return result
	}
	result.Values.Set(engine.SGPRs, int64(peak[live.SGPRs]))
	result.Values.Set(engine.VGPRs, int64(peak[live.VGPRs]))
	result.Values.Set(engine.AGPRs, int64(peak[live.AGPRs]))
	result.Values.SetOccupancy(engine.Model{Target: limits.Target, Attributes: limits.Attributes, Depth: engine.Sched})
	result.Values.Set(engine.EstCycles, cycles.Estimate(code, limits.Target))
	return result
}

func hashBody(f *mir.Function) string {
	digest := sha256.New()
	const chunk = 8 << 10 // hashing a line at a time takes longer
	text := make([]byte, 0, 2*chunk)
	add := func(in *mir.Instr) {
		if in.IsDebug() {
			return
		}
		code := *in
		for n := len(code.Operands); n > 0 && code.Operands[n-1].Kind == mir.Annotation; n-- {
			code.Operands = code.Operands[:n-1]
		}
		text = append(code.Append(text), '\n')
		if len(text) > chunk {
			digest.Write(text)
			text = text[:0]
		}
	}
	for _, block := range f.Blocks {
		text = append(strconv.AppendInt(text, int64(block.Number), 10), '\n')
		for _, in := range block.Instrs {
			add(in)
			for _, inner := range in.Bundled() {
				add(inner)
			}
		}
	}
	digest.Write(text)
	return CodeHash(digest)
}

// CodeHash finishes the hash of a function's code.
func CodeHash(h hash.Hash) string { return hex.EncodeToString(h.Sum(nil)[:8]) }
