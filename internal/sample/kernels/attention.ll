; Generated from attention.cl by go generate. Do not edit.
target datalayout = "e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7"
target triple = "amdgcn-amd-amdhsa"
@attention_d16.keys = internal unnamed_addr addrspace(3) global [256 x <4 x float>] undef, align 16
@attention_d16.values = internal unnamed_addr addrspace(3) global [256 x <4 x float>] undef, align 16
@attention_d32.keys = internal unnamed_addr addrspace(3) global [256 x <4 x float>] undef, align 16
@attention_d32.values = internal unnamed_addr addrspace(3) global [256 x <4 x float>] undef, align 16
@attention_d64.keys = internal unnamed_addr addrspace(3) global [256 x <4 x float>] undef, align 16
@attention_d64.values = internal unnamed_addr addrspace(3) global [256 x <4 x float>] undef, align 16
define protected amdgpu_kernel void @attention_d16(ptr addrspace(1) noalias nocapture noundef readonly align 16 %0, ptr addrspace(1) noalias nocapture noundef readonly align 16 %1, ptr addrspace(1) noalias nocapture noundef readonly align 16 %2, ptr addrspace(1) noalias nocapture noundef writeonly align 16 %3, i32 noundef %4, float noundef %5) local_unnamed_addr #0 {
  %7 = tail call i32 @llvm.amdgcn.workitem.id.x(), !range !2
  %8 = tail call i32 @llvm.amdgcn.workgroup.id.x()
  %9 = shl i32 %8, 8
  %10 = add i32 %9, %7
  %11 = shl i32 %10, 2
  %12 = insertelement <4 x float> poison, float %5, i64 0
  %13 = shufflevector <4 x float> %12, <4 x float> poison, <4 x i32> zeroinitializer
  %14 = zext i32 %11 to i64
  %15 = getelementptr inbounds <4 x float>, ptr addrspace(1) %0, i64 %14
  %16 = load <4 x float>, ptr addrspace(1) %15, align 16, !amdgpu.noclobber !3
  %17 = fmul <4 x float> %13, %16
  %18 = or i32 %11, 1
  %19 = zext i32 %18 to i64
  %20 = getelementptr inbounds <4 x float>, ptr addrspace(1) %0, i64 %19
  %21 = load <4 x float>, ptr addrspace(1) %20, align 16, !amdgpu.noclobber !3
  %22 = fmul <4 x float> %13, %21
  %23 = or i32 %11, 2
  %24 = zext i32 %23 to i64
  %25 = getelementptr inbounds <4 x float>, ptr addrspace(1) %0, i64 %24
  %26 = load <4 x float>, ptr addrspace(1) %25, align 16, !amdgpu.noclobber !3
  %27 = fmul <4 x float> %13, %26
  %28 = or i32 %11, 3
  %29 = zext i32 %28 to i64
  %30 = getelementptr inbounds <4 x float>, ptr addrspace(1) %0, i64 %29
  %31 = load <4 x float>, ptr addrspace(1) %30, align 16, !amdgpu.noclobber !3
  %32 = fmul <4 x float> %13, %31
  %33 = icmp eq i32 %4, 0
  br i1 %33, label %37, label %34
34:
  %35 = getelementptr inbounds [256 x <4 x float>], ptr addrspace(3) @attention_d16.keys, i32 0, i32 %7
  %36 = getelementptr inbounds [256 x <4 x float>], ptr addrspace(3) @attention_d16.values, i32 0, i32 %7
  br label %54
37:
  %38 = phi <4 x float> [ zeroinitializer, %6 ], [ %126, %130 ]
  %39 = phi <4 x float> [ zeroinitializer, %6 ], [ %122, %130 ]
  %40 = phi <4 x float> [ zeroinitializer, %6 ], [ %118, %130 ]
  %41 = phi <4 x float> [ zeroinitializer, %6 ], [ %114, %130 ]
  %42 = phi float [ 0.000000e+00, %6 ], [ %127, %130 ]
  %43 = tail call float @llvm.amdgcn.rcp.f32(float %42)
  %44 = insertelement <4 x float> poison, float %43, i64 0
  %45 = shufflevector <4 x float> %44, <4 x float> poison, <4 x i32> zeroinitializer
  %46 = fmul <4 x float> %45, %41
  %47 = getelementptr inbounds <4 x float>, ptr addrspace(1) %3, i64 %14
  store <4 x float> %46, ptr addrspace(1) %47, align 16
  %48 = fmul <4 x float> %45, %40
  %49 = getelementptr inbounds <4 x float>, ptr addrspace(1) %3, i64 %19
  store <4 x float> %48, ptr addrspace(1) %49, align 16
  %50 = fmul <4 x float> %45, %39
  %51 = getelementptr inbounds <4 x float>, ptr addrspace(1) %3, i64 %24
  store <4 x float> %50, ptr addrspace(1) %51, align 16
  %52 = fmul <4 x float> %45, %38
  %53 = getelementptr inbounds <4 x float>, ptr addrspace(1) %3, i64 %29
  store <4 x float> %52, ptr addrspace(1) %53, align 16
  ret void
