package review

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/config"
	"github.com/occubench/occubench/internal/experiment"
	"github.com/occubench/occubench/internal/explain"
	"github.com/occubench/occubench/internal/process"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/verdict"
)

func (p Pair) refs() string { return fmt.Sprintf("id:%d id:%d", p.Base.ID, p.Head.ID) }

// filters returns the flags that keep another command to what a report showed, each after a space.
func (s selection) filters() (flags string) {
	if len(s.opts.Targets) > 0 {
		flags = " --target " + process.Quote(strings.Join(s.opts.Targets, ","))
	}
	for _, glob := range s.opts.Include {
		flags += " --include " + process.Quote(glob)
	}
	if s.opts.Vary != "" {
		flags += " --vary " + string(s.opts.Vary)
	}
	return flags
}

func explainCommand(base int64, head record.Run, row record.Row) string {
	command := explain.Command("explain", base, head.ID, row)
	if !head.Engine.Built() {
		command += " -o reproducer"
	}
	return command
}

// reduceCommands has the command that reduces a function's loss, if that can be done.
func reduceCommands(c *verdict.Comparison, p verdict.Pair) []string {
	if p.Base == nil || c.BaseRunOf(p) != c.Base.ID {
		return nil
	}
	command := explain.ReduceCommand(experiment.Case{BaseRun: c.Base, HeadRun: c.Head, Base: *p.Base, Head: *p.Head})
	if command == "" {
		return nil
	}
	return []string{command}
}

// reproduce returns commands that give the same comparison. Only for imported runs do they
// need the database that holds them.
func reproduce(s selection, c *verdict.Comparison) []string {
	base, head := s.Base.Run, s.Head
	if base.Imported() || head.Imported() {
		return []string{"bench compare " + s.refs() + s.filters()}
	}
	if len(s.opts.Targets) > 0 || head.Engine.Built() {
		head.Targets = s.opts.Targets
	}
	if len(head.Include) == 0 {
		head.Include = s.opts.Include
	}
	// One list of globs cannot select what two do in turn.
	filteredTwice := len(s.opts.Include) > 0 && !slices.Equal(s.opts.Include, head.Include)
	// Where a run has a commit, its command alone does not say which build was meant.
	otherBuild := !record.SameEngine(base, head)
	rebuilt := base.Source.Commit != head.Source.Commit || base.Source.Dirty != head.Source.Dirty || base.Engine.Command == head.Engine.Command && otherBuild
	edited := c.Edited+c.Moved > 0 || head.Engine.Built()
	vary := ""
	if c.Vary != (verdict.Options{}).WhatVaries(base, record.Run{Engine: head.Engine}) {
		vary = " --vary " + string(c.Vary)
	}
	switch {
	case filteredTwice || base.Retarget != head.Retarget:
	case edited && corpusPath(base) != corpusPath(head) && base.Source.Commit == head.Source.Commit && base.Engine.Command == head.Engine.Command:
		var engines []string
		if head.Engine.Command != engine.BuiltCommand {
			engines = []string{"--engine", head.Engine.Command}
		}
		return []string{"bench diff " + process.Quote(append([]string{corpusPath(base)}, measuring(head, head, engines...)...)...) + vary}
	case !rebuilt && !edited:
		return []string{"bench diff " + process.Quote(measuring(head, head, "--base", base.Engine.Command, "--head", head.Engine.Command)...)}
	}
	var lines []string
	for _, side := range []struct {
		name string
		run  record.Run
	}{{"base", base}, {"head", head}} {
		lines = append(lines, "# with "+describeSide(side.run, edited),
			"bench run "+process.Quote(measuring(head, side.run, "--engine", localCommand(side.run, head), "--name", side.name)...))
	}
	if filteredTwice {
		return append(lines, "bench compare base head"+s.filters())
	}
	return append(lines, "bench compare base head"+vary)
}

// checkCommand returns the command that finds the violations again, and writes their reproducers.
func checkCommand(run record.Run, result record.CheckResult) string {
	const mostFiles = 10
	var rules, targets, files []string
	for _, v := range result.Violations {
		rules = append(rules, v.Rule)
		targets = append(targets, v.Target)
		files = append(files, globSyntax.ReplaceAllString(v.File, `\$0`))
	}
	distinct := func(list []string) []string { return slices.Compact(slices.Sorted(slices.Values(list))) }
	args := []string{corpusPath(run), "--engine", result.Engine.Command, "--base", result.Base.Command,
		"--target", strings.Join(distinct(targets), ","), "--rule", strings.Join(distinct(rules), ",")}
	if run.Retarget {
		args = append(args, "--retarget")
	}
	files = distinct(files)
	if len(files) > mostFiles {
		files = run.Include
	}
	for _, glob := range files {
		args = append(args, "--include", glob)
	}
	return "bench check " + process.Quote(args...)
}

var globSyntax = regexp.MustCompile(`[][*?{}\\]`)

func corpusPath(run record.Run) string {
	path := cmp.Or(run.CorpusPath, run.Corpus)
	if strings.HasPrefix(path, "-") {
		return "./" + path
	}
	return path
}

// localCommand prefers the head's way to name the same engine: the base's may lie in the nightly's work tree.
func localCommand(run, head record.Run) string {
	if run.Series == head.Series && (config.Engine{Command: head.Engine.Command}).Made(run) {
		return head.Engine.Command
	}
	return run.Engine.Command
}

func describeSide(run record.Run, edited bool) string {
	switch {
	case run.Engine.Built() && run.Source.Commit != "" && !run.Source.Dirty:
		return fmt.Sprintf("the kernels built at %.12s", run.Source.Commit)
	case run.Engine.Built():
		return fmt.Sprintf("the kernels that run %d had", run.ID)
	case edited:
		return fmt.Sprintf("the files as run %d had them, and %s", run.ID, describeBuild(run))
	}
	return describeBuild(run)
}

func describeBuild(run record.Run) string {
	switch {
	case run.Source.Dirty:
		return fmt.Sprintf("the engine built at %.12s and uncommitted changes", run.Source.Commit)
	case run.Source.Commit != "":
		return fmt.Sprintf("the engine built at %.12s", run.Source.Commit)
	}
	return fmt.Sprintf("the build of the engine that run %d had (fingerprint %.12s)", run.ID, run.Engine.Fingerprint)
}

// measuring returns the arguments that measure head's files as run did.
func measuring(head, run record.Run, engines ...string) []string {
	path := corpusPath(head)
	args := slices.Concat([]string{path}, engines)
	if len(head.Targets) > 0 {
		args = append(args, "--target", strings.Join(head.Targets, ","))
	}
	if !run.Engine.Built() {
		args = append(args, "--depth", string(run.Depth)) // always, since bench.toml may have another
	}
	if head.Corpus != filepath.Base(path) || len(head.Corpora) > 0 {
		args = append(args, "--corpus", head.Corpus) // ignores and acceptances go by it
	}
	if run.Retarget {
		args = append(args, "--retarget")
	}
	if run.RunLines {
		args = append(args, "--run-lines")
	}
	for _, glob := range head.Include {
		args = append(args, "--include", glob)
	}
	return args
}
