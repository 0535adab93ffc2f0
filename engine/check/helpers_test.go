package check

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/engine/llc"
	"github.com/occubench/occubench/engine/native"
	"github.com/occubench/occubench/internal/testenv"
	"github.com/occubench/occubench/targets"
)

// trial is one rule applied to one file.
type trial struct {
	*testing.T
	checker  *Checker
	in       engine.Input
	opts     engine.Options
	verdicts []Verdict
}

func try(t *testing.T, e engine.Engine, target, rule, name, text string) trial {
	t.Helper()
	r := trial{T: t, in: engine.Input{Name: name, Format: engine.IR, Content: []byte(text)}, opts: engine.Options{Timeout: 5 * time.Minute, Memory: 4 << 30}}
	switch filepath.Ext(name) {
	case ".mir":
		r.in.Format = engine.MIR
	case ".bc":
		r.in.Format = engine.Bitcode
	}
	r.opts.Target = must(targets.Lookup(target))
	r.checker = must(New(t.Context(), e, r.opts))
	r.verdicts = must(r.checker.File(t.Context(), r.in, r.opts, strings.Split(rule, ",")))
	return r
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// want takes a letter for each verdict: p passed, V violated, n not checked.
func (r trial) want(letters string) trial {
	r.Helper()
	got := ""
	for _, v := range r.verdicts {
		got += map[Outcome]string{Passed: "p", Violated: "V", NotChecked: "n"}[v.Outcome]
	}
	if got != letters {
		r.Fatalf("%s on %s: got %s, want %s: %+v", r.checker.identity.Command, r.opts.Target.Name(), got, letters, r.verdicts)
	}
	return r
}

// explains reproduces a violation, and runs its script.
func (r trial) explains(index int, pass, detail string) Reproducer {
	r.Helper()
	v, files, err := r.checker.Reproduce(r.Context(), r.in, r.opts, r.verdicts[index])
	if err != nil || v.Pass != pass || !strings.Contains(v.Detail, detail) {
		r.Fatalf("%v: pass %q and detail %q; want %q and %q", err, v.Pass, v.Detail, pass, detail)
	}
	if r.checker.native || v.Rule == "register-budget" { // these scripts run bench, as its own tests do
		return files
	}
	dir := r.TempDir()
	for name, content := range files {
		if strings.Contains(name, "input") || name == ScriptName {
			must(0, os.WriteFile(filepath.Join(dir, name), content, 0o600))
		}
	}
	if out, _ := exec.Command("sh", filepath.Join(dir, ScriptName)).CombinedOutput(); !strings.Contains(string(out), "\n@@ ") {
		r.Fatalf("the script shows no difference:\n%s\n%s", files[ScriptName], out)
	}
	return files
}

func realLLC(t *testing.T, version int) engine.Engine {
	return must(llc.Open(t.Context(), testenv.LLC(t, version), 0))
}

func nativeEngine(t *testing.T, flags string) engine.Engine {
	return must(native.Open(t.Context(), "native --llc="+testenv.LLC(t, 22)+" "+flags, 0))
}

func script(t *testing.T, body string) string {
	path := filepath.Join(t.TempDir(), "engine")
	// A child writes it, so that no other test's fork holds it open when it is run.
	write := exec.Command("sh", "-c", `cat > "$0" && chmod +x "$0"`, path)
	write.Stdin = strings.NewReader("#!/bin/sh\n" + body + "\n")
	must(0, write.Run())
	return path
}

// faultyLLC is llc-22, but with its output put through a filter when its arguments match a pattern.
func faultyLLC(t *testing.T, pattern, filter string) engine.Engine {
	return must(llc.Open(t.Context(), script(t, fmt.Sprintf(`case "$*" in %s) ;; *) exec %s "$@" ;; esac
for word; do [ "$last" = -o ] && out=$word; last=$word; done
[ "$out" = - ] && { %[2]s "$@" | %[3]s; exit; }
%[2]s "$@" && cat "$out" | %[3]s > "$out.new" && mv "$out.new" "$out"`, pattern, testenv.LLC(t, 22), filter)), 0))
}

// otherBuild stands for a build of bench whose schedule command is a script.
type otherBuild struct {
	engine.Engine
	path string
}

func (b otherBuild) Identity() engine.Identity { return engine.Identity{Command: b.path} }

func faultyBuild(t *testing.T, filter string) engine.Engine {
	return otherBuild{path: script(t, `for last; do :; done; cat "$last" | `+filter)}
}
