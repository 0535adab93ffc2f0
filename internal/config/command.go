package config

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"github.com/occubench/occubench/internal/inputfile"
	"github.com/occubench/occubench/internal/record"
)

// Recipe identifies how the engine is built and called.
func (e Engine) Recipe() string {
	return inputfile.Hash(fmt.Appendf(nil, "%q %q", e.Command, e.Build))
}

// Resolved returns the command that starts the engine from the working folder.
func (e Engine) Resolved() string {
	if e.Name == "" {
		return e.Command
	}
	return e.CommandIn(e.Dir)
}

// CommandIn returns the engine's command for a build in dir. A relative path leads from dir if
// it is the program, or if dir has such a file: a plugin, a response file, the llc behind env.
// Otherwise every commit would be measured with the one file that the working folder has.
func (e Engine) CommandIn(dir string) string {
	words, err := shellquote.Split(e.Command)
	if err != nil || len(words) == 0 || dir == "" || dir == "." {
		return e.Command
	}
	moved := slices.Clone(words)
	for i := range words {
		prefix, value, isCommand := splitWord(words, i)
		switch {
		case isCommand:
			value = Engine{Command: value}.CommandIn(dir)
		case !isRelativePath(prefix, value):
		case i == 0 || isFile(filepath.Join(dir, value)):
			value = filepath.Join(dir, value)
			if !strings.Contains(value, "/") {
				value = "./" + value // or it would be sought on PATH
			}
		}
		moved[i] = prefix + value
	}
	if slices.Equal(moved, words) {
		return e.Command
	}
	return shellquote.Join(moved...)
}

// RelativePaths lists the words of the command that [Engine.CommandIn] may lead into a build.
func (e Engine) RelativePaths() (paths []string) {
	words, _ := shellquote.Split(e.Command)
	for i := range words {
		prefix, value, isCommand := splitWord(words, i)
		if isCommand {
			paths = append(paths, Engine{Command: value}.RelativePaths()...)
		} else if isRelativePath(prefix, value) {
			paths = append(paths, value)
		}
	}
	return paths
}

// CorpusIn returns where a build in dir leaves the built code that bench.toml has at path. That is its place in the
// repository, or else its place below bench.toml. Any other path stays, for a build that installs to one.
func (e Engine) CorpusIn(dir, path string) string {
	absolute, _ := filepath.Abs(path)
	for _, root := range []string{e.Dir, e.Folder} {
		root, _ = filepath.Abs(root)
		if inside, err := filepath.Rel(root, absolute); err == nil && filepath.IsLocal(inside) {
			return filepath.Join(dir, inside)
		}
	}
	return path
}

// Made reports whether a run's command is this engine's, wherever it was built.
func (e Engine) Made(run record.Run) bool { return isMoved(e.Command, run.Engine.Command) }

// isMoved reports whether moved is what [Engine.CommandIn] makes of command, for some folder.
func isMoved(command, moved string) bool {
	ours, err := shellquote.Split(command)
	theirs, otherErr := shellquote.Split(moved)
	if err != nil || otherErr != nil || len(ours) != len(theirs) {
		return false
	}
	for i := range ours {
		prefix, value, isCommand := splitWord(ours, i)
		theirValue, same := strings.CutPrefix(theirs[i], prefix)
		switch {
		case !same || value == theirValue:
		case isCommand:
			same = isMoved(value, theirValue)
		default:
			same = isRelativePath(prefix, value) && strings.HasSuffix("/"+theirValue, "/"+filepath.Clean(value))
		}
		if !same {
			return false
		}
	}
	return true
}

// splitWord cuts a word of a command before the part that may be a path: after "@", or after
// "NAME=". That part is a command of its own if it is the native engine's back end.
func splitWord(words []string, i int) (prefix, value string, isCommand bool) {
	word := words[i]
	name, value, hasValue := strings.Cut(word, "=")
	switch {
	case i == 0:
		return "", word, false
	case isBackEndFlag(words[i-1]):
		return "", word, true
	case strings.HasPrefix(word, "@"):
		return "@", word[1:], false
	case hasValue && !strings.Contains(name, "/"):
		return name + "=", value, isBackEndFlag(name)
	}
	return "", word, false
}

func isBackEndFlag(word string) bool { return word == "--llc" || word == "-llc" }

// isRelativePath is false for a bare name, which may be any value or a program on PATH, unless
// it is that of a response file.
func isRelativePath(prefix, value string) bool {
	return !filepath.IsAbs(value) && (prefix == "@" || strings.Contains(value, "/"))
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}
