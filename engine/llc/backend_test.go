package llc

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/testenv"
)

func TestAChangeBehindAWrapperStopsTheRun(t *testing.T) {
	program, err := os.ReadFile(testenv.LLC(t, 22))
	if err != nil {
		t.Fatal(err)
	}
	for name, change := range map[string]func(t *testing.T, dir string){
		"rebuilt":       func(t *testing.T, dir string) { putFile(t, dir+"/a/llc", string(program)+"rebuilt") },
		"another build": func(t *testing.T, dir string) { putFile(t, dir+"/chosen.1", "b") },
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			putFile(t, dir+"/a/llc", string(program))
			putFile(t, dir+"/b/llc", string(program)+"patched")
			putFile(t, dir+"/chosen.1", "a")
			wrapper := script(t, `cd `+dir+`; exec "$(pwd)/$(cat chosen.*)/"ll? "$@"`)
			wantChangeNoticed(t, wrapper, func() { change(t, dir) })
		})
	}
}

func TestAnotherVersionInAContainerStopsTheRun(t *testing.T) {
	flag := filepath.Join(t.TempDir(), "upgraded")
	// Like a container, it shows nothing of what it runs.
	wrapper := script(t, `unset LD_DEBUG; v=19; [ -e `+flag+` ] && v=22; exec llc-$v "$@"`)
	testenv.LLC(t, 19)
	testenv.LLC(t, 22)
	wantChangeNoticed(t, wrapper, func() { putFile(t, flag, "") })
}

// wantChangeNoticed also holds the changed wrapper to another fingerprint, so that it has none of the old results.
func wantChangeNoticed(t *testing.T, wrapper string, change func()) {
	const kernel = "define amdgpu_kernel void @k() {\n  ret void\n}\n"
	e, opts := open(t, wrapper), options(t, "gfx906")
	if f := measure(t, e, engine.IR, kernel, opts).Functions[0]; f.Status != engine.OK {
		t.Fatalf("got %+v", f)
	}
	if open(t, wrapper).identity.Fingerprint != e.identity.Fingerprint {
		t.Error("the fingerprint changes by itself")
	}
	change()
	_, err := e.Measure(t.Context(), engine.Input{Format: engine.IR, Content: []byte(kernel)}, opts)
	if err == nil || !strings.Contains(err.Error(), "changed during the run") {
		t.Errorf("got the error %v", err)
	}
	if open(t, wrapper).identity.Fingerprint == e.identity.Fingerprint {
		t.Error("the fingerprint stays the same")
	}
}
