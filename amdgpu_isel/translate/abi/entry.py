"""A function's own side of its convention: how it receives arguments, and how it returns."""

from __future__ import annotations

from amdgpu_isel.analysis.inputs import CALLEE_PLACES, Place
from amdgpu_isel.analysis.workgroup import min_waves
from amdgpu_isel.ir.tokens import Attributes
from amdgpu_isel.ir.types import IRType
from amdgpu_isel.ir.values import Argument, Body, Instruction
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.instr import Instr, VReg
from amdgpu_isel.mir.memory import MemOperand
from amdgpu_isel.mir.opcode import Opcode, opcode
from amdgpu_isel.mir.registers import PhysReg
from amdgpu_isel.mir.types import PRIVATE, p5, s1
from amdgpu_isel.translate.abi import inputs
from amdgpu_isel.translate.abi.conventions import (
    CHAIN,
    WHOLE_WAVE,
    Allocator,
    Convention,
    convention_named,
)
from amdgpu_isel.translate.abi.kernels import receive_kernel_arguments
from amdgpu_isel.translate.abi.parts import (
    Part,
    as_word,
    copy_in,
    copy_out,
    extension,
    join,
    parts_of,
    split,
)
from amdgpu_isel.translate.accesses import member_address
from amdgpu_isel.translate.frame import attribute_number, known_alignment
from amdgpu_isel.translate.translator import Translator, as_bits, leaf_types, leaves, require

# A pixel shader's first arguments that are not `inreg` are inputs that the hardware can leave out.
_PIXEL_INPUTS = 16
_PERSPECTIVE_MODES, _INTERPOLATION_MODES, _POSITION_W = 0xF, 0x7F, 1 << 11


def reserved_registers(t: Translator, convention: Convention, attributes: Attributes) -> list[str]:
    """Those that no argument of a function with these attributes may take."""
    if not convention.takes_inputs:
        return []
    names = [*inputs.wanted_inputs(attributes), inputs.ITEM_IDS[0]]
    descriptor = [] if t.subtarget.has("flat-scratch-enabled") else [convention.scratch_descriptor]
    return [CALLEE_PLACES[name].register for name in names] + descriptor


def result_registers(
    t: Translator, convention: Convention, ty: IRType, attributes: Attributes
) -> list[tuple[Part, PhysReg]] | None:
    """None if the result does not fit: it is then stored where a hidden first argument points."""
    registers = convention.results
    if not convention.is_entry:  # it must not need more VGPRs than the occupancy leaves
        most = t.subtarget.vgpr_share(min_waves(t.function, t.subtarget))
        registers = registers._replace(vgprs=registers.vgprs[:most])
    allocator, placed = Allocator(registers), []
    for part in parts_of(t, ty):
        if convention.is_shader:
            register = allocator.register(is_scalar=not part.is_float)
        else:
            register = allocator.register("inreg" in attributes and not convention.takes_inputs)
        if register is None:
            return None
        placed.append((part, register))
    return placed


def byval_layout(t: Translator, attributes: Attributes) -> tuple[int, int]:
    """The size and alignment of the copy that an argument passes."""
    ty = t.module.type(attributes["byval"])
    return ty.size, int(attributes.get("align", ty.alignment))


def _lacks_interpolation(modes: int) -> bool:
    """The hardware hangs without one, and needs a perspective one for the position's W."""
    needed = _PERSPECTIVE_MODES if modes & _POSITION_W else _INTERPOLATION_MODES
    return not modes & needed


