package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/occubench/occubench/internal/testenv"
	"github.com/occubench/occubench/internal/testenv/testbuilt"
)

// peeking is an engine that notes what it can learn of the bench above its launcher.
const peeking = `#!/bin/sh
bench=$(cut -d' ' -f4 /proc/$PPID/stat)
{
	env
	cat /proc/$PPID/environ /proc/$bench/cmdline
	cat /proc/$bench/environ || echo environ is closed
	true </proc/$bench/mem || echo mem is closed
} >seen
`

func TestACommandThatNeedsNoSettingsWithholdsTheWebhookToo(t *testing.T) {
	dir := t.TempDir()
	testbuilt.Write(t, dir, "k.mir", []byte("name: k\n"))
	testbuilt.Write(t, dir, "bench.toml", []byte(`nightly.webhook_env = "HOOK"`))
	if err := os.WriteFile(filepath.Join(dir, "peek"), []byte("#!/bin/sh\nenv >seen\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command("/proc/self/exe")
	cmd.Args = []string{"bench", "finish", "k.mir", "--engine", "./peek", "--target", "gfx906"}
	cmd.Dir, cmd.Env = dir, []string{"PATH=" + os.Getenv("PATH"), "PLAIN=kept", "HOOK=made-up"}
	out, _ := cmd.CombinedOutput()
	testenv.WantText(t, string(out), "does not look like llc")
	if seen := testenv.ReadFile(t, filepath.Join(dir, "seen")); !strings.Contains(seen, "PLAIN=kept") || strings.Contains(seen, "made-up") {
		t.Errorf("the engine saw %q", seen)
	}
}

func TestAnEngineFindsNoSecretInProc(t *testing.T) {
	const nobody = 65534
	accounts := []*syscall.Credential{nil}
	if os.Getuid() == 0 {
		accounts = append(accounts, &syscall.Credential{Uid: nobody, Gid: nobody})
	}
	for _, account := range accounts {
		dir, err := os.MkdirTemp("", "secrets") // the test's own folder admits no other user
		if err != nil {
			t.Fatal(err)
		}
		defer os.RemoveAll(dir)
		testbuilt.Write(t, dir, "k.ll", nil)
		testbuilt.Write(t, dir, "peek", []byte(peeking))
		testbuilt.Write(t, dir, "bench.toml", []byte(`nightly.webhook_env = "HOOK"`))
		for _, name := range []string{".", "k.ll", "peek", "bench.toml"} {
			if err := os.Chmod(filepath.Join(dir, name), 0o777); err != nil {
				t.Fatal(err)
			}
		}
		// The engine is opened before the database, and is no llc, so nothing connects.
		cmd := exec.Command("/proc/self/exe")
		cmd.Args = []string{"bench", "run", "k.ll", "--engine", "./peek", "--target", "gfx906", "--name", "https://user:made-up-1@host",
			"--db=host=" + dir + " password=made-up-password"}
		cmd.Dir, cmd.SysProcAttr = dir, &syscall.SysProcAttr{Credential: account}
		cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "PLAIN=kept", "GITHUB_TOKEN=made-up-2", "HOOK=made-up-3", "COPY=made-up-password", "PGPASSFILE=made-up-4"}
		out, _ := cmd.CombinedOutput()
		testenv.WantText(t, string(out), "does not look like llc")

		seen := testenv.ReadFile(t, filepath.Join(dir, "seen"))
		testenv.WantText(t, seen, "PLAIN=kept", "gfx906")
		if account != nil || os.Getuid() != 0 {
			testenv.WantText(t, seen, "environ is closed", "mem is closed")
		}
		if strings.Contains(seen, "made-up") {
			t.Errorf("the engine saw a secret: %q", seen)
		}
	}
}
