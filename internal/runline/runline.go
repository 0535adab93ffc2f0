// Package runline reads the RUN lines of LLVM's tests, to learn how each is meant to be compiled.
//
// A line is parsed, and never given to a shell. It is of use if its first command is an llc that reads the test itself:
//
//	; RUN: llc -mtriple=amdgcn -mcpu=gfx900 -O0 -verify-machineinstrs < %s | FileCheck %s
//
// That gives the processor gfx900 and the flags -mtriple=amdgcn and -O0. Flags that choose the
// passes, the output or diagnostics are dropped, since bench sets those. Text that another program
// prepares for llc is not followed, so such lines are lost.
package runline

import (
	"bytes"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"
)

// Limits that no real test comes near.
const (
	mostCommands = 256
	longestLine  = 16 << 10 // with its continuations
)

// Command is one way to compile a test.
type Command struct {
	Line      int    // where it starts
	Processor string // empty if it names none
	Flags     []string
	// Unusable says why the line cannot be followed, and is nil if it can.
	Unusable error
}

var (
	runPrefix  = regexp.MustCompile(`^\s*(?:[;#]|//)+\s*RUN:`)
	ownTriple  = regexp.MustCompile(`(?m)^\s*target\s+triple\s*=\s*"amd`)
	llcProgram = regexp.MustCompile(`^%?llc(-\d+)?$`)
)

// Parse returns a command for each RUN line of a test, in order. The text has LF line ends.
func Parse(text []byte) (commands []Command) {
	var pending string
	number, start := 0, 0
	namesTriple := ownTriple.Match(text)
	for line := range bytes.Lines(text) {
		number++
		if !bytes.Contains(line, []byte("RUN:")) {
			continue
		}
		prefix := runPrefix.Find(line)
		if prefix == nil {
			continue
		}
		if pending == "" {
			start = number
		}
		part, continues := strings.CutSuffix(strings.TrimSpace(string(line[len(prefix):])), `\`)
		pending += part + " "
		if continues && len(pending) <= longestLine {
			continue
		}
		if len(commands) == mostCommands {
			return append(commands, Command{Line: start, Unusable: fmt.Errorf("the file has more than the limit of %d RUN lines", mostCommands)})
		}
		c, err := parseCommand(pending)
		c.Line, c.Unusable = start, err
		// bench would choose a runtime for a file that names none, and llc does not.
		if !namesTriple && !slices.ContainsFunc(c.Flags, func(flag string) bool { return Name(flag) == "mtriple" }) {
			c.Flags = append(c.Flags, "-mtriple=amdgcn")
		}
		commands, pending = append(commands, c), ""
	}
	return commands
}

func parseCommand(line string) (c Command, err error) {
	if len(line) > longestLine {
		return c, fmt.Errorf("it is longer than the limit of %d KiB", longestLine>>10)
	}
	// Whatever follows the first operator is another command's, and may not even be quoted as a shell would need.
	first := line[:strings.IndexAny(line+"|", "|;")]
	first, _, _ = strings.Cut(first, "&&")
	words, err := shellquote.Split(strings.ReplaceAll(first, "<", " < "))
	switch {
	case err != nil:
		return c, fmt.Errorf("it cannot be split into words: %w", err)
	case len(words) == 0 || !llcProgram.MatchString(path.Base(words[0])):
		return c, errors.New("it does not start with llc")
	}
	words, readsTest := withoutRedirections(words[1:])
	if !readsTest {
		return c, errors.New("its llc does not read the test itself")
	}
	for len(words) > 0 {
		var f flag
		f, words, err = cutFlag(words)
		if err != nil {
			return c, err
		}
		if err := c.add(f); err != nil {
			return c, err
		}
	}
	return c, nil
}

var outputRedirection = regexp.MustCompile(`^[12&]?>>?`)

// withoutRedirections also takes out the test's own name, and reports whether it was there.
func withoutRedirections(words []string) (kept []string, readsTest bool) {
	for i := 0; i < len(words); i++ {
		operator := outputRedirection.FindString(words[i])
		switch {
		case words[i] == "%s":
			readsTest = true
		case words[i] == "<":
		case operator == words[i]:
			i++ // past the file
		case operator == "":
			kept = append(kept, words[i])
		}
	}
	return kept, readsTest
}

func (c *Command) add(f flag) error {
	switch {
	case f.name == "mcpu":
		c.Processor = f.value
		return nil
	case f.name == "march" && f.value == "amdgcn", f.isBenchs():
		return nil
	case f.name == "march", f.name == "mtriple" && !strings.HasPrefix(f.value, "amdgcn") && !strings.HasPrefix(f.value, "amdgpu"):
		return fmt.Errorf("it is for %.40s, not for amdgcn", f.value)
	}
	if err := f.checkHarmless(); err != nil {
		return err
	}
	if !slices.Contains(c.Flags, f.String()) {
		c.Flags = append(c.Flags, f.String())
	}
	return nil
}
