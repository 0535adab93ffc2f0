package native

// This file takes a file through the driver a few functions at a time.
//
// Each function is started as soon as it is read, on a thread of its own if there is one.
// A round ends once every thread has had work, and enough has been read to pay for a garbage
// collection. Then the results are printed in order, next to nothing is live, and the next
// round uses the same memory without page faults. So the output does not depend on the number
// of threads. The weakness is that one function never uses more than one.

import (
	"context"
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/occubench/occubench/engine/internal/input"
	"github.com/occubench/occubench/engine/internal/kernel"
	"github.com/occubench/occubench/internal/mir"
)

// instrsPerRound is the number of instructions, for each thread, whose garbage pays for a collection.
const instrsPerRound = 1500

// task is one function of a round.
type task struct {
	outcome
	edited *mir.Function
}

// run schedules a file, and proves the result.
func (d driver) run(ctx context.Context, text string) (result scheduled, err error) {
	reader := input.OpenMIR(text, d.opts.Target, d.opts.Retarget)
	result.text = append(make([]byte, 0, len(text)+len(text)/4), reader.File.Preamble...)
	var namer kernel.Namer
	for reader.More() {
		first := len(result.functions) == 0
		if d.alone && !first {
			runtime.GC()
		}
		tasks, err := d.round(ctx, reader, &namer, first)
		if err != nil {
			return scheduled{}, err
		}
		for _, t := range tasks {
			result.functions, result.cpu = append(result.functions, t.function), result.cpu+t.cpu
			result.text = t.edited.Append(result.text)
		}
	}
	return result, nil
}

// threads is 1 where other work shares the process, or a trace has to stay in order.
func (d driver) threads() int {
	if !d.alone || d.trace != nil {
		return 1
	}
	return runtime.GOMAXPROCS(0)
}

func (d driver) round(ctx context.Context, reader *input.MIRReader, namer *kernel.Namer, first bool) (tasks []*task, err error) {
	var group errgroup.Group
	threads := d.threads()
	group.SetLimit(threads)
	defer group.Wait() // no task returns an error
	for instrs := 0; reader.More() && ctx.Err() == nil && (len(tasks) < threads || instrs < threads*instrsPerRound); {
		f, err := reader.Next()
		if err == nil && first && len(tasks) == 0 { // by now, a file that is no MIR has been refused as such
			err = input.CheckLaunchFile(reader.File.IR, d.launches, d.opts)
		}
		if err != nil {
			return nil, err
		}
		for _, block := range f.Blocks {
			instrs += len(block.Instrs)
		}
		t, name := &task{}, namer.Name(f)
		tasks = append(tasks, t)
		work := func() error {
			t.outcome, t.edited = d.schedule(ctx, reader.File, f, name)
			return nil
		}
		if threads == 1 {
			work()
		} else {
			group.Go(work)
		}
	}
	group.Wait()
	return tasks, ctx.Err()
}
