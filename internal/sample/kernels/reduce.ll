; Generated from reduce.cl by go generate. Do not edit.
target datalayout = "e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7"
target triple = "amdgcn-amd-amdhsa"
@reduce_sum.sums = internal unnamed_addr addrspace(3) global [256 x float] undef, align 4
@histogram.bins = internal addrspace(3) global [256 x i32] undef, align 4
define protected amdgpu_kernel void @reduce_sum(ptr addrspace(1) noalias nocapture noundef readonly align 16 %0, ptr addrspace(1) noalias nocapture noundef writeonly align 4 %1, i32 noundef %2, i32 noundef %3) local_unnamed_addr #0 {
  %5 = tail call i32 @llvm.amdgcn.workitem.id.x(), !range !2
  %6 = tail call i32 @llvm.amdgcn.workgroup.id.x()
  %7 = shl i32 %6, 8
  %8 = add i32 %7, %5
  %9 = icmp ult i32 %8, %2
  br i1 %9, label %21, label %10
10:
  %11 = phi <4 x float> [ zeroinitializer, %4 ], [ %27, %21 ]
  %12 = extractelement <4 x float> %11, i64 0
  %13 = extractelement <4 x float> %11, i64 1
  %14 = fadd float %12, %13
  %15 = extractelement <4 x float> %11, i64 2
  %16 = fadd float %15, %14
  %17 = extractelement <4 x float> %11, i64 3
  %18 = fadd float %17, %16
  %19 = getelementptr inbounds [256 x float], ptr addrspace(3) @reduce_sum.sums, i32 0, i32 %5
  store float %18, ptr addrspace(3) %19, align 4
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %20 = icmp ult i32 %5, 128
  br i1 %20, label %30, label %36
21:
  %22 = phi i32 [ %28, %21 ], [ %8, %4 ]
  %23 = phi <4 x float> [ %27, %21 ], [ zeroinitializer, %4 ]
  %24 = zext i32 %22 to i64
  %25 = getelementptr inbounds <4 x float>, ptr addrspace(1) %0, i64 %24
  %26 = load <4 x float>, ptr addrspace(1) %25, align 16, !amdgpu.noclobber !3
  %27 = fadd <4 x float> %23, %26
  %28 = add i32 %22, %3
  %29 = icmp ult i32 %28, %2
  br i1 %29, label %21, label %10, !llvm.loop !4
30:
  %31 = add nuw nsw i32 %5, 128
  %32 = getelementptr inbounds [256 x float], ptr addrspace(3) @reduce_sum.sums, i32 0, i32 %31
  %33 = load float, ptr addrspace(3) %32, align 4
  %34 = load float, ptr addrspace(3) %19, align 4
  %35 = fadd float %33, %34
  store float %35, ptr addrspace(3) %19, align 4
  br label %36
36:
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %37 = icmp ult i32 %5, 64
  br i1 %37, label %38, label %44
38:
  %39 = add nuw nsw i32 %5, 64
  %40 = getelementptr inbounds [256 x float], ptr addrspace(3) @reduce_sum.sums, i32 0, i32 %39
  %41 = load float, ptr addrspace(3) %40, align 4
  %42 = load float, ptr addrspace(3) %19, align 4
  %43 = fadd float %41, %42
  store float %43, ptr addrspace(3) %19, align 4
  br label %44
44:
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %45 = icmp ult i32 %5, 32
  br i1 %45, label %46, label %52
46:
  %47 = add nuw nsw i32 %5, 32
  %48 = getelementptr inbounds [256 x float], ptr addrspace(3) @reduce_sum.sums, i32 0, i32 %47
  %49 = load float, ptr addrspace(3) %48, align 4
  %50 = load float, ptr addrspace(3) %19, align 4
  %51 = fadd float %49, %50
  store float %51, ptr addrspace(3) %19, align 4
  br label %52
52:
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %53 = icmp ult i32 %5, 16
  br i1 %53, label %54, label %60
54:
  %55 = add nuw nsw i32 %5, 16
  %56 = getelementptr inbounds [256 x float], ptr addrspace(3) @reduce_sum.sums, i32 0, i32 %55
  %57 = load float, ptr addrspace(3) %56, align 4
  %58 = load float, ptr addrspace(3) %19, align 4
  %59 = fadd float %57, %58
  store float %59, ptr addrspace(3) %19, align 4
  br label %60
60:
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %61 = icmp ult i32 %5, 8
  br i1 %61, label %62, label %68
62:
  %63 = add nuw nsw i32 %5, 8
  %64 = getelementptr inbounds [256 x float], ptr addrspace(3) @reduce_sum.sums, i32 0, i32 %63
  %65 = load float, ptr addrspace(3) %64, align 4
  %66 = load float, ptr addrspace(3) %19, align 4
  %67 = fadd float %65, %66
  store float %67, ptr addrspace(3) %19, align 4
  br label %68
68:
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %69 = icmp ult i32 %5, 4
  br i1 %69, label %70, label %76
70:
  %71 = add nuw nsw i32 %5, 4
  %72 = getelementptr inbounds [256 x float], ptr addrspace(3) @reduce_sum.sums, i32 0, i32 %71
  %73 = load float, ptr addrspace(3) %72, align 4
  %74 = load float, ptr addrspace(3) %19, align 4
  %75 = fadd float %73, %74
  store float %75, ptr addrspace(3) %19, align 4
  br label %76
76:
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %77 = icmp ult i32 %5, 2
  br i1 %77, label %78, label %84
