; Generated from convolve.cl by go generate. Do not edit.
target datalayout = "e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7"
target triple = "amdgcn-amd-amdhsa"
@convolve_3x3.tile = internal unnamed_addr addrspace(3) global [19 x [19 x <4 x float>]] undef, align 16
@convolve_5x5.tile = internal unnamed_addr addrspace(3) global [21 x [21 x <4 x float>]] undef, align 16
define protected amdgpu_kernel void @convolve_3x3(ptr addrspace(1) noalias nocapture noundef readonly align 16 %0, ptr addrspace(1) noalias nocapture noundef writeonly align 16 %1, ptr addrspace(4) nocapture noundef readonly align 4 %2, i32 noundef %3) local_unnamed_addr #0 {
  %5 = tail call i32 @llvm.amdgcn.workitem.id.x(), !range !2
  %6 = and i32 %5, 15
  %7 = lshr i32 %5, 4
  %8 = tail call i32 @llvm.amdgcn.workgroup.id.y()
  %9 = mul i32 %8, %3
  %10 = tail call i32 @llvm.amdgcn.workgroup.id.x()
  %11 = add i32 %9, %10
  %12 = shl i32 %11, 4
  %13 = icmp ult i32 %5, 288
  br i1 %13, label %14, label %18
14:
  %15 = phi i32 [ %91, %90 ], [ %7, %4 ]
  %16 = mul i32 %15, %3
  %17 = add i32 %16, %12
  br label %93
