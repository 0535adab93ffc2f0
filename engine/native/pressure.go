package native

import (
	"fmt"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/engine/internal/input"
	"github.com/occubench/occubench/engine/internal/kernel"
	"github.com/occubench/occubench/engine/internal/live"
	"github.com/occubench/occubench/engine/internal/program"
	"github.com/occubench/occubench/targets"
)

// Pressure finds the peaks of register pressure in each function of a MIR file.
func Pressure(text []byte, opts engine.Options) ([]engine.Pressure, error) {
	file, err := input.ReadMIR(string(text), opts.Target, opts.Retarget)
	if err != nil {
		return nil, err
	}
	var list []engine.Pressure
	for i, name := range kernel.Names(file) {
		f := file.Functions[i]
		limits, err := kernel.Context{Target: opts.Target, Triple: file.IR.Triple}.Limits(file, f)
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", f.Line, err)
		}
		info := live.Analyse(program.Build(f))
		peak, where := info.Peak()
		p := engine.Pressure{Function: name, Occupancy: limits.Occupancy(peak), Uncounted: info.Func.Classless(), Peaks: [...]engine.Peak{
			live.SGPRs: {Metric: engine.SGPRs, Budget: limits.Budget.SGPRs},
			live.VGPRs: {Metric: engine.VGPRs, Budget: limits.Budget.VGPRs},
			live.AGPRs: {Metric: engine.AGPRs},
		}}
		if opts.Target.AGPRs() != targets.NoAGPRs {
			p.Peaks[live.AGPRs].Budget = limits.Budget.VGPRs
		}
		for file := range live.Files {
			if peak[file] > 0 {
				describePeak(&p.Peaks[file], info, file, where[file])
			}
		}
		list = append(list, p)
	}
	return list, nil
}

func describePeak(p *engine.Peak, info *live.Info, file live.File, where program.Place) {
	p.Block, p.Line, p.Instruction = where.Block.Number, int(where.Node().Line), where.Node().String()
	for _, v := range info.At(where) {
		if f := info.Func; live.FileOf(f.Regs[v.Reg]) == file {
			width := int(live.Width(v.Lanes))
			p.Registers += width
			p.Live = append(p.Live, engine.LiveValue{Register: f.Name(v.Reg), Class: f.ClassName(v.Reg), Registers: width})
		}
	}
}
