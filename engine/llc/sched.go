package llc

import (
	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/engine/internal/input"
	"github.com/occubench/occubench/engine/internal/kernel"
	"github.com/occubench/occubench/engine/internal/live"
	"github.com/occubench/occubench/engine/internal/program"
	"github.com/occubench/occubench/internal/mir"
	"github.com/occubench/occubench/internal/process"
)

// readScheduled takes each function's figures from the MIR that the scheduler left.
func (j *job) readScheduled(out process.Outcome) ([]measured, error) {
	file, err := mir.Parse("llc's output", out.Stdout)
	if err != nil {
		return nil, input.Failure("%v", err)
	}
	j.statedTriple = file.IR.Triple
	var functions []measured
	for i, name := range kernel.Names(file) {
		scheduled := file.Functions[i]
		limits, err := j.context("").Limits(file, scheduled)
		if err != nil {
			failed := failedFunction(name, err.Error())
			failed.llcName = scheduled.Name
			functions = append(functions, failed)
			continue
		}
		code := program.Build(scheduled)
		f := measured{Function: kernel.Scheduled(name, scheduled, limits, code, live.Analyse(code).Peaks().Loose), llcName: scheduled.Name}
		if j.opts.Listings {
			f.listing = j.context("").Listing(name, file.IR.Function(scheduled.Name), limits.Attributes.LDS)
			f.listing.Attributes.Launch = limits.Attributes.Launch
			f.listing.Scheduled = kernel.Body(scheduled)
		}
		if info, _ := scheduled.Info(); info.Occupancy > 0 {
			f.Values.Set(engine.ReportedOccupancy, int64(info.Occupancy))
		}
		functions = append(functions, f)
	}
	return functions, nil
}

// setScheduled gives listings their blocks from llc's MIR. They do without if it is unreadable.
func setScheduled(functions []measured, text string) {
	file, err := mir.Parse("", text)
	if err != nil {
		return
	}
	byName := map[string]*mir.Function{}
	for i, name := range kernel.Names(file) {
		byName[name] = file.Functions[i]
	}
	for i := range functions {
		if scheduled := byName[functions[i].Name]; scheduled != nil {
			functions[i].listing.Scheduled = kernel.Body(scheduled)
		}
	}
}
