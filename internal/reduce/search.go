package reduce

// Left to itself, llvm-reduce runs some forty kinds of reduction in a fixed order, each down to single
// elements, and pays two compilations for each dead instruction that it removes. So it is run in stages,
// each from the best candidate so far. The first remove whole blocks and instructions. Whenever that has
// taken a quarter off the final code, they start over: dead code then goes in one step, and the rest is cut
// in large pieces again. Only when they find nothing more do all the other kinds get their turn.
//
// The search is greedy. A loss that hangs on one register may not survive most cuts, and then stays large.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/inputfile"
	"github.com/occubench/occubench/internal/mir"
	"github.com/occubench/occubench/internal/process"
	"github.com/occubench/occubench/internal/text"
)

// stage is one run of llvm-reduce.
type stage struct {
	passes        []string // its delta passes; nil for all of them
	optimizations string   // for the delta pass ir-passes
}

var (
	removeDeadCode = stage{[]string{"strip-debug-info", "ir-passes"}, "function(dce),globaldce"}
	foldConstants  = stage{[]string{"ir-passes"}, "function(instsimplify,early-cse,dce)"}
	mergeBlocks    = stage{[]string{"ir-passes"}, "function(simplifycfg,adce)"}

	// tidying takes only a few attempts, and clears away what a cut has left without purpose.
	tidying = []stage{removeDeadCode, foldConstants, mergeBlocks}

	stagesForIR = []stage{
		removeDeadCode,
		foldConstants,
		mergeBlocks,
		{passes: []string{"function-bodies", "simplify-conditionals-true", "simplify-conditionals-false", "unreachable-basic-blocks", "basic-blocks"}},
		removeDeadCode,
		{passes: []string{"instructions"}},
		removeDeadCode,
	}
	stagesForMIR = []stage{{passes: []string{"instructions"}}}
)

// errShrunk ends a stage early, so that the stages can start over.
var errShrunk = errors.New("the candidate has shrunk")

// search runs llvm-reduce in a scratch folder.
type search struct {
	*judge
	reducer reducer
	dir     string
	jobs    int
	failure *reducerError // the last, if there was any
}

// run returns nil once no stage finds anything smaller, and errTimeUp if it has to stop
// before that. It keeps the last part of its time for tidying. A limit of 0 is none.
func (s *search) run(ctx context.Context, limit time.Duration) error {
	if limit == 0 {
		return s.shrink(ctx)
	}
	const mostForTidying = 15 * time.Second
	ctx, cancel := context.WithTimeoutCause(ctx, limit, errTimeUp)
	defer cancel()
	shrinking, cancel := context.WithTimeoutCause(ctx, limit-min(limit/10, mostForTidying), errTimeUp)
	defer cancel()
	err := s.shrink(shrinking)
	if !errors.Is(err, errTimeUp) || s.subject.Input.Format == engine.MIR {
		return err
	}
	_, err = s.runStages(ctx, tidying)
	return cmp.Or(err, errTimeUp)
}

func (s *search) shrink(ctx context.Context) error {
	stages := stagesForIR
	if s.subject.Input.Format == engine.MIR {
		stages = stagesForMIR
	}
	for {
		gained, err := s.runStages(ctx, stages)
		if err == nil && !gained {
			gained, err = s.runStages(ctx, []stage{{}})
		}
		if err != nil || !gained {
			return err
		}
	}
}

// runStages reports whether they removed any instruction. llvm-reduce crashes on some inputs in some
// of its passes, so a stage that fails is noted and passed over.
func (s *search) runStages(ctx context.Context, stages []stage) (gained bool, err error) {
	start, _ := s.state()
	for _, next := range stages {
		err := s.runStage(ctx, next)
		failure, failed := errors.AsType[*reducerError](err)
		switch {
		case errors.Is(err, errShrunk):
			return true, nil
		case failed:
			s.failure = failure
		case err != nil:
			return false, err
		}
	}
	best, _ := s.state()
	return best.instructions < start.instructions, nil
}

// hasShrunk goes by the head's final code, in which dead instructions are gone.
func hasShrunk(start, now candidate) bool {
	before, known := start.head.Values.Get(engine.Instructions)
	after, _ := now.head.Values.Get(engine.Instructions)
	return known && 4*after <= 3*before && now.instructions < start.instructions
}

func (s *search) runStage(ctx context.Context, st stage) error {
	flags, possible := s.reducer.flagsFor(st)
	if !possible {
		return nil
	}
	start, _ := s.state()
	command, err := s.command(start.Input, flags)
	if err != nil {
		return err
	}
	ctx, end := context.WithCancelCause(ctx)
	defer end(nil)
	stopServing, err := s.serve(ctx, s.dir, func(c candidate) {
		if hasShrunk(start, c) {
			end(errShrunk)
		}
	}, end)
	if err != nil {
		return err
	}
	defer stopServing()
	out, err := process.Run(ctx, command)
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case err != nil || out.Succeeded():
		return err
	}
	return &reducerError{out}
}

// command writes llvm-reduce's input.
func (s *search) command(in engine.Input, flags []string) (process.Command, error) {
	self, err := os.Executable()
	if err != nil {
		return process.Command{}, err
	}
	extension := inputfile.Extension(in.Format)
	args := append(flags, "--test="+self, "--test-arg="+AskCommand, "--max-pass-iterations=1", "-o", "output"+extension, "input"+extension)
	if in.Format == engine.MIR {
		args = append(args, "-x=mir", "-mtriple="+cmp.Or(mir.NewReader("", string(in.Content)).File.IR.Triple, "amdgcn"), "-mcpu="+s.subject.Head.Options.Target.Name())
	} else {
		args = append(args, "-j", strconv.Itoa(s.jobs)) // its threads pass their work on as bitcode, and so crash on MIR
	}
	command := process.Command{Path: s.reducer.path, Args: args, Dir: s.dir, Env: []string{"TMPDIR=" + s.dir, "LLVM_DISABLE_SYMBOLIZATION=1"}}
	return command, os.WriteFile(filepath.Join(s.dir, "input"+extension), in.Content, 0o600)
}

// reducerError is a failure of llvm-reduce itself.
type reducerError struct{ process.Outcome }

func (e *reducerError) Error() string {
	const longestMessage = 200
	message := ""
	for line := range strings.Lines(e.Stderr) {
		if strings.Contains(strings.ToLower(line), "error:") || strings.Contains(line, "isn't interesting") {
			message = ": " + text.Clip(strings.TrimSpace(line), longestMessage)
			break
		}
	}
	return fmt.Sprintf("llvm-reduce ended with %v%s", e.Exit, message)
}
