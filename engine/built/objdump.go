package built

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/occubench/occubench/internal/process"
)

const objdumpName = "llvm-objdump"

type objdump struct {
	path    string // empty for none
	version string
	major   int
	about   string // what tells one build from another
}

var (
	versionLine   = regexp.MustCompile(`LLVM version ((\d+)\S*)`)
	versionedName = regexp.MustCompile(`^llvm-objdump-(\d+)$`)
)

// findObjdump returns the program that was chosen, or else the newest that knows AMDGPU.
func findObjdump(ctx context.Context, chosen string, timeout time.Duration) (objdump, error) {
	switch chosen {
	case NoObjdump:
		return objdump{}, nil
	case "":
	default:
		return askObjdump(ctx, chosen, timeout)
	}
	var newest objdump
	for _, name := range objdumpCandidates() {
		// One that does not work is passed over, and the engine's version says which is used.
		if tool, err := askObjdump(ctx, name, timeout); err == nil && tool.major > newest.major {
			newest = tool
		}
	}
	return newest, ctx.Err()
}

// objdumpCandidates lists the plain name, the name with the highest version on PATH, and that of ROCm.
func objdumpCandidates() []string {
	names := []string{objdumpName}
	var versions []int
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		entries, _ := os.ReadDir(dir) // PATH may name what is not there
		for _, entry := range entries {
			if match := versionedName.FindStringSubmatch(entry.Name()); match != nil {
				version, _ := strconv.Atoi(match[1])
				versions = append(versions, version)
			}
		}
	}
	if len(versions) > 0 {
		names = append(names, fmt.Sprint(objdumpName, "-", slices.Max(versions)))
	}
	return append(names, filepath.Join(cmp.Or(os.Getenv("ROCM_PATH"), "/opt/rocm"), "llvm", "bin", objdumpName))
}

func askObjdump(ctx context.Context, name string, timeout time.Duration) (objdump, error) {
	path, err := exec.LookPath(name)
	if err != nil {
		return objdump{}, fmt.Errorf("cannot use --objdump: %w", err)
	}
	info, err := os.Stat(path)
	if err != nil {
		return objdump{}, err
	}
	out, err := process.Run(ctx, process.Command{Path: path, Args: []string{"--version"}, Timeout: timeout})
	if err != nil {
		return objdump{}, err
	}
	match := versionLine.FindStringSubmatch(out.Stdout)
	if !out.Succeeded() || match == nil || !strings.Contains(out.Stdout, "amdgcn") && !strings.Contains(out.Stdout, "amdgpu") {
		return objdump{}, fmt.Errorf("cannot use --objdump: %s is not an llvm-objdump that knows AMDGPU", name)
	}
	major, _ := strconv.Atoi(match[2])
	return objdump{path, match[1], major, fmt.Sprint(match[1], " ", info.Size())}, nil
}
