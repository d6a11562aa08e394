"""The parts of compiling that an installed LLVM 22 does, before and after our passes."""

from amdgpu_isel.toolchain.backend import assembly, code_object, for_llc, object_file
from amdgpu_isel.toolchain.compiler import compile_ir
from amdgpu_isel.toolchain.frontend import included_files, read_source, to_mir, translate_ir
from amdgpu_isel.toolchain.llvm import MissingToolError, ToolchainError

__all__ = [
    "compile_ir",
    "to_mir",
    "read_source",
    "translate_ir",
    "included_files",
    "for_llc",
    "assembly",
    "object_file",
    "code_object",
    "ToolchainError",
    "MissingToolError",
]
