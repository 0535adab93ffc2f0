package native

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/engine/internal/input"
	"github.com/occubench/occubench/engine/internal/roundtrip"
	"github.com/occubench/occubench/engine/llc"
	"github.com/occubench/occubench/internal/mir"
)

// HandOver has llc check a schedule of MIR before a person gets it.
//
// A schedule is refused if llc finishes the input but not the schedule, or if llc wrote the input
// and the schedule fails for any cause. People also schedule fragments that they wrote, MIR in SSA
// form, and that of an LLVM which is not installed. No llc here finishes those, and a huge fragment
// is not tried unless the person names an llc. They are mended and proved like any other, and a
// warning says that llc's machine verifier has not seen them.
type HandOver struct {
	Input engine.Input // mended, and so the one to schedule
	Notes []string     // for the person

	llc          *llc.Engine // nil if none reads the input
	opts         engine.Options
	writtenByLLC bool
}

// NewHandOver chooses an llc for some MIR, unless command names one, and mends the MIR for it.
func NewHandOver(ctx context.Context, command string, in engine.Input, opts engine.Options) (*HandOver, error) {
	in.Format = engine.MIR
	file, err := input.ReadMIR(string(in.Content), opts.Target, opts.Retarget)
	if err != nil {
		return nil, err
	}
	h := &HandOver{Input: in, opts: opts, writtenByLLC: input.WrittenByLLC(file)}
	if i := slices.IndexFunc(file.Functions, isSlowToVerify); i >= 0 && !h.writtenByLLC && command == "" {
		f := file.Functions[i]
		h.warnUnchecked(fmt.Sprintf("llc is slow to verify the %d blocks and %d registers of %.100s; give --llc to have it checked", len(f.Blocks), len(f.Regs), f.Name))
		return h, nil
	}
	candidates := installedFor(ctx, llc.LoweredBy(in.Content), opts)
	if command != "" {
		named, err := llc.Open(ctx, command+" "+schedulerOff, opts.Timeout)
		if err != nil {
			return nil, err
		}
		candidates = slices.Values([]*llc.Engine{named})
	}
	return h, h.choose(ctx, candidates)
}

// isSlowToVerify goes by the cost of llc's verifier, which follows each register through each block after every pass.
func isSlowToVerify(f *mir.Function) bool {
	const maxBlocksTimesRegisters = 500_000
	return len(f.Blocks)*len(f.Regs) > maxBlocksTimesRegisters
}

// installedFor yields the llc that lowered a file, if that is known and installed, and else all.
func installedFor(ctx context.Context, major int, opts engine.Options) iter.Seq[*llc.Engine] {
	installed := llc.Installed(ctx, opts.Timeout, schedulerOff)
	if major == 0 {
		return installed
	}
	for e := range installed {
		if e.Major() == major {
			return slices.Values([]*llc.Engine{e})
		}
	}
	return installed
}

// choose takes the first llc that reads the input.
func (h *HandOver) choose(ctx context.Context, candidates iter.Seq[*llc.Engine]) error {
	var causes []string
	for e := range candidates {
		mended, done, err := e.Mend(ctx, h.Input, h.opts)
		isItsOwn := e.Major() == llc.LoweredBy(h.Input.Content)
		if err == nil && !isItsOwn {
			err = e.CheckReads(ctx, mended, h.opts)
		}
		if err == nil {
			h.Input, h.llc = mended, e
			h.noteMends(done)
			return nil
		}
		if input.AsProblem(err) == nil {
			return err
		}
		causes = append(causes, fmt.Sprintf("%s cannot take the input: %v", e.Identity().Version, err))
	}
	mended, done, err := llc.MendWithoutLLC(h.Input, h.opts)
	if err != nil {
		return err
	}
	h.Input = mended
	h.noteMends(done)
	h.warnUnchecked(append(causes, "no llc is installed")[0])
	return nil
}

