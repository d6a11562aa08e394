; ModuleID = 'LLVMDialectModule'
source_filename = "LLVMDialectModule"
target datalayout = "e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

; Function Attrs: mustprogress nofree norecurse nosync nounwind willreturn memory(argmem: readwrite)
define amdgpu_kernel void @fixed(ptr addrspace(1) inreg writeonly captures(none) %0, ptr addrspace(1) inreg readonly captures(none) %1, ptr addrspace(1) inreg readonly captures(none) %2, ptr addrspace(1) inreg readonly captures(none) %3, ptr addrspace(1) inreg readnone captures(none) %4, ptr addrspace(1) inreg readnone captures(none) %5) local_unnamed_addr #0 !dbg !4 {
  %7 = tail call i32 @llvm.amdgcn.workgroup.id.x(), !dbg !7
  %8 = sext i32 %7 to i64, !dbg !8
  %9 = getelementptr i32, ptr addrspace(1) %2, i64 %8, !dbg !8
  %10 = load <1 x i32>, ptr addrspace(1) %9, align 4, !dbg !9
  %11 = extractelement <1 x i32> %10, i64 0, !dbg !9
  %12 = getelementptr float, ptr addrspace(1) %3, i64 %8, !dbg !10
  %13 = load <1 x float>, ptr addrspace(1) %12, align 4, !dbg !11
  %14 = extractelement <1 x float> %13, i64 0, !dbg !11
  %15 = tail call i32 @llvm.amdgcn.workitem.id.x(), !dbg !12
  %16 = shl nuw nsw i32 %15, 3, !dbg !12
  %17 = and i32 %16, 2040, !dbg !12
  %18 = add i32 %11, %17, !dbg !13
  %19 = sext i32 %18 to i64, !dbg !14
  %20 = getelementptr half, ptr addrspace(1) %1, i64 %19, !dbg !14
  %21 = load <8 x half>, ptr addrspace(1) %20, align 16, !dbg !15
  %22 = fdiv float 1.000000e+00, %14, !dbg !16
  %23 = getelementptr half, ptr addrspace(1) %0, i64 %19, !dbg !17
  %24 = shufflevector <8 x half> %21, <8 x half> poison, <2 x i32> <i32 0, i32 1>, !dbg !18
  %25 = fpext <2 x half> %24 to <2 x float>, !dbg !18
  %26 = insertelement <2 x float> poison, float %22, i64 0, !dbg !19
  %27 = shufflevector <2 x float> %26, <2 x float> poison, <2 x i32> zeroinitializer, !dbg !19
  %28 = fmul <2 x float> %27, %25, !dbg !19
  %29 = fptrunc <2 x float> %28 to <2 x half>, !dbg !20
  %30 = shufflevector <8 x half> %21, <8 x half> poison, <2 x i32> <i32 2, i32 3>, !dbg !18
  %31 = fpext <2 x half> %30 to <2 x float>, !dbg !18
  %32 = fmul <2 x float> %27, %31, !dbg !19
  %33 = fptrunc <2 x float> %32 to <2 x half>, !dbg !20
  %34 = shufflevector <8 x half> %21, <8 x half> poison, <2 x i32> <i32 4, i32 5>, !dbg !18
  %35 = fpext <2 x half> %34 to <2 x float>, !dbg !18
  %36 = fmul <2 x float> %27, %35, !dbg !19
  %37 = fptrunc <2 x float> %36 to <2 x half>, !dbg !20
  %38 = shufflevector <8 x half> %21, <8 x half> poison, <2 x i32> <i32 6, i32 7>, !dbg !18
  %39 = fpext <2 x half> %38 to <2 x float>, !dbg !18
  %40 = fmul <2 x float> %27, %39, !dbg !19
  %41 = fptrunc <2 x float> %40 to <2 x half>, !dbg !20
  %42 = shufflevector <2 x half> %29, <2 x half> %33, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !21
  %43 = shufflevector <2 x half> %37, <2 x half> poison, <8 x i32> <i32 0, i32 1, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !21
  %44 = shufflevector <8 x half> %42, <8 x half> %43, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 8, i32 9, i32 poison, i32 poison>, !dbg !21
  %45 = shufflevector <2 x half> %41, <2 x half> poison, <8 x i32> <i32 0, i32 1, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !21
  %46 = shufflevector <8 x half> %44, <8 x half> %45, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 8, i32 9>, !dbg !21
  store <8 x half> %46, ptr addrspace(1) %23, align 16, !dbg !21
  ret void, !dbg !22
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
!4 = distinct !DISubprogram(name: "fixed", linkageName: "fixed", scope: !1, file: !1, line: 24, type: !5, scopeLine: 24, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0)
!5 = !DISubroutineType(cc: DW_CC_normal, types: !6)
!6 = !{}
!7 = !DILocation(line: 25, column: 58, scope: !4)
!8 = !DILocation(line: 25, column: 44, scope: !4)
!9 = !DILocation(line: 25, column: 35, scope: !4)
!10 = !DILocation(line: 26, column: 29, scope: !4)
!11 = !DILocation(line: 26, column: 20, scope: !4)
!12 = !DILocation(line: 27, column: 35, scope: !4)
!13 = !DILocation(line: 27, column: 22, scope: !4)
!14 = !DILocation(line: 28, column: 25, scope: !4)
!15 = !DILocation(line: 28, column: 18, scope: !4)
!16 = !DILocation(line: 29, column: 21, scope: !4)
!17 = !DILocation(line: 30, column: 19, scope: !4)
!18 = !DILocation(line: 28, column: 37, scope: !4)
!19 = !DILocation(line: 29, column: 17, scope: !4)
!20 = !DILocation(line: 30, column: 35, scope: !4)
!21 = !DILocation(line: 30, column: 28, scope: !4)
!22 = !DILocation(line: 30, column: 4, scope: !4)
