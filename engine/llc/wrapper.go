package llc

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
)

// maxScript is the size of the largest file that is searched for the names of others.
const maxScript = 64 << 10

var (
	commentLine  = regexp.MustCompile(`(?m)^\s*#.*$`)
	pathWord     = regexp.MustCompile(`[\pL\pN_./+~-]+`)
	variableUse  = regexp.MustCompile(`\$\{?([A-Za-z_]\w*)`)
	outputTarget = regexp.MustCompile(`>[ \t]*((?:\$\([^)]*\)|[^\s;|&)])+)`)
)

// hashWrapper adds to a wrapper's fingerprint what can be seen of its surroundings.
//
// A script's text says little: the same two lines run one llc from one folder and another
// from the next. So its path and the working folder count. So do the files and environment
// variables that its command and its text name, and those that these name in turn. Given
//
//	exec "$(dirname "$0")/bin/llc" $EXTRA "$@"
//
// they are bin/llc beside the script, with its libraries, and EXTRA.
//
// This is a search for words, not an understanding of the script. [Engine.hashBackEnd] adds an
// llc whose path is computed, but both miss all that is inside a container. A different fingerprint
// therefore shows that a wrapper may have changed, but an equal one proves nothing, and the engine
// stays opaque.
func (e *Engine) hashWrapper(ctx context.Context, digest io.Writer, timeout time.Duration) error {
	workingDir, err := os.Getwd()
	if err != nil {
		return err
	}
	path, err := filepath.Abs(e.path)
	if err != nil {
		return err
	}
	fmt.Fprintf(digest, "%q in %q, with %q %q\n", path, workingDir, os.Getenv("LD_PRELOAD"), os.Getenv("LD_LIBRARY_PATH"))

	s := &wrapperSearch{engine: e, digest: digest, timeout: timeout, seen: map[string]bool{}}
	if err := s.visitFile(ctx, path); err != nil {
		return err
	}
	if err := s.visitText(ctx, strings.Join(e.flags, " "), workingDir); err != nil {
		return err
	}
	return e.hashBackEnd(ctx, digest, timeout)
}

// wrapperSearch is a depth-first search of the files that a wrapper names.
type wrapperSearch struct {
	engine  *Engine
	digest  io.Writer
	timeout time.Duration
	seen    map[string]bool // by absolute path
}

// visitText hashes the variables and files that are named in the text of a file in dir.
func (s *wrapperSearch) visitText(ctx context.Context, text, dir string) error {
	text = commentLine.ReplaceAllString(text, "")
	words := pathWord.FindAllString(text, -1)
	for _, use := range variableUse.FindAllStringSubmatch(text, -1) {
		value := os.Getenv(use[1])
		fmt.Fprintf(s.digest, "%s=%q\n", use[1], value)
		words = append(words, pathWord.FindAllString(value, -1)...)
	}
	// A file that the script writes, such as a log, would be different each time.
	var outputs []string
	for _, target := range outputTarget.FindAllStringSubmatch(text, -1) {
		outputs = append(outputs, pathWord.FindAllString(target[1], -1)...)
	}
	for _, word := range words {
		if slices.Contains(outputs, word) {
			continue
		}
		onPath, _ := exec.LookPath(word)
		for _, path := range []string{word, filepath.Join(dir, word), onPath} {
			if err := s.visitFile(ctx, path); err != nil {
				return err
			}
		}
	}
	return nil
}

// visitFile hashes a file, if there is one, and goes on to what it names.
func (s *wrapperSearch) visitFile(ctx context.Context, path string) error {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
		return nil
	}
	path, err = filepath.Abs(path)
	if err != nil {
		return err
	}
	// The system's sh and sed differ from one worker to the next, to no effect.
	isSystemTool := isSystemFile(path) && !strings.Contains(filepath.Base(path), "llc")
	if s.seen[path] || isSystemTool {
		return nil
	}
	s.seen[path] = true

	linked, err := readLinkage(ctx, path, nil, s.timeout)
	if err != nil {
		return err
	}
	if linked.hasLLVM {
		return s.engine.hashAndWatch(s.digest, append([]string{path}, linked.libraries...))
	}
	// Any other file may be the wrapper's own state, so a change to it does not stop a run.
	// What we cannot read, the wrapper cannot either.
	_, err = hashFile(s.digest, path)
	if err != nil || info.Size() > maxScript {
		return nil
	}
	text, err := readText(path)
	if err != nil || strings.Contains(text, "\x00") {
		return nil
	}
	return s.visitText(ctx, text, filepath.Dir(path))
}
