package native

import (
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/engine/verify"
	"github.com/occubench/occubench/targets"
)

func options(t testing.TB, target string) engine.Options {
	t.Helper()
	found, err := targets.Lookup(target)
	if err != nil {
		t.Fatal(err)
	}
	return engine.Options{Target: found, Depth: engine.Sched, Remats: true, Timeout: time.Minute, Memory: 4 << 30}
}

// run schedules MIR, and requires every function to pass the verifier.
func run(t testing.TB, text, target, passes string) (string, []engine.Function) {
	t.Helper()
	return runTraced(t, text, target, passes, nil)
}

func runTraced(t testing.TB, text, target, passes string, trace io.Writer) (string, []engine.Function) {
	t.Helper()
	out, functions, err := Schedule(t.Context(), []byte(text), passes, options(t, target), trace)
	if err != nil {
		t.Fatal(err)
	}
	for _, f := range functions {
		if f.Status != engine.OK {
			t.Fatalf("%s: %s: %s", f.Name, f.Status, f.Reason)
		}
	}
	// The driver has proved what it held in memory; this is the text that users get.
	proofs, err := verify.Files(verify.Source{Text: text}, verify.Source{Text: string(out)}, options(t, target).Target)
	if err != nil {
		t.Fatal(err)
	}
	for _, proof := range proofs {
		if proof.Fault != nil {
			t.Fatalf("%s: %+v", proof.Function, *proof.Fault)
		}
	}
	return string(out), functions
}

// value returns a metric, or -1 if it is unknown.
func value(f engine.Function, m engine.Metric) int {
	if n, known := f.Values.Get(m); known {
		return int(n)
	}
	return -1
}

// function wraps a body in a file. Its lines need no indentation.
func function(attributes, body string) string {
	var text strings.Builder
	fmt.Fprintf(&text, "--- |\n  define amdgpu_kernel void @k() %s {\n    ret void\n  }\n...\n---\nname: k\ntracksRegLiveness: true\nbody: |\n", attributes)
	for line := range strings.Lines(strings.TrimSpace(body) + "\n") {
		indent := "    "
		if line = strings.TrimSpace(line); strings.HasPrefix(line, "bb.") {
			indent = "  "
		}
		if line != "" {
			text.WriteString(indent + line + "\n")
		}
	}
	return text.String()
}

// repeat formats a line for each number from first up to, but without, end.
func repeat(first, end int, format string) string {
	var text strings.Builder
	for i := first; i < end; i++ {
		fmt.Fprintf(&text, format+"\n", i)
	}
	return text.String()
}

// blockOf returns the label of the block in which a text first occurs.
func blockOf(t testing.TB, text, needle string) string {
	t.Helper()
	before, _, found := strings.Cut(text, needle)
	if !found {
		t.Fatalf("%q is not in\n%s", needle, text)
	}
	label, _, _ := strings.Cut(before[strings.LastIndex(before, "\n  bb.")+3:], ":")
	return label
}
