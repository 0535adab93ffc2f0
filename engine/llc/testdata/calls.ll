target triple = "amdgcn-amd-amdhsa"

declare void @external()

define internal i32 @"a helper"(i32 %x) noinline {
  call void asm sideeffect "", "~{v69}"()
  ret i32 %x
}

define amdgpu_kernel void @caller(ptr addrspace(1) %out) #0 {
  call void @external()
  %v = call i32 @"a helper"(i32 3)
  store i32 %v, ptr addrspace(1) %out
  ret void
}

; Its inline assembly imitates llc's own comments.
define amdgpu_kernel void @0() #0 {
  call void asm sideeffect "; Kernel info:\0A; NumVgprs: 1\0A.Lfunc_end9:", "~{v32}"()
  ret void
}

attributes #0 = { "amdgpu-flat-work-group-size"="1,256" }
