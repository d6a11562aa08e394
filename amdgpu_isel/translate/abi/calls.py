"""The caller's side of a convention: calls, tail calls and chain calls."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from amdgpu_isel.analysis.inputs import CALLEE_PLACES, PACKED_ID_BITS
from amdgpu_isel.analysis.workgroup import max_workitem_id
from amdgpu_isel.ir import types as ir_types
from amdgpu_isel.ir.module import calling_convention
from amdgpu_isel.ir.tokens import Attributes
from amdgpu_isel.ir.types import IRType
from amdgpu_isel.ir.values import Address, BasicBlock, Instruction, Number, Undefined, Value
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.flags import NOCONVERGENT
from amdgpu_isel.mir.instr import UNTYPED, Operand, RegRef, VReg, implicit_def, implicit_use
from amdgpu_isel.mir.memory import MemOperand
from amdgpu_isel.mir.opcode import Opcode, intrinsic, opcode
from amdgpu_isel.mir.operands import FrameIndex, Global, Symbol
from amdgpu_isel.mir.registers import VGPR, PhysReg, phys_reg, reg_class
from amdgpu_isel.mir.types import PRIVATE, Type, p0, p4, p5, s32, s64, scalar, v4s32
from amdgpu_isel.translate.abi.conventions import (
    CHAIN,
    WHOLE_WAVE,
    Allocator,
    Convention,
    convention_named,
)
from amdgpu_isel.translate.abi.entry import (
    Entry,
    byval_layout,
    reserved_registers,
    result_registers,
)
from amdgpu_isel.translate.abi.inputs import ITEM_IDS, wanted_inputs
from amdgpu_isel.translate.abi.parts import (
    Part,
    as_word,
    copy_in,
    copy_out,
    extension,
    first_lane,
    join,
    parts_of,
    split,
)
from amdgpu_isel.translate.accesses import member_address, pointer_text
from amdgpu_isel.translate.frame import STACK_ALIGNMENT, known_alignment
from amdgpu_isel.translate.translator import (
    CannotTranslate,
    Translator,
    as_bits,
    leaves,
    low_level_type,
    require,
)

_HIDDEN_ARGUMENTS = intrinsic("llvm.amdgcn.implicitarg.ptr")
_INPUT_TYPES = {"dispatchPtr": p4, "queuePtr": p4, "implicitArgPtr": p4, "dispatchID": s64}
_RETURN_ADDRESS = "sgpr30_sgpr31"
_AGGREGATE_ALIGNMENT = 8  # what a callee may assume of the slot for such a result
_DYNAMIC_VGPRS = 1  # a flag of a chain call


class _Argument(NamedTuple):
    type: IRType
    regs: Sequence[VReg]
    attributes: Attributes
    pointer: str = ""  # how a memory operand names one that is passed by value


class _Outgoing:
    """Where the arguments of one call go. It is planned first, as a tail call has less room."""

    def __init__(
        self, t: Translator, convention: Convention, reserved: list[str], arguments: list[_Argument]
    ) -> None:
        allocator = Allocator(convention.arguments, reserved)
        self._translator = t
        self._planned: list[tuple[_Argument, list[PhysReg | int]]] = []
        for argument in arguments:
            in_sgpr = "inreg" in argument.attributes
            places: list[PhysReg | int]
            if "byval" in argument.attributes:
                places = [allocator.stack_slot(*byval_layout(t, argument.attributes))]
            else:
                parts = parts_of(t, argument.type)
                places = [allocator.argument(convention, in_sgpr, p.is_boolean) for p in parts]
            self._planned.append((argument, places))
        self.stack_size = allocator.stack_size
        self._stack_pointer: VReg | None = None

    def place(self, is_tail_call: bool = False) -> list[tuple[PhysReg, VReg]]:
        """Store what goes on the stack. Gives the words that go in registers."""
        t, words = self._translator, []
        for argument, places in self._planned:
            if "byval" in argument.attributes:
                assert isinstance(places[0], int)
                self._copy(argument, places[0])
                continue
            extend = extension(argument.attributes)
            parts = split(t, argument.type, argument.regs, extend)
            for part, place in zip(parts, places, strict=True):
                if isinstance(place, PhysReg):
                    words.append((place, as_word(t, part, extend)))
                else:
                    self._store(part, extend, place, is_tail_call)
        return words

    def _store(self, part: VReg, extend: Opcode, offset: int, is_tail_call: bool) -> None:
        t = self._translator
        # The callee may read a boolean's whole byte.
        word = as_word(
            t, part, op.G_ZEXT if extend is op.G_ANYEXT and part.type.bits < 8 else extend
        )
        if is_tail_call:
            slot = t.frame.new_fixed_object(4, offset, is_immutable=False)
            access = MemOperand(False, True, word.type, PRIVATE, slot.alignment, (), slot.text)
            t.store(word, t.build(op.G_FRAME_INDEX, p5, slot), access)
        else:
            t.store(word, self._address(offset), _outgoing_access(word.type, offset))

    def _copy(self, argument: _Argument, offset: int) -> None:
        t, (source,) = self._translator, argument.regs
        size, alignment = byval_layout(t, argument.attributes)
        if size:
            space = source.type.address_space or 0
            read = MemOperand(True, False, scalar(8), space, alignment, (), argument.pointer)
            operands = self._address(offset), source, t.constant(s32, size), 0
            t.emit(op.G_MEMCPY, (), operands, memory=(_outgoing_access(scalar(8), offset), read))

    def _address(self, offset: int) -> VReg:
        t = self._translator
        if self._stack_pointer is None:
            # Without flat scratch the register counts the bytes of all lanes together.
            is_per_lane = t.subtarget.has("flat-scratch-enabled")
            reading = op.COPY if is_per_lane else op.G_AMDGPU_WAVE_ADDRESS
            register = _frame_register(t, "stackPtrOffsetReg", "$sp_reg")
            self._stack_pointer = t.emit(reading, (p5,), (register,)).defs[0]
        return t.build(op.G_PTR_ADD, p5, self._stack_pointer, t.constant(s32, offset))


def _outgoing_access(ty: Type, offset: int) -> MemOperand:
    alignment = known_alignment(STACK_ALIGNMENT, offset)
    return MemOperand(False, True, ty, PRIVATE, alignment, (), "stack", offset)


def _frame_register(t: Translator, field: str, placeholder: str) -> PhysReg:
    return phys_reg(str(t.frame.info.get(field, placeholder))[1:])


def _arguments_of(t: Translator, instr: Instruction) -> list[_Argument]:
    assert instr.call is not None
    return [
        _Argument(value.type, t.registers(value), attributes, pointer_text(value))
        for value, attributes in zip(instr.operands, instr.call.argument_attributes, strict=True)
    ]


def _own_input(t: Translator, name: str) -> VReg | None:
    """The whole register in which the calling function got an input, if it did."""
    place, ty = t.frame.places.get(name), _INPUT_TYPES.get(name, s32)
    if place is None:
        return None
    register, function = phys_reg(place.register), t.function
    reg = function.live_ins.get(register)
    if reg is None:
        is_vector = register.bank == VGPR
        held_in = reg_class("vgpr_32" if is_vector else f"sgpr_{register.bits}")
        reg = function.new_register(s32 if is_vector else UNTYPED, reg_class=held_in)
    return t.copy(ty, function.enter_live_in(register, reg))


def _item_ids(t: Translator, wanted: list[str]) -> VReg | None:
    """All three travel in one register."""
    names = [name for name in ITEM_IDS if name in wanted and name in t.frame.places]
    if names and t.frame.places[names[0]].mask:
        return _own_input(t, names[0])
    packed = None
    for name in names:
        axis = ITEM_IDS.index(name)
        varies = max_workitem_id(t.function, t.subtarget, axis)
        field = _own_input(t, name) if varies else t.constant(s32, 0)
        if axis:
            field = t.build(op.G_SHL, s32, field, t.constant(s32, PACKED_ID_BITS * axis))
        packed = field if packed is None else t.build(op.G_OR, s32, packed, field)
    return packed


def _inputs(t: Translator, attributes: Attributes) -> list[tuple[PhysReg, VReg]]:
    """Those that the callee does not decline. One that the caller lacks is left undefined."""
    wanted = wanted_inputs(attributes)
    values = {name: _own_input(t, name) for name in wanted if name not in ITEM_IDS}
    values[ITEM_IDS[0]] = _item_ids(t, wanted)
    if t.ir.is_kernel and "implicitArgPtr" in wanted:
        # Anew for each call, as keeping it would take two of the SGPRs that calls preserve.
        values["implicitArgPtr"] = t.emit(_HIDDEN_ARGUMENTS, (p4,), ()).defs[0]
    if t.ir.is_kernel and "LDSKernelId" in wanted:
        for number in t.ir.metadata_integers("llvm.amdgcn.lds.kernel.id"):
            values["LDSKernelId"] = t.constant(s32, number)
    return [(phys_reg(CALLEE_PLACES[name].register), reg) for name, reg in values.items() if reg]


def _pass(
    t: Translator,
    convention: Convention,
    words: list[tuple[PhysReg, VReg]],
    inputs: Sequence[tuple[PhysReg, VReg]] = (),
) -> list[RegRef]:
    """Fill the registers just ahead of the call. Gives its implicit uses."""
    uses = copy_out(t, words)
    if not t.subtarget.has("flat-scratch-enabled"):
        descriptor = t.copy(v4s32, _frame_register(t, "scratchRSrcReg", "$private_rsrc_reg"))
        inputs = [(phys_reg(convention.scratch_descriptor), descriptor), *inputs]
    for register, reg in inputs:
        t.emit(op.COPY, (register,), (reg,))
    return uses + [implicit_use(register) for register, _ in inputs]


def _preserved(t: Translator, convention: Convention) -> Symbol:
    return Symbol(convention.preserved + "_gfx90ainsts" * t.subtarget.has("vgpr-accumulators"))


def _makes_code(instr: Instruction) -> bool:
    if instr.call:
        return not instr.call.callee.text.startswith(("@llvm.lifetime.end", "@llvm.assume"))
    return not instr.opcode.startswith("#dbg")


def is_tail_call(t: Translator, source: BasicBlock, position: int) -> bool:
    """Whether a call is marked as one, and nothing follows but the return of its result."""
    instr = source.instructions[position]
    is_wanted = "tail" in instr.keywords and t.ir.attributes.get("disable-tail-calls") != "true"
    if not (is_wanted or "musttail" in instr.keywords):
        return False
    rest = map(source.instructions.__getitem__, range(position + 1, len(source.instructions)))
    last = next(filter(_makes_code, rest), instr)
    if last.opcode != "ret":
        return False
    if not last.operands or isinstance(last.operands[0], Undefined):
        return True
    ours = t.ir.signature().result_attributes
    is_extended_alike = extension(ours) in (op.G_ANYEXT, extension(instr.keywords))
    return last.operands[0] is instr and is_extended_alike


def call_function(entry: Entry, instr: Instruction, is_last: bool) -> Sequence[VReg]:
    assert instr.call is not None
    require(not instr.call.is_variadic, "AMDGPU has no variadic calls")
    name = calling_convention(instr.keywords)
    convention = convention_named(name)
    require(convention.preserved, f"a function of the convention {name} cannot be called")
    arguments = _arguments_of(entry.translator, instr)
    return _call(entry, instr, convention, instr.call.callee, arguments, is_last)


def call_whole_wave(entry: Entry, instr: Instruction) -> Sequence[VReg]:
    arguments = _arguments_of(entry.translator, instr)[1:]
    return _call(entry, instr, WHOLE_WAVE, instr.operands[0], arguments, is_last=False)


def _call(
    entry: Entry,
    instr: Instruction,
    convention: Convention,
    callee: Value,
    arguments: list[_Argument],
    is_last: bool,
) -> Sequence[VReg]:
    assert instr.call is not None
    t, attributes = entry.translator, instr.call.attributes
    symbol = Global(callee.text[1:]) if isinstance(callee, Address) else None
    if declaration := t.declaration(callee):
        attributes = declaration.attributes | attributes
    results = result_registers(t, convention, instr.type, instr.keywords)
    if results is None:
        alignment = max(instr.type.alignment, _AGGREGATE_ALIGNMENT)
        slot = t.frame.new_object(instr.type.size, alignment)
        in_sgpr = {"inreg": ""} if "inreg" in instr.keywords else {}
        address = t.build(op.G_FRAME_INDEX, p5, slot)
        arguments = [_Argument(ir_types.pointer(PRIVATE), [address], in_sgpr), *arguments]
    outgoing = _Outgoing(t, convention, reserved_registers(t, convention, attributes), arguments)

    # A target in a register may differ between lanes, and needs a loop round the call.
    may_leave = is_last and symbol and results is not None
    if may_leave and _has_room_for_tail_call(entry, convention, arguments, outgoing):
        assert symbol is not None
        _tail_call(entry, symbol, outgoing, attributes)
        return ()
    require("musttail" not in instr.keywords, "it cannot be made a tail call, as musttail demands")

    t.require_stack_pointer()
    status = (implicit_def(phys_reg("scc")),)
    t.emit(opcode("ADJCALLSTACKUP"), (), (0, 0), implicit=status)
    target = t.emit(op.G_GLOBAL_VALUE, (p0,), (symbol,)).defs[0] if symbol else t.register(callee)
    inputs = _inputs(t, attributes) if convention.takes_inputs else []
    implicit = _pass(t, convention, outgoing.place(), inputs)
    implicit += [implicit_def(register) for _, register in results or ()]
    t.emit(
        op.G_SI_CALL,
        (phys_reg(_RETURN_ADDRESS),),
        (target, symbol or 0, _preserved(t, convention)),
        0 if "convergent" in attributes else NOCONVERGENT,
        implicit=tuple(implicit),
    )
    regs = None if results is None else _copy_results(t, instr, results)
    t.emit(opcode("ADJCALLSTACKDOWN"), (), (0, outgoing.stack_size), implicit=status)
    regs = _load_result(t, instr.type, slot) if regs is None else regs
    if int(instr.keywords.get("align", 1)) > 1 and regs[0].type.is_pointer:
        return (t.build(op.G_ASSERT_ALIGN, regs[0].type, regs[0], int(instr.keywords["align"])),)
    return regs


def _copy_results(
    t: Translator, instr: Instruction, results: list[tuple[Part, PhysReg]]
) -> list[VReg]:
    extend = extension(instr.keywords)
    return join(t, instr.type, [copy_in(t, part.type, reg, extend) for part, reg in results])


def _load_result(t: Translator, whole: IRType, slot: FrameIndex) -> list[VReg]:
    address, regs = t.build(op.G_FRAME_INDEX, p5, slot), []
    for leaf, offset in leaves(whole):
        ty = low_level_type(leaf)
        access = MemOperand(
            True, False, as_bits(ty), PRIVATE, slot.alignment, (), slot.text, offset
        )
        regs.append(t.load(ty, member_address(t, address, offset), access))
    return regs


def _has_room_for_tail_call(
    entry: Entry, convention: Convention, arguments: list[_Argument], outgoing: _Outgoing
) -> bool:
    """The callee takes over our frame, and must keep the registers that we promised to."""
    stated = {word for argument in arguments for word in argument.attributes}
    changes_preserved_sgprs = "inreg" in stated and not convention.takes_inputs
    return (
        convention is entry.convention
        and bool(convention.tail_call)
        and outgoing.stack_size <= entry.stack_size
        and not (entry.has_byval_arguments or "byval" in stated or changes_preserved_sgprs)
    )


def _tail_call(entry: Entry, callee: Global, outgoing: _Outgoing, attributes: Attributes) -> None:
    t, convention = entry.translator, entry.convention
    target = t.function.new_register(p0, reg_class=reg_class(convention.tail_call_class))
    t.emit(op.G_GLOBAL_VALUE, (target,), (callee,))
    inputs = _inputs(t, attributes) if convention.takes_inputs else []
    implicit = _pass(t, convention, outgoing.place(is_tail_call=True), inputs)
    operands = target, callee, 0, _preserved(t, convention)
    entry.tail_call = t.emit(opcode(convention.tail_call), (), operands, implicit=tuple(implicit))
    t.frame.has_tail_call = True


def call_chain(entry: Entry, instr: Instruction) -> Sequence[VReg]:
    """A jump to another shader, with new lanes. With dynamic VGPRs it has a second target."""
    t = entry.translator
    callee, lanes, _, _, flags, *fallback = instr.operands
    require(lanes.type.bits == t.subtarget.wave_size, "the mask of lanes has the wrong width")
    is_dynamic = isinstance(flags, Number) and flags.value == _DYNAMIC_VGPRS
    if len(fallback) != 3 * is_dynamic or (is_dynamic and t.subtarget.wave_size != 32):
        raise CannotTranslate("only dynamic VGPRs, in wave32, take three more operands")

    def uniform(value: Value) -> Operand:
        if isinstance(value, Number):
            return value.value
        reg = t.register(value)
        held_in = reg_class("sgpr_64" if reg.type.is_pointer else f"sreg_{reg.type.bits}")
        source = reg if isinstance(value, Address) else first_lane(t, reg)
        return t.copy(t.function.new_register(reg.type, reg_class=held_in), source)

    operands = [uniform(callee), 0, 0, *map(uniform, (lanes, *fallback)), Symbol("amdgpu_allvgprs")]
    words = _Outgoing(t, CHAIN, [], _arguments_of(t, instr)[2:4]).place()
    name = f"SI_CS_CHAIN_TC_W{t.subtarget.wave_size}" + "_DVGPR" * is_dynamic
    entry.tail_call = t.emit(opcode(name), (), operands, implicit=tuple(_pass(t, CHAIN, words)))
    t.frame.has_tail_call = True
    return ()
