"""The pass `irtranslator`: from LLVM IR to generic MIR. `driver` has its entry points."""
