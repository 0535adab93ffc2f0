package llc

import (
	"context"
	"fmt"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/process"
)

// KnowsProcessor implements [engine.ProcessorKnower]. It compiles an empty module, on which llc
// only warns of a processor that it does not know.
func (e *Engine) KnowsProcessor(ctx context.Context, name string, opts engine.Options) (bool, error) {
	out, err := process.Run(ctx, e.command(opts.Timeout, opts.Memory, "-mtriple=amdgcn", "-mcpu="+name, "-o", "-"))
	if err != nil {
		return false, err
	}
	if readDiagnostics(out.Stderr).unsupported != "" {
		return false, nil
	}
	if problem := diagnose(out, opts); problem != nil {
		return false, fmt.Errorf("asking %s about the processor %s: %s", e.identity.Command, name, problem.Reason)
	}
	return true, nil
}
