package main

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/occubench/occubench/internal/testenv"
)

// TestOddFiles has a corpus that a script's own archive cannot hold.
func TestOddFiles(t *testing.T) {
	testenv.LLC(t, 22)
	testscript.Run(t, testscript.Params{
		Dir:                 filepath.Join("testdata", "odd"),
		RequireExplicitExec: true,
		Cmds:                map[string]func(*testscript.TestScript, bool, []string){"status": expectStatus},
		Setup: func(env *testscript.Env) error {
			env.Setenv("BENCH_HOME", filepath.Join(env.WorkDir, "home"))
			return writeOddFiles(filepath.Join(env.WorkDir, "-odd"))
		},
	})
}

func writeOddFiles(dir string) error {
	const kernel = "define amdgpu_kernel void @k() {\n  ret void\n}\n"
	if err := os.Mkdir(dir, 0o755); err != nil {
		return err
	}
	for name, content := range map[string]string{
		"-o.ll": kernel, `it's "a b".ll`: kernel, "two\r\nlines.ll": kernel, "é長.ll": kernel, "latin\xe9.ll": kernel,
		"deep.ll":  "@g = global " + strings.Repeat("[1 x ", 1000),
		"deep.mir": "name: k\nstack: " + strings.Repeat("[", 1000),
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o644); err != nil {
			return err
		}
	}
	return syscall.Mkfifo(filepath.Join(dir, "fifo.ll"), 0o600)
}
