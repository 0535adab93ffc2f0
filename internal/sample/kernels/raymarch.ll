; Generated from raymarch.cl by go generate. Do not edit.
target datalayout = "e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7"
target triple = "amdgcn-amd-amdhsa"
define hidden float @scene_distance(ptr addrspace(1) nocapture noundef readonly %0, float noundef %1, float noundef %2, float noundef %3) local_unnamed_addr #0 {
  %5 = insertelement <4 x float> poison, float %1, i64 0
  %6 = insertelement <4 x float> %5, float %2, i64 1
  %7 = insertelement <4 x float> %6, float %3, i64 2
  %8 = load <4 x float>, ptr addrspace(1) %0, align 16
  %9 = fsub <4 x float> %8, %7
  %10 = extractelement <4 x float> %9, i64 0
  %11 = extractelement <4 x float> %9, i64 1
  %12 = fmul float %11, %11
  %13 = tail call float @llvm.fmuladd.f32(float %10, float %10, float %12)
  %14 = extractelement <4 x float> %9, i64 2
  %15 = tail call float @llvm.fmuladd.f32(float %14, float %14, float %13)
  %16 = tail call float @llvm.amdgcn.sqrt.f32(float %15)
  %17 = extractelement <4 x float> %8, i64 3
  %18 = fsub float %16, %17
  %19 = tail call float @llvm.minnum.f32(float %2, float %18)
  %20 = getelementptr inbounds <4 x float>, ptr addrspace(1) %0, i64 1
  %21 = load <4 x float>, ptr addrspace(1) %20, align 16
  %22 = fsub <4 x float> %21, %7
  %23 = extractelement <4 x float> %22, i64 0
  %24 = extractelement <4 x float> %22, i64 1
  %25 = fmul float %24, %24
  %26 = tail call float @llvm.fmuladd.f32(float %23, float %23, float %25)
  %27 = extractelement <4 x float> %22, i64 2
  %28 = tail call float @llvm.fmuladd.f32(float %27, float %27, float %26)
  %29 = tail call float @llvm.amdgcn.sqrt.f32(float %28)
  %30 = extractelement <4 x float> %21, i64 3
  %31 = fsub float %29, %30
  %32 = tail call float @llvm.minnum.f32(float %19, float %31)
  %33 = getelementptr inbounds <4 x float>, ptr addrspace(1) %0, i64 2
  %34 = load <4 x float>, ptr addrspace(1) %33, align 16
  %35 = fsub <4 x float> %34, %7
  %36 = extractelement <4 x float> %35, i64 0
  %37 = extractelement <4 x float> %35, i64 1
  %38 = fmul float %37, %37
  %39 = tail call float @llvm.fmuladd.f32(float %36, float %36, float %38)
  %40 = extractelement <4 x float> %35, i64 2
  %41 = tail call float @llvm.fmuladd.f32(float %40, float %40, float %39)
  %42 = tail call float @llvm.amdgcn.sqrt.f32(float %41)
  %43 = extractelement <4 x float> %34, i64 3
  %44 = fsub float %42, %43
  %45 = tail call float @llvm.minnum.f32(float %32, float %44)
  %46 = getelementptr inbounds <4 x float>, ptr addrspace(1) %0, i64 3
  %47 = load <4 x float>, ptr addrspace(1) %46, align 16
  %48 = fsub <4 x float> %47, %7
  %49 = extractelement <4 x float> %48, i64 0
  %50 = extractelement <4 x float> %48, i64 1
  %51 = fmul float %50, %50
  %52 = tail call float @llvm.fmuladd.f32(float %49, float %49, float %51)
  %53 = extractelement <4 x float> %48, i64 2
  %54 = tail call float @llvm.fmuladd.f32(float %53, float %53, float %52)
  %55 = tail call float @llvm.amdgcn.sqrt.f32(float %54)
  %56 = extractelement <4 x float> %47, i64 3
  %57 = fsub float %55, %56
  %58 = tail call float @llvm.minnum.f32(float %45, float %57)
  %59 = getelementptr inbounds <4 x float>, ptr addrspace(1) %0, i64 4
  %60 = load <4 x float>, ptr addrspace(1) %59, align 16
  %61 = fsub <4 x float> %60, %7
  %62 = extractelement <4 x float> %61, i64 0
  %63 = extractelement <4 x float> %61, i64 1
  %64 = fmul float %63, %63
  %65 = tail call float @llvm.fmuladd.f32(float %62, float %62, float %64)
  %66 = extractelement <4 x float> %61, i64 2
  %67 = tail call float @llvm.fmuladd.f32(float %66, float %66, float %65)
  %68 = tail call float @llvm.amdgcn.sqrt.f32(float %67)
  %69 = extractelement <4 x float> %60, i64 3
  %70 = fsub float %68, %69
  %71 = tail call float @llvm.minnum.f32(float %58, float %70)
  %72 = getelementptr inbounds <4 x float>, ptr addrspace(1) %0, i64 5
  %73 = load <4 x float>, ptr addrspace(1) %72, align 16
  %74 = fsub <4 x float> %73, %7
  %75 = extractelement <4 x float> %74, i64 0
  %76 = extractelement <4 x float> %74, i64 1
  %77 = fmul float %76, %76
  %78 = tail call float @llvm.fmuladd.f32(float %75, float %75, float %77)
  %79 = extractelement <4 x float> %74, i64 2
  %80 = tail call float @llvm.fmuladd.f32(float %79, float %79, float %78)
  %81 = tail call float @llvm.amdgcn.sqrt.f32(float %80)
  %82 = extractelement <4 x float> %73, i64 3
  %83 = fsub float %81, %82
  %84 = tail call float @llvm.minnum.f32(float %71, float %83)
  %85 = getelementptr inbounds <4 x float>, ptr addrspace(1) %0, i64 6
  %86 = load <4 x float>, ptr addrspace(1) %85, align 16
  %87 = fsub <4 x float> %86, %7
  %88 = extractelement <4 x float> %87, i64 0
  %89 = extractelement <4 x float> %87, i64 1
  %90 = fmul float %89, %89
  %91 = tail call float @llvm.fmuladd.f32(float %88, float %88, float %90)
  %92 = extractelement <4 x float> %87, i64 2
  %93 = tail call float @llvm.fmuladd.f32(float %92, float %92, float %91)
  %94 = tail call float @llvm.amdgcn.sqrt.f32(float %93)
  %95 = extractelement <4 x float> %86, i64 3
  %96 = fsub float %94, %95
  %97 = tail call float @llvm.minnum.f32(float %84, float %96)
  %98 = getelementptr inbounds <4 x float>, ptr addrspace(1) %0, i64 7
  %99 = load <4 x float>, ptr addrspace(1) %98, align 16
  %100 = fsub <4 x float> %99, %7
  %101 = extractelement <4 x float> %100, i64 0
  %102 = extractelement <4 x float> %100, i64 1
  %103 = fmul float %102, %102
  %104 = tail call float @llvm.fmuladd.f32(float %101, float %101, float %103)
  %105 = extractelement <4 x float> %100, i64 2
  %106 = tail call float @llvm.fmuladd.f32(float %105, float %105, float %104)
  %107 = tail call float @llvm.amdgcn.sqrt.f32(float %106)
  %108 = extractelement <4 x float> %99, i64 3
  %109 = fsub float %107, %108
  %110 = tail call float @llvm.minnum.f32(float %97, float %109)
  ret float %110
}
declare float @llvm.fmuladd.f32(float, float, float) #1
declare float @llvm.amdgcn.sqrt.f32(float) #2
declare float @llvm.minnum.f32(float, float) #1
define protected amdgpu_kernel void @raymarch(ptr addrspace(1) nocapture noundef readonly align 16 %0, ptr addrspace(1) nocapture noundef readonly align 16 %1, ptr addrspace(1) nocapture noundef writeonly align 16 %2, <4 x float> noundef %3, i32 noundef %4) local_unnamed_addr #3 {
  %6 = tail call i32 @llvm.amdgcn.workgroup.id.x()
  %7 = shl i32 %6, 6
  %8 = tail call i32 @llvm.amdgcn.workitem.id.x(), !range !2
  %9 = add i32 %7, %8
  %10 = zext i32 %9 to i64
  %11 = getelementptr inbounds <4 x float>, ptr addrspace(1) %1, i64 %10
  %12 = load <4 x float>, ptr addrspace(1) %11, align 16, !amdgpu.noclobber !3
  %13 = icmp sgt i32 %4, 0
  br i1 %13, label %14, label %48
