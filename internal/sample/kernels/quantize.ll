; Generated from quantize.cl by go generate. Do not edit.
target datalayout = "e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7"
target triple = "amdgcn-amd-amdhsa"
define protected amdgpu_kernel void @quantize_24(ptr addrspace(1) nocapture noundef align 4 %0, i32 noundef %1, i32 noundef %2, float noundef %3) local_unnamed_addr #0 {
  %5 = tail call i32 @llvm.amdgcn.workgroup.id.x()
  %6 = shl i32 %5, 8
  %7 = tail call i32 @llvm.amdgcn.workitem.id.x(), !range !2
  %8 = add i32 %6, %7
  %9 = icmp ult i32 %8, %1
  br i1 %9, label %11, label %10
10:
  ret void
11:
  %12 = phi i32 [ %65, %11 ], [ %8, %4 ]
  %13 = zext i32 %12 to i64
  %14 = getelementptr inbounds float, ptr addrspace(1) %0, i64 %13
  %15 = load float, ptr addrspace(1) %14, align 4
  %16 = fmul float %15, %3
  %17 = tail call float @llvm.fabs.f32(float %16)
  %18 = fcmp ogt float %17, 0x3F4D7DBF60000000
  %19 = select i1 %18, float 0x3F50624DE0000000, float 0.000000e+00
  %20 = fcmp ogt float %17, 0x3F526E97A0000000
  %21 = select i1 %20, float 0x3F547AE160000000, float %19
  %22 = fcmp ogt float %17, 0x3F570A3D80000000
  %23 = select i1 %22, float 0x3F599999C0000000, float %21
  %24 = fcmp ogt float %17, 0x3F5CCCCD00000000
  %25 = select i1 %24, float 0x3F60000020000000, float %23
  %26 = fcmp ogt float %17, 0x3F62000020000000
  %27 = select i1 %26, float 0x3F64000020000000, float %25
  %28 = fcmp ogt float %17, 0x3F66800020000000
  %29 = select i1 %28, float 0x3F69000020000000, float %27
  %30 = fcmp ogt float %17, 0x3F6C200020000000
  %31 = select i1 %30, float 0x3F6F400020000000, float %29
  %32 = fcmp ogt float %17, 0x3F71940020000000
  %33 = select i1 %32, float 0x3F73880020000000, float %31
  %34 = fcmp ogt float %17, 0x3F75F90020000000
  %35 = select i1 %34, float 0x3F786A0020000000, float %33
  %36 = fcmp ogt float %17, 0x3F7B774020000000
  %37 = select i1 %36, float 0x3F7E848020000000, float %35
  %38 = fcmp ogt float %17, 0x3F812A8820000000
  %39 = select i1 %38, float 0x3F8312D020000000, float %37
  %40 = fcmp ogt float %17, 0x3F85752A20000000
  %41 = select i1 %40, float 0x3F87D78420000000, float %39
  %42 = fcmp ogt float %17, 0x3F8AD274A0000000
  %43 = select i1 %42, float 0x3F8DCD6520000000, float %41
  %44 = fcmp ogt float %17, 0x3F90C388E0000000
  %45 = select i1 %44, float 0x3F92A05F40000000, float %43
  %46 = fcmp ogt float %17, 0x3F94F46B20000000
  %47 = select i1 %46, float 0x3F97487700000000, float %45
  %48 = fcmp ogt float %17, 0x3F9A3185E0000000
  %49 = select i1 %48, float 0x3F9D1A94C0000000, float %47
  %50 = fcmp ogt float %17, 0x3FA05EF3A0000000
  %51 = select i1 %50, float 0x3FA2309D00000000, float %49
  %52 = fcmp ogt float %17, 0x3FA476B0A0000000
  %53 = select i1 %52, float 0x3FA6BCC440000000, float %51
  %54 = fcmp ogt float %17, 0x3FA9945CA0000000
  %55 = select i1 %54, float 0x3FAC6BF540000000, float %53
  %56 = fcmp ogt float %17, 0x3FAFF973C0000000
  %57 = select i1 %56, float 0x3FB1C37940000000, float %55
  %58 = fcmp ogt float %17, 0x3FB3FBE860000000
  %59 = select i1 %58, float 0x3FB6345780000000, float %57
  %60 = fcmp ogt float %17, 0x3FB8FAE260000000
  %61 = select i1 %60, float 0x3FBBC16D60000000, float %59
  %62 = fcmp ogt float %17, 0x3FBF399B00000000
  %63 = select i1 %62, float 0x3FC158E460000000, float %61
  %64 = tail call float @llvm.copysign.f32(float %63, float %16)
  store float %64, ptr addrspace(1) %14, align 4
  %65 = add i32 %12, %2
  %66 = icmp ult i32 %65, %1
  br i1 %66, label %11, label %10, !llvm.loop !3
}
declare i32 @llvm.amdgcn.workgroup.id.x() #1
declare i32 @llvm.amdgcn.workitem.id.x() #1
declare float @llvm.fabs.f32(float) #2
declare float @llvm.copysign.f32(float, float) #2
define protected amdgpu_kernel void @quantize_32(ptr addrspace(1) nocapture noundef align 4 %0, i32 noundef %1, i32 noundef %2, float noundef %3) local_unnamed_addr #0 {
  %5 = tail call i32 @llvm.amdgcn.workgroup.id.x()
  %6 = shl i32 %5, 8
  %7 = tail call i32 @llvm.amdgcn.workitem.id.x(), !range !2
  %8 = add i32 %6, %7
  %9 = icmp ult i32 %8, %1
  br i1 %9, label %11, label %10
