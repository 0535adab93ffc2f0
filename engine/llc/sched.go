package llc

import (
	"crypto/sha256"
	"fmt"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/mir"
	"github.com/occubench/occubench/internal/process"
)

// readScheduled takes each function's figures from the MIR that the scheduler left.
func (j *job) readScheduled(out process.Outcome) ([]measured, error) {
	file, err := mir.Parse("llc's output", out.Stdout)
	if err != nil {
		return nil, failure("%v", err)
	}
	var functions []measured
	unnamed := 0
	for _, scheduled := range file.Functions {
		f := measured{engine.Function{Name: scheduled.Name, Status: engine.OK, CodeHash: hashBody(scheduled)}, scheduled.Name}
		if f.Name == "" {
			unnamed++
			f.Name = fmt.Sprint("__unnamed_", unnamed)
		}
		info, err := scheduled.Info()
		if err != nil {
			return nil, failure("llc's output: %v", err)
		}
		if info.Occupancy > 0 {
			f.Values.Set(engine.ReportedOccupancy, int64(info.Occupancy))
		}
		functions = append(functions, f)
	}
	return functions, nil
}

func hashBody(f *mir.Function) string {
	digest := sha256.New()
	var line []byte
	for _, block := range f.Blocks {
		fmt.Fprintln(digest, block.Number)
		for _, bundle := range block.Instrs {
			for _, in := range append([]*mir.Instr{bundle}, bundle.Bundled()...) {
				if !in.IsDebug() {
					line = append(in.Append(line[:0]), '\n')
					digest.Write(line)
				}
			}
		}
	}
	return shortHash(digest)
}
