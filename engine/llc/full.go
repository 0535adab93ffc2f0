package llc

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/engine/internal/input"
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
	bySymbol := map[string]*ir.Function{}
	for _, f := range j.module.Functions {
		bySymbol[cmp.Or(f.Name, f.Symbol)] = f
	}
	symbols := &resolver{target: target, symbols: asm.symbols, values: map[string]int64{}}
	remarks := readSpillRemarks(out.Stderr)

	var functions []measured
	for _, code := range asm.functions {
		if code.symbol == "" {
			return nil, input.Failure("llc's assembly does not name its functions; it must run with -asm-verbose")
		}
		name := ir.SymbolName(code.symbol)
		f := measured{Function: engine.Function{Name: cmp.Or(name, code.label), Status: engine.OK, CodeHash: code.codeHash}, llcName: name}
		f.Values.Set(engine.EstCycles, code.cycles)
		source := bySymbol[cmp.Or(name, code.symbol)]
		err := cmp.Or(
			j.checkEntryPoint(code, source),
			readFigures(&f.Values, code, symbols),
			setSpills(&f.Values, code, remarks, name),
			j.context(code.features).SetOccupancy(&f.Values, source, code.entryPoint),
		)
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

type spills struct{ sgpr, vgpr int64 }

// readSpillRemarks lists the spills under each name, in order: only unnamed
// functions share one.
func readSpillRemarks(stderr string) map[string][]spills {
	byName := map[string][]spills{}
	var name string
	var current spills
	for line := range strings.Lines(stderr) {
		if !strings.HasPrefix(line, "remark: ") {
			continue
		}
		line = strings.TrimRight(line, "\r\n")
		if _, rest, ok := strings.Cut(line, ": Function Name: "); ok {
			name = rest
		} else if _, rest, ok := strings.Cut(line, "  SGPRs Spill: "); ok {
			current.sgpr, _ = strconv.ParseInt(rest, 10, 64)
		} else if _, rest, ok := strings.Cut(line, "  VGPRs Spill: "); ok {
			current.vgpr, _ = strconv.ParseInt(rest, 10, 64)
			byName[name] = append(byName[name], current)
		}
	}
	return byName
}

var errNoRemarks = errors.New("llc did not report this function's spills; a wrapper must pass all of standard error on")

// setSpills leaves the spills of an ordinary function unknown, unless Mesa's
// configuration has them. The zeros that llc 15 and 16 remark for it mean nothing.
func setSpills(values *engine.Values, code *asmFunction, remarks map[string][]spills, name string) error {
	name, _, _ = strings.Cut(name, "\n") // as far as a remark's line goes
	var found spills
	if code.entryPoint {
		if len(remarks[name]) == 0 {
			return errNoRemarks
		}
		found, remarks[name] = remarks[name][0], remarks[name][1:]
	} else {
		var hasSGPR, hasVGPR bool
		found.sgpr, hasSGPR = code.configValue("4")
		found.vgpr, hasVGPR = code.configValue("8")
		if !hasSGPR || !hasVGPR {
			return nil
		}
	}
	values.Set(engine.SGPRSpills, found.sgpr)
	values.Set(engine.VGPRSpills, found.vgpr)
	return nil
}
