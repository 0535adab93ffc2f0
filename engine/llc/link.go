package llc

// llc forgets in MIR which registers each callee changes; package roundtrip says what that costs.
// Here it is asked again. The callees that call nothing are finished first, and their calls linked,
// then their callers, and so on: one process for each level of the call graph. Finishing is
// deterministic, so a callee changes the same registers when the whole file is finished.

import (
	"context"
	"crypto/sha256"
	"maps"
	"slices"
	"sync"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/engine/internal/input"
	"github.com/occubench/occubench/engine/internal/roundtrip"
	"github.com/occubench/occubench/internal/mir"
)

// Linking returns the same engine for the MIR of one module, whose calls it links before it
// finishes them. It remembers the callees that it has seen.
func (e *Engine) Linking() *Engine {
	other := *e
	other.clobbers = &sync.Map{}
	return &other
}

// Links reports whether the engine is from [Engine.Linking].
func (e *Engine) Links() bool { return e.clobbers != nil }

// Clobbers returns the registers that each callee in some MIR changes once it is finished. It
// returns none unless the engine links. What is wrong with the file is an error here.
func (e *Engine) Clobbers(ctx context.Context, in engine.Input, opts engine.Options) (found roundtrip.Clobbers, err error) {
	err = e.withJob(ctx, in, opts, func(j *job) (err error) {
		found, err = j.link()
		return err
	})
	return found, err
}

// link edits the job's MIR, and returns what it wrote into the calls.
func (j *job) link() (roundtrip.Clobbers, error) {
	if !j.Links() || j.machine == nil {
		return nil, nil
	}
	calls := roundtrip.FindCalls(j.machine)
	all := roundtrip.Clobbers{}
	for _, level := range calls.Levels() {
		calls.SkipSaving(level)
		found, err := j.finishCallees(level)
		if err != nil {
			return nil, err
		}
		calls.Link(found)
		maps.Copy(all, found)
	}
	if len(all) == 0 {
		return nil, nil
	}
	return all, j.setInput(string(j.machine.Append(nil)))
}

// finishCallees returns nothing if the engine's flags turn IPRA off.
func (j *job) finishCallees(callees []*mir.Function) (roundtrip.Clobbers, error) {
	var functions []byte
	for _, f := range callees {
		functions = f.Append(functions)
	}
	key := sha256.Sum256(append([]byte(j.identity.Command), functions...))
	if known, ok := j.clobbers.Load(key); ok {
		return known.(roundtrip.Clobbers), nil
	}
	callee := *j
	callee.path += ".callees.mir"
	if err := callee.setInput(withOnlyCodeOf(j.machine, callees)); err != nil {
		return nil, err
	}
	out, err := callee.run("-start-before="+schedulerPass, "-print-regusage")
	if err != nil {
		return nil, err
	}
	printed, found := roundtrip.ReadClobbers(out.Stderr), roundtrip.Clobbers{}
	for _, f := range callees {
		if registers, listed := printed[f.Name]; listed {
			found[f.Name] = registers
		} else if len(printed) > 0 {
			return nil, input.CutShort("llc's standard error", "it lacks the registers of "+f.Name)
		}
	}
	j.clobbers.Store(key, found)
	return found, nil
}

// withOnlyCodeOf gives all other functions a body of one instruction. They cannot be left out:
// llc lists no registers for a function without callers, and may crash on one without blocks.
func withOnlyCodeOf(file *mir.File, kept []*mir.Function) string {
	text := []byte(file.Preamble)
	for _, f := range file.Functions {
		if !slices.Contains(kept, f) {
			f = stubFor(f)
		}
		text = f.Append(text)
	}
	return string(text)
}

// stubFor keeps machineFunctionInfo, without which llc crashes on setting up a frame pointer.
func stubFor(f *mir.Function) *mir.Function {
	stub := *f
	stub.Fields = slices.DeleteFunc(slices.Clone(f.Fields), func(field mir.Field) bool {
		return field.Key != "name" && field.Key != "machineFunctionInfo"
	})
	stub.Fields = append(stub.Fields, mir.Field{Text: "tracksRegLiveness: true\nbody: |\n  bb.0:\n    S_ENDPGM 0\n"})
	return &stub
}
