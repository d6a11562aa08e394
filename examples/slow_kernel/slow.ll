; ModuleID = 'LLVMDialectModule'
source_filename = "LLVMDialectModule"
target datalayout = "e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

; Function Attrs: mustprogress nofree norecurse nosync nounwind willreturn memory(argmem: readwrite)
define amdgpu_kernel void @slow(ptr addrspace(1) inreg writeonly captures(none) %0, ptr addrspace(1) inreg readonly captures(none) %1, ptr addrspace(1) inreg readonly captures(none) %2, ptr addrspace(1) inreg readonly captures(none) %3, ptr addrspace(1) inreg readnone captures(none) %4, ptr addrspace(1) inreg readnone captures(none) %5) local_unnamed_addr #0 !dbg !4 {
  %7 = tail call i32 @llvm.amdgcn.workgroup.id.x(), !dbg !7
  %8 = sext i32 %7 to i64, !dbg !8
  %9 = getelementptr i32, ptr addrspace(1) %2, i64 %8, !dbg !8
  %10 = load <1 x i32>, ptr addrspace(1) %9, align 4, !dbg !9
  %11 = extractelement <1 x i32> %10, i64 0, !dbg !9
  %12 = getelementptr float, ptr addrspace(1) %3, i64 %8, !dbg !10
  %13 = load <1 x float>, ptr addrspace(1) %12, align 4, !dbg !11
  %14 = extractelement <1 x float> %13, i64 0, !dbg !11
  %15 = tail call i32 @llvm.amdgcn.workitem.id.x(), !dbg !12
  %16 = and i32 %15, 255, !dbg !12
  %17 = or disjoint i32 %16, 256, !dbg !12
  %18 = or disjoint i32 %16, 512, !dbg !12
  %19 = or i32 %15, 768, !dbg !12
  %20 = or disjoint i32 %16, 1024, !dbg !12
  %21 = or disjoint i32 %16, 1280, !dbg !12
  %22 = or disjoint i32 %16, 1536, !dbg !12
  %23 = or i32 %15, 1792, !dbg !12
  %24 = add i32 %11, %16, !dbg !13
  %25 = add i32 %17, %11, !dbg !13
  %26 = add i32 %18, %11, !dbg !13
  %27 = add i32 %11, %19, !dbg !13
  %28 = add i32 %20, %11, !dbg !13
  %29 = add i32 %21, %11, !dbg !13
  %30 = add i32 %22, %11, !dbg !13
  %31 = add i32 %11, %23, !dbg !13
  %32 = sext i32 %24 to i64, !dbg !14
  %33 = getelementptr half, ptr addrspace(1) %1, i64 %32, !dbg !14
  %34 = sext i32 %25 to i64, !dbg !14
  %35 = getelementptr half, ptr addrspace(1) %1, i64 %34, !dbg !14
  %36 = sext i32 %26 to i64, !dbg !14
  %37 = getelementptr half, ptr addrspace(1) %1, i64 %36, !dbg !14
  %38 = sext i32 %27 to i64, !dbg !14
  %39 = getelementptr half, ptr addrspace(1) %1, i64 %38, !dbg !14
  %40 = sext i32 %28 to i64, !dbg !14
  %41 = getelementptr half, ptr addrspace(1) %1, i64 %40, !dbg !14
  %42 = sext i32 %29 to i64, !dbg !14
  %43 = getelementptr half, ptr addrspace(1) %1, i64 %42, !dbg !14
  %44 = sext i32 %30 to i64, !dbg !14
  %45 = getelementptr half, ptr addrspace(1) %1, i64 %44, !dbg !14
  %46 = sext i32 %31 to i64, !dbg !14
  %47 = getelementptr half, ptr addrspace(1) %1, i64 %46, !dbg !14
  %48 = load <1 x half>, ptr addrspace(1) %33, align 2, !dbg !15
  %49 = extractelement <1 x half> %48, i64 0, !dbg !15
  %50 = load <1 x half>, ptr addrspace(1) %35, align 2, !dbg !15
  %51 = extractelement <1 x half> %50, i64 0, !dbg !15
  %52 = load <1 x half>, ptr addrspace(1) %37, align 2, !dbg !15
  %53 = extractelement <1 x half> %52, i64 0, !dbg !15
  %54 = load <1 x half>, ptr addrspace(1) %39, align 2, !dbg !15
  %55 = extractelement <1 x half> %54, i64 0, !dbg !15
  %56 = load <1 x half>, ptr addrspace(1) %41, align 2, !dbg !15
  %57 = extractelement <1 x half> %56, i64 0, !dbg !15
  %58 = load <1 x half>, ptr addrspace(1) %43, align 2, !dbg !15
  %59 = extractelement <1 x half> %58, i64 0, !dbg !15
  %60 = load <1 x half>, ptr addrspace(1) %45, align 2, !dbg !15
  %61 = extractelement <1 x half> %60, i64 0, !dbg !15
  %62 = load <1 x half>, ptr addrspace(1) %47, align 2, !dbg !15
  %63 = extractelement <1 x half> %62, i64 0, !dbg !15
  %64 = fpext half %49 to float, !dbg !16
  %65 = fpext half %51 to float, !dbg !16
  %66 = fpext half %53 to float, !dbg !16
  %67 = fpext half %55 to float, !dbg !16
  %68 = fpext half %57 to float, !dbg !16
  %69 = fpext half %59 to float, !dbg !16
  %70 = fpext half %61 to float, !dbg !16
  %71 = fpext half %63 to float, !dbg !16
  %72 = fdiv float %64, %14, !dbg !17
  %73 = fdiv float %65, %14, !dbg !17
  %74 = fdiv float %66, %14, !dbg !17
  %75 = fdiv float %67, %14, !dbg !17
  %76 = fdiv float %68, %14, !dbg !17
  %77 = fdiv float %69, %14, !dbg !17
  %78 = fdiv float %70, %14, !dbg !17
  %79 = fdiv float %71, %14, !dbg !17
  %80 = getelementptr half, ptr addrspace(1) %0, i64 %32, !dbg !18
  %81 = getelementptr half, ptr addrspace(1) %0, i64 %34, !dbg !18
  %82 = getelementptr half, ptr addrspace(1) %0, i64 %36, !dbg !18
  %83 = getelementptr half, ptr addrspace(1) %0, i64 %38, !dbg !18
  %84 = getelementptr half, ptr addrspace(1) %0, i64 %40, !dbg !18
  %85 = getelementptr half, ptr addrspace(1) %0, i64 %42, !dbg !18
  %86 = getelementptr half, ptr addrspace(1) %0, i64 %44, !dbg !18
  %87 = getelementptr half, ptr addrspace(1) %0, i64 %46, !dbg !18
  %88 = fptrunc float %72 to half, !dbg !19
  %89 = fptrunc float %73 to half, !dbg !19
  %90 = fptrunc float %74 to half, !dbg !19
  %91 = fptrunc float %75 to half, !dbg !19
  %92 = fptrunc float %76 to half, !dbg !19
  %93 = fptrunc float %77 to half, !dbg !19
  %94 = fptrunc float %78 to half, !dbg !19
  %95 = fptrunc float %79 to half, !dbg !19
  %96 = insertelement <1 x half> poison, half %88, i64 0, !dbg !20
  store <1 x half> %96, ptr addrspace(1) %80, align 2, !dbg !20
  %97 = insertelement <1 x half> poison, half %89, i64 0, !dbg !20
  store <1 x half> %97, ptr addrspace(1) %81, align 2, !dbg !20
  %98 = insertelement <1 x half> poison, half %90, i64 0, !dbg !20
  store <1 x half> %98, ptr addrspace(1) %82, align 2, !dbg !20
  %99 = insertelement <1 x half> poison, half %91, i64 0, !dbg !20
  store <1 x half> %99, ptr addrspace(1) %83, align 2, !dbg !20
  %100 = insertelement <1 x half> poison, half %92, i64 0, !dbg !20
  store <1 x half> %100, ptr addrspace(1) %84, align 2, !dbg !20
  %101 = insertelement <1 x half> poison, half %93, i64 0, !dbg !20
  store <1 x half> %101, ptr addrspace(1) %85, align 2, !dbg !20
  %102 = insertelement <1 x half> poison, half %94, i64 0, !dbg !20
  store <1 x half> %102, ptr addrspace(1) %86, align 2, !dbg !20
  %103 = insertelement <1 x half> poison, half %95, i64 0, !dbg !20
  store <1 x half> %103, ptr addrspace(1) %87, align 2, !dbg !20
  ret void, !dbg !21
}

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef i32 @llvm.amdgcn.workgroup.id.x() #1

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x() #1

