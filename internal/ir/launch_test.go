package ir

import "testing"

func TestUsesDynamicLDS(t *testing.T) {
	m := Scan(`
@pool = external addrspace(3) global [0 x i8], align 16
@rows = external local_unnamed_addr addrspace(3) global [0 x [4 x float]]
@fixed = addrspace(3) global [10 x i8] poison
@table = addrspace(1) global [0 x i8] zeroinitializer
define amdgpu_kernel void @direct() { store i8 0, ptr addrspace(3) @rows ret void }
define void @helper(ptr addrspace(3) %p) { store i8 0, ptr addrspace(3) @pool ret void }
define amdgpu_kernel void @calls() { call void @helper(ptr addrspace(3) @fixed) ret void }
define amdgpu_kernel void @indirect(ptr %f) { call void %f() ret void }
define amdgpu_kernel void @argument(ptr addrspace(3) %p) { ret void }
define amdgpu_kernel void @static() { store i8 0, ptr addrspace(3) @fixed store i8 0, ptr addrspace(1) @table ret void }
define amdgpu_ps void @shader(ptr addrspace(3) inreg %p) { ret void }
`)
	for name, want := range map[string]bool{"direct": true, "calls": true, "indirect": true, "argument": true, "static": false, "shader": false} {
		if got := m.UsesDynamicLDS(m.Function(name)); got != want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}

func TestLDSOfSizeZeroInAnyType(t *testing.T) {
	const types = "%Empty = type {}\n%\"an array\" = type { [0 x i32] }\n%Word = type { %Empty, i32 }\n%Loop = type { %Loop }\n"
	for declaration, want := range map[string]bool{
		"global %Empty":                           true,
		`global %"an array"`:                      true,
		"global { [0 x [2 x i32]], %Empty }":      true,
		"global <{ [4 x [0 x i8]] }>, align 4":    true,
		"constant [0 x i32]":                      true,
		"global %Word":                            false,
		"global %Loop":                            false,
		"global { [0 x i32], i8 }":                false,
		"global <4 x i32>":                        false,
		"global [10 x ptr addrspace(3)], align 4": false,
	} {
		m := Scan(types + "@v = external addrspace(3) " + declaration + "\ndefine amdgpu_kernel void @k() { store i8 0, ptr addrspace(3) @v ret void }")
		if got := m.UsesDynamicLDS(m.Function("k")); got != want {
			t.Errorf("%s: got %t", declaration, got)
		}
	}
}

func TestRequiredWorkgroup(t *testing.T) {
	m := Scan(`
define amdgpu_kernel void @sized() !dbg !1 !reqd_work_group_size !10 { ret void }
define amdgpu_kernel void @free() { ret void }
!1 = !{i32 1, i32 1, i32 1}
!10 = !{i32 16, i32 8, i32 2}
`)
	if sized, free := m.RequiredWorkgroup(m.Function("sized")), m.RequiredWorkgroup(m.Function("free")); sized != 256 || free != 0 {
		t.Errorf("got %d and %d", sized, free)
	}
}
