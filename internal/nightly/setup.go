package nightly

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/occubench/occubench/internal/launch"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/runner"
	"github.com/occubench/occubench/internal/worktree"
)

// addSetups gives each plan the setup that its run is stored with.
func (n *night) addSetups(ctx context.Context) error {
	n.Plans = slices.Clone(n.Plans)
	for i, p := range n.Plans {
		setup, err := n.setupOf(ctx, p)
		if err != nil {
			return err
		}
		n.Plans[i].Run.Setup = setup
	}
	return nil
}

// setupOf digests what decides a plan's results and can be known without a build. It holds
// no path of this machine, so that nightlies in several places recognise each other's runs.
func (n *night) setupOf(ctx context.Context, p runner.Plan) (record.Setup, error) {
	inputs := sha256.New()
	o := p.Options
	fmt.Fprintf(inputs, "%t %d %d %d\n", o.Remats, o.Timings, o.Timeout, o.Memory)
	fmt.Fprintln(inputs, p.Launches.Digest())
	if p.Files == nil { // the build makes the corpus
		fmt.Fprintf(inputs, "%q\n", n.Engine.CorpusIn("", p.Run.CorpusPath))
	} else {
		for _, file := range p.Files.Files {
			if ctx.Err() != nil {
				return record.Setup{}, context.Cause(ctx)
			}
			in, unread := file.Read()
			fmt.Fprintf(inputs, "%q %q %s %v\n", file.Path, file.Target, launch.Hash(in), unread)
		}
	}
	return record.Setup{Build: worktree.BuildDigest(n.Engine, p.CacheKey), Inputs: fmt.Sprintf("%x", inputs.Sum(nil))}, nil
}
