# A lit suite for amdgpu-llc. Run it with `lit -v examples/lit`.
# ruff: noqa: F821 (lit provides `config` and `lit_config`)

import os
import tempfile

import lit.formats

config.name = "amdgpu-llc"
config.suffixes = [".mir"]
config.test_format = lit.formats.ShTest()
config.test_source_root = os.path.dirname(__file__)

# lit's scratch files go to `--param output=DIR`, or else to a folder that is removed at the end.
config.scratch = tempfile.TemporaryDirectory()
config.test_exec_root = lit_config.params.get("output", config.scratch.name)

# FileCheck comes with LLVM. Any recent version will do.
llvm = os.environ.get("LLVM_BIN", "/usr/lib/llvm-22/bin")
config.environment["PATH"] = os.pathsep.join([llvm, os.environ["PATH"]])

# Tests that were written for llc run as they are.
config.substitutions.append((r"(?<![-\w/])llc(?![-\w])", "amdgpu-llc"))
