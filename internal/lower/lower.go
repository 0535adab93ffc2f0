// Package lower freezes a corpus of IR as a folder of MIR.
package lower

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"
	"syscall"

	"golang.org/x/sync/errgroup"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/engine/llc"
	"github.com/occubench/occubench/internal/corpus"
	"github.com/occubench/occubench/internal/disk"
	"github.com/occubench/occubench/internal/inputfile"
	"github.com/occubench/occubench/internal/launch"
	"github.com/occubench/occubench/internal/record"
)

// Config says how to lower, and where to.
type Config struct {
	Options  engine.Options
	Dir      string
	Jobs     int
	Launches launch.Rules // those of bench.toml for this corpus
	NoCheck  bool         // write MIR although llc may not finish it, or its code could not be launched
}

// Corpus writes Dir/a/b.mir for a/b.ll, with its launch file, and returns a row for each file.
// A file that cannot be lowered does not stop the others.
func Corpus(ctx context.Context, e *llc.Engine, c *corpus.Corpus, config Config) ([]record.Row, error) {
	if err := os.MkdirAll(config.Dir, 0o777); err != nil {
		return nil, err
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(config.Jobs)
	rows := make([]record.Row, len(c.Files))
	writers := map[string]string{}
	for i, file := range c.Files {
		row, output := &rows[i], outputName(file.Path)
		row.Target, row.File = config.Options.Target.Name(), file.Path
		hasOutput := file.Format == engine.IR || file.Format == engine.Bitcode
		if other := writers[output]; other != "" && hasOutput {
			row.Status, row.Reason = engine.Failed, fmt.Sprintf("%s is written from %s already", output, other)
			continue
		}
		if hasOutput {
			writers[output] = file.Path
		}
		group.Go(func() (err error) {
			row.Status, row.Reason, err = lowerFile(ctx, e, file, filepath.Join(config.Dir, output), config)
			return err
		})
	}
	return rows, group.Wait()
}

func outputName(input string) string {
	input, _ = inputfile.CutCompression(input)
	return strings.TrimSuffix(input, path.Ext(input)) + ".mir"
}

func lowerFile(ctx context.Context, e *llc.Engine, file corpus.File, output string, config Config) (engine.Status, string, error) {
	lowered := llc.Lowered{Status: engine.Failed}
	in, err := file.Read()
	if err != nil {
		lowered.Reason = err.Error()
	} else {
		in.Launches = append(in.Launches, config.Launches.For(file.Path)...)
		lowered, err = e.Freeze(ctx, in, config.Options, config.NoCheck)
		if err != nil {
			return "", "", err
		}
	}
	if lowered.Status == engine.OK {
		err := writeWithLaunch(output, lowered.MIR, in.Launches, config.Options.Target.Name())
		if errors.Is(err, corpus.ErrInTheWay) {
			return engine.Failed, err.Error(), nil
		}
		if errors.Is(err, syscall.ENAMETOOLONG) {
			return engine.Failed, "the name of its MIR would be too long", nil
		}
		return engine.OK, "", err
	}
	if _, err := os.Stat(output); err == nil && file.Format != engine.MIR {
		lowered.Reason += "; its MIR from an earlier time is still there"
	}
	return lowered.Status, lowered.Reason, nil
}

// writeWithLaunch writes the launch file first, so that the MIR is never there without it.
func writeWithLaunch(name string, data []byte, launches []engine.Launch, target string) error {
	if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		return err
	}
	if err := corpus.WriteLaunchFile(name, launches, target); err != nil {
		return err
	}
	return disk.WriteWhole(name, data)
}
