// Package experiment runs the engines of two stored runs again on one function. It decides whether
// they may be run, checks that they still give the stored figures, and finds the pass that
// makes the difference between them.
package experiment

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/engine/llc"
	"github.com/occubench/occubench/internal/extract"
	"github.com/occubench/occubench/internal/inputfile"
	"github.com/occubench/occubench/internal/ir"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/verdict"
	"github.com/occubench/occubench/store"
)

// Case is one function in two runs. Where its whole file failed, the row is that of the file.
type Case struct {
	BaseRun, HeadRun record.Run
	Base, Head       record.Row
}

// Obstacle says why no experiment can be made on the case, as far as the runs themselves show.
func (c Case) Obstacle() error {
	baseFile, _, _ := strings.Cut(c.Base.InputHash, "-") // what follows is of the launch
	headFile, _, _ := strings.Cut(c.Head.InputHash, "-")
	switch {
	case c.BaseRun.Imported() || c.HeadRun.Imported():
		return errors.New("an imported run has neither an engine nor inputs")
	case c.BaseRun.Engine.Built() || c.HeadRun.Engine.Built():
		return errors.New("built code has no input to compile again")
	case c.BaseRun.Engine.RoundTrip || c.HeadRun.Engine.RoundTrip:
		return errors.New("both engines must be an llc, and one is bench's own")
	case c.BaseRun.Depth != c.HeadRun.Depth:
		return errors.New("the runs differ in depth")
	case c.Base.Status != engine.OK:
		return errors.New("the base has no figures for the function")
	case c.Head.Status != engine.OK && c.Head.Status != engine.Failed && c.Head.Status != engine.Crashed:
		return errors.New("the head has neither figures nor an error for the function")
	case baseFile != headFile:
		return errors.New("the file differs between the runs, so the engines had different inputs")
	case verdict.OneEngine(c.BaseRun, c.HeadRun):
		return errors.New("both runs have the same engine")
	}
	return nil
}

// HasLoss reports whether the head fails, or has a figure that is worse.
func (c Case) HasLoss() bool {
	_, lost := MainLoss(c.Base.Target, c.Base.Values, c.Head.Values)
	return lost || c.Head.Status.IsFailure()
}

// Lab opens engines for experiments, each once. It is not safe for concurrent use.
type Lab struct {
	DB    *store.Store
	Trust Trust
	// BaseEngine and HeadEngine, if the user gave them, are run in place of the stored commands.
	BaseEngine, HeadEngine string
	Timeout                time.Duration // of each process
	Memory                 int64

	opened map[string]*llc.Engine
}

// Subject is a case whose engines have just given its stored figures again.
type Subject struct {
	Function   string
	Input      engine.Input // as text, and cut down to the function where that keeps the figures
	Base, Head *Side
}

// Side is an engine, and what it makes of the subject's input.
type Side struct {
	Name    string // "base" or "head"
	Run     record.Run
	Engine  *llc.Engine
	Options engine.Options
	Result  engine.Function

	stored engine.Function
}

// Measure returns a function's result, or else that of its whole file. It has no status if the input lacks the function.
func (s *Side) Measure(ctx context.Context, in engine.Input, function string) (engine.Function, error) {
	result, err := s.Engine.Measure(ctx, in, s.Options)
	return resultOf(result.Functions, function), err
}

func resultOf(functions []engine.Function, name string) engine.Function {
	at := slices.IndexFunc(functions, func(f engine.Function) bool { return f.Name == name || f.Name == "" })
	if at < 0 {
		return engine.Function{}
	}
	return functions[at]
}

// Prepare opens both engines, and has them measure the function again. Its error says what stood in the way.
func (l *Lab) Prepare(ctx context.Context, c Case) (*Subject, error) {
	if err := c.Obstacle(); err != nil {
		return nil, err
	}
	target, err := engine.TargetNamed(c.Base.Target)
	if err != nil {
		return nil, err
	}
	s := &Subject{
		Function: c.Base.Name,
		Base:     &Side{Name: "base", Run: c.BaseRun, stored: c.Base.Function},
		Head:     &Side{Name: "head", Run: c.HeadRun, stored: c.Head.Function},
	}
	for _, side := range []*Side{s.Base, s.Head} {
		side.Options = engine.Options{Target: target, Depth: side.Run.Depth, Retarget: side.Run.Retarget, Timeout: l.Timeout, Memory: l.Memory}
	}
	if err := l.open(ctx, s.Base, l.BaseEngine); err != nil {
		return nil, err
	}
	if err := l.open(ctx, s.Head, l.HeadEngine); err != nil {
		return nil, err
	}
	whole, err := l.input(ctx, s, c.Head)
	if err != nil {
		return nil, err
	}
	stored := whole
	for _, side := range []*Side{s.Base, s.Head} {
		side.Engine, whole, err = side.Engine.ForInput(stored)
		if err != nil {
			return nil, err
		}
	}
	alone, err := extract.Function(whole, s.Function)
	if err == nil && s.reproduce(ctx, alone) == nil {
		return s, nil
	}
	return s, s.reproduce(ctx, whole)
}

