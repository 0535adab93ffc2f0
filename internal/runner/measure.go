package runner

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/occubench/occubench/engine"
)

func measureFile(ctx context.Context, e engine.Engine, input engine.Input, options engine.Options) (engine.Result, error) {
	if err := cmp.Or(ctx.Err(), checkScratch(input)); err != nil {
		return engine.Result{}, err
	}
	result, err := measureGuarded(ctx, e, input, options)
	// A machine that is loaded or shutting down can cause these, so only the second counts.
	if err == nil && ctx.Err() == nil && slices.ContainsFunc(result.Functions, cutShort) {
		result, err = measureGuarded(ctx, e, input, options)
	}
	if i := slices.IndexFunc(result.Functions, blamesDisk); err == nil && i >= 0 {
		err = fmt.Errorf("the engine could not use the temporary folder %s (%s); %s", os.TempDir(), result.Functions[i].Reason, scratchAdvice)
	}
	// What an engine reports while it is being stopped, or on a full disk, may be due to that.
	return result, cmp.Or(ctx.Err(), err, checkScratch(input))
}

func cutShort(f engine.Function) bool {
	return f.Status == engine.Timeout || f.Status == engine.Crashed && mentions(f.Reason, "SIGKILL", "SIGTERM")
}

func blamesDisk(f engine.Function) bool {
	return f.Status.IsFailure() && mentions(strings.ToLower(f.Reason), "no space left on device", "disk quota exceeded")
}

func mentions(text string, phrases ...string) bool {
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(text, phrase) })
}

const scratchAdvice = "free some space, or set TMPDIR"

// checkScratch fails while the temporary folder is nearly full. llc does not always
// say so when it cannot write there, and what it wrote is gone by the time we look.
func checkScratch(input engine.Input) error {
	const leastBytes, leastFiles, copies = 16 << 20, 16, 4
	var disk unix.Statfs_t
	if unix.Statfs(os.TempDir(), &disk) != nil || disk.Blocks == 0 {
		return nil // an engine that needs the folder will say what is wrong with it
	}
	free, needed := disk.Bavail*uint64(disk.Bsize), uint64(leastBytes+copies*len(input.Content))
	switch {
	case free < needed:
		return fmt.Errorf("the temporary folder %s is nearly full: it has %d MiB, and %d are needed; %s", os.TempDir(), free>>20, needed>>20, scratchAdvice)
	case disk.Files > 0 && disk.Ffree < leastFiles:
		return fmt.Errorf("the temporary folder %s has no room for more files; %s", os.TempDir(), scratchAdvice)
	}
	return nil
}

// measureGuarded confines a fault in the engine to the file that brought it out.
func measureGuarded(ctx context.Context, e engine.Engine, input engine.Input, options engine.Options) (result engine.Result, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			result, err = engine.FileResult(engine.Crashed, fmt.Sprint("the engine panicked: ", cause)), nil
		}
	}()
	if result, err = e.Measure(ctx, input, options); err != nil {
		return result, err
	}
	if flaw := flawIn(result); flaw != "" {
		return engine.FileResult(engine.Crashed, "the engine returned "+flaw), nil
	}
	return result, nil
}

// flawIn names what would make a result lose rows or count wrong ones.
func flawIn(result engine.Result) string {
	if len(result.Functions) == 0 {
		return "no function"
	}
	seen := map[string]bool{}
	for _, f := range result.Functions {
		switch {
		case seen[f.Name]:
			return fmt.Sprintf("the function %q twice", f.Name)
		case !slices.Contains(engine.Statuses(), f.Status):
			return fmt.Sprintf("the unknown status %q", f.Status)
		case f.Name == "" && f.Status == engine.OK:
			return "a measured function without a name"
		}
		seen[f.Name] = true
	}
	return ""
}