78:
  %79 = add nuw nsw i32 %5, 2
  %80 = getelementptr inbounds [256 x float], ptr addrspace(3) @reduce_sum.sums, i32 0, i32 %79
  %81 = load float, ptr addrspace(3) %80, align 4
  %82 = load float, ptr addrspace(3) %19, align 4
  %83 = fadd float %81, %82
  store float %83, ptr addrspace(3) %19, align 4
  br label %84
84:
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %85 = icmp eq i32 %5, 0
  br i1 %85, label %86, label %95
86:
  %87 = add nuw nsw i32 %5, 1
  %88 = getelementptr inbounds [256 x float], ptr addrspace(3) @reduce_sum.sums, i32 0, i32 %87
  %89 = load float, ptr addrspace(3) %88, align 4
  %90 = load float, ptr addrspace(3) %19, align 4
  %91 = fadd float %89, %90
  store float %91, ptr addrspace(3) %19, align 4
  %92 = zext i32 %6 to i64
  %93 = getelementptr inbounds float, ptr addrspace(1) %1, i64 %92
  %94 = load float, ptr addrspace(3) @reduce_sum.sums, align 4
  store float %94, ptr addrspace(1) %93, align 4
  br label %95
95:
  ret void
}
declare i32 @llvm.amdgcn.workitem.id.x() #1
declare i32 @llvm.amdgcn.workgroup.id.x() #1
define protected amdgpu_kernel void @histogram(ptr addrspace(1) noalias nocapture noundef readonly align 4 %0, ptr addrspace(1) noalias nocapture noundef align 4 %1, i32 noundef %2, i32 noundef %3, float noundef %4, float noundef %5) local_unnamed_addr #0 {
  %7 = tail call i32 @llvm.amdgcn.workitem.id.x(), !range !2
  %8 = zext i32 %7 to i64
  %9 = getelementptr inbounds [256 x i32], ptr addrspace(3) @histogram.bins, i32 0, i32 %7
  store i32 0, ptr addrspace(3) %9, align 4
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %10 = tail call i32 @llvm.amdgcn.workgroup.id.x()
  %11 = shl i32 %10, 8
  %12 = add i32 %11, %7
  %13 = icmp ult i32 %12, %2
  br i1 %13, label %21, label %14
14:
  %15 = phi i32 [ 0, %6 ], [ %44, %43 ]
  %16 = phi i32 [ 0, %6 ], [ %45, %43 ]
  %17 = getelementptr inbounds [256 x i32], ptr addrspace(3) @histogram.bins, i32 0, i32 %16
  %18 = atomicrmw add ptr addrspace(3) %17, i32 %15 seq_cst, align 4
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %19 = load i32, ptr addrspace(3) %9, align 4
  %20 = icmp eq i32 %19, 0
  br i1 %20, label %51, label %48
21:
  %22 = phi i32 [ %45, %43 ], [ 0, %6 ]
  %23 = phi i32 [ %46, %43 ], [ %12, %6 ]
  %24 = phi i32 [ %44, %43 ], [ 0, %6 ]
  %25 = zext i32 %23 to i64
  %26 = getelementptr inbounds float, ptr addrspace(1) %0, i64 %25
  %27 = load float, ptr addrspace(1) %26, align 4, !amdgpu.noclobber !3
  %28 = fsub float %27, %4
  %29 = fmul float %28, %5
  %30 = fcmp oge float %29, 0.000000e+00
  %31 = fcmp olt float %29, 2.560000e+02
  %32 = and i1 %30, %31
  br i1 %32, label %33, label %43
33:
  %34 = fptoui float %29 to i32
  %35 = icmp eq i32 %22, %34
  br i1 %35, label %39, label %36
36:
  %37 = getelementptr inbounds [256 x i32], ptr addrspace(3) @histogram.bins, i32 0, i32 %22
  %38 = atomicrmw add ptr addrspace(3) %37, i32 %24 seq_cst, align 4
  br label %39
39:
  %40 = phi i32 [ 0, %36 ], [ %24, %33 ]
  %41 = phi i32 [ %34, %36 ], [ %22, %33 ]
  %42 = add i32 %40, 1
  br label %43
43:
  %44 = phi i32 [ %42, %39 ], [ %24, %21 ]
  %45 = phi i32 [ %41, %39 ], [ %22, %21 ]
  %46 = add i32 %23, %3
  %47 = icmp ult i32 %46, %2
  br i1 %47, label %21, label %14, !llvm.loop !6
48:
  %49 = getelementptr inbounds i32, ptr addrspace(1) %1, i64 %8
  %50 = atomicrmw add ptr addrspace(1) %49, i32 %19 seq_cst, align 4
  br label %51
51:
  ret void
}
declare void @llvm.amdgcn.s.barrier() #2
attributes #0 = { convergent norecurse nounwind "amdgpu-flat-work-group-size"="256,256" "frame-pointer"="none" "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "uniform-work-group-size"="true" }
attributes #1 = { nounwind readnone speculatable willreturn }
attributes #2 = { convergent nounwind willreturn }
!llvm.module.flags = !{!0, !1}
!0 = !{i32 1, !"wchar_size", i32 4}
!1 = !{i32 7, !"PIC Level", i32 1}
!2 = !{i32 0, i32 1024}
!3 = !{}
!4 = distinct !{!4, !5}
!5 = !{!"llvm.loop.unroll.disable"}
!6 = distinct !{!6, !5}
