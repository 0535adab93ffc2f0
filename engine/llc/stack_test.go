package llc

import (
	"strings"
	"testing"

	"github.com/occubench/occubench/engine"
)

func TestDynamicStack(t *testing.T) {
	const text = `declare void @outside()
define void @fixed() norecurse {
  %p = alloca [8 x i32], addrspace(5)
  store volatile i32 0, ptr addrspace(5) %p
  ret void
}
define void @"grows it"(i32 %n) norecurse {
  br label %later
later:
  %p = alloca i32, addrspace(5)
  store volatile i32 0, ptr addrspace(5) %p
  ret void
}
define void @recursive() {
  call void @recursive()
  store volatile i32 0, ptr addrspace(1) null
  ret void
}
define amdgpu_kernel void @plain() { ret void }
define amdgpu_kernel void @calls_fixed() { call void @fixed() ret void }
define amdgpu_kernel void @calls_growing() { call void @"grows it"(i32 3) ret void }
define amdgpu_kernel void @calls_recursive() { call void @recursive() ret void }
define amdgpu_kernel void @calls_outside() { call void @outside() ret void }
define amdgpu_kernel void @calls_pointer(ptr %f) { call void %f() ret void }
`
	try := func(t *testing.T, e *Engine) {
		for _, f := range measure(t, e, engine.IR, text, options(t, "gfx906")).Functions {
			want := f.Name != "fixed" && f.Name != "plain" && f.Name != "calls_fixed"
			_, known := f.Values.Get(engine.DynamicStack)
			// Older versions do not say it of every function that makes a call.
			mayBeUnknown := e.major < 20 && f.Name == "recursive" || e.major == 16 && strings.HasPrefix(f.Name, "calls")
			if f.Status != engine.OK || known && f.Values.Marked(engine.DynamicStack) != want || !known && !mayBeUnknown {
				t.Errorf("%s: want %t in %+v", f.Name, want, f)
			}
		}
	}
	eachVersion(t, try)
	t.Run("23", func(t *testing.T) { try(t, llc23(t)) })
}
