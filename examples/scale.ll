; out[id] *= factor. On a chip that can, both arguments arrive in SGPRs.
define amdgpu_kernel void @scale(ptr addrspace(1) inreg %out, float inreg %factor) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %place = getelementptr inbounds float, ptr addrspace(1) %out, i32 %id
  %old = load float, ptr addrspace(1) %place
  %new = fmul float %old, %factor
  store float %new, ptr addrspace(1) %place
  ret void
}