54:
  %55 = phi <4 x float> [ zeroinitializer, %34 ], [ %126, %130 ]
  %56 = phi <4 x float> [ zeroinitializer, %34 ], [ %122, %130 ]
  %57 = phi <4 x float> [ zeroinitializer, %34 ], [ %118, %130 ]
  %58 = phi <4 x float> [ zeroinitializer, %34 ], [ %114, %130 ]
  %59 = phi float [ 0xFFF0000000000000, %34 ], [ %100, %130 ]
  %60 = phi float [ 0.000000e+00, %34 ], [ %127, %130 ]
  %61 = phi i32 [ 0, %34 ], [ %131, %130 ]
  %62 = shl i32 %61, 2
  %63 = add i32 %62, %7
  %64 = zext i32 %63 to i64
  %65 = getelementptr inbounds <4 x float>, ptr addrspace(1) %1, i64 %64
  %66 = load <4 x float>, ptr addrspace(1) %65, align 16, !amdgpu.noclobber !3
  store <4 x float> %66, ptr addrspace(3) %35, align 16
  %67 = getelementptr inbounds <4 x float>, ptr addrspace(1) %2, i64 %64
  %68 = load <4 x float>, ptr addrspace(1) %67, align 16, !amdgpu.noclobber !3
  store <4 x float> %68, ptr addrspace(3) %36, align 16
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  br label %69
69:
  %70 = phi <4 x float> [ %55, %54 ], [ %126, %69 ]
  %71 = phi <4 x float> [ %56, %54 ], [ %122, %69 ]
  %72 = phi <4 x float> [ %57, %54 ], [ %118, %69 ]
  %73 = phi <4 x float> [ %58, %54 ], [ %114, %69 ]
  %74 = phi float [ %59, %54 ], [ %100, %69 ]
  %75 = phi float [ %60, %54 ], [ %127, %69 ]
  %76 = phi i32 [ 0, %54 ], [ %128, %69 ]
  %77 = shl nsw i32 %76, 2
  %78 = getelementptr inbounds [256 x <4 x float>], ptr addrspace(3) @attention_d16.keys, i32 0, i32 %77
  %79 = load <4 x float>, ptr addrspace(3) %78, align 16
  %80 = tail call <4 x float> @llvm.fmuladd.v4f32(<4 x float> %17, <4 x float> %79, <4 x float> zeroinitializer)
  %81 = or i32 %77, 1
  %82 = getelementptr inbounds [256 x <4 x float>], ptr addrspace(3) @attention_d16.keys, i32 0, i32 %81
  %83 = load <4 x float>, ptr addrspace(3) %82, align 16
  %84 = tail call <4 x float> @llvm.fmuladd.v4f32(<4 x float> %22, <4 x float> %83, <4 x float> %80)
  %85 = or i32 %77, 2
  %86 = getelementptr inbounds [256 x <4 x float>], ptr addrspace(3) @attention_d16.keys, i32 0, i32 %85
  %87 = load <4 x float>, ptr addrspace(3) %86, align 16
  %88 = tail call <4 x float> @llvm.fmuladd.v4f32(<4 x float> %27, <4 x float> %87, <4 x float> %84)
  %89 = or i32 %77, 3
  %90 = getelementptr inbounds [256 x <4 x float>], ptr addrspace(3) @attention_d16.keys, i32 0, i32 %89
  %91 = load <4 x float>, ptr addrspace(3) %90, align 16
  %92 = tail call <4 x float> @llvm.fmuladd.v4f32(<4 x float> %32, <4 x float> %91, <4 x float> %88)
  %93 = extractelement <4 x float> %92, i64 0
  %94 = extractelement <4 x float> %92, i64 1
  %95 = fadd float %93, %94
  %96 = extractelement <4 x float> %92, i64 2
  %97 = fadd float %96, %95
  %98 = extractelement <4 x float> %92, i64 3
  %99 = fadd float %98, %97
  %100 = tail call float @llvm.maxnum.f32(float %74, float %99)
  %101 = fsub float %74, %100
  %102 = fmul float %101, 0x3FF7154760000000
  %103 = tail call float @llvm.exp2.f32(float %102)
  %104 = fsub float %99, %100
  %105 = fmul float %104, 0x3FF7154760000000
  %106 = tail call float @llvm.exp2.f32(float %105)
  %107 = insertelement <4 x float> poison, float %103, i64 0
  %108 = shufflevector <4 x float> %107, <4 x float> poison, <4 x i32> zeroinitializer
  %109 = insertelement <4 x float> poison, float %106, i64 0
  %110 = shufflevector <4 x float> %109, <4 x float> poison, <4 x i32> zeroinitializer
  %111 = getelementptr inbounds [256 x <4 x float>], ptr addrspace(3) @attention_d16.values, i32 0, i32 %77
  %112 = load <4 x float>, ptr addrspace(3) %111, align 16
  %113 = fmul <4 x float> %110, %112
  %114 = tail call <4 x float> @llvm.fmuladd.v4f32(<4 x float> %73, <4 x float> %108, <4 x float> %113)
  %115 = getelementptr inbounds [256 x <4 x float>], ptr addrspace(3) @attention_d16.values, i32 0, i32 %81
  %116 = load <4 x float>, ptr addrspace(3) %115, align 16
  %117 = fmul <4 x float> %110, %116
  %118 = tail call <4 x float> @llvm.fmuladd.v4f32(<4 x float> %72, <4 x float> %108, <4 x float> %117)
  %119 = getelementptr inbounds [256 x <4 x float>], ptr addrspace(3) @attention_d16.values, i32 0, i32 %85
  %120 = load <4 x float>, ptr addrspace(3) %119, align 16
  %121 = fmul <4 x float> %110, %120
  %122 = tail call <4 x float> @llvm.fmuladd.v4f32(<4 x float> %71, <4 x float> %108, <4 x float> %121)
  %123 = getelementptr inbounds [256 x <4 x float>], ptr addrspace(3) @attention_d16.values, i32 0, i32 %89
  %124 = load <4 x float>, ptr addrspace(3) %123, align 16
  %125 = fmul <4 x float> %110, %124
  %126 = tail call <4 x float> @llvm.fmuladd.v4f32(<4 x float> %70, <4 x float> %108, <4 x float> %125)
  %127 = tail call float @llvm.fmuladd.f32(float %75, float %103, float %106)
  %128 = add nuw nsw i32 %76, 1
  %129 = icmp eq i32 %128, 64
  br i1 %129, label %130, label %69, !llvm.loop !4
130:
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %131 = add i32 %61, 64
  %132 = icmp ult i32 %131, %4
  br i1 %132, label %54, label %37, !llvm.loop !6
}
declare i32 @llvm.amdgcn.workitem.id.x() #1
declare i32 @llvm.amdgcn.workgroup.id.x() #1
declare <4 x float> @llvm.fmuladd.v4f32(<4 x float>, <4 x float>, <4 x float>) #2
declare float @llvm.maxnum.f32(float, float) #2
declare float @llvm.fmuladd.f32(float, float, float) #2
declare float @llvm.amdgcn.rcp.f32(float) #1
define protected amdgpu_kernel void @attention_d32(ptr addrspace(1) noalias nocapture noundef readonly align 16 %0, ptr addrspace(1) noalias nocapture noundef readonly align 16 %1, ptr addrspace(1) noalias nocapture noundef readonly align 16 %2, ptr addrspace(1) noalias nocapture noundef writeonly align 16 %3, i32 noundef %4, float noundef %5) local_unnamed_addr #0 {
  %7 = tail call i32 @llvm.amdgcn.workitem.id.x(), !range !2
  %8 = tail call i32 @llvm.amdgcn.workgroup.id.x()
  %9 = shl i32 %8, 8
  %10 = add i32 %9, %7
  %11 = shl i32 %10, 3
  %12 = insertelement <4 x float> poison, float %5, i64 0
  %13 = shufflevector <4 x float> %12, <4 x float> poison, <4 x i32> zeroinitializer
  %14 = zext i32 %11 to i64
  %15 = getelementptr inbounds <4 x float>, ptr addrspace(1) %0, i64 %14
  %16 = load <4 x float>, ptr addrspace(1) %15, align 16, !amdgpu.noclobber !3
  %17 = fmul <4 x float> %13, %16
  %18 = or i32 %11, 1
  %19 = zext i32 %18 to i64
  %20 = getelementptr inbounds <4 x float>, ptr addrspace(1) %0, i64 %19
  %21 = load <4 x float>, ptr addrspace(1) %20, align 16, !amdgpu.noclobber !3
  %22 = fmul <4 x float> %13, %21
  %23 = or i32 %11, 2
  %24 = zext i32 %23 to i64
  %25 = getelementptr inbounds <4 x float>, ptr addrspace(1) %0, i64 %24
  %26 = load <4 x float>, ptr addrspace(1) %25, align 16, !amdgpu.noclobber !3
  %27 = fmul <4 x float> %13, %26
  %28 = or i32 %11, 3
  %29 = zext i32 %28 to i64
  %30 = getelementptr inbounds <4 x float>, ptr addrspace(1) %0, i64 %29
  %31 = load <4 x float>, ptr addrspace(1) %30, align 16, !amdgpu.noclobber !3
  %32 = fmul <4 x float> %13, %31
  %33 = or i32 %11, 4
  %34 = zext i32 %33 to i64
  %35 = getelementptr inbounds <4 x float>, ptr addrspace(1) %0, i64 %34
  %36 = load <4 x float>, ptr addrspace(1) %35, align 16, !amdgpu.noclobber !3
  %37 = fmul <4 x float> %13, %36
  %38 = or i32 %11, 5
  %39 = zext i32 %38 to i64
  %40 = getelementptr inbounds <4 x float>, ptr addrspace(1) %0, i64 %39
  %41 = load <4 x float>, ptr addrspace(1) %40, align 16, !amdgpu.noclobber !3
  %42 = fmul <4 x float> %13, %41
  %43 = or i32 %11, 6
  %44 = zext i32 %43 to i64
  %45 = getelementptr inbounds <4 x float>, ptr addrspace(1) %0, i64 %44
  %46 = load <4 x float>, ptr addrspace(1) %45, align 16, !amdgpu.noclobber !3
  %47 = fmul <4 x float> %13, %46
  %48 = or i32 %11, 7
  %49 = zext i32 %48 to i64
  %50 = getelementptr inbounds <4 x float>, ptr addrspace(1) %0, i64 %49
  %51 = load <4 x float>, ptr addrspace(1) %50, align 16, !amdgpu.noclobber !3
  %52 = fmul <4 x float> %13, %51
  %53 = icmp eq i32 %4, 0
  br i1 %53, label %57, label %54
