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
func Pressure(text []byte, opts engine.Options, launches ...engine.Launch) ([]engine.Pressure, error) {
	file, err := input.ReadMIR(string(text), opts.Target, opts.Retarget)
	if err != nil {
		return nil, err
	}
	if err := input.CheckLaunchFile(file.IR, launches, opts); err != nil {
		return nil, err
	}
	var list []engine.Pressure
	for i, name := range kernel.Names(file) {
		f := file.Functions[i]
		limits, err := kernel.Context{Target: opts.Target, Triple: file.IR.Triple, Launches: launches}.Limits(file, f)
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
		describeLimits(&p, limits, peak)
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

func describeLimits(p *engine.Pressure, limits live.Limits, peak live.Pressure) {
	target, a := limits.Target, limits.Attributes
	u := target.KernelUsage(a, int(peak[live.VGPRs]), int(peak[live.AGPRs]), int(peak[live.SGPRs]))
	p.Launch, p.Unrounded = a.Launch, p.Occupancy
	if u.Workgroup.IsExact() { // also for an ordinary function, which has no launch
		p.Launch.Workgroup = u.Workgroup.Max
	}
	if target.Occupancy(u) == p.Occupancy {
		p.Limits, p.Unrounded = target.Limits(u), target.UnroundedOccupancy(u)
	}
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
