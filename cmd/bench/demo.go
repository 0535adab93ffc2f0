package main

import (
	"context"
	"errors"
	"path/filepath"

	"github.com/kballard/go-shellquote"
	"github.com/spf13/cobra"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/corpus"
	"github.com/occubench/occubench/internal/engines"
	"github.com/occubench/occubench/internal/sample"
	"github.com/occubench/occubench/store"
)

func (a *app) demoCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Compare two engines on a built-in sample of kernels",
		Long: `Compare two engines on a built-in sample of kernels: two versions of llc, or, if only one
is installed, that one with and without its scheduler. The regressions that it finds are real,
but the exit status is 0.`,
		Args: arguments(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error { return a.demo(cmd.Context()) },
	}
	a.addFormatFlag(cmd)
	return cmd
}

func (a *app) demo(ctx context.Context) error {
	pair, err := demoEngines(ctx)
	if err != nil {
		return err
	}
	home, err := homeDir()
	if err != nil {
		return err
	}
	dir := filepath.Join(home, "sample")
	if err := sample.Write(dir); err != nil {
		return err
	}
	c, err := corpus.Open(dir, nil)
	if err != nil {
		return err
	}

	var m measurement
	m.Run = engine.Run{Depth: engine.Full, Targets: []string{"gfx906", "gfx90a", "gfx1100"}}
	m.Options = engine.Options{Timeout: defaultTimeout, Memory: defaultMemory}
	var runs [2]engine.RunResults
	err = a.withStore(ctx, func(db *store.Store) (err error) {
		for i, name := range []string{"demo-old", "demo-new"} {
			m.Run.Name = name
			if _, runs[i], err = a.measure(ctx, db, pair[i], c, m); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	a.note("")
	if err := a.judge(runs[0], runs[1], judgement{}); err != nil && !errors.Is(err, errFinding) {
		return err
	}
	a.note("")
	a.note("The kernels are in %s. Next, try:", dir)
	a.note("  bench show demo-new --target gfx90a")
	a.note("  bench compare demo-old demo-new --all")
	a.note("  bench diff YOUR_KERNELS --base %s --head %s --target gfx90a",
		shellquote.Join(pair[0].Identity().Command), shellquote.Join(pair[1].Identity().Command))
	return nil
}

func demoEngines(ctx context.Context) (pair [2]engine.Engine, err error) {
	switch installed := engines.InstalledLLC(ctx, defaultTimeout); len(installed) {
	case 0:
		err = errors.New("the demo needs llc 15 or later on PATH; on Debian or Ubuntu: sudo apt-get install llvm-19")
	case 1:
		pair[0] = installed[0]
		pair[1], err = engines.Open(ctx, installed[0].Identity().Command+" -enable-misched=0", defaultTimeout)
	default:
		pair[0], pair[1] = installed[0], installed[1]
	}
	return pair, err
}