54:
  %55 = getelementptr inbounds [256 x <4 x float>], ptr addrspace(3) @attention_d32.keys, i32 0, i32 %7
  %56 = getelementptr inbounds [256 x <4 x float>], ptr addrspace(3) @attention_d32.values, i32 0, i32 %7
  br label %86
57:
  %58 = phi <4 x float> [ zeroinitializer, %6 ], [ %198, %202 ]
  %59 = phi <4 x float> [ zeroinitializer, %6 ], [ %194, %202 ]
  %60 = phi <4 x float> [ zeroinitializer, %6 ], [ %190, %202 ]
  %61 = phi <4 x float> [ zeroinitializer, %6 ], [ %186, %202 ]
  %62 = phi <4 x float> [ zeroinitializer, %6 ], [ %182, %202 ]
  %63 = phi <4 x float> [ zeroinitializer, %6 ], [ %178, %202 ]
  %64 = phi <4 x float> [ zeroinitializer, %6 ], [ %174, %202 ]
  %65 = phi <4 x float> [ zeroinitializer, %6 ], [ %170, %202 ]
  %66 = phi float [ 0.000000e+00, %6 ], [ %199, %202 ]
  %67 = tail call float @llvm.amdgcn.rcp.f32(float %66)
  %68 = insertelement <4 x float> poison, float %67, i64 0
  %69 = shufflevector <4 x float> %68, <4 x float> poison, <4 x i32> zeroinitializer
  %70 = fmul <4 x float> %69, %65
  %71 = getelementptr inbounds <4 x float>, ptr addrspace(1) %3, i64 %14
  store <4 x float> %70, ptr addrspace(1) %71, align 16
  %72 = fmul <4 x float> %69, %64
  %73 = getelementptr inbounds <4 x float>, ptr addrspace(1) %3, i64 %19
  store <4 x float> %72, ptr addrspace(1) %73, align 16
  %74 = fmul <4 x float> %69, %63
  %75 = getelementptr inbounds <4 x float>, ptr addrspace(1) %3, i64 %24
  store <4 x float> %74, ptr addrspace(1) %75, align 16
  %76 = fmul <4 x float> %69, %62
  %77 = getelementptr inbounds <4 x float>, ptr addrspace(1) %3, i64 %29
  store <4 x float> %76, ptr addrspace(1) %77, align 16
  %78 = fmul <4 x float> %69, %61
  %79 = getelementptr inbounds <4 x float>, ptr addrspace(1) %3, i64 %34
  store <4 x float> %78, ptr addrspace(1) %79, align 16
  %80 = fmul <4 x float> %69, %60
  %81 = getelementptr inbounds <4 x float>, ptr addrspace(1) %3, i64 %39
  store <4 x float> %80, ptr addrspace(1) %81, align 16
  %82 = fmul <4 x float> %69, %59
  %83 = getelementptr inbounds <4 x float>, ptr addrspace(1) %3, i64 %44
  store <4 x float> %82, ptr addrspace(1) %83, align 16
  %84 = fmul <4 x float> %69, %58
  %85 = getelementptr inbounds <4 x float>, ptr addrspace(1) %3, i64 %49
  store <4 x float> %84, ptr addrspace(1) %85, align 16
  ret void
