package ir

import (
	"strings"
	"testing"
)

func TestAwaitsOptimizer(t *testing.T) {
	const fromFrontEnd = `define amdgpu_kernel void @k(i32 %x) #0 {
  %slot = alloca i32, align 4, addrspace(5)
  %cast = addrspacecast ptr addrspace(5) %slot to ptr
  store i32 %x, ptr %cast, align 4
  %y = load i32, ptr %cast, align 4
  ret void
}
attributes #0 = { nounwind }
!llvm.ident = !{!0}
!0 = !{!"Debian clang version 22.1.8"}
`
	if !Scan(fromFrontEnd).AwaitsOptimizer() {
		t.Error("a parameter's slot was not noticed")
	}
	for why, edit := range map[string][2]string{
		"it is built at -O0":      {"nounwind", "noinline optnone"},
		"clang did not write it":  {"clang version", "rustc version"},
		"the slot escapes":        {"ret void", "call void @g(ptr %cast)\n  ret void"},
		"the slot is volatile":    {"load i32", "load volatile i32"},
		"it holds no parameter":   {"store i32 %x", "store i32 1"},
		"its address is in store": {"ret void", "store ptr %cast, ptr @somewhere\n  ret void"},
	} {
		if Scan(strings.Replace(fromFrontEnd, edit[0], edit[1], 1)).AwaitsOptimizer() {
			t.Errorf("the optimizer may be done where %s", why)
		}
	}
}
