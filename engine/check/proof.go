package check

// The rules of this file keep no list of wrong moves. They hand the code from before and
// after each pass that moves instructions to the verifier, and report what it finds.
//
// llc may do more than the verifier proves, so each fault is looked at again:
//
//   - To split an edge or coalesce a copy is fine. The branches around the new block are taken on trust.
//   - To move a convergent instruction, or a value that V_READLANE or a matrix instruction reads, is fine
//     under the same EXEC, and a violation under fewer lanes.
//   - To sink a load is fine if no store that may overlap it can run in between. It is a violation past a
//     barrier, a call or an overlapping store.
//   - To swap two accesses that may overlap is fine if they point into separate variables of the IR.
//     Otherwise llc runs again with -enable-aa-sched-mi=0, and it is a violation if the swap stays.
//   - To cross a scheduling barrier against its mask is a violation within a region. Remats may cross.
//   - Anything else that cannot be followed leaves the function not checked, with the instruction and the
//     cause.

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/occubench/occubench/engine/internal/input"
	"github.com/occubench/occubench/engine/internal/stage"
	"github.com/occubench/occubench/engine/verify"
	"github.com/occubench/occubench/internal/extract"
	"github.com/occubench/occubench/internal/mir"
)

// temporalDivergence forbids moving a vector instruction out of a loop that lanes leave at
// different times, if it reads a scalar that changes in the loop.
func temporalDivergence(u *unit, function string) (*fault, error) {
	return u.judgeMoves(function, func(r review) (*fault, error) {
		if f := r.first(verify.Diverges); f != nil {
			return r.violation(f), nil
		}
		return nil, r.doubt(r.first(verify.MayDiverge, verify.Rewritten))
	})
}

// legalMoves forbids every other move that changes what a function computes.
func legalMoves(u *unit, function string) (*fault, error) {
	return u.judgeMoves(function, func(r review) (*fault, error) {
		if f := r.first(verify.Wrong); f != nil {
			return r.violation(f), nil
		}
		if swap := r.first(verify.MayAlias, verify.MayOverlap); swap != nil {
			blind, err := r.withoutAliasAnalysis(function)
			if err != nil {
				return nil, cmp.Or(fatal(err), r.doubt(swap))
			}
			if f := blind.first(verify.Wrong, verify.MayAlias); f != nil {
				return blind.violation(f), nil
			}
			if blind.first(verify.MayOverlap, verify.Rewritten) != nil {
				return nil, r.doubt(swap)
			}
		}
		return nil, r.doubt(r.first(verify.Unproved, verify.Rewritten))
	})
}

// span is a stretch of the pipeline in which instructions move.
type span struct{ from, to stage.Stage }

var (
	sinking    = span{stage.Unsunk, stage.Sunk}
	scheduling = span{stage.Unscheduled, stage.Scheduled}
	spilling   = span{stage.Unscheduled, stage.Spilled}
)

// review is what the verifier makes of a function across a span.
type review struct {
	change
	unit     *unit
	span     span
	findings []verify.Finding
}

type reviewKey struct {
	span
	function string
}

// judgeMoves applies a rule to each span that a function can go through. A violation in one
// counts although another cannot be checked.
func (u *unit) judgeMoves(function string, judge func(review) (*fault, error)) (*fault, error) {
	spans, err := u.spans(function)
	if err != nil {
		return nil, err
	}
	var unchecked error
	for _, s := range spans {
		r, err := u.review(s, function)
		if err == nil {
			var f *fault
			f, err = judge(r)
			if f != nil {
				return f, nil
			}
		}
		// MIR that looks fit for two passes was made for one, so a crash of the other proves nothing.
		if failure := asRunFailure(err); failure != nil && u.isMIR() && s == sinking && len(spans) > 1 {
			err = failure.problem
		}
		if err == errDiscarded || fatal(err) != nil {
			return nil, err
		}
		unchecked = cmp.Or(unchecked, err)
	}
	return nil, unchecked
}

// spans returns those that apply. IR goes through all, and MIR through those whose form it has.
func (u *unit) spans(function string) (spans []span, err error) {
	sinks, schedules := true, true
	if u.isMIR() {
		source := u.at(stage.Source)
		if err := u.has(source, function); err != nil {
			return nil, err
		}
		f := source.byName[function]
		schedules = u.native || !precedesScheduler(source.file)
		sinks = inSSAForm(f) && (len(f.Blocks) > 1 || !schedules)
	}
	if sinks {
		spans = append(spans, sinking)
	}
	if schedules {
		spans = append(spans, scheduling)
	}
	// What llc's allocator leaves has no virtual registers, and is for the rule exec-mask.
	if schedules && u.native && !isSkipped(u.at(stage.Spilled).err) {
		spans = append(spans, spilling)
	}
	if len(spans) == 0 {
		return nil, input.Failure("the function is not in SSA form, and its file is from an earlier stage than the scheduler")
	}
	return spans, nil
}