86:
  %87 = phi <4 x float> [ zeroinitializer, %54 ], [ %198, %202 ]
  %88 = phi <4 x float> [ zeroinitializer, %54 ], [ %194, %202 ]
  %89 = phi <4 x float> [ zeroinitializer, %54 ], [ %190, %202 ]
  %90 = phi <4 x float> [ zeroinitializer, %54 ], [ %186, %202 ]
  %91 = phi <4 x float> [ zeroinitializer, %54 ], [ %182, %202 ]
  %92 = phi <4 x float> [ zeroinitializer, %54 ], [ %178, %202 ]
  %93 = phi <4 x float> [ zeroinitializer, %54 ], [ %174, %202 ]
  %94 = phi <4 x float> [ zeroinitializer, %54 ], [ %170, %202 ]
  %95 = phi float [ 0xFFF0000000000000, %54 ], [ %156, %202 ]
  %96 = phi float [ 0.000000e+00, %54 ], [ %199, %202 ]
  %97 = phi i32 [ 0, %54 ], [ %203, %202 ]
  %98 = shl i32 %97, 3
  %99 = add i32 %98, %7
  %100 = zext i32 %99 to i64
  %101 = getelementptr inbounds <4 x float>, ptr addrspace(1) %1, i64 %100
  %102 = load <4 x float>, ptr addrspace(1) %101, align 16, !amdgpu.noclobber !3
  store <4 x float> %102, ptr addrspace(3) %55, align 16
  %103 = getelementptr inbounds <4 x float>, ptr addrspace(1) %2, i64 %100
  %104 = load <4 x float>, ptr addrspace(1) %103, align 16, !amdgpu.noclobber !3
  store <4 x float> %104, ptr addrspace(3) %56, align 16
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  br label %105
105:
  %106 = phi <4 x float> [ %87, %86 ], [ %198, %105 ]
  %107 = phi <4 x float> [ %88, %86 ], [ %194, %105 ]
  %108 = phi <4 x float> [ %89, %86 ], [ %190, %105 ]
  %109 = phi <4 x float> [ %90, %86 ], [ %186, %105 ]
  %110 = phi <4 x float> [ %91, %86 ], [ %182, %105 ]
  %111 = phi <4 x float> [ %92, %86 ], [ %178, %105 ]
  %112 = phi <4 x float> [ %93, %86 ], [ %174, %105 ]
  %113 = phi <4 x float> [ %94, %86 ], [ %170, %105 ]
  %114 = phi float [ %95, %86 ], [ %156, %105 ]
  %115 = phi float [ %96, %86 ], [ %199, %105 ]
  %116 = phi i32 [ 0, %86 ], [ %200, %105 ]
  %117 = shl nsw i32 %116, 3
  %118 = getelementptr inbounds [256 x <4 x float>], ptr addrspace(3) @attention_d32.keys, i32 0, i32 %117
  %119 = load <4 x float>, ptr addrspace(3) %118, align 16
  %120 = tail call <4 x float> @llvm.fmuladd.v4f32(<4 x float> %17, <4 x float> %119, <4 x float> zeroinitializer)
  %121 = or i32 %117, 1
  %122 = getelementptr inbounds [256 x <4 x float>], ptr addrspace(3) @attention_d32.keys, i32 0, i32 %121
  %123 = load <4 x float>, ptr addrspace(3) %122, align 16
  %124 = tail call <4 x float> @llvm.fmuladd.v4f32(<4 x float> %22, <4 x float> %123, <4 x float> %120)
  %125 = or i32 %117, 2
  %126 = getelementptr inbounds [256 x <4 x float>], ptr addrspace(3) @attention_d32.keys, i32 0, i32 %125
  %127 = load <4 x float>, ptr addrspace(3) %126, align 16
  %128 = tail call <4 x float> @llvm.fmuladd.v4f32(<4 x float> %27, <4 x float> %127, <4 x float> %124)
  %129 = or i32 %117, 3
  %130 = getelementptr inbounds [256 x <4 x float>], ptr addrspace(3) @attention_d32.keys, i32 0, i32 %129
  %131 = load <4 x float>, ptr addrspace(3) %130, align 16
  %132 = tail call <4 x float> @llvm.fmuladd.v4f32(<4 x float> %32, <4 x float> %131, <4 x float> %128)
  %133 = or i32 %117, 4
  %134 = getelementptr inbounds [256 x <4 x float>], ptr addrspace(3) @attention_d32.keys, i32 0, i32 %133
  %135 = load <4 x float>, ptr addrspace(3) %134, align 16
  %136 = tail call <4 x float> @llvm.fmuladd.v4f32(<4 x float> %37, <4 x float> %135, <4 x float> %132)
  %137 = or i32 %117, 5
  %138 = getelementptr inbounds [256 x <4 x float>], ptr addrspace(3) @attention_d32.keys, i32 0, i32 %137
  %139 = load <4 x float>, ptr addrspace(3) %138, align 16
  %140 = tail call <4 x float> @llvm.fmuladd.v4f32(<4 x float> %42, <4 x float> %139, <4 x float> %136)
  %141 = or i32 %117, 6
  %142 = getelementptr inbounds [256 x <4 x float>], ptr addrspace(3) @attention_d32.keys, i32 0, i32 %141
  %143 = load <4 x float>, ptr addrspace(3) %142, align 16
  %144 = tail call <4 x float> @llvm.fmuladd.v4f32(<4 x float> %47, <4 x float> %143, <4 x float> %140)
  %145 = or i32 %117, 7
  %146 = getelementptr inbounds [256 x <4 x float>], ptr addrspace(3) @attention_d32.keys, i32 0, i32 %145
  %147 = load <4 x float>, ptr addrspace(3) %146, align 16
  %148 = tail call <4 x float> @llvm.fmuladd.v4f32(<4 x float> %52, <4 x float> %147, <4 x float> %144)
  %149 = extractelement <4 x float> %148, i64 0
  %150 = extractelement <4 x float> %148, i64 1
  %151 = fadd float %149, %150
  %152 = extractelement <4 x float> %148, i64 2
  %153 = fadd float %152, %151
  %154 = extractelement <4 x float> %148, i64 3
  %155 = fadd float %154, %153
  %156 = tail call float @llvm.maxnum.f32(float %114, float %155)
  %157 = fsub float %114, %156
  %158 = fmul float %157, 0x3FF7154760000000
  %159 = tail call float @llvm.exp2.f32(float %158)
  %160 = fsub float %155, %156
  %161 = fmul float %160, 0x3FF7154760000000
  %162 = tail call float @llvm.exp2.f32(float %161)
  %163 = insertelement <4 x float> poison, float %159, i64 0
  %164 = shufflevector <4 x float> %163, <4 x float> poison, <4 x i32> zeroinitializer
  %165 = insertelement <4 x float> poison, float %162, i64 0
  %166 = shufflevector <4 x float> %165, <4 x float> poison, <4 x i32> zeroinitializer
  %167 = getelementptr inbounds [256 x <4 x float>], ptr addrspace(3) @attention_d32.values, i32 0, i32 %117
  %168 = load <4 x float>, ptr addrspace(3) %167, align 16
  %169 = fmul <4 x float> %166, %168
  %170 = tail call <4 x float> @llvm.fmuladd.v4f32(<4 x float> %113, <4 x float> %164, <4 x float> %169)
  %171 = getelementptr inbounds [256 x <4 x float>], ptr addrspace(3) @attention_d32.values, i32 0, i32 %121
  %172 = load <4 x float>, ptr addrspace(3) %171, align 16
  %173 = fmul <4 x float> %166, %172
  %174 = tail call <4 x float> @llvm.fmuladd.v4f32(<4 x float> %112, <4 x float> %164, <4 x float> %173)
  %175 = getelementptr inbounds [256 x <4 x float>], ptr addrspace(3) @attention_d32.values, i32 0, i32 %125
  %176 = load <4 x float>, ptr addrspace(3) %175, align 16
  %177 = fmul <4 x float> %166, %176
  %178 = tail call <4 x float> @llvm.fmuladd.v4f32(<4 x float> %111, <4 x float> %164, <4 x float> %177)
  %179 = getelementptr inbounds [256 x <4 x float>], ptr addrspace(3) @attention_d32.values, i32 0, i32 %129
  %180 = load <4 x float>, ptr addrspace(3) %179, align 16
  %181 = fmul <4 x float> %166, %180
  %182 = tail call <4 x float> @llvm.fmuladd.v4f32(<4 x float> %110, <4 x float> %164, <4 x float> %181)
  %183 = getelementptr inbounds [256 x <4 x float>], ptr addrspace(3) @attention_d32.values, i32 0, i32 %133
  %184 = load <4 x float>, ptr addrspace(3) %183, align 16
  %185 = fmul <4 x float> %166, %184
  %186 = tail call <4 x float> @llvm.fmuladd.v4f32(<4 x float> %109, <4 x float> %164, <4 x float> %185)
  %187 = getelementptr inbounds [256 x <4 x float>], ptr addrspace(3) @attention_d32.values, i32 0, i32 %137
  %188 = load <4 x float>, ptr addrspace(3) %187, align 16
  %189 = fmul <4 x float> %166, %188
  %190 = tail call <4 x float> @llvm.fmuladd.v4f32(<4 x float> %108, <4 x float> %164, <4 x float> %189)
  %191 = getelementptr inbounds [256 x <4 x float>], ptr addrspace(3) @attention_d32.values, i32 0, i32 %141
  %192 = load <4 x float>, ptr addrspace(3) %191, align 16
  %193 = fmul <4 x float> %166, %192
  %194 = tail call <4 x float> @llvm.fmuladd.v4f32(<4 x float> %107, <4 x float> %164, <4 x float> %193)
  %195 = getelementptr inbounds [256 x <4 x float>], ptr addrspace(3) @attention_d32.values, i32 0, i32 %145
  %196 = load <4 x float>, ptr addrspace(3) %195, align 16
  %197 = fmul <4 x float> %166, %196
  %198 = tail call <4 x float> @llvm.fmuladd.v4f32(<4 x float> %106, <4 x float> %164, <4 x float> %197)
  %199 = tail call float @llvm.fmuladd.f32(float %115, float %159, float %162)
  %200 = add nuw nsw i32 %116, 1
  %201 = icmp eq i32 %200, 32
  br i1 %201, label %202, label %105, !llvm.loop !7
