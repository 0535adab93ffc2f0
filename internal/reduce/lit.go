package reduce

// The test has one RUN line for both engines, so that it is the llc behind it which makes it pass or fail.
// Before the test is written, both engines are run with that very line, and nothing of bench's in between.

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/engine/llc"
	"github.com/occubench/occubench/internal/config"
	"github.com/occubench/occubench/internal/experiment"
	"github.com/occubench/occubench/internal/process"
	"github.com/occubench/occubench/reports"
)

const remarksFlag = "-pass-remarks-analysis=kernel-resource-usage"

// makeTest returns the text of the test, and adds to r how it is run. The file r.Test holds the input.
func makeTest(ctx context.Context, r *reports.Reduction, s *experiment.Subject, lost loss, best candidate) (string, error) {
	// ByHand gives the flags that bench adds. Those that the engines share go before them.
	baseWords, headWords := wordsOf(s.Base), wordsOf(s.Head)
	shared := sharedFlags(baseWords[1:], headWords[1:])
	plain := engine.Identity{Command: process.Quote(append([]string{"llc"}, shared...)...), Version: s.Base.Engine.Identity().Version}
	words, _, err := llc.ByHand(plain, best.Input, s.Base.Options)
	if err != nil {
		return "", err
	}
	flags := words[1+len(shared):]
	base, err := compile(ctx, s.Base, flags, r.Test)
	if err != nil {
		return "", err
	}
	head, err := compile(ctx, s.Head, flags, r.Test)
	if err != nil {
		return "", err
	}
	if !base.Succeeded() {
		message, _, _ := strings.Cut(base.Stderr, "\n")
		return "", fmt.Errorf("without bench, the base does not compile it: %s", message)
	}
	c, err := checksFor(s.Function, lost, s.Base.Options.Depth, base, head)
	if err != nil {
		return "", err
	}

	output := " -o - %s"
	if c.readsRemarks {
		output = " -o /dev/null %s 2>&1"
	} else {
		flags = slices.DeleteFunc(flags, func(flag string) bool { return flag == remarksFlag })
	}
	tail := slices.Concat(flags, []string{"-o", "-", filepath.Base(r.Test)})
	r.Base.Command, r.Head.Command = process.Quote(slices.Concat(baseWords, tail)...), process.Quote(slices.Concat(headWords, tail)...)
	r.Checks = c.about
	if !slices.Equal(baseWords[1:], headWords[1:]) {
		r.Notes = append(r.Notes, fmt.Sprintf("The engines differ in their flags, and the RUN line has only those that they share. To see it fail: llvm-lit %s %s",
			process.Quote("-Dllc="+process.Quote(headWords...)), filepath.Base(r.Test)))
	}
	if launch := best.head.Values.Launch(); len(best.Launches) > 0 && launch.Workgroup+launch.LDS > 0 {
		r.Notes = append(r.Notes, fmt.Sprintf("Occupancy is counted for the kernel's launch, with %d bytes of LDS, of which llc knows nothing.", launch.LDS))
	}

	run := strings.ReplaceAll(process.Quote(slices.Concat([]string{"llc"}, shared, flags)...), "%", "%%")
	lines := slices.Concat([]string{
		"RUN: " + run + output + " | FileCheck %s",
		"END.", // lit reads no further, so no name or string below is taken for a command
		"",
		"Passes with " + describe(s.Base) + ".",
		"Fails with " + describe(s.Head) + ".",
		"",
	}, c.lines)
	return withHeader(best.Input, lines), nil
}

func describe(s *experiment.Side) string {
	return reports.Printable(fmt.Sprintf("%s (%s)", s.Engine.Identity().Command, s.Engine.Identity().Version))
}

// identityOf has absolute paths in its command, since the report is read and followed in another folder.
func identityOf(s *experiment.Side) engine.Identity {
	id := s.Engine.Identity()
	folder, _ := os.Getwd() // without it, the paths stay as they are
	id.Command = config.Engine{Command: id.Command}.CommandIn(folder)
	return id
}

func wordsOf(s *experiment.Side) []string {
	words, _ := shellquote.Split(identityOf(s).Command) // the engine is open, so this works
	return words
}

// sharedFlags keeps a flag together with the values that follow it.
func sharedFlags(base, head []string) (shared []string) {
	others := splitFlags(head)
	for _, flag := range splitFlags(base) {
		if slices.ContainsFunc(others, func(other []string) bool { return slices.Equal(flag, other) }) {
			shared = append(shared, flag...)
		}
	}
	return shared
}

func splitFlags(words []string) (flags [][]string) {
	for _, word := range words {
		if len(flags) == 0 || strings.HasPrefix(word, "-") || strings.HasPrefix(word, "@") {
			flags = append(flags, nil)
		}
		flags[len(flags)-1] = append(flags[len(flags)-1], word)
	}
	return flags
}

// compile runs an engine on a file as lit would.
func compile(ctx context.Context, s *experiment.Side, flags []string, file string) (process.Outcome, error) {
	words := wordsOf(s)
	path, err := exec.LookPath(words[0])
	if err != nil {
		return process.Outcome{}, err
	}
	file, err = filepath.Abs(file)
	if err != nil {
		return process.Outcome{}, err
	}
	return process.Run(ctx, process.Command{
		Path: path, Args: slices.Concat(words[1:], flags, []string{"-o", "-", file}),
		Env: []string{"LLVM_DISABLE_SYMBOLIZATION=1"}, Timeout: s.Options.Timeout, Memory: s.Options.Memory,
	})
}

// directive matches a comment of the input that lit or FileCheck would act on, as one of LLVM's own tests has.
var directive = regexp.MustCompile(`(?m)^[ \t]*[;#].*\b(RUN|CHECK[-\w{}]*):.*\n`)

func withHeader(in engine.Input, lines []string) string {
	comment := ";"
	if in.Format == engine.MIR {
		comment = "#"
	}
	var test strings.Builder
	for _, line := range lines {
		if line != "" {
			test.WriteString(comment + " " + line)
		}
		test.WriteByte('\n')
	}
	return test.String() + "\n" + directive.ReplaceAllString(string(in.Content), "")
}