func (u *unit) review(s span, function string) (r review, err error) {
	key := reviewKey{s, function}
	if r, done := u.reviews[key]; done {
		return r, nil
	}
	r.unit, r.span = u, s
	if s == sinking && u.isMIR() && !all(u.at(stage.Source).file.Functions, inSSAForm) {
		// Sinking would fail on the function's neighbours.
		alone, err := extract.Function(u.variant(u.at(stage.Source).Text).in, function)
		if err != nil {
			return r, input.Failure("%v", err)
		}
		r.unit = u.newUnit(u.ctx, alone, u.opts)
	}
	r.change, err = r.unit.across(s.from, s.to, function)
	if err != nil {
		return r, err
	}
	r.findings = verify.Review(r.from.file, r.before, r.after, u.opts.Target)
	u.reviews[key] = r
	return r, nil
}

func all[T any](list []T, holds func(T) bool) bool {
	return !slices.ContainsFunc(list, func(item T) bool { return !holds(item) })
}

// withoutAliasAnalysis repeats a span so that every order of accesses has to show in the MIR.
// The native passes have no such analysis to begin with.
func (r review) withoutAliasAnalysis(function string) (review, error) {
	u := r.unit
	if u.native && r.span != sinking {
		return r, nil
	}
	if u.blind == nil {
		if u.openBlind == nil {
			return r, input.Failure("the engine cannot be run without alias analysis")
		}
		compiler, err := u.openBlind()
		if err != nil {
			return r, input.Failure("%v", err)
		}
		u.blind = u.newUnit(u.ctx, u.in, u.opts)
		u.blind.compiler, u.blind.optional = compiler, u.optional
	}
	return u.blind.review(r.span, function)
}

func (r review) first(kinds ...verify.Kind) *verify.Finding {
	at := slices.IndexFunc(r.findings, func(f verify.Finding) bool { return slices.Contains(kinds, f.Kind) })
	if at < 0 {
		return nil
	}
	return &r.findings[at]
}

func (r review) violation(f *verify.Finding) *fault {
	return r.fault("after %s, %s", r.pass, r.describe(f))
}

// doubt says why a function is not checked, or returns nil for no finding.
func (r review) doubt(f *verify.Finding) error {
	if f == nil {
		return nil
	}
	return unproved{input.Failure("what %s did cannot be proved, and may be right: %s", r.pass, r.describe(f))}
}

// unproved marks the problem of a move that can be neither proved nor faulted.
type unproved struct{ error }

func (u unproved) Unwrap() error { return u.error }

// describe names a finding's place as the files of a reproducer have it.
func (r review) describe(f *verify.Finding) string {
	side, file := r.after, "after.mir"
	if f.InBefore {
		side, file = r.before, "before.mir"
	}
	for _, block := range side.Blocks {
		for _, in := range block.Instrs {
			if int(in.Line) == f.Line {
				return fmt.Sprintf("%s in bb.%d (%s:%d): %s", show(in), block.Number, file, f.Line, f.Cause)
			}
		}
	}
	return f.Cause
}

// inSSAForm reports whether each register has one definition, which is how llc tells.
func inSSAForm(f *mir.Function) bool {
	if field := f.Field("isSSA"); field != nil && falseValue.MatchString(field.Text) {
		return false
	}
	defined, virtual := make([]bool, len(f.Regs)), false
	for _, block := range f.Blocks {
		for _, head := range block.Instrs {
			for _, in := range append([]*mir.Instr{head}, head.Bundled()...) {
				for _, op := range in.Operands {
					if op.Kind != mir.Virtual || !op.Is(mir.Def) {
						continue
					}
					if defined[op.Reg] || op.SubReg() != "" {
						return false
					}
					defined[op.Reg], virtual = true, true
				}
			}
		}
	}
	return virtual
}

// precedesScheduler reports whether a file has instructions that are lowered before scheduling.
func precedesScheduler(file *mir.File) bool {
	isEarly := func(in *mir.Instr) bool {
		return in.Opcode == "PHI" || in.Opcode == "REG_SEQUENCE" || strings.HasPrefix(in.Opcode, "G_")
	}
	for _, f := range file.Functions {
		for _, block := range f.Blocks {
			if slices.ContainsFunc(block.Instrs, isEarly) {
				return true
			}
		}
	}
	return false
}

var falseValue = regexp.MustCompile(`:\s*false`)