202:
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %203 = add i32 %97, 32
  %204 = icmp ult i32 %203, %4
  br i1 %204, label %86, label %57, !llvm.loop !8
}
define protected amdgpu_kernel void @attention_d64(ptr addrspace(1) noalias nocapture noundef readonly align 16 %0, ptr addrspace(1) noalias nocapture noundef readonly align 16 %1, ptr addrspace(1) noalias nocapture noundef readonly align 16 %2, ptr addrspace(1) noalias nocapture noundef writeonly align 16 %3, i32 noundef %4, float noundef %5) local_unnamed_addr #0 {
  %7 = tail call i32 @llvm.amdgcn.workitem.id.x(), !range !2
  %8 = tail call i32 @llvm.amdgcn.workgroup.id.x()
  %9 = shl i32 %8, 8
  %10 = add i32 %9, %7
  %11 = shl i32 %10, 4
  %12 = insertelement <4 x float> poison, float %5, i64 0
  %13 = shufflevector <4 x float> %12, <4 x float> poison, <4 x i32> zeroinitializer
  %14 = zext i32 %11 to i64
  %15 = getelementptr inbounds <4 x float>, ptr addrspace(1) %0, i64 %14
  %16 = load <4 x float>, ptr addrspace(1) %15, align 16, !amdgpu.noclobber !3
  %17 = fmul <4 x float> %13, %16
  %18 = or i32 %11, 1
  %19 = zext i32 %18 to i64
  %20 = getelementptr inbounds <4 x float>, ptr addrspace(1) %0, i64 %19
  %21 = load <4 x float>, ptr addrspace(1) %20, align 16, !amdgpu.noclobber !3
  %22 = fmul <4 x float> %13, %21
  %23 = or i32 %11, 2
  %24 = zext i32 %23 to i64
  %25 = getelementptr inbounds <4 x float>, ptr addrspace(1) %0, i64 %24
  %26 = load <4 x float>, ptr addrspace(1) %25, align 16, !amdgpu.noclobber !3
  %27 = fmul <4 x float> %13, %26
  %28 = or i32 %11, 3
  %29 = zext i32 %28 to i64
  %30 = getelementptr inbounds <4 x float>, ptr addrspace(1) %0, i64 %29
  %31 = load <4 x float>, ptr addrspace(1) %30, align 16, !amdgpu.noclobber !3
  %32 = fmul <4 x float> %13, %31
  %33 = or i32 %11, 4
  %34 = zext i32 %33 to i64
  %35 = getelementptr inbounds <4 x float>, ptr addrspace(1) %0, i64 %34
  %36 = load <4 x float>, ptr addrspace(1) %35, align 16, !amdgpu.noclobber !3
  %37 = fmul <4 x float> %13, %36
  %38 = or i32 %11, 5
  %39 = zext i32 %38 to i64
  %40 = getelementptr inbounds <4 x float>, ptr addrspace(1) %0, i64 %39
  %41 = load <4 x float>, ptr addrspace(1) %40, align 16, !amdgpu.noclobber !3
  %42 = fmul <4 x float> %13, %41
  %43 = or i32 %11, 6
  %44 = zext i32 %43 to i64
  %45 = getelementptr inbounds <4 x float>, ptr addrspace(1) %0, i64 %44
  %46 = load <4 x float>, ptr addrspace(1) %45, align 16, !amdgpu.noclobber !3
  %47 = fmul <4 x float> %13, %46
  %48 = or i32 %11, 7
  %49 = zext i32 %48 to i64
  %50 = getelementptr inbounds <4 x float>, ptr addrspace(1) %0, i64 %49
  %51 = load <4 x float>, ptr addrspace(1) %50, align 16, !amdgpu.noclobber !3
  %52 = fmul <4 x float> %13, %51
  %53 = or i32 %11, 8
  %54 = zext i32 %53 to i64
  %55 = getelementptr inbounds <4 x float>, ptr addrspace(1) %0, i64 %54
  %56 = load <4 x float>, ptr addrspace(1) %55, align 16, !amdgpu.noclobber !3
  %57 = fmul <4 x float> %13, %56
  %58 = or i32 %11, 9
  %59 = zext i32 %58 to i64
  %60 = getelementptr inbounds <4 x float>, ptr addrspace(1) %0, i64 %59
  %61 = load <4 x float>, ptr addrspace(1) %60, align 16, !amdgpu.noclobber !3
  %62 = fmul <4 x float> %13, %61
  %63 = or i32 %11, 10
  %64 = zext i32 %63 to i64
  %65 = getelementptr inbounds <4 x float>, ptr addrspace(1) %0, i64 %64
  %66 = load <4 x float>, ptr addrspace(1) %65, align 16, !amdgpu.noclobber !3
  %67 = fmul <4 x float> %13, %66
  %68 = or i32 %11, 11
  %69 = zext i32 %68 to i64
  %70 = getelementptr inbounds <4 x float>, ptr addrspace(1) %0, i64 %69
  %71 = load <4 x float>, ptr addrspace(1) %70, align 16, !amdgpu.noclobber !3
  %72 = fmul <4 x float> %13, %71
  %73 = or i32 %11, 12
  %74 = zext i32 %73 to i64
  %75 = getelementptr inbounds <4 x float>, ptr addrspace(1) %0, i64 %74
  %76 = load <4 x float>, ptr addrspace(1) %75, align 16, !amdgpu.noclobber !3
  %77 = fmul <4 x float> %13, %76
  %78 = or i32 %11, 13
  %79 = zext i32 %78 to i64
  %80 = getelementptr inbounds <4 x float>, ptr addrspace(1) %0, i64 %79
  %81 = load <4 x float>, ptr addrspace(1) %80, align 16, !amdgpu.noclobber !3
  %82 = fmul <4 x float> %13, %81
  %83 = or i32 %11, 14
  %84 = zext i32 %83 to i64
  %85 = getelementptr inbounds <4 x float>, ptr addrspace(1) %0, i64 %84
  %86 = load <4 x float>, ptr addrspace(1) %85, align 16, !amdgpu.noclobber !3
  %87 = fmul <4 x float> %13, %86
  %88 = or i32 %11, 15
  %89 = zext i32 %88 to i64
  %90 = getelementptr inbounds <4 x float>, ptr addrspace(1) %0, i64 %89
  %91 = load <4 x float>, ptr addrspace(1) %90, align 16, !amdgpu.noclobber !3
  %92 = fmul <4 x float> %13, %91
  %93 = icmp eq i32 %4, 0
  br i1 %93, label %97, label %94
94:
  %95 = getelementptr inbounds [256 x <4 x float>], ptr addrspace(3) @attention_d64.keys, i32 0, i32 %7
  %96 = getelementptr inbounds [256 x <4 x float>], ptr addrspace(3) @attention_d64.values, i32 0, i32 %7
  br label %150