18:
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %19 = getelementptr inbounds [19 x [19 x <4 x float>]], ptr addrspace(3) @convolve_3x3.tile, i32 0, i32 %7, i32 %6
  %20 = load <4 x float>, ptr addrspace(3) %19, align 16
  %21 = add nuw nsw i32 %6, 1
  %22 = getelementptr inbounds [19 x [19 x <4 x float>]], ptr addrspace(3) @convolve_3x3.tile, i32 0, i32 %7, i32 %21
  %23 = load <4 x float>, ptr addrspace(3) %22, align 16
  %24 = add nuw nsw i32 %6, 2
  %25 = getelementptr inbounds [19 x [19 x <4 x float>]], ptr addrspace(3) @convolve_3x3.tile, i32 0, i32 %7, i32 %24
  %26 = load <4 x float>, ptr addrspace(3) %25, align 16
  %27 = add nuw nsw i32 %7, 1
  %28 = getelementptr inbounds [19 x [19 x <4 x float>]], ptr addrspace(3) @convolve_3x3.tile, i32 0, i32 %27, i32 %6
  %29 = load <4 x float>, ptr addrspace(3) %28, align 16
  %30 = getelementptr inbounds [19 x [19 x <4 x float>]], ptr addrspace(3) @convolve_3x3.tile, i32 0, i32 %27, i32 %21
  %31 = load <4 x float>, ptr addrspace(3) %30, align 16
  %32 = getelementptr inbounds [19 x [19 x <4 x float>]], ptr addrspace(3) @convolve_3x3.tile, i32 0, i32 %27, i32 %24
  %33 = load <4 x float>, ptr addrspace(3) %32, align 16
  %34 = add nuw nsw i32 %7, 2
  %35 = getelementptr inbounds [19 x [19 x <4 x float>]], ptr addrspace(3) @convolve_3x3.tile, i32 0, i32 %34, i32 %6
  %36 = load <4 x float>, ptr addrspace(3) %35, align 16
  %37 = getelementptr inbounds [19 x [19 x <4 x float>]], ptr addrspace(3) @convolve_3x3.tile, i32 0, i32 %34, i32 %21
  %38 = load <4 x float>, ptr addrspace(3) %37, align 16
  %39 = getelementptr inbounds [19 x [19 x <4 x float>]], ptr addrspace(3) @convolve_3x3.tile, i32 0, i32 %34, i32 %24
  %40 = load <4 x float>, ptr addrspace(3) %39, align 16
  %41 = load float, ptr addrspace(4) %2, align 4, !amdgpu.noclobber !3
  %42 = insertelement <4 x float> poison, float %41, i64 0
  %43 = shufflevector <4 x float> %42, <4 x float> poison, <4 x i32> zeroinitializer
  %44 = tail call <4 x float> @llvm.fmuladd.v4f32(<4 x float> %43, <4 x float> %20, <4 x float> zeroinitializer)
  %45 = getelementptr inbounds float, ptr addrspace(4) %2, i64 1
  %46 = load float, ptr addrspace(4) %45, align 4, !amdgpu.noclobber !3
  %47 = insertelement <4 x float> poison, float %46, i64 0
  %48 = shufflevector <4 x float> %47, <4 x float> poison, <4 x i32> zeroinitializer
  %49 = tail call <4 x float> @llvm.fmuladd.v4f32(<4 x float> %48, <4 x float> %23, <4 x float> %44)
  %50 = getelementptr inbounds float, ptr addrspace(4) %2, i64 2
  %51 = load float, ptr addrspace(4) %50, align 4, !amdgpu.noclobber !3
  %52 = insertelement <4 x float> poison, float %51, i64 0
  %53 = shufflevector <4 x float> %52, <4 x float> poison, <4 x i32> zeroinitializer
  %54 = tail call <4 x float> @llvm.fmuladd.v4f32(<4 x float> %53, <4 x float> %26, <4 x float> %49)
  %55 = getelementptr inbounds float, ptr addrspace(4) %2, i64 3
  %56 = load float, ptr addrspace(4) %55, align 4, !amdgpu.noclobber !3
  %57 = insertelement <4 x float> poison, float %56, i64 0
  %58 = shufflevector <4 x float> %57, <4 x float> poison, <4 x i32> zeroinitializer
  %59 = tail call <4 x float> @llvm.fmuladd.v4f32(<4 x float> %58, <4 x float> %29, <4 x float> %54)
  %60 = getelementptr inbounds float, ptr addrspace(4) %2, i64 4
  %61 = load float, ptr addrspace(4) %60, align 4, !amdgpu.noclobber !3
  %62 = insertelement <4 x float> poison, float %61, i64 0
  %63 = shufflevector <4 x float> %62, <4 x float> poison, <4 x i32> zeroinitializer
  %64 = tail call <4 x float> @llvm.fmuladd.v4f32(<4 x float> %63, <4 x float> %31, <4 x float> %59)
  %65 = getelementptr inbounds float, ptr addrspace(4) %2, i64 5
  %66 = load float, ptr addrspace(4) %65, align 4, !amdgpu.noclobber !3
  %67 = insertelement <4 x float> poison, float %66, i64 0
  %68 = shufflevector <4 x float> %67, <4 x float> poison, <4 x i32> zeroinitializer
  %69 = tail call <4 x float> @llvm.fmuladd.v4f32(<4 x float> %68, <4 x float> %33, <4 x float> %64)
  %70 = getelementptr inbounds float, ptr addrspace(4) %2, i64 6
  %71 = load float, ptr addrspace(4) %70, align 4, !amdgpu.noclobber !3
  %72 = insertelement <4 x float> poison, float %71, i64 0
  %73 = shufflevector <4 x float> %72, <4 x float> poison, <4 x i32> zeroinitializer
  %74 = tail call <4 x float> @llvm.fmuladd.v4f32(<4 x float> %73, <4 x float> %36, <4 x float> %69)
  %75 = getelementptr inbounds float, ptr addrspace(4) %2, i64 7
  %76 = load float, ptr addrspace(4) %75, align 4, !amdgpu.noclobber !3
  %77 = insertelement <4 x float> poison, float %76, i64 0
  %78 = shufflevector <4 x float> %77, <4 x float> poison, <4 x i32> zeroinitializer
  %79 = tail call <4 x float> @llvm.fmuladd.v4f32(<4 x float> %78, <4 x float> %38, <4 x float> %74)
  %80 = getelementptr inbounds float, ptr addrspace(4) %2, i64 8
  %81 = load float, ptr addrspace(4) %80, align 4, !amdgpu.noclobber !3
  %82 = insertelement <4 x float> poison, float %81, i64 0
  %83 = shufflevector <4 x float> %82, <4 x float> poison, <4 x i32> zeroinitializer
  %84 = tail call <4 x float> @llvm.fmuladd.v4f32(<4 x float> %83, <4 x float> %40, <4 x float> %79)
  %85 = mul i32 %7, %3
  %86 = add i32 %85, %6
  %87 = add i32 %86, %12
  %88 = zext i32 %87 to i64
  %89 = getelementptr inbounds <4 x float>, ptr addrspace(1) %1, i64 %88
  store <4 x float> %84, ptr addrspace(1) %89, align 16
  ret void
