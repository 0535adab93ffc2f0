package headroom

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/engine/llc"
	"github.com/occubench/occubench/engine/native"
	"github.com/occubench/occubench/internal/corpus"
	"github.com/occubench/occubench/internal/disk"
	"github.com/occubench/occubench/internal/launch"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/runner"
	"github.com/occubench/occubench/reports"
	"github.com/occubench/occubench/store"
)

// Searcher runs the native engine at maximum effort on stored inputs.
type Searcher struct {
	DB *store.Store
	// LLC is the user's choice, or empty for an installed one of the run's version, or else the
	// newest. A command that the database holds is never run.
	LLC    string
	Config runner.Config // its jobs, limits and progress
}

// llcFor returns the command of an llc for the same machine as a run's. It is empty if none is installed.
func (s Searcher) llcFor(ctx context.Context, like record.Run) (string, error) {
	command := s.LLC
	if command == "" {
		command = s.installedLLC(ctx, llvmOf(like.Engine))
	}
	given := machineFlags(record.Run{Engine: engine.Identity{Command: s.LLC}})
	switch {
	case command == "":
		return "", nil
	case len(given) == 0:
		return strings.Join(append([]string{command}, machineFlags(like)...), " "), nil
	case !slices.Equal(given, machineFlags(like)):
		return "", fmt.Errorf("--llc has %s, and run %d has not; leave that out", strings.Join(given, " "), like.ID)
	}
	return command, nil
}

// installedLLC returns the one of a version, or else the newest.
func (s Searcher) installedLLC(ctx context.Context, version string) (newest string) {
	for e := range llc.Installed(ctx, s.Config.Options.Timeout, "") {
		if e.Identity().Version == version {
			return e.Identity().Command
		}
		newest = cmp.Or(newest, e.Identity().Command)
	}
	return newest
}

func (s Searcher) open(ctx context.Context, like record.Run) (*native.Engine, error) {
	command, err := s.llcFor(ctx, like)
	if err != nil {
		return nil, err
	}
	words := []string{"native", "--effort=max"}
	if like.Depth == engine.Sched {
		words = append(words, "--passes=schedule,remat") // spilling would lower the pressure too
	}
	if command != "" {
		words = append(words, "--llc="+command)
	} else if like.Depth == engine.Full {
		return nil, errors.New("searching needs an llc; install llc-22, name one with --llc, or give --search none")
	}
	return native.Open(ctx, shellquote.Join(words...), s.Config.Options.Timeout)
}

// search stores a run for each target, over the files with a function that has not been searched,
// or with again set, with any that could gain. Then it finds the headroom anew.
func (s Searcher) search(ctx context.Context, results record.RunResults, h reports.Headroom, again bool) (_ reports.Headroom, err error) {
	if results.Engine.Built() {
		h.Notes = append(h.Notes, "Nothing was searched: built code cannot be scheduled again. Measure its IR with an llc for that.")
		return h, nil
	}
	wanted := map[string]map[string]string{} // input hashes, by target and path
	var targets []string
	for _, f := range h.Functions {
		isSettled := f.Searched && !f.SearchAgain && !again
		if !f.Prospect.Open() || isSettled {
			continue
		}
		if wanted[f.Target] == nil {
			wanted[f.Target] = map[string]string{}
			targets = append(targets, f.Target)
		}
		wanted[f.Target][f.File] = f.InputHash
	}
	if len(targets) == 0 {
		return h, nil
	}
	var notes []string
	for _, target := range targets {
		s.Config.Launches = nil
		for _, row := range results.Rows {
			if row.Target == target && wanted[target][row.File] != "" {
				s.Config.Launches = append(s.Config.Launches, launch.Repeating(row)...)
			}
		}
		lost, err := s.searchTarget(ctx, h.Run, target, wanted[target])
		if err != nil {
			return h, err
		}
		if lost > 0 {
			notes = append(notes, fmt.Sprintf("For %s, the database lacks the input of %d of the %d files to search, since the run was imported or pruned; bench run --no-cache stores it.",
				target, lost, len(wanted[target])))
		}
	}
	h, err = Find(ctx, s.DB, results)
	h.Notes = append(h.Notes, notes...)
	return h, err
}

func (s Searcher) searchTarget(ctx context.Context, run record.Run, target string, hashes map[string]string) (lost int, err error) {
	scratch, err := disk.NewScratch("")
	if err != nil {
		return 0, err
	}
	defer scratch.Remove()
	dir := scratch.Path
	for file, hash := range hashes {
		in, err := s.DB.InputWithLaunch(ctx, hash)
		if errors.Is(err, store.ErrNotKept) {
			lost++
			continue
		}
		if err == nil {
			err = corpus.WriteInput(dir, file, in.Content, in.Launches...)
		}
		if err != nil {
			return 0, err
		}
	}
	if lost == len(hashes) {
		return lost, nil
	}
	files, err := corpus.Open(dir, nil)
	if err != nil {
		return 0, err
	}
	e, err := s.open(ctx, run)
	if err != nil {
		return 0, err
	}
	config := s.Config
	config.Run = record.Run{
		Name: fmt.Sprint("headroom-", run.ID), Corpus: run.Corpus, CorpusPath: run.CorpusPath, Depth: run.Depth, Targets: []string{target}, Retarget: run.Retarget,
	}
	config.Options.Remats, config.Options.Listings = true, true
	fmt.Fprintln(cmp.Or(config.Progress, io.Discard), reports.Printable(fmt.Sprintf(
		"Searching %d of the run's files for %s with %s; the results are kept, and --search none skips this", len(files.Files), target, e.Identity().Command)))
	_, err = runner.Run(ctx, s.DB, e, files, config)
	if errors.Is(err, runner.ErrNothingMeasured) {
		err = nil // each function says why
	}
	return lost, err
}
