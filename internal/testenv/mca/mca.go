// Package mca asks llvm-mca 22 how long a loop takes, for tests that compare with it.
package mca

import (
	"context"
	"fmt"
	"os/exec"
	"regexp"
	"slices"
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

var branchLine = regexp.MustCompile(`^\s+s_c?branch\S* (\.LBB\w+)`)

// MatrixLoop finds the hot loop as a person would, without a graph: the shortest of the
// stretches from a label to a branch back to it that have the most matrix instructions.
func MatrixLoop(code string) []string {
	var instructions, best []string
	labels := map[string]int{}
	most := 0
	for line := range strings.Lines(code) {
		statement, _, _ := strings.Cut(line, ";")
		statement = strings.TrimSpace(statement)
		branch := branchLine.FindStringSubmatch(line)
		switch {
		case strings.HasSuffix(statement, ":"):
			labels[strings.TrimSuffix(statement, ":")] = len(instructions)
		case branch != nil:
			start, backward := labels[branch[1]]
			if !backward {
				continue
			}
			body := instructions[start:]
			text := strings.Join(body, "\n")
			matrix := strings.Count(text, "mfma") + strings.Count(text, "wmma")
			if matrix > most || matrix == most && len(body) < len(best) {
				best, most = slices.Clone(body), matrix
			}
		case statement != "" && statement[0] != '.':
			instructions = append(instructions, statement)
		}
	}
	return best
}