90:
  %91 = add nuw nsw i32 %15, 16
  %92 = icmp ult i32 %15, 2
  br i1 %92, label %14, label %18, !llvm.loop !4
93:
  %94 = phi i32 [ %6, %14 ], [ %100, %93 ]
  %95 = add i32 %17, %94
  %96 = zext i32 %95 to i64
  %97 = getelementptr inbounds <4 x float>, ptr addrspace(1) %0, i64 %96
  %98 = load <4 x float>, ptr addrspace(1) %97, align 16, !amdgpu.noclobber !3
  %99 = getelementptr inbounds [19 x [19 x <4 x float>]], ptr addrspace(3) @convolve_3x3.tile, i32 0, i32 %15, i32 %94
  store <4 x float> %98, ptr addrspace(3) %99, align 16
  %100 = add nuw nsw i32 %94, 16
  %101 = icmp ult i32 %94, 2
  br i1 %101, label %93, label %90, !llvm.loop !6
}
declare i32 @llvm.amdgcn.workitem.id.x() #1
declare i32 @llvm.amdgcn.workgroup.id.y() #1
declare i32 @llvm.amdgcn.workgroup.id.x() #1
declare <4 x float> @llvm.fmuladd.v4f32(<4 x float>, <4 x float>, <4 x float>) #2
define protected amdgpu_kernel void @convolve_5x5(ptr addrspace(1) noalias nocapture noundef readonly align 16 %0, ptr addrspace(1) noalias nocapture noundef writeonly align 16 %1, ptr addrspace(4) nocapture noundef readonly align 4 %2, i32 noundef %3) local_unnamed_addr #0 {
  %5 = tail call i32 @llvm.amdgcn.workitem.id.x(), !range !2
  %6 = and i32 %5, 15
  %7 = lshr i32 %5, 4
  %8 = tail call i32 @llvm.amdgcn.workgroup.id.y()
  %9 = mul i32 %8, %3
  %10 = tail call i32 @llvm.amdgcn.workgroup.id.x()
  %11 = add i32 %9, %10
  %12 = shl i32 %11, 4
  %13 = icmp ult i32 %5, 320
  br i1 %13, label %14, label %18
14:
  %15 = phi i32 [ %207, %206 ], [ %7, %4 ]
  %16 = mul i32 %15, %3
  %17 = add i32 %16, %12
  br label %209
