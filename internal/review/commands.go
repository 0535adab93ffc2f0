package review

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/config"
)

func (p Pair) refs() string { return fmt.Sprintf("id:%d id:%d", p.Base.ID, p.Head.ID) }

func explainCommand(p Pair, row engine.Row) string {
	return "bench explain " + p.refs() + " " + shellquote.Join(row.File+":"+row.Name, "--target", row.Target, "-o", "reproducer")
}

// reproduce returns commands that give the same comparison. Only for imported runs do they
// need the database that holds them.
func reproduce(p Pair) []string {
	base, head := p.Base.Run, p.Head
	if base.Engine.Command == "" || head.Engine.Command == "" {
		return []string{"bench compare " + p.refs()}
	}
	// Where a run has a commit, its command alone does not say which build was meant.
	rebuilt := base.Source.Commit != head.Source.Commit || base.Engine.Command == head.Engine.Command && base.Engine.Fingerprint != head.Engine.Fingerprint
	if !rebuilt && base.Retarget == head.Retarget {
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
	args := slices.Concat([]string{path}, engines, []string{"--target", strings.Join(head.Targets, ",")})
	if run.Depth != engine.Full {
		args = append(args, "--depth", string(run.Depth))
	}
	if run.Retarget {
		args = append(args, "--retarget")
	}
	for _, glob := range head.Include {
		args = append(args, "--include", glob)
	}
	return args
}
