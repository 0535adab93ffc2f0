package llc

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/engine/internal/input"
	"github.com/occubench/occubench/engine/internal/kernel"
	"github.com/occubench/occubench/internal/ir"
	"github.com/occubench/occubench/internal/process"
	"github.com/occubench/occubench/targets"
)

// readAssembly takes each function's figures from the final code.
func (j *job) readAssembly(out process.Outcome) ([]measured, error) {
	asm := parseAssemblyFor(&j.opts.Target, out.Stdout, j.opts.Listings)
	target := j.opts.Target
	if asm.processor != "" && !target.Is(asm.processor) && !strings.HasPrefix(target.Name(), "generic") {
		return nil, input.Failure("llc compiled for %s, not for %s", asm.processor, target.Name())
	}
	j.statedTriple = asm.triple
	bySymbol := map[string]*ir.Function{}
	for _, f := range j.module.Functions {
		bySymbol[cmp.Or(f.Name, f.Symbol)] = f
	}
	symbols := newResolver(target, asm.symbols, !target.Known() && strings.Contains(out.Stdout, "\n; AccumOffset: "))
	remarks := readRemarks(out.Stderr)
	byStage := j.palFeatures(out.Stdout)

	var functions []measured
	for _, code := range asm.functions {
		if code.symbol == "" {
			return nil, input.Failure("llc's assembly does not name its functions; it must run with -asm-verbose")
		}
		name := ir.SymbolName(code.symbol)
		f := measured{Function: engine.Function{Name: cmp.Or(name, code.label), Status: engine.OK, CodeHash: code.codeHash}, llcName: name}
		f.Values = code.counted
		source := bySymbol[cmp.Or(name, code.symbol)]
		code.features = statedFeatures(code, symbols)
		if source != nil {
			code.features += byStage[kernel.PALStage(source.CallingConv)]
		}
		remark := remarks.take(name, code)
		j.markDynamicStack(&f.Values, code, source, symbols, remark.dynamicStack)
		err := cmp.Or(
			j.checkEntryPoint(code, source),
			readFigures(&f.Values, code, symbols),
			j.setSpills(&f.Values, code, remark),
			j.context(code.features).SetOccupancy(&f.Values, source, code.entryPoint),
		)
		j.settleLoopSpills(&f.Values, code, source)
		if err != nil {
			f.Function = failedFunction(f.Name, err.Error()).Function
			f.outputMissing = errors.Is(err, errNoRemarks) || len(code.figures) == 0
		} else if j.opts.Listings {
			lds, _ := f.Values.Get(engine.LDSBytes)
			f.listing = j.context(code.features).Listing(f.Name, source, int(lds))
			f.listing.Code = code.text
		}
		functions = append(functions, f)
	}
	return functions, nil
}

// checkEntryPoint catches hand-written MIR that is an entry point by its header but
// not by its IR. For that, llc prints zeros, or the figures of the kernel before it.
func (j *job) checkEntryPoint(code *asmFunction, source *ir.Function) error {
	if code.entryPoint && j.machine != nil && (source == nil || source.CallingConv == "") {
		return errors.New("llc counts no registers for a function with isEntryFunction that its IR does not define as a kernel or shader; add that, or use --depth sched")
	}
	return nil
}

// figureKeys says under which key each metric stands in a function's comments.
var figureKeys = []struct {
	metric     engine.Metric
	key, older string
	entryOnly  bool
}{
	{metric: engine.VGPRs, key: "NumVgprs"},
	{metric: engine.AGPRs, key: "NumAgprs"},
	{metric: engine.SGPRs, key: "TotalNumSgprs", older: "NumSgprs"},
	{metric: engine.ScratchBytes, key: "ScratchSize"},
	{metric: engine.CodeBytes, key: "codeLenInByte"},
	{metric: engine.LDSBytes, key: "LDSByteSize", entryOnly: true},
	{metric: engine.ReportedOccupancy, key: "Occupancy", entryOnly: true},
}

func readFigures(values *engine.Values, code *asmFunction, symbols *resolver) error {
	for _, figure := range figureKeys {
		text := cmp.Or(code.figures[figure.key], code.figures[figure.older])
		switch {
		case figure.entryOnly && !code.entryPoint:
			continue
		case text == "" && figure.metric == engine.AGPRs && symbols.target.AGPRs() == targets.NoAGPRs:
			text = "0"
		case text == "":
			return fmt.Errorf("llc did not print this function's %s", figure.key)
		}
		value, err := symbols.evaluate(text)
		if err != nil {
			return fmt.Errorf("cannot resolve %s, which llc printed as %.80q: %w", figure.key, text, err)
		}
		values.Set(figure.metric, value)
	}
	return nil
}

var errNoRemarks = errors.New("llc did not report this function's spills; a wrapper must pass all of standard error on")

// setSpills takes an entry point's spills from its remark, and an ordinary function's from Mesa's
// configuration. Without that, its VGPR spills are counted in its code, and its SGPR spills unknown.
func (j *job) setSpills(values *engine.Values, code *asmFunction, remark resourceRemark) error {
	if code.entryPoint {
		if !remark.whole {
			return errNoRemarks
		}
		values.Set(engine.SGPRSpills, remark.sgprSpills)
		values.Set(engine.VGPRSpills, remark.vgprSpills)
		return nil
	}
	if sgprs, known := code.configValue("4"); known {
		values.Set(engine.SGPRSpills, sgprs)
	}
	vgprs, known := code.configValue("8")
	if !known {
		vgprs, known = countVGPRSpills(code.raw, j.opts.Target, j.major)
	}
	if known {
		values.Set(engine.VGPRSpills, vgprs)
	}
	return nil
}
