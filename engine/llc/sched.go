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
	var functions []measured
	for i, name := range kernel.Names(file) {
		scheduled := file.Functions[i]
		limits, err := j.context("").Limits(file, scheduled)
		if err != nil {
			functions = append(functions, failedFunction(name, err.Error()))
			continue
		}
		f := measured{kernel.Scheduled(name, scheduled, limits, live.Analyse(program.Build(scheduled))), scheduled.Name}
		if info, _ := scheduled.Info(); info.Occupancy > 0 {
			f.Values.Set(engine.ReportedOccupancy, int64(info.Occupancy))
		}
		functions = append(functions, f)
	}
	return functions, nil
}