97:
  %98 = phi <4 x float> [ zeroinitializer, %6 ], [ %342, %346 ]
  %99 = phi <4 x float> [ zeroinitializer, %6 ], [ %338, %346 ]
  %100 = phi <4 x float> [ zeroinitializer, %6 ], [ %334, %346 ]
  %101 = phi <4 x float> [ zeroinitializer, %6 ], [ %330, %346 ]
  %102 = phi <4 x float> [ zeroinitializer, %6 ], [ %326, %346 ]
  %103 = phi <4 x float> [ zeroinitializer, %6 ], [ %322, %346 ]
  %104 = phi <4 x float> [ zeroinitializer, %6 ], [ %318, %346 ]
  %105 = phi <4 x float> [ zeroinitializer, %6 ], [ %314, %346 ]
  %106 = phi <4 x float> [ zeroinitializer, %6 ], [ %310, %346 ]
  %107 = phi <4 x float> [ zeroinitializer, %6 ], [ %306, %346 ]
  %108 = phi <4 x float> [ zeroinitializer, %6 ], [ %302, %346 ]
  %109 = phi <4 x float> [ zeroinitializer, %6 ], [ %298, %346 ]
  %110 = phi <4 x float> [ zeroinitializer, %6 ], [ %294, %346 ]
  %111 = phi <4 x float> [ zeroinitializer, %6 ], [ %290, %346 ]
  %112 = phi <4 x float> [ zeroinitializer, %6 ], [ %286, %346 ]
  %113 = phi <4 x float> [ zeroinitializer, %6 ], [ %282, %346 ]
  %114 = phi float [ 0.000000e+00, %6 ], [ %343, %346 ]
  %115 = tail call float @llvm.amdgcn.rcp.f32(float %114)
  %116 = insertelement <4 x float> poison, float %115, i64 0
  %117 = shufflevector <4 x float> %116, <4 x float> poison, <4 x i32> zeroinitializer
  %118 = fmul <4 x float> %117, %113
  %119 = getelementptr inbounds <4 x float>, ptr addrspace(1) %3, i64 %14
  store <4 x float> %118, ptr addrspace(1) %119, align 16
  %120 = fmul <4 x float> %117, %112
  %121 = getelementptr inbounds <4 x float>, ptr addrspace(1) %3, i64 %19
  store <4 x float> %120, ptr addrspace(1) %121, align 16
  %122 = fmul <4 x float> %117, %111
  %123 = getelementptr inbounds <4 x float>, ptr addrspace(1) %3, i64 %24
  store <4 x float> %122, ptr addrspace(1) %123, align 16
  %124 = fmul <4 x float> %117, %110
  %125 = getelementptr inbounds <4 x float>, ptr addrspace(1) %3, i64 %29
  store <4 x float> %124, ptr addrspace(1) %125, align 16
  %126 = fmul <4 x float> %117, %109
  %127 = getelementptr inbounds <4 x float>, ptr addrspace(1) %3, i64 %34
  store <4 x float> %126, ptr addrspace(1) %127, align 16
  %128 = fmul <4 x float> %117, %108
  %129 = getelementptr inbounds <4 x float>, ptr addrspace(1) %3, i64 %39
  store <4 x float> %128, ptr addrspace(1) %129, align 16
  %130 = fmul <4 x float> %117, %107
  %131 = getelementptr inbounds <4 x float>, ptr addrspace(1) %3, i64 %44
  store <4 x float> %130, ptr addrspace(1) %131, align 16
  %132 = fmul <4 x float> %117, %106
  %133 = getelementptr inbounds <4 x float>, ptr addrspace(1) %3, i64 %49
  store <4 x float> %132, ptr addrspace(1) %133, align 16
  %134 = fmul <4 x float> %117, %105
  %135 = getelementptr inbounds <4 x float>, ptr addrspace(1) %3, i64 %54
  store <4 x float> %134, ptr addrspace(1) %135, align 16
  %136 = fmul <4 x float> %117, %104
  %137 = getelementptr inbounds <4 x float>, ptr addrspace(1) %3, i64 %59
  store <4 x float> %136, ptr addrspace(1) %137, align 16
  %138 = fmul <4 x float> %117, %103
  %139 = getelementptr inbounds <4 x float>, ptr addrspace(1) %3, i64 %64
  store <4 x float> %138, ptr addrspace(1) %139, align 16
  %140 = fmul <4 x float> %117, %102
  %141 = getelementptr inbounds <4 x float>, ptr addrspace(1) %3, i64 %69
  store <4 x float> %140, ptr addrspace(1) %141, align 16
  %142 = fmul <4 x float> %117, %101
  %143 = getelementptr inbounds <4 x float>, ptr addrspace(1) %3, i64 %74
  store <4 x float> %142, ptr addrspace(1) %143, align 16
  %144 = fmul <4 x float> %117, %100
  %145 = getelementptr inbounds <4 x float>, ptr addrspace(1) %3, i64 %79
  store <4 x float> %144, ptr addrspace(1) %145, align 16
  %146 = fmul <4 x float> %117, %99
  %147 = getelementptr inbounds <4 x float>, ptr addrspace(1) %3, i64 %84
  store <4 x float> %146, ptr addrspace(1) %147, align 16
  %148 = fmul <4 x float> %117, %98
  %149 = getelementptr inbounds <4 x float>, ptr addrspace(1) %3, i64 %89
  store <4 x float> %148, ptr addrspace(1) %149, align 16
  ret void
