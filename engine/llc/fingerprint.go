package llc

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"
)

// fingerprint hashes all that decides what the engine makes of an input: its version, its
// flags, and the contents of its executable, its libraries, its plugins and the files that
// its flags name. The executable's path stays out, so that a copy of a build is the same engine.
//
// That is all there is to a real llc. An engine whose LLVM we cannot find, or one of whose
// plugins we cannot find, is opaque: see [Engine.hashWrapper] for what more is hashed then.
func (e *Engine) fingerprint(ctx context.Context, timeout time.Duration) error {
	linked, err := readLinkage(ctx, e.path, pluginsIn(e.flags), timeout)
	if err != nil {
		return err
	}
	e.identity.Opaque = !linked.hasLLVM || linked.incomplete

	digest := sha256.New()
	fmt.Fprintf(digest, "%q %q\n", e.identity.Version, e.flags)
	if err := e.hashAndWatch(digest, slices.Concat([]string{e.path}, linked.libraries, filesIn(e.flags))); err != nil {
		return err
	}
	if e.identity.Opaque {
		if err := e.hashWrapper(ctx, digest, timeout); err != nil {
			return err
		}
	}
	e.identity.Fingerprint = hex.EncodeToString(digest.Sum(nil))
	return nil
}

// HashFlags writes flags, and the contents of the files that they name, to digest. It is the
// part of a fingerprint that can be had before the engine is built.
func HashFlags(digest io.Writer, flags []string) error {
	flags, err := expandResponseFiles(flags, nil)
	if err != nil {
		return err
	}
	fmt.Fprintf(digest, "%q\n", flags)
	for _, path := range filesIn(flags) {
		if _, err := hashFile(digest, path); err != nil {
			return err
		}
	}
	return nil
}

// filesIn returns the files that flags may name. We do not know which options take a path,
// so we try each flag whole, what follows each '=' in it, and the parts of a comma list.
// A file too many costs at most a cache miss.
func filesIn(flags []string) []string {
	var paths []string
	for _, flag := range flags {
		for value, more := flag, true; more; _, value, more = strings.Cut(value, "=") {
			for _, path := range append([]string{value}, strings.Split(value, ",")...) {
				if isRegularFile(path) && !slices.Contains(paths, path) {
					paths = append(paths, path)
				}
			}
		}
	}
	return paths
}

// pluginsIn returns the shared libraries that flags have llc load.
func pluginsIn(flags []string) []string {
	var plugins []string
	for i, flag := range flags {
		name, value, hasValue := strings.Cut(strings.TrimLeft(flag, "-"), "=")
		if !strings.HasPrefix(flag, "-") || name != "load" && name != "load-pass-plugin" {
			continue
		}
		if !hasValue && i+1 < len(flags) {
			value = flags[i+1]
		}
		plugins = append(plugins, value)
	}
	return plugins
}

func isRegularFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// watchedFile is a part of the engine, as it was when it was fingerprinted.
type watchedFile struct {
	path string
	info os.FileInfo
}

// hashAndWatch hashes files, and notes them for [Engine.checkUnchanged].
func (e *Engine) hashAndWatch(digest io.Writer, paths []string) error {
	for _, path := range paths {
		info, err := hashFile(digest, path)
		if err != nil {
			return err
		}
		e.files = append(e.files, watchedFile{path, info})
	}
	return nil
}

// hashFile writes a file's size and content to digest, and returns its state before it was read.
func hashFile(digest io.Writer, path string) (os.FileInfo, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	fmt.Fprintln(digest, info.Size())
	_, err = io.Copy(digest, file)
	return info, err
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