class Entry:
    """`stack_size` is how many bytes of arguments the function has on the stack."""

    def __init__(self, t: Translator, body: Body) -> None:
        self.translator = t
        self.convention = Convention()
        self.stack_size = 0
        self.has_byval_arguments = any("byval" in each.attributes for each in body.arguments)
        self.tail_call: Instr | None = None  # the last one made
        self._arguments = body.arguments
        self._results: list[tuple[Part, PhysReg]] | None = []
        self._result_address: VReg | None = None
        self._original_lanes: VReg | None = None
        # A tail call writes its arguments over ours.
        self._keeps_stack_arguments = not any(
            instr.call and ("tail" in instr.keywords or "musttail" in instr.keywords)
            for block in body.blocks
            for instr in block.instructions
        )

    def receive_arguments(self) -> None:
        t, signature = self.translator, self.translator.ir.signature()
        self.convention = convention = convention_named(t.ir.calling_convention)
        require(not signature.is_variadic or not convention.is_entry, "an entry point is variadic")
        t.frame.info["returnsVoid"] = not signature.result.leaves
        self._results = result_registers(
            t, convention, signature.result, signature.result_attributes
        )
        if convention.is_entry:
            require(self._results is not None, "its result does not fit the registers")
            require(
                convention.is_kernel or t.subtarget.os != "amdhsa", "HSA has no graphics shaders"
            )
            self._enter_from_hardware()
        else:
            self._enter_from_caller(signature.result_attributes)

    def _enter_from_hardware(self) -> None:
        t, convention = self.translator, self.convention
        t.frame.info["isEntryFunction"] = True
        user = inputs.user_sgprs(t.function, t.subtarget, convention)
        t.frame.places |= user.places
        if convention.is_kernel:
            taken = receive_kernel_arguments(t, self._arguments, user.size)
        else:
            reserved = [place.register for place in user.places.values()]
            skipped = self._choose_pixel_inputs(reserved)
            allocator = Allocator(convention.arguments, reserved)
            for argument in self._arguments:
                if argument in skipped:
                    t.values[argument] = [t.undef(ty) for ty in leaf_types(argument.type)]
                else:
                    self._receive(argument, allocator)
            taken = allocator.first_free("sgpr")
            t.frame.info["numWaveDispatchSGPRs"] = taken
            t.frame.info["numWaveDispatchVGPRs"] = allocator.first_free("vgpr")
        t.frame.places |= inputs.system_inputs(t.function, t.subtarget, convention, taken)

    def _choose_pixel_inputs(self, reserved: list[str]) -> set[Argument]:
        """Gives those that get no registers."""
        t = self.translator
        if t.ir.calling_convention != "amdgpu_ps":
            return set()
        offered = [each for each in self._arguments if "inreg" not in each.attributes]
        numbered = list(enumerate(offered[:_PIXEL_INPUTS]))
        enabled = sum(1 << number for number, argument in numbered if argument.uses)
        allocated = enabled | (attribute_number(t.ir.attributes, "InitialPSInputAddr") or 0)
        skipped = {argument for number, argument in numbered if not allocated >> number & 1}
        if _lacks_interpolation(allocated):
            reserved += "vgpr0", "vgpr1"
            allocated, enabled = allocated | 1, enabled | 1
        if t.subtarget.os == "amdpal" and _lacks_interpolation(enabled):  # Mesa sees to it later
            enabled |= allocated & -allocated
        t.frame.info |= {"psInputAddr": allocated, "psInputEnable": enabled}
        return skipped

    def _enter_from_caller(self, result_attributes: Attributes) -> None:
        t, convention, arguments = self.translator, self.convention, self._arguments
        t.frame.info["stackPtrOffsetReg"] = "$sgpr32"
        if convention is CHAIN:
            t.frame.info["isChainFunction"] = True
        else:
            t.frame.info["frameOffsetReg"] = "$sgpr33"
        if convention is CHAIN or not t.subtarget.has("flat-scratch-enabled"):
            t.frame.info["scratchRSrcReg"] = f"${convention.scratch_descriptor}"
            t.frame.places["privateSegmentBuffer"] = Place(convention.scratch_descriptor)
        if convention.takes_inputs:
            t.frame.places |= CALLEE_PLACES

        reserved = reserved_registers(t, convention, t.ir.attributes)
        allocator = Allocator(convention.arguments, reserved)
        if self._results is None:
            in_sgpr = "inreg" in result_attributes
            self._result_address = self._receive_part(Part(p5), allocator, in_sgpr, op.G_ANYEXT)
        for argument in arguments[convention is WHOLE_WAVE :]:
            self._receive(argument, allocator)
        if convention is WHOLE_WAVE:
            t.frame.info["isWholeWaveFunction"] = True
            self._original_lanes = t.build(op.G_AMDGPU_WHOLE_WAVE_FUNC_SETUP, s1)
            t.values[arguments[0]] = [self._original_lanes]
        t.frame.info["bytesInStackArgArea"] = self.stack_size = allocator.stack_size

    def _receive(self, argument: Argument, allocator: Allocator) -> None:
        t, attributes = self.translator, argument.attributes
        if "byval" in attributes and self.convention.has_stack_arguments:
            size, alignment = byval_layout(t, attributes)
            offset = allocator.stack_slot(size, alignment)
            slot = t.frame.new_fixed_object(max(size, 1), offset, is_immutable=False)
            require(leaf_types(argument.type) == [p5], "a byval pointer must be a private one")
            t.values[argument] = [t.build(op.G_FRAME_INDEX, p5, slot)]
            return
        parts = [
            self._receive_part(part, allocator, "inreg" in attributes, extension(attributes))
            for part in parts_of(t, argument.type)
        ]
        t.values[argument] = join(t, argument.type, parts)

    def _receive_part(
        self, part: Part, allocator: Allocator, in_sgpr: bool, extend: Opcode
    ) -> VReg:
        t = self.translator
        place = allocator.argument(self.convention, in_sgpr, part.is_boolean)
        if isinstance(place, PhysReg):
            t.block.live_ins.append(place)
            return copy_in(t, part.type, place, extend)
        slot = t.frame.new_fixed_object(part.type.bytes, place, self._keeps_stack_arguments)
        known = ("invariant",) if self._keeps_stack_arguments else ()
        access = MemOperand(True, False, part.type, PRIVATE, slot.alignment, known, slot.text)
        return t.load(part.type, t.build(op.G_FRAME_INDEX, p5, slot), access)

    def return_from(self, instr: Instruction) -> None:
        t, convention = self.translator, self.convention
        if convention.is_kernel or (convention.is_shader and not self._results):
            t.emit(opcode("S_ENDPGM"), (), (0,))
            return
        words = []
        for value in instr.operands:
            if self._result_address is not None:
                self._store_result(value.type, [*t.registers(value)], self._result_address)
                continue
            extend = extension(t.ir.signature().result_attributes)
            parts = split(t, value.type, t.registers(value), extend)
            for (_, register), part in zip(self._results or (), parts, strict=True):
                words.append((register, as_word(t, part, extend)))
        kept = tuple(copy_out(t, words))
        if self._original_lanes is not None:
            t.emit(op.G_AMDGPU_WHOLE_WAVE_FUNC_RETURN, (), (self._original_lanes,), implicit=kept)
        else:
            name = "SI_RETURN_TO_EPILOG" if convention.is_shader else "SI_RETURN"
            t.emit(opcode(name), (), (), implicit=kept)

    def _store_result(self, ty: IRType, regs: list[VReg], address: VReg) -> None:
        t = self.translator
        for reg, (_, offset) in zip(regs, leaves(ty), strict=True):
            alignment = known_alignment(ty.alignment, offset)
            access = MemOperand(False, True, as_bits(reg.type), PRIVATE, alignment)
            t.store(reg, member_address(t, address, offset), access)
