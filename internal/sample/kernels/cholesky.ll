; Generated from cholesky.cl by go generate. Do not edit.
target datalayout = "e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7"
target triple = "amdgcn-amd-amdhsa"
define protected amdgpu_kernel void @cholesky_6(ptr addrspace(1) nocapture noundef align 8 %0) local_unnamed_addr #0 {
  %2 = tail call i32 @llvm.amdgcn.workgroup.id.x()
  %3 = shl i32 %2, 8
  %4 = tail call i32 @llvm.amdgcn.workitem.id.x(), !range !2
  %5 = add i32 %3, %4
  %6 = mul i32 %5, 36
  %7 = zext i32 %6 to i64
  %8 = getelementptr inbounds double, ptr addrspace(1) %0, i64 %7
  %9 = load double, ptr addrspace(1) %8, align 8, !amdgpu.noclobber !3
  %10 = getelementptr inbounds double, ptr addrspace(1) %8, i64 6
  %11 = load double, ptr addrspace(1) %10, align 8, !amdgpu.noclobber !3
  %12 = getelementptr inbounds double, ptr addrspace(1) %8, i64 7
  %13 = load double, ptr addrspace(1) %12, align 8, !amdgpu.noclobber !3
  %14 = getelementptr inbounds double, ptr addrspace(1) %8, i64 12
  %15 = load double, ptr addrspace(1) %14, align 8, !amdgpu.noclobber !3
  %16 = getelementptr inbounds double, ptr addrspace(1) %8, i64 13
  %17 = load double, ptr addrspace(1) %16, align 8, !amdgpu.noclobber !3
  %18 = getelementptr inbounds double, ptr addrspace(1) %8, i64 14
  %19 = load double, ptr addrspace(1) %18, align 8, !amdgpu.noclobber !3
  %20 = getelementptr inbounds double, ptr addrspace(1) %8, i64 18
  %21 = load double, ptr addrspace(1) %20, align 8, !amdgpu.noclobber !3
  %22 = getelementptr inbounds double, ptr addrspace(1) %8, i64 19
  %23 = load double, ptr addrspace(1) %22, align 8, !amdgpu.noclobber !3
  %24 = getelementptr inbounds double, ptr addrspace(1) %8, i64 20
  %25 = load double, ptr addrspace(1) %24, align 8, !amdgpu.noclobber !3
  %26 = getelementptr inbounds double, ptr addrspace(1) %8, i64 21
  %27 = load double, ptr addrspace(1) %26, align 8, !amdgpu.noclobber !3
  %28 = getelementptr inbounds double, ptr addrspace(1) %8, i64 24
  %29 = load double, ptr addrspace(1) %28, align 8, !amdgpu.noclobber !3
  %30 = getelementptr inbounds double, ptr addrspace(1) %8, i64 25
  %31 = load double, ptr addrspace(1) %30, align 8, !amdgpu.noclobber !3
  %32 = getelementptr inbounds double, ptr addrspace(1) %8, i64 26
  %33 = load double, ptr addrspace(1) %32, align 8, !amdgpu.noclobber !3
  %34 = getelementptr inbounds double, ptr addrspace(1) %8, i64 27
  %35 = load double, ptr addrspace(1) %34, align 8, !amdgpu.noclobber !3
  %36 = getelementptr inbounds double, ptr addrspace(1) %8, i64 28
  %37 = load double, ptr addrspace(1) %36, align 8, !amdgpu.noclobber !3
  %38 = getelementptr inbounds double, ptr addrspace(1) %8, i64 30
  %39 = load double, ptr addrspace(1) %38, align 8, !amdgpu.noclobber !3
  %40 = getelementptr inbounds double, ptr addrspace(1) %8, i64 31
  %41 = load double, ptr addrspace(1) %40, align 8, !amdgpu.noclobber !3
  %42 = getelementptr inbounds double, ptr addrspace(1) %8, i64 32
  %43 = load double, ptr addrspace(1) %42, align 8, !amdgpu.noclobber !3
  %44 = getelementptr inbounds double, ptr addrspace(1) %8, i64 33
  %45 = load double, ptr addrspace(1) %44, align 8, !amdgpu.noclobber !3
  %46 = getelementptr inbounds double, ptr addrspace(1) %8, i64 34
  %47 = load double, ptr addrspace(1) %46, align 8, !amdgpu.noclobber !3
  %48 = getelementptr inbounds double, ptr addrspace(1) %8, i64 35
  %49 = load double, ptr addrspace(1) %48, align 8, !amdgpu.noclobber !3
  %50 = tail call double @llvm.amdgcn.rsq.f64(double %9)
  %51 = fmul double %50, %9
  %52 = fmul double %50, %11
  %53 = fmul double %50, %15
  %54 = fmul double %50, %21
  %55 = fmul double %50, %29
  %56 = fmul double %50, %39
  %57 = fneg double %52
  %58 = tail call double @llvm.fmuladd.f64(double %57, double %52, double %13)
  %59 = fneg double %53
  %60 = tail call double @llvm.fmuladd.f64(double %59, double %52, double %17)
  %61 = fneg double %53
  %62 = tail call double @llvm.fmuladd.f64(double %61, double %53, double %19)
  %63 = fneg double %54
  %64 = tail call double @llvm.fmuladd.f64(double %63, double %52, double %23)
  %65 = fneg double %54
  %66 = tail call double @llvm.fmuladd.f64(double %65, double %53, double %25)
  %67 = fneg double %54
  %68 = tail call double @llvm.fmuladd.f64(double %67, double %54, double %27)
  %69 = fneg double %55
  %70 = tail call double @llvm.fmuladd.f64(double %69, double %52, double %31)
  %71 = fneg double %55
  %72 = tail call double @llvm.fmuladd.f64(double %71, double %53, double %33)
  %73 = fneg double %55
  %74 = tail call double @llvm.fmuladd.f64(double %73, double %54, double %35)
  %75 = fneg double %55
  %76 = tail call double @llvm.fmuladd.f64(double %75, double %55, double %37)
  %77 = fneg double %56
  %78 = tail call double @llvm.fmuladd.f64(double %77, double %52, double %41)
  %79 = fneg double %56
  %80 = tail call double @llvm.fmuladd.f64(double %79, double %53, double %43)
  %81 = fneg double %56
  %82 = tail call double @llvm.fmuladd.f64(double %81, double %54, double %45)
  %83 = fneg double %56
  %84 = tail call double @llvm.fmuladd.f64(double %83, double %55, double %47)
  %85 = fneg double %56
  %86 = tail call double @llvm.fmuladd.f64(double %85, double %56, double %49)
  %87 = tail call double @llvm.amdgcn.rsq.f64(double %58)
  %88 = fmul double %87, %58
  %89 = fmul double %87, %60
  %90 = fmul double %87, %64
  %91 = fmul double %87, %70
  %92 = fmul double %87, %78
  %93 = fneg double %89
  %94 = tail call double @llvm.fmuladd.f64(double %93, double %89, double %62)
  %95 = fneg double %90
  %96 = tail call double @llvm.fmuladd.f64(double %95, double %89, double %66)
  %97 = fneg double %90
  %98 = tail call double @llvm.fmuladd.f64(double %97, double %90, double %68)
  %99 = fneg double %91
  %100 = tail call double @llvm.fmuladd.f64(double %99, double %89, double %72)
  %101 = fneg double %91
  %102 = tail call double @llvm.fmuladd.f64(double %101, double %90, double %74)
  %103 = fneg double %91
  %104 = tail call double @llvm.fmuladd.f64(double %103, double %91, double %76)
  %105 = fneg double %92
  %106 = tail call double @llvm.fmuladd.f64(double %105, double %89, double %80)
  %107 = fneg double %92
  %108 = tail call double @llvm.fmuladd.f64(double %107, double %90, double %82)
  %109 = fneg double %92
  %110 = tail call double @llvm.fmuladd.f64(double %109, double %91, double %84)
  %111 = fneg double %92
  %112 = tail call double @llvm.fmuladd.f64(double %111, double %92, double %86)
  %113 = tail call double @llvm.amdgcn.rsq.f64(double %94)
  %114 = fmul double %113, %94
  %115 = fmul double %113, %96
  %116 = fmul double %113, %100
  %117 = fmul double %113, %106
  %118 = fneg double %115
  %119 = tail call double @llvm.fmuladd.f64(double %118, double %115, double %98)
  %120 = fneg double %116
  %121 = tail call double @llvm.fmuladd.f64(double %120, double %115, double %102)
  %122 = fneg double %116
  %123 = tail call double @llvm.fmuladd.f64(double %122, double %116, double %104)
  %124 = fneg double %117
  %125 = tail call double @llvm.fmuladd.f64(double %124, double %115, double %108)
  %126 = fneg double %117
  %127 = tail call double @llvm.fmuladd.f64(double %126, double %116, double %110)
  %128 = fneg double %117
  %129 = tail call double @llvm.fmuladd.f64(double %128, double %117, double %112)
  %130 = tail call double @llvm.amdgcn.rsq.f64(double %119)
  %131 = fmul double %130, %119
  %132 = fmul double %130, %121
  %133 = fmul double %130, %125
  %134 = fneg double %132
  %135 = tail call double @llvm.fmuladd.f64(double %134, double %132, double %123)
  %136 = fneg double %133
  %137 = tail call double @llvm.fmuladd.f64(double %136, double %132, double %127)
  %138 = fneg double %133
  %139 = tail call double @llvm.fmuladd.f64(double %138, double %133, double %129)
  %140 = tail call double @llvm.amdgcn.rsq.f64(double %135)
  %141 = fmul double %140, %135
  %142 = fmul double %140, %137
  %143 = fneg double %142
  %144 = tail call double @llvm.fmuladd.f64(double %143, double %142, double %139)
  %145 = tail call double @llvm.amdgcn.rsq.f64(double %144)
  %146 = fmul double %145, %144
  store double %51, ptr addrspace(1) %8, align 8
  %147 = getelementptr inbounds double, ptr addrspace(1) %8, i64 6
  store double %52, ptr addrspace(1) %147, align 8
  %148 = getelementptr inbounds double, ptr addrspace(1) %8, i64 7
  store double %88, ptr addrspace(1) %148, align 8
  %149 = getelementptr inbounds double, ptr addrspace(1) %8, i64 12
  store double %53, ptr addrspace(1) %149, align 8
  %150 = getelementptr inbounds double, ptr addrspace(1) %8, i64 13
  store double %89, ptr addrspace(1) %150, align 8
  %151 = getelementptr inbounds double, ptr addrspace(1) %8, i64 14
  store double %114, ptr addrspace(1) %151, align 8
  %152 = getelementptr inbounds double, ptr addrspace(1) %8, i64 18
  store double %54, ptr addrspace(1) %152, align 8
  %153 = getelementptr inbounds double, ptr addrspace(1) %8, i64 19
  store double %90, ptr addrspace(1) %153, align 8
  %154 = getelementptr inbounds double, ptr addrspace(1) %8, i64 20
  store double %115, ptr addrspace(1) %154, align 8
  %155 = getelementptr inbounds double, ptr addrspace(1) %8, i64 21
  store double %131, ptr addrspace(1) %155, align 8
  %156 = getelementptr inbounds double, ptr addrspace(1) %8, i64 24
  store double %55, ptr addrspace(1) %156, align 8
  %157 = getelementptr inbounds double, ptr addrspace(1) %8, i64 25
  store double %91, ptr addrspace(1) %157, align 8
  %158 = getelementptr inbounds double, ptr addrspace(1) %8, i64 26
  store double %116, ptr addrspace(1) %158, align 8
  %159 = getelementptr inbounds double, ptr addrspace(1) %8, i64 27
  store double %132, ptr addrspace(1) %159, align 8
  %160 = getelementptr inbounds double, ptr addrspace(1) %8, i64 28
  store double %141, ptr addrspace(1) %160, align 8
  %161 = getelementptr inbounds double, ptr addrspace(1) %8, i64 30
  store double %56, ptr addrspace(1) %161, align 8
  %162 = getelementptr inbounds double, ptr addrspace(1) %8, i64 31
  store double %92, ptr addrspace(1) %162, align 8
  %163 = getelementptr inbounds double, ptr addrspace(1) %8, i64 32
  store double %117, ptr addrspace(1) %163, align 8
  %164 = getelementptr inbounds double, ptr addrspace(1) %8, i64 33
  store double %133, ptr addrspace(1) %164, align 8
  %165 = getelementptr inbounds double, ptr addrspace(1) %8, i64 34
  store double %142, ptr addrspace(1) %165, align 8
  %166 = getelementptr inbounds double, ptr addrspace(1) %8, i64 35
  store double %146, ptr addrspace(1) %166, align 8
  ret void
}
declare i32 @llvm.amdgcn.workgroup.id.x() #1
declare i32 @llvm.amdgcn.workitem.id.x() #1
declare double @llvm.amdgcn.rsq.f64(double) #1
declare double @llvm.fmuladd.f64(double, double, double) #2
define protected amdgpu_kernel void @cholesky_8(ptr addrspace(1) nocapture noundef align 8 %0) local_unnamed_addr #0 {
  %2 = tail call i32 @llvm.amdgcn.workgroup.id.x()
  %3 = shl i32 %2, 8
  %4 = tail call i32 @llvm.amdgcn.workitem.id.x(), !range !2
  %5 = add i32 %3, %4
  %6 = shl i32 %5, 6
  %7 = zext i32 %6 to i64
  %8 = getelementptr inbounds double, ptr addrspace(1) %0, i64 %7
  %9 = load double, ptr addrspace(1) %8, align 8, !amdgpu.noclobber !3
  %10 = getelementptr inbounds double, ptr addrspace(1) %8, i64 8
  %11 = load double, ptr addrspace(1) %10, align 8, !amdgpu.noclobber !3
  %12 = getelementptr inbounds double, ptr addrspace(1) %8, i64 9
  %13 = load double, ptr addrspace(1) %12, align 8, !amdgpu.noclobber !3
  %14 = getelementptr inbounds double, ptr addrspace(1) %8, i64 16
  %15 = load double, ptr addrspace(1) %14, align 8, !amdgpu.noclobber !3
  %16 = getelementptr inbounds double, ptr addrspace(1) %8, i64 17
  %17 = load double, ptr addrspace(1) %16, align 8, !amdgpu.noclobber !3
  %18 = getelementptr inbounds double, ptr addrspace(1) %8, i64 18
  %19 = load double, ptr addrspace(1) %18, align 8, !amdgpu.noclobber !3
  %20 = getelementptr inbounds double, ptr addrspace(1) %8, i64 24
  %21 = load double, ptr addrspace(1) %20, align 8, !amdgpu.noclobber !3
  %22 = getelementptr inbounds double, ptr addrspace(1) %8, i64 25
  %23 = load double, ptr addrspace(1) %22, align 8, !amdgpu.noclobber !3
  %24 = getelementptr inbounds double, ptr addrspace(1) %8, i64 26
  %25 = load double, ptr addrspace(1) %24, align 8, !amdgpu.noclobber !3
  %26 = getelementptr inbounds double, ptr addrspace(1) %8, i64 27
  %27 = load double, ptr addrspace(1) %26, align 8, !amdgpu.noclobber !3
  %28 = getelementptr inbounds double, ptr addrspace(1) %8, i64 32
  %29 = load double, ptr addrspace(1) %28, align 8, !amdgpu.noclobber !3
  %30 = getelementptr inbounds double, ptr addrspace(1) %8, i64 33
  %31 = load double, ptr addrspace(1) %30, align 8, !amdgpu.noclobber !3
  %32 = getelementptr inbounds double, ptr addrspace(1) %8, i64 34
  %33 = load double, ptr addrspace(1) %32, align 8, !amdgpu.noclobber !3
  %34 = getelementptr inbounds double, ptr addrspace(1) %8, i64 35
  %35 = load double, ptr addrspace(1) %34, align 8, !amdgpu.noclobber !3
  %36 = getelementptr inbounds double, ptr addrspace(1) %8, i64 36
  %37 = load double, ptr addrspace(1) %36, align 8, !amdgpu.noclobber !3
  %38 = getelementptr inbounds double, ptr addrspace(1) %8, i64 40
  %39 = load double, ptr addrspace(1) %38, align 8, !amdgpu.noclobber !3
  %40 = getelementptr inbounds double, ptr addrspace(1) %8, i64 41
  %41 = load double, ptr addrspace(1) %40, align 8, !amdgpu.noclobber !3
  %42 = getelementptr inbounds double, ptr addrspace(1) %8, i64 42
  %43 = load double, ptr addrspace(1) %42, align 8, !amdgpu.noclobber !3
  %44 = getelementptr inbounds double, ptr addrspace(1) %8, i64 43
  %45 = load double, ptr addrspace(1) %44, align 8, !amdgpu.noclobber !3
  %46 = getelementptr inbounds double, ptr addrspace(1) %8, i64 44
  %47 = load double, ptr addrspace(1) %46, align 8, !amdgpu.noclobber !3
  %48 = getelementptr inbounds double, ptr addrspace(1) %8, i64 45
  %49 = load double, ptr addrspace(1) %48, align 8, !amdgpu.noclobber !3
  %50 = getelementptr inbounds double, ptr addrspace(1) %8, i64 48
  %51 = load double, ptr addrspace(1) %50, align 8, !amdgpu.noclobber !3
  %52 = getelementptr inbounds double, ptr addrspace(1) %8, i64 49
  %53 = load double, ptr addrspace(1) %52, align 8, !amdgpu.noclobber !3
  %54 = getelementptr inbounds double, ptr addrspace(1) %8, i64 50
  %55 = load double, ptr addrspace(1) %54, align 8, !amdgpu.noclobber !3
  %56 = getelementptr inbounds double, ptr addrspace(1) %8, i64 51
  %57 = load double, ptr addrspace(1) %56, align 8, !amdgpu.noclobber !3
  %58 = getelementptr inbounds double, ptr addrspace(1) %8, i64 52
  %59 = load double, ptr addrspace(1) %58, align 8, !amdgpu.noclobber !3
  %60 = getelementptr inbounds double, ptr addrspace(1) %8, i64 53
  %61 = load double, ptr addrspace(1) %60, align 8, !amdgpu.noclobber !3
  %62 = getelementptr inbounds double, ptr addrspace(1) %8, i64 54
  %63 = load double, ptr addrspace(1) %62, align 8, !amdgpu.noclobber !3
  %64 = getelementptr inbounds double, ptr addrspace(1) %8, i64 56
  %65 = load double, ptr addrspace(1) %64, align 8, !amdgpu.noclobber !3
  %66 = getelementptr inbounds double, ptr addrspace(1) %8, i64 57
  %67 = load double, ptr addrspace(1) %66, align 8, !amdgpu.noclobber !3
  %68 = getelementptr inbounds double, ptr addrspace(1) %8, i64 58
  %69 = load double, ptr addrspace(1) %68, align 8, !amdgpu.noclobber !3
  %70 = getelementptr inbounds double, ptr addrspace(1) %8, i64 59
  %71 = load double, ptr addrspace(1) %70, align 8, !amdgpu.noclobber !3
  %72 = getelementptr inbounds double, ptr addrspace(1) %8, i64 60
  %73 = load double, ptr addrspace(1) %72, align 8, !amdgpu.noclobber !3
  %74 = getelementptr inbounds double, ptr addrspace(1) %8, i64 61
  %75 = load double, ptr addrspace(1) %74, align 8, !amdgpu.noclobber !3
  %76 = getelementptr inbounds double, ptr addrspace(1) %8, i64 62
  %77 = load double, ptr addrspace(1) %76, align 8, !amdgpu.noclobber !3
  %78 = getelementptr inbounds double, ptr addrspace(1) %8, i64 63
  %79 = load double, ptr addrspace(1) %78, align 8, !amdgpu.noclobber !3
  %80 = tail call double @llvm.amdgcn.rsq.f64(double %9)
  %81 = fmul double %80, %9
  %82 = fmul double %80, %11
  %83 = fmul double %80, %15
  %84 = fmul double %80, %21
  %85 = fmul double %80, %29
  %86 = fmul double %80, %39
  %87 = fmul double %80, %51
  %88 = fmul double %80, %65
  %89 = fneg double %82
  %90 = tail call double @llvm.fmuladd.f64(double %89, double %82, double %13)
  %91 = fneg double %83
  %92 = tail call double @llvm.fmuladd.f64(double %91, double %82, double %17)
  %93 = fneg double %83
  %94 = tail call double @llvm.fmuladd.f64(double %93, double %83, double %19)
  %95 = fneg double %84
  %96 = tail call double @llvm.fmuladd.f64(double %95, double %82, double %23)
  %97 = fneg double %84
  %98 = tail call double @llvm.fmuladd.f64(double %97, double %83, double %25)
  %99 = fneg double %84
  %100 = tail call double @llvm.fmuladd.f64(double %99, double %84, double %27)
  %101 = fneg double %85
  %102 = tail call double @llvm.fmuladd.f64(double %101, double %82, double %31)
  %103 = fneg double %85
  %104 = tail call double @llvm.fmuladd.f64(double %103, double %83, double %33)
  %105 = fneg double %85
  %106 = tail call double @llvm.fmuladd.f64(double %105, double %84, double %35)
  %107 = fneg double %85
  %108 = tail call double @llvm.fmuladd.f64(double %107, double %85, double %37)
  %109 = fneg double %86
  %110 = tail call double @llvm.fmuladd.f64(double %109, double %82, double %41)
  %111 = fneg double %86
  %112 = tail call double @llvm.fmuladd.f64(double %111, double %83, double %43)
  %113 = fneg double %86
  %114 = tail call double @llvm.fmuladd.f64(double %113, double %84, double %45)
  %115 = fneg double %86
  %116 = tail call double @llvm.fmuladd.f64(double %115, double %85, double %47)
  %117 = fneg double %86
  %118 = tail call double @llvm.fmuladd.f64(double %117, double %86, double %49)
  %119 = fneg double %87
  %120 = tail call double @llvm.fmuladd.f64(double %119, double %82, double %53)
  %121 = fneg double %87
  %122 = tail call double @llvm.fmuladd.f64(double %121, double %83, double %55)
  %123 = fneg double %87
  %124 = tail call double @llvm.fmuladd.f64(double %123, double %84, double %57)
  %125 = fneg double %87
  %126 = tail call double @llvm.fmuladd.f64(double %125, double %85, double %59)
  %127 = fneg double %87
  %128 = tail call double @llvm.fmuladd.f64(double %127, double %86, double %61)
  %129 = fneg double %87
  %130 = tail call double @llvm.fmuladd.f64(double %129, double %87, double %63)
  %131 = fneg double %88
  %132 = tail call double @llvm.fmuladd.f64(double %131, double %82, double %67)
  %133 = fneg double %88
  %134 = tail call double @llvm.fmuladd.f64(double %133, double %83, double %69)
  %135 = fneg double %88
  %136 = tail call double @llvm.fmuladd.f64(double %135, double %84, double %71)
  %137 = fneg double %88
  %138 = tail call double @llvm.fmuladd.f64(double %137, double %85, double %73)
  %139 = fneg double %88
  %140 = tail call double @llvm.fmuladd.f64(double %139, double %86, double %75)
  %141 = fneg double %88
  %142 = tail call double @llvm.fmuladd.f64(double %141, double %87, double %77)
  %143 = fneg double %88
  %144 = tail call double @llvm.fmuladd.f64(double %143, double %88, double %79)
  %145 = tail call double @llvm.amdgcn.rsq.f64(double %90)
  %146 = fmul double %145, %90
  %147 = fmul double %145, %92
  %148 = fmul double %145, %96
  %149 = fmul double %145, %102
  %150 = fmul double %145, %110
  %151 = fmul double %145, %120
  %152 = fmul double %145, %132
  %153 = fneg double %147
  %154 = tail call double @llvm.fmuladd.f64(double %153, double %147, double %94)
  %155 = fneg double %148
  %156 = tail call double @llvm.fmuladd.f64(double %155, double %147, double %98)
  %157 = fneg double %148
  %158 = tail call double @llvm.fmuladd.f64(double %157, double %148, double %100)
  %159 = fneg double %149
  %160 = tail call double @llvm.fmuladd.f64(double %159, double %147, double %104)
  %161 = fneg double %149
  %162 = tail call double @llvm.fmuladd.f64(double %161, double %148, double %106)
  %163 = fneg double %149
  %164 = tail call double @llvm.fmuladd.f64(double %163, double %149, double %108)
  %165 = fneg double %150
  %166 = tail call double @llvm.fmuladd.f64(double %165, double %147, double %112)
  %167 = fneg double %150
  %168 = tail call double @llvm.fmuladd.f64(double %167, double %148, double %114)
  %169 = fneg double %150
  %170 = tail call double @llvm.fmuladd.f64(double %169, double %149, double %116)
  %171 = fneg double %150
  %172 = tail call double @llvm.fmuladd.f64(double %171, double %150, double %118)
  %173 = fneg double %151
  %174 = tail call double @llvm.fmuladd.f64(double %173, double %147, double %122)
  %175 = fneg double %151
  %176 = tail call double @llvm.fmuladd.f64(double %175, double %148, double %124)
  %177 = fneg double %151
  %178 = tail call double @llvm.fmuladd.f64(double %177, double %149, double %126)
  %179 = fneg double %151
  %180 = tail call double @llvm.fmuladd.f64(double %179, double %150, double %128)
  %181 = fneg double %151
  %182 = tail call double @llvm.fmuladd.f64(double %181, double %151, double %130)
  %183 = fneg double %152
  %184 = tail call double @llvm.fmuladd.f64(double %183, double %147, double %134)
  %185 = fneg double %152
  %186 = tail call double @llvm.fmuladd.f64(double %185, double %148, double %136)
  %187 = fneg double %152
  %188 = tail call double @llvm.fmuladd.f64(double %187, double %149, double %138)
  %189 = fneg double %152
  %190 = tail call double @llvm.fmuladd.f64(double %189, double %150, double %140)
  %191 = fneg double %152
  %192 = tail call double @llvm.fmuladd.f64(double %191, double %151, double %142)
  %193 = fneg double %152
  %194 = tail call double @llvm.fmuladd.f64(double %193, double %152, double %144)
  %195 = tail call double @llvm.amdgcn.rsq.f64(double %154)
  %196 = fmul double %195, %154
  %197 = fmul double %195, %156
  %198 = fmul double %195, %160
  %199 = fmul double %195, %166
  %200 = fmul double %195, %174
  %201 = fmul double %195, %184
  %202 = fneg double %197
  %203 = tail call double @llvm.fmuladd.f64(double %202, double %197, double %158)
  %204 = fneg double %198
  %205 = tail call double @llvm.fmuladd.f64(double %204, double %197, double %162)
  %206 = fneg double %198
  %207 = tail call double @llvm.fmuladd.f64(double %206, double %198, double %164)
  %208 = fneg double %199
  %209 = tail call double @llvm.fmuladd.f64(double %208, double %197, double %168)
  %210 = fneg double %199
  %211 = tail call double @llvm.fmuladd.f64(double %210, double %198, double %170)
  %212 = fneg double %199
  %213 = tail call double @llvm.fmuladd.f64(double %212, double %199, double %172)
  %214 = fneg double %200
  %215 = tail call double @llvm.fmuladd.f64(double %214, double %197, double %176)
  %216 = fneg double %200
  %217 = tail call double @llvm.fmuladd.f64(double %216, double %198, double %178)
  %218 = fneg double %200
  %219 = tail call double @llvm.fmuladd.f64(double %218, double %199, double %180)
  %220 = fneg double %200
  %221 = tail call double @llvm.fmuladd.f64(double %220, double %200, double %182)
  %222 = fneg double %201
  %223 = tail call double @llvm.fmuladd.f64(double %222, double %197, double %186)
  %224 = fneg double %201
  %225 = tail call double @llvm.fmuladd.f64(double %224, double %198, double %188)
  %226 = fneg double %201
  %227 = tail call double @llvm.fmuladd.f64(double %226, double %199, double %190)
  %228 = fneg double %201
  %229 = tail call double @llvm.fmuladd.f64(double %228, double %200, double %192)
  %230 = fneg double %201
  %231 = tail call double @llvm.fmuladd.f64(double %230, double %201, double %194)
  %232 = tail call double @llvm.amdgcn.rsq.f64(double %203)
  %233 = fmul double %232, %203
  %234 = fmul double %232, %205
  %235 = fmul double %232, %209
  %236 = fmul double %232, %215
  %237 = fmul double %232, %223
  %238 = fneg double %234
  %239 = tail call double @llvm.fmuladd.f64(double %238, double %234, double %207)
  %240 = fneg double %235
  %241 = tail call double @llvm.fmuladd.f64(double %240, double %234, double %211)
  %242 = fneg double %235
  %243 = tail call double @llvm.fmuladd.f64(double %242, double %235, double %213)
  %244 = fneg double %236
  %245 = tail call double @llvm.fmuladd.f64(double %244, double %234, double %217)
  %246 = fneg double %236
  %247 = tail call double @llvm.fmuladd.f64(double %246, double %235, double %219)
  %248 = fneg double %236
  %249 = tail call double @llvm.fmuladd.f64(double %248, double %236, double %221)
  %250 = fneg double %237
  %251 = tail call double @llvm.fmuladd.f64(double %250, double %234, double %225)
  %252 = fneg double %237
  %253 = tail call double @llvm.fmuladd.f64(double %252, double %235, double %227)
  %254 = fneg double %237
  %255 = tail call double @llvm.fmuladd.f64(double %254, double %236, double %229)
  %256 = fneg double %237
  %257 = tail call double @llvm.fmuladd.f64(double %256, double %237, double %231)
  %258 = tail call double @llvm.amdgcn.rsq.f64(double %239)
  %259 = fmul double %258, %239
  %260 = fmul double %258, %241
  %261 = fmul double %258, %245
  %262 = fmul double %258, %251
  %263 = fneg double %260
  %264 = tail call double @llvm.fmuladd.f64(double %263, double %260, double %243)
  %265 = fneg double %261
  %266 = tail call double @llvm.fmuladd.f64(double %265, double %260, double %247)
  %267 = fneg double %261
  %268 = tail call double @llvm.fmuladd.f64(double %267, double %261, double %249)
  %269 = fneg double %262
  %270 = tail call double @llvm.fmuladd.f64(double %269, double %260, double %253)
  %271 = fneg double %262
  %272 = tail call double @llvm.fmuladd.f64(double %271, double %261, double %255)
  %273 = fneg double %262
  %274 = tail call double @llvm.fmuladd.f64(double %273, double %262, double %257)
  %275 = tail call double @llvm.amdgcn.rsq.f64(double %264)
  %276 = fmul double %275, %264
  %277 = fmul double %275, %266
  %278 = fmul double %275, %270
  %279 = fneg double %277
  %280 = tail call double @llvm.fmuladd.f64(double %279, double %277, double %268)
  %281 = fneg double %278
  %282 = tail call double @llvm.fmuladd.f64(double %281, double %277, double %272)
  %283 = fneg double %278
  %284 = tail call double @llvm.fmuladd.f64(double %283, double %278, double %274)
  %285 = tail call double @llvm.amdgcn.rsq.f64(double %280)
  %286 = fmul double %285, %280
  %287 = fmul double %285, %282
  %288 = fneg double %287
  %289 = tail call double @llvm.fmuladd.f64(double %288, double %287, double %284)
  %290 = tail call double @llvm.amdgcn.rsq.f64(double %289)
  %291 = fmul double %290, %289
  store double %81, ptr addrspace(1) %8, align 8
  %292 = getelementptr inbounds double, ptr addrspace(1) %8, i64 8
  store double %82, ptr addrspace(1) %292, align 8
  %293 = getelementptr inbounds double, ptr addrspace(1) %8, i64 9
  store double %146, ptr addrspace(1) %293, align 8
  %294 = getelementptr inbounds double, ptr addrspace(1) %8, i64 16
  store double %83, ptr addrspace(1) %294, align 8
  %295 = getelementptr inbounds double, ptr addrspace(1) %8, i64 17
  store double %147, ptr addrspace(1) %295, align 8
  %296 = getelementptr inbounds double, ptr addrspace(1) %8, i64 18
  store double %196, ptr addrspace(1) %296, align 8
  %297 = getelementptr inbounds double, ptr addrspace(1) %8, i64 24
  store double %84, ptr addrspace(1) %297, align 8
  %298 = getelementptr inbounds double, ptr addrspace(1) %8, i64 25
  store double %148, ptr addrspace(1) %298, align 8
  %299 = getelementptr inbounds double, ptr addrspace(1) %8, i64 26
  store double %197, ptr addrspace(1) %299, align 8
  %300 = getelementptr inbounds double, ptr addrspace(1) %8, i64 27
  store double %233, ptr addrspace(1) %300, align 8
  %301 = getelementptr inbounds double, ptr addrspace(1) %8, i64 32
  store double %85, ptr addrspace(1) %301, align 8
  %302 = getelementptr inbounds double, ptr addrspace(1) %8, i64 33
  store double %149, ptr addrspace(1) %302, align 8
  %303 = getelementptr inbounds double, ptr addrspace(1) %8, i64 34
  store double %198, ptr addrspace(1) %303, align 8
  %304 = getelementptr inbounds double, ptr addrspace(1) %8, i64 35
  store double %234, ptr addrspace(1) %304, align 8
  %305 = getelementptr inbounds double, ptr addrspace(1) %8, i64 36
  store double %259, ptr addrspace(1) %305, align 8
  %306 = getelementptr inbounds double, ptr addrspace(1) %8, i64 40
  store double %86, ptr addrspace(1) %306, align 8
  %307 = getelementptr inbounds double, ptr addrspace(1) %8, i64 41
  store double %150, ptr addrspace(1) %307, align 8
  %308 = getelementptr inbounds double, ptr addrspace(1) %8, i64 42
  store double %199, ptr addrspace(1) %308, align 8
  %309 = getelementptr inbounds double, ptr addrspace(1) %8, i64 43
  store double %235, ptr addrspace(1) %309, align 8
  %310 = getelementptr inbounds double, ptr addrspace(1) %8, i64 44
  store double %260, ptr addrspace(1) %310, align 8
  %311 = getelementptr inbounds double, ptr addrspace(1) %8, i64 45
  store double %276, ptr addrspace(1) %311, align 8
  %312 = getelementptr inbounds double, ptr addrspace(1) %8, i64 48
  store double %87, ptr addrspace(1) %312, align 8
  %313 = getelementptr inbounds double, ptr addrspace(1) %8, i64 49
  store double %151, ptr addrspace(1) %313, align 8
  %314 = getelementptr inbounds double, ptr addrspace(1) %8, i64 50
  store double %200, ptr addrspace(1) %314, align 8
  %315 = getelementptr inbounds double, ptr addrspace(1) %8, i64 51
  store double %236, ptr addrspace(1) %315, align 8
  %316 = getelementptr inbounds double, ptr addrspace(1) %8, i64 52
  store double %261, ptr addrspace(1) %316, align 8
  %317 = getelementptr inbounds double, ptr addrspace(1) %8, i64 53
  store double %277, ptr addrspace(1) %317, align 8
  %318 = getelementptr inbounds double, ptr addrspace(1) %8, i64 54
  store double %286, ptr addrspace(1) %318, align 8
  %319 = getelementptr inbounds double, ptr addrspace(1) %8, i64 56
  store double %88, ptr addrspace(1) %319, align 8
  %320 = getelementptr inbounds double, ptr addrspace(1) %8, i64 57
  store double %152, ptr addrspace(1) %320, align 8
  %321 = getelementptr inbounds double, ptr addrspace(1) %8, i64 58
  store double %201, ptr addrspace(1) %321, align 8
  %322 = getelementptr inbounds double, ptr addrspace(1) %8, i64 59
  store double %237, ptr addrspace(1) %322, align 8
  %323 = getelementptr inbounds double, ptr addrspace(1) %8, i64 60
  store double %262, ptr addrspace(1) %323, align 8
  %324 = getelementptr inbounds double, ptr addrspace(1) %8, i64 61
  store double %278, ptr addrspace(1) %324, align 8
  %325 = getelementptr inbounds double, ptr addrspace(1) %8, i64 62
  store double %287, ptr addrspace(1) %325, align 8
  %326 = getelementptr inbounds double, ptr addrspace(1) %8, i64 63
  store double %291, ptr addrspace(1) %326, align 8
  ret void
}
attributes #0 = { argmemonly nofree norecurse nosync nounwind "amdgpu-flat-work-group-size"="256,256" "amdgpu-waves-per-eu"="8" "frame-pointer"="none" "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "uniform-work-group-size"="true" }
attributes #1 = { nounwind readnone speculatable willreturn }
attributes #2 = { nocallback nofree nosync nounwind readnone speculatable willreturn }
!llvm.module.flags = !{!0, !1}
!0 = !{i32 1, !"wchar_size", i32 4}
!1 = !{i32 7, !"PIC Level", i32 1}
!2 = !{i32 0, i32 1024}
!3 = !{}