func (h *HandOver) noteMends(done []string) {
	if len(done) > 0 {
		h.Notes = append(h.Notes, fmt.Sprintf("The input was mended for llc first: bench %s. To verify the schedule, compare it with the output of --passes none.", strings.Join(done, ", and ")))
	}
}

func (h *HandOver) warnUnchecked(cause string) {
	h.Notes = append(h.Notes, "warning: no llc has checked the result, since "+cause)
}

// Check returns why a schedule of the input must not be handed over, or nil.
func (h *HandOver) Check(ctx context.Context, schedule []byte) error {
	if h.llc == nil {
		return nil
	}
	refusal := h.llc.CheckHandOver(ctx, schedule, h.Input, h.opts)
	if p := input.AsProblem(refusal); p == nil || p.Partial || p.Status == engine.Timeout {
		return refusal
	}
	err := h.llc.CheckHandOver(ctx, h.Input.Content, h.Input, h.opts)
	switch {
	case err == nil:
		return fmt.Errorf("the input is sound, but its schedule is not: %w", refusal)
	case input.AsProblem(err) == nil || h.writtenByLLC:
		return err
	}
	h.warnUnchecked("the input fails too: " + err.Error())
	return nil
}

// SearchToHandOver is [Engine.Search] for a schedule that a person gets. MIR is mended first, and
// calls are left unlinked, so that the schedule is right code however llc finishes it.
// [Engine.CheckBest] comes next.
func (e *Engine) SearchToHandOver(ctx context.Context, in engine.Input, opts engine.Options, function string) (best Best, err error) {
	e = e.forInput(in, opts)
	switch {
	case in.Format == engine.MIR && e.llc != nil:
		in, _, err = e.llc.Mend(ctx, in, opts)
	case in.Format == engine.MIR:
		in, _, err = llc.MendWithoutLLC(in, opts)
	}
	if err != nil {
		return best, err
	}
	best, err = e.Search(ctx, in, opts, function, nil)
	if err != nil || e.llc == nil || !e.llc.Links() {
		return best, err
	}
	return e.unlink(ctx, in, opts, best)
}

// unlink gives the calls in the best schedule of some IR their calling convention back. The
// schedule's input gets the same calls, so that the one can be verified against the other.
func (e *Engine) unlink(ctx context.Context, in engine.Input, opts engine.Options, best Best) (Best, error) {
	lowered, err := e.llc.Lower(ctx, in, opts)
	if err := cmp.Or(err, lowered.Err()); err != nil {
		return best, err
	}
	original, err := mir.Parse("llc's output", string(lowered.MIR))
	if err != nil {
		return best, err
	}
	for _, text := range []*[]byte{&best.Input, &best.MIR} {
		file, err := mir.Parse("the schedule", string(*text))
		if err != nil {
			return best, err
		}
		if roundtrip.FindCalls(file).Unlink(roundtrip.FindCalls(original)) {
			*text, best.NeedsLinking = file.Append(nil), true
		}
	}
	return best, nil
}

// finisher is the llc that [Best.Finish] names.
func (e *Engine) finisher(best Best) *llc.Engine {
	if best.Unscheduled {
		return e.llc.WithScheduler()
	}
	return e.llc
}

// CheckBest returns why the best schedule of an input must not be handed over, or else what the
// person should know. At depth sched that may be that no llc could check it.
func (e *Engine) CheckBest(ctx context.Context, in engine.Input, best Best, opts engine.Options) (notes []string, err error) {
	if best.Finish != "" || in.Format != engine.MIR {
		err = e.finisher(best).CheckHandOver(ctx, best.MIR, in, opts)
		if err == nil && best.NeedsLinking {
			err = e.finisher(best).Linking().CheckHandOver(ctx, best.MIR, in, opts)
		}
		return nil, err
	}
	var command string
	if e.llc != nil {
		command = e.llc.WithScheduler().Identity().Command
	}
	h, err := NewHandOver(ctx, command, engine.Input{Name: in.Name, Content: best.Input}, opts)
	if err != nil {
		return nil, err
	}
	err = h.Check(ctx, best.MIR)
	return h.Notes, err
}