14:
  %15 = getelementptr inbounds <4 x float>, ptr addrspace(1) %2, i64 %10
  br label %19
16:
  %17 = add nuw nsw i32 %21, 1
  %18 = icmp eq i32 %17, %4
  br i1 %18, label %48, label %19, !llvm.loop !4
19:
  %20 = phi <4 x float> [ %3, %14 ], [ %47, %16 ]
  %21 = phi i32 [ 0, %14 ], [ %17, %16 ]
  %22 = extractelement <4 x float> %20, i64 0
  %23 = extractelement <4 x float> %20, i64 1
  %24 = extractelement <4 x float> %20, i64 2
  %25 = tail call float @scene_distance(ptr addrspace(1) noundef %0, float noundef %22, float noundef %23, float noundef %24)
  %26 = fcmp olt float %25, 0x3F50624DE0000000
  br i1 %26, label %27, label %42
27:
  %28 = fadd float %22, 0x3F847AE140000000
  %29 = tail call float @scene_distance(ptr addrspace(1) noundef %0, float noundef %28, float noundef %23, float noundef %24)
  %30 = fsub float %29, %25
  %31 = insertelement <4 x float> undef, float %30, i64 0
  %32 = fadd float %23, 0x3F847AE140000000
  %33 = tail call float @scene_distance(ptr addrspace(1) noundef %0, float noundef %22, float noundef %32, float noundef %24)
  %34 = fsub float %33, %25
  %35 = insertelement <4 x float> %31, float %34, i64 1
  %36 = fadd float %24, 0x3F847AE140000000
  %37 = tail call float @scene_distance(ptr addrspace(1) noundef %0, float noundef %22, float noundef %23, float noundef %36)
  %38 = fsub float %37, %25
  %39 = insertelement <4 x float> %35, float %38, i64 2
  %40 = sitofp i32 %21 to float
  %41 = insertelement <4 x float> %39, float %40, i64 3
  store <4 x float> %41, ptr addrspace(1) %15, align 16
  br label %46