18:
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %19 = getelementptr inbounds [21 x [21 x <4 x float>]], ptr addrspace(3) @convolve_5x5.tile, i32 0, i32 %7, i32 %6
  %20 = load <4 x float>, ptr addrspace(3) %19, align 16
  %21 = add nuw nsw i32 %6, 1
  %22 = getelementptr inbounds [21 x [21 x <4 x float>]], ptr addrspace(3) @convolve_5x5.tile, i32 0, i32 %7, i32 %21
  %23 = load <4 x float>, ptr addrspace(3) %22, align 16
  %24 = add nuw nsw i32 %6, 2
  %25 = getelementptr inbounds [21 x [21 x <4 x float>]], ptr addrspace(3) @convolve_5x5.tile, i32 0, i32 %7, i32 %24
  %26 = load <4 x float>, ptr addrspace(3) %25, align 16
  %27 = add nuw nsw i32 %6, 3
  %28 = getelementptr inbounds [21 x [21 x <4 x float>]], ptr addrspace(3) @convolve_5x5.tile, i32 0, i32 %7, i32 %27
  %29 = load <4 x float>, ptr addrspace(3) %28, align 16
  %30 = add nuw nsw i32 %6, 4
  %31 = getelementptr inbounds [21 x [21 x <4 x float>]], ptr addrspace(3) @convolve_5x5.tile, i32 0, i32 %7, i32 %30
  %32 = load <4 x float>, ptr addrspace(3) %31, align 16
  %33 = add nuw nsw i32 %7, 1
  %34 = getelementptr inbounds [21 x [21 x <4 x float>]], ptr addrspace(3) @convolve_5x5.tile, i32 0, i32 %33, i32 %6
  %35 = load <4 x float>, ptr addrspace(3) %34, align 16
  %36 = getelementptr inbounds [21 x [21 x <4 x float>]], ptr addrspace(3) @convolve_5x5.tile, i32 0, i32 %33, i32 %21
  %37 = load <4 x float>, ptr addrspace(3) %36, align 16
  %38 = getelementptr inbounds [21 x [21 x <4 x float>]], ptr addrspace(3) @convolve_5x5.tile, i32 0, i32 %33, i32 %24
  %39 = load <4 x float>, ptr addrspace(3) %38, align 16
  %40 = getelementptr inbounds [21 x [21 x <4 x float>]], ptr addrspace(3) @convolve_5x5.tile, i32 0, i32 %33, i32 %27
  %41 = load <4 x float>, ptr addrspace(3) %40, align 16
  %42 = getelementptr inbounds [21 x [21 x <4 x float>]], ptr addrspace(3) @convolve_5x5.tile, i32 0, i32 %33, i32 %30
  %43 = load <4 x float>, ptr addrspace(3) %42, align 16
  %44 = add nuw nsw i32 %7, 2
  %45 = getelementptr inbounds [21 x [21 x <4 x float>]], ptr addrspace(3) @convolve_5x5.tile, i32 0, i32 %44, i32 %6
  %46 = load <4 x float>, ptr addrspace(3) %45, align 16
  %47 = getelementptr inbounds [21 x [21 x <4 x float>]], ptr addrspace(3) @convolve_5x5.tile, i32 0, i32 %44, i32 %21
  %48 = load <4 x float>, ptr addrspace(3) %47, align 16
  %49 = getelementptr inbounds [21 x [21 x <4 x float>]], ptr addrspace(3) @convolve_5x5.tile, i32 0, i32 %44, i32 %24
  %50 = load <4 x float>, ptr addrspace(3) %49, align 16
  %51 = getelementptr inbounds [21 x [21 x <4 x float>]], ptr addrspace(3) @convolve_5x5.tile, i32 0, i32 %44, i32 %27
  %52 = load <4 x float>, ptr addrspace(3) %51, align 16
  %53 = getelementptr inbounds [21 x [21 x <4 x float>]], ptr addrspace(3) @convolve_5x5.tile, i32 0, i32 %44, i32 %30
  %54 = load <4 x float>, ptr addrspace(3) %53, align 16
  %55 = add nuw nsw i32 %7, 3
  %56 = getelementptr inbounds [21 x [21 x <4 x float>]], ptr addrspace(3) @convolve_5x5.tile, i32 0, i32 %55, i32 %6
  %57 = load <4 x float>, ptr addrspace(3) %56, align 16
  %58 = getelementptr inbounds [21 x [21 x <4 x float>]], ptr addrspace(3) @convolve_5x5.tile, i32 0, i32 %55, i32 %21
  %59 = load <4 x float>, ptr addrspace(3) %58, align 16
  %60 = getelementptr inbounds [21 x [21 x <4 x float>]], ptr addrspace(3) @convolve_5x5.tile, i32 0, i32 %55, i32 %24
  %61 = load <4 x float>, ptr addrspace(3) %60, align 16
  %62 = getelementptr inbounds [21 x [21 x <4 x float>]], ptr addrspace(3) @convolve_5x5.tile, i32 0, i32 %55, i32 %27
  %63 = load <4 x float>, ptr addrspace(3) %62, align 16
  %64 = getelementptr inbounds [21 x [21 x <4 x float>]], ptr addrspace(3) @convolve_5x5.tile, i32 0, i32 %55, i32 %30
  %65 = load <4 x float>, ptr addrspace(3) %64, align 16
  %66 = add nuw nsw i32 %7, 4
  %67 = getelementptr inbounds [21 x [21 x <4 x float>]], ptr addrspace(3) @convolve_5x5.tile, i32 0, i32 %66, i32 %6
  %68 = load <4 x float>, ptr addrspace(3) %67, align 16
  %69 = getelementptr inbounds [21 x [21 x <4 x float>]], ptr addrspace(3) @convolve_5x5.tile, i32 0, i32 %66, i32 %21
  %70 = load <4 x float>, ptr addrspace(3) %69, align 16
  %71 = getelementptr inbounds [21 x [21 x <4 x float>]], ptr addrspace(3) @convolve_5x5.tile, i32 0, i32 %66, i32 %24
  %72 = load <4 x float>, ptr addrspace(3) %71, align 16
  %73 = getelementptr inbounds [21 x [21 x <4 x float>]], ptr addrspace(3) @convolve_5x5.tile, i32 0, i32 %66, i32 %27
  %74 = load <4 x float>, ptr addrspace(3) %73, align 16
  %75 = getelementptr inbounds [21 x [21 x <4 x float>]], ptr addrspace(3) @convolve_5x5.tile, i32 0, i32 %66, i32 %30
  %76 = load <4 x float>, ptr addrspace(3) %75, align 16
  %77 = load float, ptr addrspace(4) %2, align 4, !amdgpu.noclobber !3
  %78 = insertelement <4 x float> poison, float %77, i64 0
  %79 = shufflevector <4 x float> %78, <4 x float> poison, <4 x i32> zeroinitializer
  %80 = tail call <4 x float> @llvm.fmuladd.v4f32(<4 x float> %79, <4 x float> %20, <4 x float> zeroinitializer)
  %81 = getelementptr inbounds float, ptr addrspace(4) %2, i64 1
  %82 = load float, ptr addrspace(4) %81, align 4, !amdgpu.noclobber !3
  %83 = insertelement <4 x float> poison, float %82, i64 0
  %84 = shufflevector <4 x float> %83, <4 x float> poison, <4 x i32> zeroinitializer
  %85 = tail call <4 x float> @llvm.fmuladd.v4f32(<4 x float> %84, <4 x float> %23, <4 x float> %80)
  %86 = getelementptr inbounds float, ptr addrspace(4) %2, i64 2
  %87 = load float, ptr addrspace(4) %86, align 4, !amdgpu.noclobber !3
  %88 = insertelement <4 x float> poison, float %87, i64 0
  %89 = shufflevector <4 x float> %88, <4 x float> poison, <4 x i32> zeroinitializer
  %90 = tail call <4 x float> @llvm.fmuladd.v4f32(<4 x float> %89, <4 x float> %26, <4 x float> %85)
  %91 = getelementptr inbounds float, ptr addrspace(4) %2, i64 3
  %92 = load float, ptr addrspace(4) %91, align 4, !amdgpu.noclobber !3
  %93 = insertelement <4 x float> poison, float %92, i64 0
  %94 = shufflevector <4 x float> %93, <4 x float> poison, <4 x i32> zeroinitializer
  %95 = tail call <4 x float> @llvm.fmuladd.v4f32(<4 x float> %94, <4 x float> %29, <4 x float> %90)
  %96 = getelementptr inbounds float, ptr addrspace(4) %2, i64 4
  %97 = load float, ptr addrspace(4) %96, align 4, !amdgpu.noclobber !3
  %98 = insertelement <4 x float> poison, float %97, i64 0
  %99 = shufflevector <4 x float> %98, <4 x float> poison, <4 x i32> zeroinitializer
  %100 = tail call <4 x float> @llvm.fmuladd.v4f32(<4 x float> %99, <4 x float> %32, <4 x float> %95)
  %101 = getelementptr inbounds float, ptr addrspace(4) %2, i64 5
  %102 = load float, ptr addrspace(4) %101, align 4, !amdgpu.noclobber !3
  %103 = insertelement <4 x float> poison, float %102, i64 0
  %104 = shufflevector <4 x float> %103, <4 x float> poison, <4 x i32> zeroinitializer
  %105 = tail call <4 x float> @llvm.fmuladd.v4f32(<4 x float> %104, <4 x float> %35, <4 x float> %100)
  %106 = getelementptr inbounds float, ptr addrspace(4) %2, i64 6
  %107 = load float, ptr addrspace(4) %106, align 4, !amdgpu.noclobber !3
  %108 = insertelement <4 x float> poison, float %107, i64 0
  %109 = shufflevector <4 x float> %108, <4 x float> poison, <4 x i32> zeroinitializer
  %110 = tail call <4 x float> @llvm.fmuladd.v4f32(<4 x float> %109, <4 x float> %37, <4 x float> %105)
  %111 = getelementptr inbounds float, ptr addrspace(4) %2, i64 7
  %112 = load float, ptr addrspace(4) %111, align 4, !amdgpu.noclobber !3
  %113 = insertelement <4 x float> poison, float %112, i64 0
  %114 = shufflevector <4 x float> %113, <4 x float> poison, <4 x i32> zeroinitializer
  %115 = tail call <4 x float> @llvm.fmuladd.v4f32(<4 x float> %114, <4 x float> %39, <4 x float> %110)
  %116 = getelementptr inbounds float, ptr addrspace(4) %2, i64 8
  %117 = load float, ptr addrspace(4) %116, align 4, !amdgpu.noclobber !3
  %118 = insertelement <4 x float> poison, float %117, i64 0
  %119 = shufflevector <4 x float> %118, <4 x float> poison, <4 x i32> zeroinitializer
  %120 = tail call <4 x float> @llvm.fmuladd.v4f32(<4 x float> %119, <4 x float> %41, <4 x float> %115)
  %121 = getelementptr inbounds float, ptr addrspace(4) %2, i64 9
  %122 = load float, ptr addrspace(4) %121, align 4, !amdgpu.noclobber !3
  %123 = insertelement <4 x float> poison, float %122, i64 0
  %124 = shufflevector <4 x float> %123, <4 x float> poison, <4 x i32> zeroinitializer
  %125 = tail call <4 x float> @llvm.fmuladd.v4f32(<4 x float> %124, <4 x float> %43, <4 x float> %120)
  %126 = getelementptr inbounds float, ptr addrspace(4) %2, i64 10
  %127 = load float, ptr addrspace(4) %126, align 4, !amdgpu.noclobber !3
  %128 = insertelement <4 x float> poison, float %127, i64 0
  %129 = shufflevector <4 x float> %128, <4 x float> poison, <4 x i32> zeroinitializer
  %130 = tail call <4 x float> @llvm.fmuladd.v4f32(<4 x float> %129, <4 x float> %46, <4 x float> %125)
  %131 = getelementptr inbounds float, ptr addrspace(4) %2, i64 11
  %132 = load float, ptr addrspace(4) %131, align 4, !amdgpu.noclobber !3
  %133 = insertelement <4 x float> poison, float %132, i64 0
  %134 = shufflevector <4 x float> %133, <4 x float> poison, <4 x i32> zeroinitializer
  %135 = tail call <4 x float> @llvm.fmuladd.v4f32(<4 x float> %134, <4 x float> %48, <4 x float> %130)
  %136 = getelementptr inbounds float, ptr addrspace(4) %2, i64 12
  %137 = load float, ptr addrspace(4) %136, align 4, !amdgpu.noclobber !3
  %138 = insertelement <4 x float> poison, float %137, i64 0
  %139 = shufflevector <4 x float> %138, <4 x float> poison, <4 x i32> zeroinitializer
  %140 = tail call <4 x float> @llvm.fmuladd.v4f32(<4 x float> %139, <4 x float> %50, <4 x float> %135)
  %141 = getelementptr inbounds float, ptr addrspace(4) %2, i64 13
  %142 = load float, ptr addrspace(4) %141, align 4, !amdgpu.noclobber !3
  %143 = insertelement <4 x float> poison, float %142, i64 0
  %144 = shufflevector <4 x float> %143, <4 x float> poison, <4 x i32> zeroinitializer
  %145 = tail call <4 x float> @llvm.fmuladd.v4f32(<4 x float> %144, <4 x float> %52, <4 x float> %140)
  %146 = getelementptr inbounds float, ptr addrspace(4) %2, i64 14
  %147 = load float, ptr addrspace(4) %146, align 4, !amdgpu.noclobber !3
  %148 = insertelement <4 x float> poison, float %147, i64 0
  %149 = shufflevector <4 x float> %148, <4 x float> poison, <4 x i32> zeroinitializer
  %150 = tail call <4 x float> @llvm.fmuladd.v4f32(<4 x float> %149, <4 x float> %54, <4 x float> %145)
  %151 = getelementptr inbounds float, ptr addrspace(4) %2, i64 15
  %152 = load float, ptr addrspace(4) %151, align 4, !amdgpu.noclobber !3
  %153 = insertelement <4 x float> poison, float %152, i64 0
  %154 = shufflevector <4 x float> %153, <4 x float> poison, <4 x i32> zeroinitializer
  %155 = tail call <4 x float> @llvm.fmuladd.v4f32(<4 x float> %154, <4 x float> %57, <4 x float> %150)
  %156 = getelementptr inbounds float, ptr addrspace(4) %2, i64 16
  %157 = load float, ptr addrspace(4) %156, align 4, !amdgpu.noclobber !3
  %158 = insertelement <4 x float> poison, float %157, i64 0
  %159 = shufflevector <4 x float> %158, <4 x float> poison, <4 x i32> zeroinitializer
  %160 = tail call <4 x float> @llvm.fmuladd.v4f32(<4 x float> %159, <4 x float> %59, <4 x float> %155)
  %161 = getelementptr inbounds float, ptr addrspace(4) %2, i64 17
  %162 = load float, ptr addrspace(4) %161, align 4, !amdgpu.noclobber !3
  %163 = insertelement <4 x float> poison, float %162, i64 0
  %164 = shufflevector <4 x float> %163, <4 x float> poison, <4 x i32> zeroinitializer
  %165 = tail call <4 x float> @llvm.fmuladd.v4f32(<4 x float> %164, <4 x float> %61, <4 x float> %160)
  %166 = getelementptr inbounds float, ptr addrspace(4) %2, i64 18
  %167 = load float, ptr addrspace(4) %166, align 4, !amdgpu.noclobber !3
  %168 = insertelement <4 x float> poison, float %167, i64 0
  %169 = shufflevector <4 x float> %168, <4 x float> poison, <4 x i32> zeroinitializer
  %170 = tail call <4 x float> @llvm.fmuladd.v4f32(<4 x float> %169, <4 x float> %63, <4 x float> %165)
  %171 = getelementptr inbounds float, ptr addrspace(4) %2, i64 19
  %172 = load float, ptr addrspace(4) %171, align 4, !amdgpu.noclobber !3
  %173 = insertelement <4 x float> poison, float %172, i64 0
  %174 = shufflevector <4 x float> %173, <4 x float> poison, <4 x i32> zeroinitializer
  %175 = tail call <4 x float> @llvm.fmuladd.v4f32(<4 x float> %174, <4 x float> %65, <4 x float> %170)
  %176 = getelementptr inbounds float, ptr addrspace(4) %2, i64 20
  %177 = load float, ptr addrspace(4) %176, align 4, !amdgpu.noclobber !3
  %178 = insertelement <4 x float> poison, float %177, i64 0
  %179 = shufflevector <4 x float> %178, <4 x float> poison, <4 x i32> zeroinitializer
  %180 = tail call <4 x float> @llvm.fmuladd.v4f32(<4 x float> %179, <4 x float> %68, <4 x float> %175)
  %181 = getelementptr inbounds float, ptr addrspace(4) %2, i64 21
  %182 = load float, ptr addrspace(4) %181, align 4, !amdgpu.noclobber !3
  %183 = insertelement <4 x float> poison, float %182, i64 0
  %184 = shufflevector <4 x float> %183, <4 x float> poison, <4 x i32> zeroinitializer
  %185 = tail call <4 x float> @llvm.fmuladd.v4f32(<4 x float> %184, <4 x float> %70, <4 x float> %180)
  %186 = getelementptr inbounds float, ptr addrspace(4) %2, i64 22
  %187 = load float, ptr addrspace(4) %186, align 4, !amdgpu.noclobber !3
  %188 = insertelement <4 x float> poison, float %187, i64 0
  %189 = shufflevector <4 x float> %188, <4 x float> poison, <4 x i32> zeroinitializer
  %190 = tail call <4 x float> @llvm.fmuladd.v4f32(<4 x float> %189, <4 x float> %72, <4 x float> %185)
  %191 = getelementptr inbounds float, ptr addrspace(4) %2, i64 23
  %192 = load float, ptr addrspace(4) %191, align 4, !amdgpu.noclobber !3
  %193 = insertelement <4 x float> poison, float %192, i64 0
  %194 = shufflevector <4 x float> %193, <4 x float> poison, <4 x i32> zeroinitializer
  %195 = tail call <4 x float> @llvm.fmuladd.v4f32(<4 x float> %194, <4 x float> %74, <4 x float> %190)
  %196 = getelementptr inbounds float, ptr addrspace(4) %2, i64 24
  %197 = load float, ptr addrspace(4) %196, align 4, !amdgpu.noclobber !3
  %198 = insertelement <4 x float> poison, float %197, i64 0
  %199 = shufflevector <4 x float> %198, <4 x float> poison, <4 x i32> zeroinitializer
  %200 = tail call <4 x float> @llvm.fmuladd.v4f32(<4 x float> %199, <4 x float> %76, <4 x float> %195)
  %201 = mul i32 %7, %3
  %202 = add i32 %201, %6
  %203 = add i32 %202, %12
  %204 = zext i32 %203 to i64
  %205 = getelementptr inbounds <4 x float>, ptr addrspace(1) %1, i64 %204
  store <4 x float> %200, ptr addrspace(1) %205, align 16
  ret void
206:
  %207 = add nuw nsw i32 %15, 16
  %208 = icmp ult i32 %15, 4
  br i1 %208, label %14, label %18, !llvm.loop !7
209:
  %210 = phi i32 [ %6, %14 ], [ %216, %209 ]
  %211 = add i32 %17, %210
  %212 = zext i32 %211 to i64
  %213 = getelementptr inbounds <4 x float>, ptr addrspace(1) %0, i64 %212
  %214 = load <4 x float>, ptr addrspace(1) %213, align 16, !amdgpu.noclobber !3
  %215 = getelementptr inbounds [21 x [21 x <4 x float>]], ptr addrspace(3) @convolve_5x5.tile, i32 0, i32 %15, i32 %210
  store <4 x float> %214, ptr addrspace(3) %215, align 16
  %216 = add nuw nsw i32 %210, 16
  %217 = icmp ult i32 %210, 4
  br i1 %217, label %209, label %206, !llvm.loop !8
}
declare void @llvm.amdgcn.s.barrier() #3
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