attributes #0 = { mustprogress nofree norecurse nosync nounwind willreturn memory(argmem: readwrite) "amdgpu-agpr-alloc"="0" "amdgpu-flat-work-group-size"="1,256" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-implicitarg-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-x" "amdgpu-no-workgroup-id-y" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-x" "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" "amdgpu-waves-per-eu"="0, 0" "denormal-fp-math-f32"="ieee" "uniform-work-group-size"="true" }
attributes #1 = { mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none) }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2, !3}

!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, producer: "triton", isOptimized: true, runtimeVersion: 0, emissionKind: LineTablesOnly)
!1 = !DIFile(filename: "rows.py", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !{i32 1, !"amdhsa_code_object_version", i32 500}
!4 = distinct !DISubprogram(name: "slow", linkageName: "slow", scope: !1, file: !1, line: 14, type: !5, scopeLine: 14, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0)
!5 = !DISubroutineType(cc: DW_CC_normal, types: !6)
!6 = !{}
!7 = !DILocation(line: 15, column: 43, scope: !4)
!8 = !DILocation(line: 15, column: 29, scope: !4)
!9 = !DILocation(line: 15, column: 20, scope: !4)
!10 = !DILocation(line: 16, column: 29, scope: !4)
!11 = !DILocation(line: 16, column: 20, scope: !4)
!12 = !DILocation(line: 17, column: 35, scope: !4)
!13 = !DILocation(line: 17, column: 22, scope: !4)
!14 = !DILocation(line: 18, column: 25, scope: !4)
!15 = !DILocation(line: 18, column: 18, scope: !4)
!16 = !DILocation(line: 18, column: 37, scope: !4)
!17 = !DILocation(line: 19, column: 16, scope: !4)
!18 = !DILocation(line: 20, column: 19, scope: !4)
!19 = !DILocation(line: 20, column: 35, scope: !4)
!20 = !DILocation(line: 20, column: 28, scope: !4)
!21 = !DILocation(line: 20, column: 4, scope: !4)