10:
  ret void
11:
  %12 = phi i32 [ %81, %11 ], [ %8, %4 ]
  %13 = zext i32 %12 to i64
  %14 = getelementptr inbounds float, ptr addrspace(1) %0, i64 %13
  %15 = load float, ptr addrspace(1) %14, align 4
  %16 = fmul float %15, %3
  %17 = tail call float @llvm.fabs.f32(float %16)
  %18 = fcmp ogt float %17, 0x3F4D7DBF60000000
  %19 = select i1 %18, float 0x3F50624DE0000000, float 0.000000e+00
  %20 = fcmp ogt float %17, 0x3F526E97A0000000
  %21 = select i1 %20, float 0x3F547AE160000000, float %19
  %22 = fcmp ogt float %17, 0x3F570A3D80000000
  %23 = select i1 %22, float 0x3F599999C0000000, float %21
  %24 = fcmp ogt float %17, 0x3F5CCCCD00000000
  %25 = select i1 %24, float 0x3F60000020000000, float %23
  %26 = fcmp ogt float %17, 0x3F62000020000000
  %27 = select i1 %26, float 0x3F64000020000000, float %25
  %28 = fcmp ogt float %17, 0x3F66800020000000
  %29 = select i1 %28, float 0x3F69000020000000, float %27
  %30 = fcmp ogt float %17, 0x3F6C200020000000
  %31 = select i1 %30, float 0x3F6F400020000000, float %29
  %32 = fcmp ogt float %17, 0x3F71940020000000
  %33 = select i1 %32, float 0x3F73880020000000, float %31
  %34 = fcmp ogt float %17, 0x3F75F90020000000
  %35 = select i1 %34, float 0x3F786A0020000000, float %33
  %36 = fcmp ogt float %17, 0x3F7B774020000000
  %37 = select i1 %36, float 0x3F7E848020000000, float %35
  %38 = fcmp ogt float %17, 0x3F812A8820000000
  %39 = select i1 %38, float 0x3F8312D020000000, float %37
  %40 = fcmp ogt float %17, 0x3F85752A20000000
  %41 = select i1 %40, float 0x3F87D78420000000, float %39
  %42 = fcmp ogt float %17, 0x3F8AD274A0000000
  %43 = select i1 %42, float 0x3F8DCD6520000000, float %41
  %44 = fcmp ogt float %17, 0x3F90C388E0000000
  %45 = select i1 %44, float 0x3F92A05F40000000, float %43
  %46 = fcmp ogt float %17, 0x3F94F46B20000000
  %47 = select i1 %46, float 0x3F97487700000000, float %45
  %48 = fcmp ogt float %17, 0x3F9A3185E0000000
  %49 = select i1 %48, float 0x3F9D1A94C0000000, float %47
  %50 = fcmp ogt float %17, 0x3FA05EF3A0000000
  %51 = select i1 %50, float 0x3FA2309D00000000, float %49
  %52 = fcmp ogt float %17, 0x3FA476B0A0000000
  %53 = select i1 %52, float 0x3FA6BCC440000000, float %51
  %54 = fcmp ogt float %17, 0x3FA9945CA0000000
  %55 = select i1 %54, float 0x3FAC6BF540000000, float %53
  %56 = fcmp ogt float %17, 0x3FAFF973C0000000
  %57 = select i1 %56, float 0x3FB1C37940000000, float %55
  %58 = fcmp ogt float %17, 0x3FB3FBE860000000
  %59 = select i1 %58, float 0x3FB6345780000000, float %57
  %60 = fcmp ogt float %17, 0x3FB8FAE260000000
  %61 = select i1 %60, float 0x3FBBC16D60000000, float %59
  %62 = fcmp ogt float %17, 0x3FBF399B00000000
  %63 = select i1 %62, float 0x3FC158E460000000, float %61
  %64 = fcmp ogt float %17, 0x3FC38400E0000000
  %65 = select i1 %64, float 0x3FC5AF1D80000000, float %63
  %66 = fcmp ogt float %17, 0x3FC8650120000000
  %67 = select i1 %66, float 0x3FCB1AE4E0000000, float %65
  %68 = fcmp ogt float %17, 0x3FCE7E4160000000
  %69 = select i1 %68, float 0x3FD0F0CF00000000, float %67
  %70 = fcmp ogt float %17, 0x3FD30EE8E0000000
  %71 = select i1 %70, float 0x3FD52D02C0000000, float %69
  %72 = fcmp ogt float %17, 0x3FD7D2A320000000
  %73 = select i1 %72, float 0x3FDA784380000000, float %71
  %74 = fcmp ogt float %17, 0x3FDDC74C00000000
  %75 = select i1 %74, float 0x3FE08B2A40000000, float %73
  %76 = fcmp ogt float %17, 0x3FE29C8F80000000
  %77 = select i1 %76, float 0x3FE4ADF4C0000000, float %75
  %78 = fcmp ogt float %17, 0x3FE743B360000000
  %79 = select i1 %78, float 0x3FE9D97200000000, float %77
  %80 = tail call float @llvm.copysign.f32(float %79, float %16)
  store float %80, ptr addrspace(1) %14, align 4
  %81 = add i32 %12, %2
  %82 = icmp ult i32 %81, %1
  br i1 %82, label %11, label %10, !llvm.loop !5
}
attributes #0 = { argmemonly nofree norecurse nosync nounwind "amdgpu-flat-work-group-size"="256,256" "frame-pointer"="none" "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "uniform-work-group-size"="true" }
attributes #1 = { nounwind readnone speculatable willreturn }
attributes #2 = { nocallback nofree nosync nounwind readnone speculatable willreturn }
!llvm.module.flags = !{!0, !1}
!0 = !{i32 1, !"wchar_size", i32 4}
!1 = !{i32 7, !"PIC Level", i32 1}
!2 = !{i32 0, i32 1024}
!3 = distinct !{!3, !4}
!4 = !{!"llvm.loop.unroll.disable"}
!5 = distinct !{!5, !4}
