"""LLVM IR. `module` looks facts up on demand, and `reader` reads a function's whole body."""
