"""Whatever the legalizer calls legal must select, on each generation and from either bank."""

from itertools import cycle, product

import pytest

from amdgpu_isel import pipeline
from amdgpu_isel.check import problems, verify
from amdgpu_isel.errors import Error
from amdgpu_isel.interpret import check
from amdgpu_isel.legalize.amdgpu import shared_rules
from amdgpu_isel.legalize.query import Access, Action, Query, type_positions
from amdgpu_isel.mir import Builder, Function, phys_reg
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.instr import implicit_use
from amdgpu_isel.mir.memory import MemOperand
from amdgpu_isel.mir.opcode import LOADS, OPCODES, STORES, TERMINATOR, opcode
from amdgpu_isel.mir.operands import FloatConst, float_predicate, int_const, int_predicate
from amdgpu_isel.mir.registers import SGPR, VGPR
from amdgpu_isel.mir.types import p0, p1, p3, p4, p5, s1, s16, s32, s64, scalar, vector
from amdgpu_isel.options import Options
from amdgpu_isel.targets import subtarget
from support.llvm import needs_llvm, run

GENERATIONS = ["tahiti", "hawaii", "fiji", "gfx950", "gfx1030", "gfx1100", "gfx1200"]
# These are most of the cases, and differ only with the registers: plain, aligned, halved.
MOVES_BITS = (op.G_EXTRACT, op.G_INSERT, op.G_BITCAST, op.G_UNMERGE_VALUES)
REGISTER_FILES = ["tahiti", "gfx950", "gfx1100"]
TYPES = [
    *map(scalar, (1, 8, 16, 32, 48, 64, 96, 128)),
    *(p0, p1, p3, p4, p5),
    *(vector(2, s16), vector(4, s16), vector(6, s16), vector(2, s32), vector(3, s32)),
    *(vector(2, s64), vector(2, p3)),
]
JOINS = (op.G_MERGE_VALUES, op.G_BUILD_VECTOR, op.G_CONCAT_VECTORS)
UNIFORM = "`ptr addrspace(4) poison`"
FLOATS = {16: "half", 32: "float", 64: "double"}
FIXED_OPERANDS = {"intpred": int_predicate("slt"), "floatpred": float_predicate("olt")}
CARRIES = (op.G_UADDO, op.G_USUBO, op.G_UADDE, op.G_USUBE, op.G_SADDE, op.G_SSUBE)
# Which type is the boolean. Bank selection is what widens it.
TAKE_BOOLEANS = {op.G_ICMP: 0, op.G_FCMP: 0, op.G_SELECT: 1} | dict.fromkeys(CARRIES, 1)
# One has no value, and the interpreter knows only the default rounding.
CANNOT_COMPARE = (op.G_IMPLICIT_DEF, op.G_INTRINSIC_FPTRUNC_ROUND)
# Their operands name things outside the instruction, which goldens provide.
NEED_CONTEXT = {"frame", "global", "block", "any", "mask", "r", "..."}


def accesses(what, types):
    """The memory operands to try; `None` for an opcode that takes none."""
    if not what.traits & (LOADS | STORES):
        return [None]
    value, address = types[0], types[1]
    if not address.is_pointer:
        return []
    loads, stores = bool(what.traits & LOADS), bool(what.traits & STORES)
    if loads and stores:
        return [MemOperand(True, True, value, address.address_space, ordering="monotonic")]
    sizes = [value, *(scalar(bits) for bits in (8, 16) if value.is_scalar and bits < value.bits)]
    plain = [MemOperand(loads, stores, size, address.address_space) for size in sizes]
    return plain + [
        access.replace(base_align=16, pointer=UNIFORM) for access in plain if address is p4
    ]


def immediates(what, types):
    if what in (op.G_EXTRACT, op.G_INSERT):
        return [0, 16, 32, 40]
    if what is op.G_SEXT_INREG:
        return [1, 8, 16, 32, 40]
    return [3]


def is_meaningful(what, types):
    """The legalizer passes some types that no translator or pass gives an instruction."""
    if what in TAKE_BOOLEANS:
        return types[TAKE_BOOLEANS[what]] is s1
    if what is op.G_INTRINSIC_FPTRUNC_ROUND:
        return types in ((s16, s32), (s32, s64))
    return what is not op.G_BUILD_VECTOR_TRUNC or types[1] is s32


def legal_cases(target):
    rules = shared_rules(target)
    for what in list(OPCODES.values()):
        if not rules.covers(what) or what.is_intrinsic or what.traits & TERMINATOR:
            continue
        if what in MOVES_BITS and target.name not in REGISTER_FILES:
            continue
        count = len(type_positions(what))
        is_bulk = what.traits & (LOADS | STORES) and count != 2
        if not count or is_bulk or NEED_CONTEXT & {*what.def_kinds, *what.use_kinds}:
            continue
        for types in product(*[TYPES] * min(count, 2), *[[s32]] * (count - 2)):
            for memory in accesses(what, types):
                access = memory and Access(memory.type, memory.align, memory.ordering)
                if (
                    is_meaningful(what, types)
                    and rules.decide(Query(what, types, access)).action is Action.LEGAL
                ):
                    yield from ((what, types, memory, each) for each in immediates(what, types))


