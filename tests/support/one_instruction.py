"""Builds a function around one generic instruction, for the interpreter to run."""

from amdgpu_isel.check import verify
from amdgpu_isel.interpret import check
from amdgpu_isel.mir import Builder, Function, Type, generic, phys_reg
from amdgpu_isel.mir.instr import implicit_use
from amdgpu_isel.mir.opcode import opcode
from amdgpu_isel.mir.types import s32, scalar
from amdgpu_isel.targets import subtarget


class Subject:
    """A function under construction, whose inputs of any type come from VGPRs."""

    def __init__(self):
        self.function = Function("subject")
        self.b = Builder(self.function)
        self.vgprs = 0

    def input(self, ty):
        b = self.b
        if ty.is_vector:
            return b.merge(ty, [self.input(ty.element) for _ in range(ty.lanes)])
        if ty.is_pointer:
            return b.cast(ty, self.input(scalar(ty.bits)))
        first, count = self.vgprs, -(-ty.bits // 32)
        self.vgprs += count
        dwords = [b.copy(s32, phys_reg(f"vgpr{n % 256}")) for n in range(first, first + count)]
        whole = b.merge(scalar(32 * count), dwords) if count > 1 else dwords[0]
        return b.resize(generic.G_ANYEXT, ty, whole)

    def below(self, ty, limit):
        """An input that is less than `limit`, such as a shift amount."""
        value = self.input(ty)
        if limit >> ty.element.bits:
            return value
        return self.b.build(generic.G_UREM, ty, value, self.b.constant(ty, limit))

    def finish(self, what, results, *sources, flags=0):
        """Add the instruction under test and observe its results. A type stands for an input."""
        uses = [self.input(use) if isinstance(use, Type) else use for use in sources]
        self.instr = self.b.emit(what, results, uses, flags)
        return self.observe(self.instr.defs)

    def observe(self, regs):
        self.b.emit(opcode("S_ENDPGM"), (), (0,), implicit=tuple(map(implicit_use, regs)))
        self.original = self.function.copy()
        return self

    def assert_same_meaning(self, cpu="gfx900"):
        verify(self.function)
        report = check(self.original, self.function, subtarget(cpu), trials=32)
        assert report, f"{report}\n{self.original}\n{self.function}"
