"""Seeded inputs for the benchmarks, so that they need no outside files."""

import random
from concurrent.futures import ThreadPoolExecutor

import amdgpu_isel
from amdgpu_isel.toolchain.frontend import mir_from_llc

CHIPS = ["tahiti", "hawaii", "fiji", "gfx900", "gfx90a", "gfx942", "gfx1030", "gfx1100", "gfx1200"]
PIPELINE = "pipeline"
_ARITHMETIC = {"i32": ["add", "and", "or", "xor", "mul"], "float": ["fadd", "fsub", "fmul"]}
_POINTER = "ptr addrspace(1)"


class Kernel:
    """LLVM IR with arithmetic, selects, branches, loads and stores, as in an image filter."""

    def __init__(self, seed):
        self.dice = random.Random(seed)
        self.lines = []
        self.block = "entry"
        self.values = {"i32": ["%width"], "float": ["%scale"]}
        self.define("i32", "call i32 @llvm.amdgcn.workitem.id.x()")
        self.load()

    def emit(self, text):
        name = f"%v{len(self.lines)}"
        self.lines.append(f"  {name} = {text}")
        return name

    def define(self, ty, text):
        self.values[ty].append(self.emit(text))

    def operands(self, ty):
        """The latest value, so that all the code is live, and a recent one or a constant."""
        constant = f"{self.dice.randrange(3, 200)}{'.5' * (ty == 'float')}"
        recent = self.dice.choice(self.values[ty][-12:-1])
        return self.values[ty][-1], constant if self.dice.random() < 0.3 else recent

    def arithmetic(self):
        ty = self.dice.choice(list(_ARITHMETIC))
        self.define(ty, f"{self.dice.choice(_ARITHMETIC[ty])} {ty} {', '.join(self.operands(ty))}")

    def multiply_add(self):
        sources = (*self.operands("float"), self.operands("float")[1])
        self.define(
            "float", "call float @llvm.fma.f32(float {}, float {}, float {})".format(*sources)
        )

    def select(self):
        is_less = self.emit("fcmp olt float {}, {}".format(*self.operands("float")))
        self.define("i32", "select i1 {}, i32 {}, i32 {}".format(is_less, *self.operands("i32")))

    def address(self):
        return self.emit(f"getelementptr float, {_POINTER} %image, i32 {self.values['i32'][-1]}")

    def load(self):
        loaded = self.emit(f"load float, {_POINTER} {self.address()}")
        self.define("float", f"fadd float {self.values['float'][-1]}, {loaded}")

    def store(self):
        self.lines.append(f"  store float {self.values['float'][-1]}, {_POINTER} {self.address()}")

    def branch(self):
        is_taken = self.emit("icmp ult i32 {}, {}".format(*self.operands("i32")))
        head, inner, join = self.block, f"then{is_taken[2:]}", f"join{is_taken[2:]}"
        self.lines += [f"  br i1 {is_taken}, label %{inner}, label %{join}", f"{inner}:"]
        before = self.values["float"][-1]
        self.load()
        self.lines += [f"  br label %{join}", f"{join}:"]
        self.block, after = join, self.values["float"].pop()
        self.define("float", f"phi float [ {before}, %{head} ], [ {after}, %{inner} ]")

    def text(self, name, steps):
        kinds = [
            self.arithmetic,
            self.multiply_add,
            self.select,
            self.load,
            self.store,
            self.branch,
        ]
        for step in self.dice.choices(kinds, [60, 15, 12, 8, 3, 2], k=steps):
            step()
        self.store()
        head = f"define amdgpu_kernel void @{name}({_POINTER} %image, i32 %width, float %scale) {{"
        return "\n".join([head, "entry:", *self.lines, "  ret void", "}\n"])


def kernels(name, sizes):
    """LLVM IR with a kernel of each size."""
    return "".join(Kernel(f"{name} {n}").text(f"k{n}", size) for n, size in enumerate(sizes))


def write(path, sizes, chip="gfx900", stage="instruction-select"):
    """A kernel of each size, as llc hands them to `stage`, under the RUN line that goes on.

    The stage `PIPELINE` is all the passes behind the translator.
    """
    stop, go_on = f"-stop-before={stage}", f"-run-pass={stage}"
    if stage == PIPELINE:
        stop = "-stop-after=irtranslator"
        go_on = "-global-isel -start-after=irtranslator -stop-after=instruction-select"
    target = amdgpu_isel.subtarget(chip, triple="amdgcn-amd-amdhsa")
    mir = mir_from_llc(kernels(path.name, sizes), target, stop)
    path.write_text(mir.replace("\n", f" {go_on}\n", 1))
    return path


def corpus(folder, files=180, stage="instruction-select"):
    """Files of a few functions each, from tens to thousands of instructions."""
    dice = random.Random(0)
    sizes = [[int(dice.lognormvariate(5, 1)) for _ in range(4)] for _ in range(files)]
    paths = [folder / f"corpus{number}.mir" for number in range(files)]
    with ThreadPoolExecutor(4) as threads:
        return list(threads.map(write, paths, sizes, CHIPS * files, [stage] * files))


def chain(path, instructions):
    """Bare MIR, without an IR module or a list of registers: one block that sums its loads."""
    lines = ["%0:vgpr(p1) = COPY $vgpr0_vgpr1", "%1:vgpr(s32) = COPY $vgpr2"]
    for n in range(2, instructions, 4):
        lines += [
            f"%{n}:vgpr(s64) = G_CONSTANT i64 {2 * n}",
            f"%{n + 1}:vgpr(p1) = G_PTR_ADD %0, %{n}",
            f"%{n + 2}:vgpr(s32) = G_LOAD %{n + 1} :: (load (s32), addrspace 1)",
            f"%{n + 3}:vgpr(s32) = G_ADD %{n - 1}, %{n + 2}",
        ]
    lines.append(f"$vgpr0 = COPY %{len(lines) - 1}")
    head = "# RUN: llc -mtriple=amdgcn -mcpu=gfx900 -run-pass=instruction-select\n"
    head += "---\nname: chain\nlegalized: true\nregBankSelected: true\nbody: |\n  bb.0:"
    path.write_text("\n    ".join([head, *lines]) + "\n...\n")
    return path
