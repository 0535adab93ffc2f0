package llc

import (
	"cmp"
	"errors"
	"regexp"
	"slices"

	"github.com/kballard/go-shellquote"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/ir"
)

var newManagerFlag = regexp.MustCompile(`(?i)^--?enable-new-pm(=(1|true))?$`)

// ByHand returns the words of a command that measures an input as an engine did, but for
// its input and output files, and the content to give it. It runs nothing, so the engine
// need not exist any more.
// For that reason too, MIR is not adapted to the engine's version as [job.runAdapting] would.
func ByHand(e engine.Identity, in engine.Input, opts engine.Options) (words []string, content []byte, err error) {
	words, err = shellquote.Split(e.Command)
	if err != nil || len(words) == 0 {
		return nil, nil, cmp.Or(err, errors.New("the engine names no program"))
	}
	j := &job{Engine: &Engine{flags: words[1:], major: majorOf(e.Version)}, opts: opts, module: &ir.Module{}}
	if err := j.readFlags(); err != nil {
		return nil, nil, err
	}
	j.Engine, in, err = j.forInput(in)
	if err != nil {
		return nil, nil, err
	}
	words = append(words[:1:1], j.flags...)
	// An input that cannot be read goes to llc as it is.
	var text string
	switch {
	case in.Format == engine.MIR:
		text, _ = j.readMIR(string(in.Content))
		text = withFinalLineEnd(cmp.Or(text, string(in.Content)))
	case ir.IsBitcode(in.Content):
		j.module.Triple, _ = ir.BitcodeTriple(in.Content)
	default:
		text, _ = j.readIR(string(in.Content), false)
	}
	args := j.fullArgs()
	if opts.Depth == engine.Sched {
		args = j.schedArgsTo(j.usualStop())
	}
	if opts.Depth == engine.Sched && j.machine != nil && slices.ContainsFunc(j.flags, newManagerFlag.MatchString) {
		args[0] = passesFlag(schedulerPass)
	}
	if j.Engine.triple == "" {
		words = append(words, "-mtriple="+j.chooseTriple())
	}
	args = slices.DeleteFunc(args, func(arg string) bool { return arg == removalRemarks })
	return slices.Concat(words, []string{"-mcpu=" + opts.Target.Name()}, args), []byte(cmp.Or(text, string(in.Content))), nil
}