42:
  %43 = insertelement <4 x float> poison, float %25, i64 0
  %44 = shufflevector <4 x float> %43, <4 x float> poison, <4 x i32> zeroinitializer
  %45 = tail call <4 x float> @llvm.fmuladd.v4f32(<4 x float> %44, <4 x float> %12, <4 x float> %20)
  br label %46
46:
  %47 = phi <4 x float> [ %20, %27 ], [ %45, %42 ]
  br i1 %26, label %50, label %16
48:
  %49 = getelementptr inbounds <4 x float>, ptr addrspace(1) %2, i64 %10
  store <4 x float> zeroinitializer, ptr addrspace(1) %49, align 16
  br label %50
50:
  ret void
}
declare i32 @llvm.amdgcn.workgroup.id.x() #2
declare i32 @llvm.amdgcn.workitem.id.x() #2
declare <4 x float> @llvm.fmuladd.v4f32(<4 x float>, <4 x float>, <4 x float>) #1
attributes #0 = { argmemonly nofree noinline norecurse nosync nounwind readonly "frame-pointer"="none" "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #1 = { nocallback nofree nosync nounwind readnone speculatable willreturn }
attributes #2 = { nounwind readnone speculatable willreturn }
attributes #3 = { argmemonly convergent nofree norecurse nosync nounwind "amdgpu-flat-work-group-size"="64,64" "frame-pointer"="none" "min-legal-vector-width"="128" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "uniform-work-group-size"="true" }
!llvm.module.flags = !{!0, !1}
!0 = !{i32 1, !"wchar_size", i32 4}
!1 = !{i32 7, !"PIC Level", i32 1}
!2 = !{i32 0, i32 1024}
!3 = !{}
!4 = distinct !{!4, !5}
!5 = !{!"llvm.loop.unroll.disable"}