func (l *Lab) open(ctx context.Context, s *Side, given string) error {
	stored := s.Run.Engine
	advice := fmt.Sprintf("--%s-engine names the one to run", s.Name)
	if given == "" && !l.Trust.Allows(stored.Command) {
		return fmt.Errorf("the %s's engine, %q, comes from a shared database and you have not run it here, so it is not run unasked; %s",
			s.Name, stored.Command, advice)
	}
	command := cmp.Or(given, stored.Command)
	if l.opened[command] == nil {
		opened, err := llc.Open(ctx, command, l.Timeout)
		if err != nil {
			return fmt.Errorf("the %s's engine cannot be run here (%w); %s", s.Name, err, advice)
		}
		if l.opened == nil {
			l.opened = map[string]*llc.Engine{}
		}
		l.opened[command] = opened
	}
	s.Engine = l.opened[command]
	// A wrapper's fingerprint proves nothing, and a build that the user names is meant to be
	// another copy. For those, the stored figures are the only test.
	now := s.Engine.Identity()
	if given == "" && !stored.Opaque && now.Fingerprint != stored.Fingerprint {
		return fmt.Errorf("the %s's engine, %q, has changed since run %d (its fingerprint was %.12s and is %.12s); %s",
			s.Name, command, s.Run.ID, stored.Fingerprint, now.Fingerprint, advice)
	}
	return nil
}

// input returns the file as text, with the head's launch, under which the verdict judges both sides.
func (l *Lab) input(ctx context.Context, s *Subject, row record.Row) (engine.Input, error) {
	in, err := l.DB.InputWithLaunch(ctx, row.InputHash)
	if err != nil {
		return in, fmt.Errorf("the input cannot be had: %w", err)
	}
	in.Name, in.Format, in.Launches = row.File, engine.IR, engine.Unpinned(in.Launches)
	if inputfile.Format(in.Name) == engine.MIR {
		in.Format = engine.MIR
	}
	if in.Format == engine.MIR || !ir.IsBitcode(in.Content) {
		return in, nil
	}
	older := s.Older()
	return older.Engine.Disassemble(ctx, in, older.Options)
}

// Older returns the side of the lower LLVM version, or else the base. The other can read its IR.
func (s *Subject) Older() *Side {
	if s.Head.Engine.Major() < s.Base.Engine.Major() {
		return s.Head
	}
	return s.Base
}

// reproduce makes in the subject's input, and says where an engine does not give what is stored.
func (s *Subject) reproduce(ctx context.Context, in engine.Input) error {
	s.Input = in
	again := func(side *Side) (err error) {
		side.Result, err = side.Measure(ctx, in, s.Function)
		if err != nil {
			return err
		}
		return side.checkResult()
	}
	var baseErr, headErr error
	together(func() { baseErr = again(s.Base) }, func() { headErr = again(s.Head) })
	return cmp.Or(baseErr, headErr)
}

// compiledFigures depend on the engine alone, and not on a launch or on bench's models.
var compiledFigures = []engine.Metric{
	engine.VGPRs, engine.AGPRs, engine.SGPRs, engine.VGPRSpills, engine.SGPRSpills, engine.ScratchBytes,
	engine.LDSBytes, engine.CodeBytes, engine.Instructions, engine.ReportedOccupancy,
}

func (s *Side) checkResult() error {
	differs := func(what string, stored, now any) error {
		return fmt.Errorf("the %s's engine, %q, no longer gives the result of run %d (%s was %v and is %v); --%[1]s-engine names the one to run",
			s.Name, s.Engine.Identity().Command, s.Run.ID, what, stored, now)
	}
	if s.Result.Status != s.stored.Status {
		return differs("the status", s.stored.Status, strings.TrimSpace(cmp.Or(string(s.Result.Status), "absent")+" "+s.Result.Reason))
	}
	for _, m := range compiledFigures {
		if c, changed := ChangeOf(m, s.stored.Values, s.Result.Values); changed {
			return differs(m.String(), c.Base, c.Head)
		}
	}
	return nil
}

// together runs the tasks at the same time.
func together(tasks ...func()) {
	var group sync.WaitGroup
	for _, task := range tasks {
		group.Go(task)
	}
	group.Wait()
}
