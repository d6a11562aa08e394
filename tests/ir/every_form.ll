; Each form of instruction and constant, as LLVM 22 prints it.

%pair = type { i32, <2 x half> }
%"a name" = type <{ i8, %pair }>

@table = addrspace(4) constant [3 x i8] c"a\00\22"

declare void @g(ptr addrspace(5) byval(%pair) align 4, ...)

declare i32 @personality(...)

define amdgpu_gfx zeroext i8 @forms(ptr addrspace(1) noalias align 8 %p, i32 inreg %0, bfloat %"b f") #0 personality ptr @personality {
  %token = call token @llvm.experimental.convergence.entry()
  %slot = alloca %"a name", i32 %0, align 4, addrspace(5)
  %sum = add nuw nsw i32 %0, ptrtoint (ptr addrspace(4) getelementptr inbounds (i8, ptr addrspace(4) @table, i64 1) to i32)
  %member = getelementptr inbounds %"a name", ptr addrspace(1) %p, i32 %sum, i32 1
  %value = load volatile %pair, ptr addrspace(1) %member, align 1, !nontemporal !0
  %halves = extractvalue %pair %value, 1
  %mixed = shufflevector <2 x half> %halves, <2 x half> splat (half 0xH3C00), <3 x i32> <i32 0, i32 poison, i32 3>
  %negative = fneg nnan <3 x half> %mixed
  %one = extractelement <3 x half> %negative, i32 %0
  %two = insertelement <2 x half> zeroinitializer, half %one, i64 1
  %again = insertvalue %pair { i32 1, <2 x half> undef }, <2 x half> %two, 1
  store %pair %again, ptr addrspace(1) null, align 4
  store [2 x i8] c"a\\", ptr addrspace(1) %p, align 1
  %wide = fpext bfloat %"b f" to float
  %less = fcmp fast olt float %wide, 0x3FB99999A0000000
  %old = atomicrmw fadd ptr addrspace(1) %p, double 2.500000e+00 syncscope("agent") seq_cst, align 8
  %swap = cmpxchg weak ptr addrspace(1) %p, i32 1, i32 %sum acquire monotonic, align 4
  fence release
  %lane = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %sum) [ "convergencectrl"(token %token) ]
  %made = call i32 asm sideeffect "v_mov_b32 $0, $1", "=v,s,~{memory}"(i32 %lane)
  switch i32 %made, label %"last block" [
    i32 1, label %other
    i32 -2, label %never
  ]

other:                                            ; preds = %other, %1
  br i1 %less, label %other, label %"last block"

never:                                            ; preds = %1
  unreachable

"last block":                                     ; preds = %other, %1
  %result = phi i8 [ 1, %1 ], [ undef, %other ]
  %frozen = freeze i8 %result
  %chosen = select i1 %less, i8 %frozen, i8 -1
  ret i8 %chosen
}

define void @throws() personality ptr @personality {
  invoke void @throws()
          to label %fine unwind label %caught

fine:                                             ; preds = %0
  ret void

caught:                                           ; preds = %0
  %pad = landingpad { ptr, i32 }
          cleanup
  resume { ptr, i32 } %pad
}

declare i32 @llvm.amdgcn.readfirstlane.i32(i32) #1

declare token @llvm.experimental.convergence.entry() #2

attributes #0 = { convergent }
attributes #1 = { convergent nocallback nocreateundeforpoison nofree nounwind willreturn memory(none) }
attributes #2 = { convergent nocallback nofree nosync nounwind willreturn memory(none) }

!0 = !{i32 1}
