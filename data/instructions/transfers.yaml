# Asynchronous copies between global memory and LDS, and loads that a cluster shares.
# index.yaml explains the notation.

defaults:
  unit: vmem
  flags: load store
  cost: 4
  divergence: varies

profiles:
  like_cluster_load_b32:
    reads: m0 exec
    flags: load
    needs: mcast-load-insts
    forms:
      "": vdst = vaddr offset cpol
      _SADDR: vdst = saddr vaddr:v32 offset cpol
    kinds: {saddr: s64_xexec_xnull, vaddr: v64}
    by_family: vdst
    families:
      - {kinds: v32, opcodes: CLUSTER_LOAD_B32}
      - {kinds: v64, opcodes: CLUSTER_LOAD_B64}
      - {kinds: v128, opcodes: CLUSTER_LOAD_B128}

  # `vdst` and `vdata` hold an address in LDS.
  like_global_load_async_to_lds_b8:
    reads: exec asynccnt
    writes: asynccnt
    needs: async-lds-transfers
    forms:
      "": vdst vaddr offset cpol
      _SADDR: vdst saddr vaddr:v32 offset cpol
    kinds: {vdst: v32, saddr: s64, vaddr: v64}
    families:
      - {opcodes: "GLOBAL_LOAD_ASYNC_TO_LDS_B{8,32,64,128}"}
      - reads: m0 exec asynccnt
        needs: mcast-load-insts
        opcodes: CLUSTER_LOAD_ASYNC_TO_LDS_B{8,32,64,128}

  like_global_store_async_from_lds_b8:
    reads: exec asynccnt
    writes: asynccnt
    needs: async-lds-transfers
    forms:
      "": vaddr vdata offset cpol
      _SADDR: saddr vaddr:v32 vdata offset cpol
    kinds: {vdata: v32, saddr: s64, vaddr: v64}
    opcodes: GLOBAL_STORE_ASYNC_FROM_LDS_B{8,32,64,128}

  like_tensor_load_to_lds:
    reads: exec tensorcnt
    writes: tensorcnt
    needs: async-lds-transfers
    forms:
      "": vaddr0 vaddr1 vaddr2 vaddr3 r128 cpol
      _D2: vaddr0 vaddr1 r128 cpol
    kinds: {vaddr0: s128_xnull, vaddr1: s256_xnull, vaddr2: s128_xnull, vaddr3: s128_xnull}
    opcodes: TENSOR_LOAD_TO_LDS TENSOR_STORE_FROM_LDS

  like_tensor_save:
    reads: exec
    flags: store
    needs: async-lds-transfers
    forms:
      _SAVE: saddr:s64 offset cpol
      _STOP: cpol
    opcodes: TENSOR
