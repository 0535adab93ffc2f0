package review

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/config"
)

func (p Pair) refs() string { return fmt.Sprintf("id:%d id:%d", p.Base.ID, p.Head.ID) }

// filters returns the flags that keep another command to what a report showed, each after a space.
func (s selection) filters() (flags string) {
	if len(s.opts.Targets) > 0 {
		flags = " --target " + shellquote.Join(strings.Join(s.opts.Targets, ","))
	}
	for _, glob := range s.opts.Include {
		flags += " --include " + shellquote.Join(glob)
	}
	return flags
}

func explainCommand(p Pair, row engine.Row) string {
	return "bench explain " + p.refs() + " " + shellquote.Join(row.File+":"+row.Name, "--target", row.Target, "-o", "reproducer")
}

// reproduce returns commands that give the same comparison. Only for imported runs do they
// need the database that holds them.
func reproduce(s selection) []string {
	base, head := s.Base.Run, s.Head
	if base.Engine.Command == "" || head.Engine.Command == "" {
		return []string{"bench compare " + s.refs() + s.filters()}
	}
	if len(s.opts.Targets) > 0 {
		head.Targets = s.opts.Targets
	}
	if len(head.Include) == 0 {
		head.Include = s.opts.Include
	}
	// One list of globs cannot select what two do in turn.
	filteredTwice := len(s.opts.Include) > 0 && !slices.Equal(s.opts.Include, head.Include)
	// Where a run has a commit, its command alone does not say which build was meant.
	otherBuild := base.Engine.Fingerprint != head.Engine.Fingerprint || head.Engine.Opaque && base.ID != head.ID
	rebuilt := base.Source.Commit != head.Source.Commit || base.Source.Dirty != head.Source.Dirty || base.Engine.Command == head.Engine.Command && otherBuild
	if !rebuilt && !filteredTwice && base.Retarget == head.Retarget {
		return []string{"bench diff " + shellquote.Join(measuring(head, head, "--base", base.Engine.Command, "--head", head.Engine.Command)...)}
	}
	var lines []string
	for _, side := range []struct {
		name string
		run  engine.Run
	}{{"base", base}, {"head", head}} {
		lines = append(lines, "# with "+describeBuild(side.run),
			"bench run "+shellquote.Join(measuring(head, side.run, "--engine", localCommand(side.run, head), "--name", side.name)...))
	}
	if filteredTwice {
		return append(lines, "bench compare base head"+s.filters())
	}
	return append(lines, "bench compare base head")
}

// localCommand prefers the head's way to name the same engine: the base's may lie in the nightly's work tree.
func localCommand(run, head engine.Run) string {
	if run.Series == head.Series && (config.Engine{Command: head.Engine.Command}).Made(run) {
		return head.Engine.Command
	}
	return run.Engine.Command
}

func describeBuild(run engine.Run) string {
	switch {
	case run.Source.Dirty:
		return fmt.Sprintf("the engine built at %.12s and uncommitted changes", run.Source.Commit)
	case run.Source.Commit != "":
		return fmt.Sprintf("the engine built at %.12s", run.Source.Commit)
	}
	return fmt.Sprintf("the build of the engine that run %d had (fingerprint %.12s)", run.ID, run.Engine.Fingerprint)
}

// measuring returns the arguments that measure head's files as run did.
func measuring(head, run engine.Run, engines ...string) []string {
	path := cmp.Or(head.CorpusPath, head.Corpus)
	if strings.HasPrefix(path, "-") {
		path = "./" + path
	}
	// The depth is always given, since bench.toml may have another.
	args := slices.Concat([]string{path}, engines, []string{"--target", strings.Join(head.Targets, ","), "--depth", string(run.Depth)})
	if head.Corpus != filepath.Base(path) || len(head.Corpora) > 0 {
		args = append(args, "--corpus", head.Corpus) // ignores and acceptances go by it
	}
	if run.Retarget {
		args = append(args, "--retarget")
	}
	for _, glob := range head.Include {
		args = append(args, "--include", glob)
	}
	return args
}
