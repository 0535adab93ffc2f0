package llc

import (
	"bytes"
	"context"
	"crypto/sha256"
	"debug/elf"
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/occubench/occubench/internal/process"
)

// watchedFile is a part of the engine, as it was when it was fingerprinted.
type watchedFile struct {
	path string
	info os.FileInfo
}

// fingerprint hashes the flags and the contents of the engine's files. Paths stay
// out, so that a copy of a build is the same engine.
func (e *Engine) fingerprint(ctx context.Context, timeout time.Duration) error {
	libraries, builtIn, err := e.findLLVM(ctx, timeout)
	if err != nil {
		return err
	}
	e.identity.Opaque = len(libraries) == 0 && !builtIn

	digest := sha256.New()
	fmt.Fprintf(digest, "%q %q\n", e.identity.Version, e.flags)
	for _, path := range slices.Concat([]string{e.path}, libraries, e.filesInFlags()) {
		if err := e.hashAndWatch(digest, path); err != nil {
			return err
		}
	}
	e.identity.Fingerprint = hex.EncodeToString(digest.Sum(nil))
	return nil
}

func (e *Engine) hashAndWatch(digest io.Writer, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	e.files = append(e.files, watchedFile{path, info})
	fmt.Fprintln(digest, info.Size())
	_, err = io.Copy(digest, file)
	return err
}

var loadedLibrary = regexp.MustCompile(`(?m)^\t(?:\S+ => )?(.*/.*) \(0x[0-9a-f]+\)$`)

// findLLVM says where the executable's LLVM is: in shared libraries, built in, or,
// for a wrapper, neither.
func (e *Engine) findLLVM(ctx context.Context, timeout time.Duration) (libraries []string, builtIn bool, err error) {
	executable, err := elf.Open(e.path)
	if err != nil {
		return nil, false, nil // a script
	}
	defer executable.Close()
	needed, _ := executable.ImportedLibraries()
	if !slices.ContainsFunc(needed, isLLVMLibrary) {
		constants := executable.Section(".rodata")
		if constants == nil {
			return nil, false, nil
		}
		data, err := constants.Data()
		return nil, bytes.Contains(data, []byte("Machine Instruction Scheduler")), err
	}

	// Only the dynamic loader knows which files it would pick. This is how ldd asks it.
	// env keeps the variable from the launcher, which may be linked dynamically too.
	out, err := process.Run(ctx, process.Command{Path: "/usr/bin/env", Args: []string{"LD_TRACE_LOADED_OBJECTS=1", e.path}, Timeout: timeout})
	for _, match := range loadedLibrary.FindAllStringSubmatch(out.Stdout, -1) {
		if isLLVMLibrary(match[1]) {
			libraries = append(libraries, match[1])
		}
	}
	return libraries, false, err
}

func isLLVMLibrary(path string) bool { return strings.Contains(filepath.Base(path), "LLVM") }

// filesInFlags finds plugins, response files and the like.
func (e *Engine) filesInFlags() (paths []string) {
	for _, flag := range e.flags {
		if _, value, ok := strings.Cut(flag, "="); ok {
			flag = value
		}
		path := strings.TrimPrefix(flag, "@")
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			paths = append(paths, path)
		}
	}
	return paths
}

// checkUnchanged keeps the results of a rebuilt engine from being stored under the
// fingerprint of the old one.
func (e *Engine) checkUnchanged() error {
	for _, file := range e.files {
		now, err := os.Stat(file.path)
		if err != nil || !os.SameFile(now, file.info) || now.Size() != file.info.Size() || !now.ModTime().Equal(file.info.ModTime()) {
			return fmt.Errorf("%s changed during the run; run again once the build has finished", file.path)
		}
	}
	return nil
}