class Subject:
    """A function around one instruction. Its sources arrive in each of `banks` in turn."""

    def __init__(self, banks, what, types, memory, immediate):
        self.function = Function(f"{what.name}.{'.'.join(banks)}")
        self.function.header.set("tracksRegLiveness", True)
        self.b = b = Builder(self.function)
        self.banks, self.next_register = cycle(banks), 4  # past the scratch descriptor
        defs = [types[int(kind[0])] for kind in what.def_kinds]
        uses = [self.operand(kind, types, immediate) for kind in what.use_kinds]
        if what in JOINS:
            uses += [self.input(types[1]) for _ in range(types[0].bits // types[1].bits - 1)]
        elif what is op.G_BUILD_VECTOR_TRUNC:
            uses.append(self.input(types[1]))
        elif what is op.G_UNMERGE_VALUES:
            defs *= max(types[1].bits // types[0].bits, 1)
        self.instr = b.emit(what, defs, uses)
        self.instr.memory = (memory,) if memory else ()
        results = [self.widened(result) for result in self.instr.defs]
        b.emit(opcode("S_ENDPGM"), (), (0,), implicit=tuple(map(implicit_use, results)))

    def operand(self, kind, types, immediate):
        if kind == "int":
            return int_const(types[0].bits, 0x1234567)
        if kind == "float":
            return FloatConst(FLOATS.get(types[0].bits, "float"), 0x1234)
        return (
            self.input(types[int(kind[0])])
            if kind[0].isdigit()
            else FIXED_OPERANDS.get(kind, immediate)
        )

    def input(self, ty):
        dwords = -(-ty.bits // 32)
        bank, first = next(self.banks), self.next_register
        self.next_register = first % 48 + -(-dwords // 4) * 4
        source = phys_reg("_".join(f"{bank}{first + step}" for step in range(dwords)))
        self.function.blocks[0].live_ins.append(source)
        if ty.bits % 32 == 0:
            return self.b.copy(ty, source)
        return self.b.build(op.G_TRUNC, ty, self.b.copy(scalar(32 * dwords), source))

    def widened(self, result):
        """Only a value's own bits are defined, and a boolean may be a lane mask."""
        return self.b.build(op.G_ZEXT, s32, result) if result.type in (s1, s16) else result


def chip_lacks(target, what, types, *_):
    """As in llc these are legal on every chip, and selection names the feature that is missing."""
    if what in (op.G_ATOMICRMW_USUB_COND, op.G_ATOMICRMW_USUB_SAT):
        is_global_clamp = what is op.G_ATOMICRMW_USUB_SAT and types[1] is p1
        return not target.has("gfx10_b-encoding" if is_global_clamp else "atomic-guarded-sub")
    if what is op.G_READSTEADYCOUNTER:
        return not (target.has("s-memrealtime") or target.has("sendmsg-rtn"))
    is_flat = what.traits & (LOADS | STORES) and types[1] is p0
    return is_flat and not target.has("flat-address-space")


def functions(case, arrivals):
    for banks in arrivals:
        subject = Subject(banks, *case)
        if any(problems(subject.function)):
            return
        yield subject.function


def select(function, target):
    pipeline.run(function, target, Options(batch=False), ["regbankselect", "instruction-select"])
    verify(function, target)


def has_halves(case):
    return any(ty.element.bits % 32 == 16 for ty in case[1])


@pytest.mark.parametrize("chip", GENERATIONS)
def test_everything_legal_selects(chip):
    target, selected = subtarget(chip), 0
    for case in legal_cases(target):
        for function in functions(case, [(SGPR,), (VGPR,)]):
            if chip_lacks(target, *case):
                with pytest.raises(Error, match=f"{chip} lacks"):
                    select(function, target)
            else:
                select(function, target)
                selected += 1
    assert selected > 1000


@pytest.fixture(scope="module")
def with_halves():
    """Before and after selection for true 16-bit registers, with the sources in mixed banks."""
    target, pairs = subtarget("gfx1100"), []
    cases = [
        case for case in legal_cases(target) if has_halves(case) and case[0] not in CANNOT_COMPARE
    ]
    for case, banks in zip(cases, cycle([(SGPR, VGPR), (SGPR,), (VGPR, SGPR)])):
        for before in functions(case, [banks]):
            select(after := before.copy(), target)
            pairs.append((before, after))
    assert len(pairs) > 200
    return pairs


def test_halves_keep_their_values_in_any_banks(with_halves):
    reports = (check(before, after, "gfx1100", trials=6) for before, after in with_halves)
    assert [str(report) for report in reports if report.verdict != "equal"] == []


@needs_llvm
def test_llc_verifies_and_assembles_the_halves(with_halves, tmp_path):
    text = "".join(
        str(after).replace(after.name, f"f{number}")
        for number, (_, after) in enumerate(with_halves)
    )
    flags = ["-mtriple=amdgcn", "-mcpu=gfx1100", "-start-after=instruction-select", "-x=mir"]
    code = tmp_path / "halves.o"
    run(
        "llc",
        "-global-isel",
        *flags,
        "-verify-machineinstrs",
        "-filetype=obj",
        "-o",
        code,
        stdin=text,
    )
    assert run("llvm-objdump", "-d", "--mcpu=gfx1100", code).count("s_endpgm") == len(with_halves)
