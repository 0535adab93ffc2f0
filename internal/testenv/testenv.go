// Package testenv finds the real programs and reference data that tests use.
package testenv

import (
	"cmp"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/occubench/occubench/internal/process"
)

// LLC returns the path of llc-VERSION. Where it is missing the test is skipped,
// unless BENCH_TEST_ALL_LLVM is set, as it is in CI.
func LLC(t testing.TB, version int) string {
	t.Helper()
	return Tool(t, "llc", version)
}

// Tool is [LLC] for any LLVM program.
func Tool(t testing.TB, name string, version int) string {
	t.Helper()
	path, err := exec.LookPath(name + "-" + strconv.Itoa(version))
	if err != nil {
		if os.Getenv("BENCH_TEST_ALL_LLVM") != "" {
			t.Fatal(err)
		}
		t.Skipf("%v; `make deps` installs it where the distribution has it", err)
	}
	return path
}

// RunLLC runs llc on the input, within ten minutes and 4 GiB.
func RunLLC(llc, input string, args ...string) (stdout, stderr string, err error) {
	file, err := os.CreateTemp("", "llc-input-")
	if err != nil {
		return "", "", err
	}
	defer os.Remove(file.Name())
	if _, err := file.WriteString(input); err != nil {
		return "", "", errors.Join(err, file.Close())
	}
	// Through standard input, so that the output does not depend on the file's name.
	out, err := process.Run(context.Background(), process.Command{
		Path: "/bin/sh", Args: append([]string{"-c", `exec "$@" <"$0"`, file.Name(), llc, "-o", "-"}, args...),
		Env: []string{"LLVM_DISABLE_SYMBOLIZATION=1"}, Timeout: 10 * time.Minute, Memory: 4 << 30,
	})
	if err == nil && !out.Succeeded() {
		err = fmt.Errorf("llc: %v, timed out: %v", out.Exit, out.TimedOut)
	}
	return out.Stdout, out.Stderr, errors.Join(err, file.Close())
}

// Reference returns a path inside the folder of reference data that
// BENCH_TEST_DATA names, and skips the test when there is none.
func Reference(t testing.TB, path string) string {
	t.Helper()
	root := os.Getenv("BENCH_TEST_DATA")
	if root == "" {
		t.Skip("BENCH_TEST_DATA does not name a folder of reference data")
	}
	return filepath.Join(root, path)
}

// Corpus unpacks a reference corpus and returns its folder.
func Corpus(t testing.TB, name string) string {
	t.Helper()
	archive, dir := Reference(t, "corpus/"+name+".tar.xz"), t.TempDir()
	if out, err := exec.Command("tar", "-C", dir, "-xf", archive).CombinedOutput(); err != nil {
		t.Fatalf("unpacking %s: %v\n%s", archive, err, out)
	}
	return filepath.Join(dir, name)
}

// Sample keeps every nth item, or all of them when BENCH_TEST_FULL is set.
func Sample[T any](items []T, n int) []T {
	if os.Getenv("BENCH_TEST_FULL") != "" {
		return items
	}
	var kept []T
	for i := 0; i < len(items); i += n {
		kept = append(kept, items[i])
	}
	return kept
}

// ReadFile returns a file's text.
func ReadFile(t testing.TB, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// Record is a CSV row by column name.
type Record map[string]string

// ParseCSV reads CSV text that starts with a header.
func ParseCSV(t testing.TB, text string) []Record {
	t.Helper()
	rows, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	if err != nil || len(rows) == 0 {
		t.Fatalf("not CSV with a header: %v", err)
	}
	records := make([]Record, len(rows)-1)
	for i, row := range rows[1:] {
		records[i] = Record{}
		for j, name := range rows[0] {
			records[i][name] = row[j]
		}
	}
	return records
}

// LLC23 returns the llc that BENCH_TEST_LLC23 names, or else llc-23. It skips the test
// without one, even in CI, since no distribution has it yet.
func LLC23(t testing.TB) string {
	t.Helper()
	path, err := exec.LookPath(cmp.Or(os.Getenv("BENCH_TEST_LLC23"), "llc-23"))
	if err != nil {
		t.Skip(err)
	}
	return path
}
