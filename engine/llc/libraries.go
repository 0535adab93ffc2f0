package llc

import (
	"bytes"
	"context"
	"debug/elf"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/occubench/occubench/internal/process"
)

// linkage is what can be told of an executable without running it.
type linkage struct {
	hasLLVM    bool     // LLVM is built in or linked to it, so it is no wrapper
	libraries  []string // the shared libraries that count as a part of it
	incomplete bool     // it loads something that is not among them
}

// readLinkage finds an executable's LLVM, and the libraries that it would load with
// these plugins in our environment.
//
// A library counts if it is LLVM's, a plugin, preloaded, or not the system's own, as when
// LD_LIBRARY_PATH or an rpath chose it. The system's libc and the like stay out: they do not
// decide what code is made, and would keep two machines from ever having the same engine.
func readLinkage(ctx context.Context, path string, plugins []string, timeout time.Duration) (linkage, error) {
	executable, err := elf.Open(path)
	if err != nil {
		return linkage{}, nil // a script
	}
	defer executable.Close()
	needed, _ := executable.ImportedLibraries()
	if !hasLLVM(executable) {
		return linkage{}, nil
	}
	if len(needed) == 0 {
		// It is linked statically, so there is no loader to ask.
		return linkage{hasLLVM: true, incomplete: len(plugins) > 0}, nil
	}

	// A plugin is sought as a preloaded library is, so the loader can tell where it is and what it needs.
	preloaded := strings.FieldsFunc(os.Getenv("LD_PRELOAD"), func(r rune) bool { return r == ':' || r == ' ' })
	preloaded = append(preloaded, plugins...)
	loaded, err := askLoader(ctx, path, preloaded, timeout)
	if err != nil {
		return linkage{}, err
	}
	// An auditing library can swap any other for one of its choice.
	p := linkage{hasLLVM: true, incomplete: len(loaded) == 0 || os.Getenv("LD_AUDIT") != ""}
	for _, library := range loaded {
		if isLLVMLibrary(library.path) || slices.Contains(preloaded, library.name) || !isSystemFile(library.path) {
			p.libraries = append(p.libraries, library.path)
		}
	}
	for _, plugin := range plugins {
		if !slices.ContainsFunc(loaded, func(l library) bool { return l.name == plugin }) {
			p.incomplete = true
		}
	}
	return p, nil
}

func isLLVMProgram(path string) bool {
	executable, err := elf.Open(path)
	if err != nil {
		return false
	}
	defer executable.Close()
	return hasLLVM(executable)
}

func hasLLVM(executable *elf.File) bool {
	needed, _ := executable.ImportedLibraries()
	return slices.ContainsFunc(needed, isLLVMLibrary) || hasLLVMBuiltIn(executable)
}

func hasLLVMBuiltIn(executable *elf.File) bool {
	constants := executable.Section(".rodata")
	if constants == nil {
		return false
	}
	data, err := constants.Data()
	return err == nil && bytes.Contains(data, []byte("Machine Instruction Scheduler"))
}

// library is a shared library, by the name that was asked for and the file that was found.
type library struct{ name, path string }

// loadedLibrary matches "\tNAME => PATH (ADDRESS)", or "\tPATH (ADDRESS)" where the two are equal.
var loadedLibrary = regexp.MustCompile(`(?m)^\t(.+?)(?: => (.+))? \(0x[0-9a-f]+\)$`)

// askLoader asks the dynamic loader, as ldd does, which files it would pick. A shell sets
// the variables, so that they do not reach the launcher, which may be linked dynamically too.
func askLoader(ctx context.Context, path string, preloaded []string, timeout time.Duration) ([]library, error) {
	const script = `export LD_TRACE_LOADED_OBJECTS=1 LD_PRELOAD="$1"; exec "$0"`
	out, err := process.Run(ctx, process.Command{Path: "/bin/sh", Args: []string{"-c", script, path, strings.Join(preloaded, ":")}, Timeout: timeout})
	if err != nil || !out.Succeeded() {
		return nil, err
	}
	var loaded []library
	for _, match := range loadedLibrary.FindAllStringSubmatch(out.Stdout, -1) {
		l := library{name: match[1], path: match[2]}
		if l.path == "" {
			l.path = l.name
		}
		if isRegularFile(l.path) { // which the kernel's vDSO is not
			loaded = append(loaded, l)
		}
	}
	return loaded, nil
}

func isLLVMLibrary(path string) bool { return strings.Contains(filepath.Base(path), "LLVM") }

// systemFolder matches where a distribution keeps its programs and libraries, such as /usr/lib/x86_64-linux-gnu.
var systemFolder = regexp.MustCompile(`^(/usr)?/(s?bin|lib(64)?(/\w+-linux-\w+)?)$`)

func isSystemFile(path string) bool { return systemFolder.MatchString(filepath.Dir(path)) }
