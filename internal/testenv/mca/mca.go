// Package mca asks llvm-mca 22 how long a loop takes, for tests that compare with it.
package mca

import (
	"context"
	"fmt"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/occubench/occubench/internal/testenv"
)

var totalCycles = regexp.MustCompile(`Total Cycles: +(\d+)`)

// Trip returns a tenth of the cycles for ten iterations of some instructions.
func Trip(t testing.TB, processor string, body []string) (float64, error) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute) // it hangs on some code
	defer cancel()
	command := exec.CommandContext(ctx, testenv.Tool(t, "llvm-mca", 22),
		"-mtriple=amdgcn-amd-amdhsa", "-mcpu="+processor, "-iterations=10", "-all-views=0", "-summary-view")
	command.Stdin = strings.NewReader(strings.Join(body, "\n"))
	out, err := command.CombinedOutput()
	found := totalCycles.FindSubmatch(out)
	if err != nil || found == nil {
		return 0, fmt.Errorf("llvm-mca: %v\n%s", err, out)
	}
	total, _ := strconv.ParseFloat(string(found[1]), 64)
	return total / 10, nil
}
