package llc

import (
	"syscall"
	"testing"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/process"
	"github.com/occubench/occubench/internal/testenv"
)

func TestReasonsNameTheCauseAndNothingThatChanges(t *testing.T) {
	const dump = "PLEASE submit a bug report\nStack dump:\n0.\tProgram arguments: llc <input>\n0  libLLVM.so.22.1 0x00007f1d9eab8786 llvm::f() + 54\n"
	aborted, exited := process.Exit{Signal: syscall.SIGABRT}, process.Exit{Code: 3}
	for _, c := range []struct {
		exit         process.Exit
		stderr, want string
	}{
		{aborted, "LLVM ERROR: Cannot select: 0x561fde2a2630: i64 = add 0x561fde0dc7f0, Constant:i64<7>\n" + dump, "Cannot select: i64 = add <address>, Constant:i64<7>"},
		{aborted, "LLVM ERROR: Cannot select: 0x2a26300: i64 = add 0x2a26370, 0x2a263e0:1\n", "Cannot select: i64 = add <address>, <address>:1"},
		{aborted, "warning: odd\nWrong type!\nptr @f\nLLVM ERROR: Broken module found, compilation aborted!\n" + dump, "the IR is invalid: Wrong type!"},
		{aborted, "warning: odd\nllc: A.cpp:7: f(): Assertion `x' failed.\n" + dump, "llc was ended by SIGABRT: llc: A.cpp:7: f(): Assertion `x' failed."},
		{aborted, "bad opcode\nUNREACHABLE executed at A.cpp:7!\n" + dump, "llc was ended by SIGABRT: bad opcode"},
		{exited, "=====\n==4711==ERROR: use-after-free on address 0x602000000010 thread T3\n", "llc exited with status 3: ==<pid>==ERROR: use-after-free on address <address> thread <id>"},
		{exited, "./wrap: line 2:  4711 Killed llc\n", "llc exited with status 3: ./wrap: line 2: <pid> Killed llc"},
		{exited, "cannot write /tmp/tmp.Ab3dEf9hIj/out\n", "llc exited with status 3: cannot write /tmp/tmp.<random>/out"},
		{exited, dump, "llc exited with status 3: no message"},
		{exited, "error: invalid operand 0xdeadbeef or 0x3FF0000000000000\n", "invalid operand 0xdeadbeef or 0x3FF0000000000000"},
	} {
		if got := diagnose(process.Outcome{Exit: c.exit, Stderr: c.stderr}, engine.Options{}).Reason; got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func TestReasonsOfARealLLC(t *testing.T) {
	const (
		unselectable = "define amdgpu_kernel void @k(ptr addrspace(11) %p) {\n  %v = load volatile i64, ptr addrspace(11) %p\n  ret void\n}\n"
		// With this flag, the verifier runs inside the parser.
		invalid = "define i32 @f() {\n  %a = add i32 %a, 1\n  ret i32 %a\n}\n!llvm.module.flags = !{!0}\n!0 = !{i32 2, !\"Debug Info Version\", i32 3}\n"
	)
	real := testenv.LLC(t, 22)
	scratch := script(t, `case "$*" in *odd*) echo "error: no room in $TMPDIR/x" >&2; exit 1;; esac; exec `+real+` "$@"`)
	for _, c := range []struct{ command, text, cause string }{
		{real, unselectable, "Cannot select"}, {real, invalid, "Only PHI nodes may reference their own value"}, {scratch, emptyKernel, "no room in <tmp>/x"},
	} {
		e := open(t, c.command)
		first, second := measure(t, e, engine.IR, c.text, options(t, "gfx1100")), measure(t, e, engine.IR, c.text, options(t, "gfx1100"))
		expectProblem(t, first, engine.Failed, c.cause)
		if first.Functions[0] != second.Functions[0] {
			t.Errorf("%q, then %q", first.Functions[0].Reason, second.Functions[0].Reason)
		}
	}
}