150:
  %151 = phi <4 x float> [ zeroinitializer, %94 ], [ %342, %346 ]
  %152 = phi <4 x float> [ zeroinitializer, %94 ], [ %338, %346 ]
  %153 = phi <4 x float> [ zeroinitializer, %94 ], [ %334, %346 ]
  %154 = phi <4 x float> [ zeroinitializer, %94 ], [ %330, %346 ]
  %155 = phi <4 x float> [ zeroinitializer, %94 ], [ %326, %346 ]
  %156 = phi <4 x float> [ zeroinitializer, %94 ], [ %322, %346 ]
  %157 = phi <4 x float> [ zeroinitializer, %94 ], [ %318, %346 ]
  %158 = phi <4 x float> [ zeroinitializer, %94 ], [ %314, %346 ]
  %159 = phi <4 x float> [ zeroinitializer, %94 ], [ %310, %346 ]
  %160 = phi <4 x float> [ zeroinitializer, %94 ], [ %306, %346 ]
  %161 = phi <4 x float> [ zeroinitializer, %94 ], [ %302, %346 ]
  %162 = phi <4 x float> [ zeroinitializer, %94 ], [ %298, %346 ]
  %163 = phi <4 x float> [ zeroinitializer, %94 ], [ %294, %346 ]
  %164 = phi <4 x float> [ zeroinitializer, %94 ], [ %290, %346 ]
  %165 = phi <4 x float> [ zeroinitializer, %94 ], [ %286, %346 ]
  %166 = phi <4 x float> [ zeroinitializer, %94 ], [ %282, %346 ]
  %167 = phi float [ 0xFFF0000000000000, %94 ], [ %268, %346 ]
  %168 = phi float [ 0.000000e+00, %94 ], [ %343, %346 ]
  %169 = phi i32 [ 0, %94 ], [ %347, %346 ]
  %170 = shl i32 %169, 4
  %171 = add i32 %170, %7
  %172 = zext i32 %171 to i64
  %173 = getelementptr inbounds <4 x float>, ptr addrspace(1) %1, i64 %172
  %174 = load <4 x float>, ptr addrspace(1) %173, align 16, !amdgpu.noclobber !3
  store <4 x float> %174, ptr addrspace(3) %95, align 16
  %175 = getelementptr inbounds <4 x float>, ptr addrspace(1) %2, i64 %172
  %176 = load <4 x float>, ptr addrspace(1) %175, align 16, !amdgpu.noclobber !3
  store <4 x float> %176, ptr addrspace(3) %96, align 16
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  br label %177
177:
  %178 = phi <4 x float> [ %151, %150 ], [ %342, %177 ]
  %179 = phi <4 x float> [ %152, %150 ], [ %338, %177 ]
  %180 = phi <4 x float> [ %153, %150 ], [ %334, %177 ]
  %181 = phi <4 x float> [ %154, %150 ], [ %330, %177 ]
  %182 = phi <4 x float> [ %155, %150 ], [ %326, %177 ]
  %183 = phi <4 x float> [ %156, %150 ], [ %322, %177 ]
  %184 = phi <4 x float> [ %157, %150 ], [ %318, %177 ]
  %185 = phi <4 x float> [ %158, %150 ], [ %314, %177 ]
  %186 = phi <4 x float> [ %159, %150 ], [ %310, %177 ]
  %187 = phi <4 x float> [ %160, %150 ], [ %306, %177 ]
  %188 = phi <4 x float> [ %161, %150 ], [ %302, %177 ]
  %189 = phi <4 x float> [ %162, %150 ], [ %298, %177 ]
  %190 = phi <4 x float> [ %163, %150 ], [ %294, %177 ]
  %191 = phi <4 x float> [ %164, %150 ], [ %290, %177 ]
  %192 = phi <4 x float> [ %165, %150 ], [ %286, %177 ]
  %193 = phi <4 x float> [ %166, %150 ], [ %282, %177 ]
  %194 = phi float [ %167, %150 ], [ %268, %177 ]
  %195 = phi float [ %168, %150 ], [ %343, %177 ]
  %196 = phi i32 [ 0, %150 ], [ %344, %177 ]
  %197 = shl nsw i32 %196, 4
  %198 = getelementptr inbounds [256 x <4 x float>], ptr addrspace(3) @attention_d64.keys, i32 0, i32 %197
  %199 = load <4 x float>, ptr addrspace(3) %198, align 16
  %200 = tail call <4 x float> @llvm.fmuladd.v4f32(<4 x float> %17, <4 x float> %199, <4 x float> zeroinitializer)
  %201 = or i32 %197, 1
  %202 = getelementptr inbounds [256 x <4 x float>], ptr addrspace(3) @attention_d64.keys, i32 0, i32 %201
  %203 = load <4 x float>, ptr addrspace(3) %202, align 16
  %204 = tail call <4 x float> @llvm.fmuladd.v4f32(<4 x float> %22, <4 x float> %203, <4 x float> %200)
  %205 = or i32 %197, 2
  %206 = getelementptr inbounds [256 x <4 x float>], ptr addrspace(3) @attention_d64.keys, i32 0, i32 %205
  %207 = load <4 x float>, ptr addrspace(3) %206, align 16
  %208 = tail call <4 x float> @llvm.fmuladd.v4f32(<4 x float> %27, <4 x float> %207, <4 x float> %204)
  %209 = or i32 %197, 3
  %210 = getelementptr inbounds [256 x <4 x float>], ptr addrspace(3) @attention_d64.keys, i32 0, i32 %209
  %211 = load <4 x float>, ptr addrspace(3) %210, align 16
  %212 = tail call <4 x float> @llvm.fmuladd.v4f32(<4 x float> %32, <4 x float> %211, <4 x float> %208)
  %213 = or i32 %197, 4
  %214 = getelementptr inbounds [256 x <4 x float>], ptr addrspace(3) @attention_d64.keys, i32 0, i32 %213
  %215 = load <4 x float>, ptr addrspace(3) %214, align 16
  %216 = tail call <4 x float> @llvm.fmuladd.v4f32(<4 x float> %37, <4 x float> %215, <4 x float> %212)
  %217 = or i32 %197, 5
  %218 = getelementptr inbounds [256 x <4 x float>], ptr addrspace(3) @attention_d64.keys, i32 0, i32 %217
  %219 = load <4 x float>, ptr addrspace(3) %218, align 16
  %220 = tail call <4 x float> @llvm.fmuladd.v4f32(<4 x float> %42, <4 x float> %219, <4 x float> %216)
  %221 = or i32 %197, 6
  %222 = getelementptr inbounds [256 x <4 x float>], ptr addrspace(3) @attention_d64.keys, i32 0, i32 %221
  %223 = load <4 x float>, ptr addrspace(3) %222, align 16
  %224 = tail call <4 x float> @llvm.fmuladd.v4f32(<4 x float> %47, <4 x float> %223, <4 x float> %220)
  %225 = or i32 %197, 7
  %226 = getelementptr inbounds [256 x <4 x float>], ptr addrspace(3) @attention_d64.keys, i32 0, i32 %225
  %227 = load <4 x float>, ptr addrspace(3) %226, align 16
  %228 = tail call <4 x float> @llvm.fmuladd.v4f32(<4 x float> %52, <4 x float> %227, <4 x float> %224)
  %229 = or i32 %197, 8
  %230 = getelementptr inbounds [256 x <4 x float>], ptr addrspace(3) @attention_d64.keys, i32 0, i32 %229
  %231 = load <4 x float>, ptr addrspace(3) %230, align 16
  %232 = tail call <4 x float> @llvm.fmuladd.v4f32(<4 x float> %57, <4 x float> %231, <4 x float> %228)
  %233 = or i32 %197, 9
  %234 = getelementptr inbounds [256 x <4 x float>], ptr addrspace(3) @attention_d64.keys, i32 0, i32 %233
  %235 = load <4 x float>, ptr addrspace(3) %234, align 16
  %236 = tail call <4 x float> @llvm.fmuladd.v4f32(<4 x float> %62, <4 x float> %235, <4 x float> %232)
  %237 = or i32 %197, 10
  %238 = getelementptr inbounds [256 x <4 x float>], ptr addrspace(3) @attention_d64.keys, i32 0, i32 %237
  %239 = load <4 x float>, ptr addrspace(3) %238, align 16
  %240 = tail call <4 x float> @llvm.fmuladd.v4f32(<4 x float> %67, <4 x float> %239, <4 x float> %236)
  %241 = or i32 %197, 11
  %242 = getelementptr inbounds [256 x <4 x float>], ptr addrspace(3) @attention_d64.keys, i32 0, i32 %241
  %243 = load <4 x float>, ptr addrspace(3) %242, align 16
  %244 = tail call <4 x float> @llvm.fmuladd.v4f32(<4 x float> %72, <4 x float> %243, <4 x float> %240)
  %245 = or i32 %197, 12
  %246 = getelementptr inbounds [256 x <4 x float>], ptr addrspace(3) @attention_d64.keys, i32 0, i32 %245
  %247 = load <4 x float>, ptr addrspace(3) %246, align 16
  %248 = tail call <4 x float> @llvm.fmuladd.v4f32(<4 x float> %77, <4 x float> %247, <4 x float> %244)
  %249 = or i32 %197, 13
  %250 = getelementptr inbounds [256 x <4 x float>], ptr addrspace(3) @attention_d64.keys, i32 0, i32 %249
  %251 = load <4 x float>, ptr addrspace(3) %250, align 16
  %252 = tail call <4 x float> @llvm.fmuladd.v4f32(<4 x float> %82, <4 x float> %251, <4 x float> %248)
  %253 = or i32 %197, 14
  %254 = getelementptr inbounds [256 x <4 x float>], ptr addrspace(3) @attention_d64.keys, i32 0, i32 %253
  %255 = load <4 x float>, ptr addrspace(3) %254, align 16
  %256 = tail call <4 x float> @llvm.fmuladd.v4f32(<4 x float> %87, <4 x float> %255, <4 x float> %252)
  %257 = or i32 %197, 15
  %258 = getelementptr inbounds [256 x <4 x float>], ptr addrspace(3) @attention_d64.keys, i32 0, i32 %257
  %259 = load <4 x float>, ptr addrspace(3) %258, align 16
  %260 = tail call <4 x float> @llvm.fmuladd.v4f32(<4 x float> %92, <4 x float> %259, <4 x float> %256)
  %261 = extractelement <4 x float> %260, i64 0
  %262 = extractelement <4 x float> %260, i64 1
  %263 = fadd float %261, %262
  %264 = extractelement <4 x float> %260, i64 2
  %265 = fadd float %264, %263
  %266 = extractelement <4 x float> %260, i64 3
  %267 = fadd float %266, %265
  %268 = tail call float @llvm.maxnum.f32(float %194, float %267)
  %269 = fsub float %194, %268
  %270 = fmul float %269, 0x3FF7154760000000
  %271 = tail call float @llvm.exp2.f32(float %270)
  %272 = fsub float %267, %268
  %273 = fmul float %272, 0x3FF7154760000000
  %274 = tail call float @llvm.exp2.f32(float %273)
  %275 = insertelement <4 x float> poison, float %271, i64 0
  %276 = shufflevector <4 x float> %275, <4 x float> poison, <4 x i32> zeroinitializer
  %277 = insertelement <4 x float> poison, float %274, i64 0
  %278 = shufflevector <4 x float> %277, <4 x float> poison, <4 x i32> zeroinitializer
  %279 = getelementptr inbounds [256 x <4 x float>], ptr addrspace(3) @attention_d64.values, i32 0, i32 %197
  %280 = load <4 x float>, ptr addrspace(3) %279, align 16
  %281 = fmul <4 x float> %278, %280
  %282 = tail call <4 x float> @llvm.fmuladd.v4f32(<4 x float> %193, <4 x float> %276, <4 x float> %281)
  %283 = getelementptr inbounds [256 x <4 x float>], ptr addrspace(3) @attention_d64.values, i32 0, i32 %201
  %284 = load <4 x float>, ptr addrspace(3) %283, align 16
  %285 = fmul <4 x float> %278, %284
  %286 = tail call <4 x float> @llvm.fmuladd.v4f32(<4 x float> %192, <4 x float> %276, <4 x float> %285)
  %287 = getelementptr inbounds [256 x <4 x float>], ptr addrspace(3) @attention_d64.values, i32 0, i32 %205
  %288 = load <4 x float>, ptr addrspace(3) %287, align 16
  %289 = fmul <4 x float> %278, %288
  %290 = tail call <4 x float> @llvm.fmuladd.v4f32(<4 x float> %191, <4 x float> %276, <4 x float> %289)
  %291 = getelementptr inbounds [256 x <4 x float>], ptr addrspace(3) @attention_d64.values, i32 0, i32 %209
  %292 = load <4 x float>, ptr addrspace(3) %291, align 16
  %293 = fmul <4 x float> %278, %292
  %294 = tail call <4 x float> @llvm.fmuladd.v4f32(<4 x float> %190, <4 x float> %276, <4 x float> %293)
  %295 = getelementptr inbounds [256 x <4 x float>], ptr addrspace(3) @attention_d64.values, i32 0, i32 %213
  %296 = load <4 x float>, ptr addrspace(3) %295, align 16
  %297 = fmul <4 x float> %278, %296
  %298 = tail call <4 x float> @llvm.fmuladd.v4f32(<4 x float> %189, <4 x float> %276, <4 x float> %297)
  %299 = getelementptr inbounds [256 x <4 x float>], ptr addrspace(3) @attention_d64.values, i32 0, i32 %217
  %300 = load <4 x float>, ptr addrspace(3) %299, align 16
  %301 = fmul <4 x float> %278, %300
  %302 = tail call <4 x float> @llvm.fmuladd.v4f32(<4 x float> %188, <4 x float> %276, <4 x float> %301)
  %303 = getelementptr inbounds [256 x <4 x float>], ptr addrspace(3) @attention_d64.values, i32 0, i32 %221
  %304 = load <4 x float>, ptr addrspace(3) %303, align 16
  %305 = fmul <4 x float> %278, %304
  %306 = tail call <4 x float> @llvm.fmuladd.v4f32(<4 x float> %187, <4 x float> %276, <4 x float> %305)
  %307 = getelementptr inbounds [256 x <4 x float>], ptr addrspace(3) @attention_d64.values, i32 0, i32 %225
  %308 = load <4 x float>, ptr addrspace(3) %307, align 16
  %309 = fmul <4 x float> %278, %308
  %310 = tail call <4 x float> @llvm.fmuladd.v4f32(<4 x float> %186, <4 x float> %276, <4 x float> %309)
  %311 = getelementptr inbounds [256 x <4 x float>], ptr addrspace(3) @attention_d64.values, i32 0, i32 %229
  %312 = load <4 x float>, ptr addrspace(3) %311, align 16
  %313 = fmul <4 x float> %278, %312
  %314 = tail call <4 x float> @llvm.fmuladd.v4f32(<4 x float> %185, <4 x float> %276, <4 x float> %313)
  %315 = getelementptr inbounds [256 x <4 x float>], ptr addrspace(3) @attention_d64.values, i32 0, i32 %233
  %316 = load <4 x float>, ptr addrspace(3) %315, align 16
  %317 = fmul <4 x float> %278, %316
  %318 = tail call <4 x float> @llvm.fmuladd.v4f32(<4 x float> %184, <4 x float> %276, <4 x float> %317)
  %319 = getelementptr inbounds [256 x <4 x float>], ptr addrspace(3) @attention_d64.values, i32 0, i32 %237
  %320 = load <4 x float>, ptr addrspace(3) %319, align 16
  %321 = fmul <4 x float> %278, %320
  %322 = tail call <4 x float> @llvm.fmuladd.v4f32(<4 x float> %183, <4 x float> %276, <4 x float> %321)
  %323 = getelementptr inbounds [256 x <4 x float>], ptr addrspace(3) @attention_d64.values, i32 0, i32 %241
  %324 = load <4 x float>, ptr addrspace(3) %323, align 16
  %325 = fmul <4 x float> %278, %324
  %326 = tail call <4 x float> @llvm.fmuladd.v4f32(<4 x float> %182, <4 x float> %276, <4 x float> %325)
  %327 = getelementptr inbounds [256 x <4 x float>], ptr addrspace(3) @attention_d64.values, i32 0, i32 %245
  %328 = load <4 x float>, ptr addrspace(3) %327, align 16
  %329 = fmul <4 x float> %278, %328
  %330 = tail call <4 x float> @llvm.fmuladd.v4f32(<4 x float> %181, <4 x float> %276, <4 x float> %329)
  %331 = getelementptr inbounds [256 x <4 x float>], ptr addrspace(3) @attention_d64.values, i32 0, i32 %249
  %332 = load <4 x float>, ptr addrspace(3) %331, align 16
  %333 = fmul <4 x float> %278, %332
  %334 = tail call <4 x float> @llvm.fmuladd.v4f32(<4 x float> %180, <4 x float> %276, <4 x float> %333)
  %335 = getelementptr inbounds [256 x <4 x float>], ptr addrspace(3) @attention_d64.values, i32 0, i32 %253
  %336 = load <4 x float>, ptr addrspace(3) %335, align 16
  %337 = fmul <4 x float> %278, %336
  %338 = tail call <4 x float> @llvm.fmuladd.v4f32(<4 x float> %179, <4 x float> %276, <4 x float> %337)
  %339 = getelementptr inbounds [256 x <4 x float>], ptr addrspace(3) @attention_d64.values, i32 0, i32 %257
  %340 = load <4 x float>, ptr addrspace(3) %339, align 16
  %341 = fmul <4 x float> %278, %340
  %342 = tail call <4 x float> @llvm.fmuladd.v4f32(<4 x float> %178, <4 x float> %276, <4 x float> %341)
  %343 = tail call float @llvm.fmuladd.f32(float %195, float %271, float %274)
  %344 = add nuw nsw i32 %196, 1
  %345 = icmp eq i32 %344, 16
  br i1 %345, label %346, label %177, !llvm.loop !9
346:
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %347 = add i32 %169, 16
  %348 = icmp ult i32 %347, %4
  br i1 %348, label %150, label %97, !llvm.loop !10
}
declare void @llvm.amdgcn.s.barrier() #3
declare float @llvm.exp2.f32(float) #2
attributes #0 = { convergent norecurse nounwind "amdgpu-flat-work-group-size"="256,256" "frame-pointer"="none" "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "uniform-work-group-size"="true" }
attributes #1 = { nounwind readnone speculatable willreturn }
attributes #2 = { nocallback nofree nosync nounwind readnone speculatable willreturn }
attributes #3 = { convergent nounwind willreturn }
!llvm.module.flags = !{!0, !1}
!0 = !{i32 1, !"wchar_size", i32 4}
!1 = !{i32 7, !"PIC Level", i32 1}
!2 = !{i32 0, i32 1024}
!3 = !{}
!4 = distinct !{!4, !5}
!5 = !{!"llvm.loop.unroll.disable"}
!6 = distinct !{!6, !5}
!7 = distinct !{!7, !5}
!8 = distinct !{!8, !5}
!9 = distinct !{!9, !5}
!10 = distinct !{!10, !5}
