# What the hardware, the loader and the caller tell a function. README.md explains the notation.

- flags: ""
  divergence: follows
  banks: salu
  legalize: legal
  rows:
    llvm.donothing: {operands: "=", banks: none}  # llc keeps variables in LDS alive with it
    llvm.frameaddress: {operands: v = i, banks: none}
    llvm.returnaddress: {operands: b64 = i}
    reloc.constant: {operands: b32 = global}

- operands: s32 =
  flags: ""
  divergence: uniform
  banks: none
  legalize: legal
  rows:
    cluster.id.x: {legalize: [cluster_id, 0], needs: clusters}
    cluster.id.y: {legalize: [cluster_id, 1], needs: clusters}
    cluster.id.z: {legalize: [cluster_id, 2], needs: clusters}
    cluster.workgroup.id.x: {legalize: [id_in_cluster, 0], needs: clusters}
    cluster.workgroup.id.y: {legalize: [id_in_cluster, 1], needs: clusters}
    cluster.workgroup.id.z: {legalize: [id_in_cluster, 2], needs: clusters}
    cluster.workgroup.max.id.x: {legalize: [last_in_cluster, 0], needs: clusters}
    cluster.workgroup.max.id.y: {legalize: [last_in_cluster, 1], needs: clusters}
    cluster.workgroup.max.id.z: {legalize: [last_in_cluster, 2], needs: clusters}
    cluster.workgroup.flat.id: {legalize: flat_id_in_cluster, needs: clusters}
    cluster.workgroup.max.flat.id: {legalize: [last_in_cluster, 3], needs: clusters}
    dispatch.id: {operands: b64 =, legalize: [input, dispatchID]}
    dispatch.ptr: {operands: b64 =, legalize: [input, dispatchPtr]}
    groupstaticsize: {banks: salu}
    implicit.buffer.ptr: {operands: b64 =, legalize: [input, implicitBufferPtr]}
    implicitarg.ptr: {operands: b64 =, legalize: hidden_arguments}
    kernarg.segment.ptr: {operands: b64 =, banks: salu, legalize: kernel_arguments}
    lds.kernel.id: {legalize: [input, LDSKernelId]}
    llvm.r600.read.local.size.x: {legalize: [grid_field, 24]}
    llvm.r600.read.local.size.y: {legalize: [grid_field, 28]}
    llvm.r600.read.local.size.z: {legalize: [grid_field, 32]}
    llvm.r600.read.ngroups.x: {legalize: [grid_field, 0]}
    llvm.r600.read.ngroups.y: {legalize: [grid_field, 4]}
    llvm.r600.read.ngroups.z: {legalize: [grid_field, 8]}
    llvm.{addressofreturnaddress,sponentry}: {operands: v =}
    queue.ptr: {operands: b64 =, legalize: [input, queuePtr]}
    wave.id: {legalize: wave_id}
    wavefrontsize: {legalize: wave_size}
    workgroup.id.x: {legalize: [workgroup_id, 0]}
    workgroup.id.y: {legalize: [workgroup_id, 1]}
    workgroup.id.z: {legalize: [workgroup_id, 2]}

- operands: s32 =
  flags: ""
  divergence: varies
  banks: none
  rows:
    workitem.id.x: {legalize: [workitem_id, 0]}
    workitem.id.y: {legalize: [workitem_id, 1]}
    workitem.id.z: {legalize: [workitem_id, 2]}

- flags: side_effects
  divergence: uniform
  legalize: legal
  rows:
    llvm.stackaddress: {operands: v =, banks: none}
    pops.exiting.wave.id: {operands: s32 =, banks: salu, needs: pops-wave-id}
