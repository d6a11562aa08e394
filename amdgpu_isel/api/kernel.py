"""Builds a kernel for HSA in generic MIR, with structured control flow."""

from __future__ import annotations

import operator
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import chain
from math import prod

from amdgpu_isel import check
from amdgpu_isel.analysis.workgroup import LARGEST_WORKGROUP
from amdgpu_isel.api import kernel_abi
from amdgpu_isel.errors import Error, TargetError
from amdgpu_isel.mir import Block, Builder, Function, Instr, MemOperand, Module, Type, VReg
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.builder import LARGEST_ALIGNMENT
from amdgpu_isel.mir.opcode import intrinsic, opcode
from amdgpu_isel.mir.types import CONSTANT, p3, p4, s1, s32, scalar
from amdgpu_isel.targets import Subtarget, builtin_catalog

_IF = intrinsic("llvm.amdgcn.if")
_BREAK = intrinsic("llvm.amdgcn.if.break")
_LOOP = intrinsic("llvm.amdgcn.loop")
_REJOIN = intrinsic("llvm.amdgcn.end.cf")
_ARGUMENT_SEGMENT = intrinsic("llvm.amdgcn.kernarg.segment.ptr")
_BARRIER, _SIGNAL, _WAIT = (
    intrinsic(f"llvm.amdgcn.s.barrier{part}") for part in ("", ".signal", ".wait")
)
_WHOLE_WORKGROUP = -1  # the number of a split barrier
_ACQUIRE, _RELEASE = 4, 5
# Naming the constant pool as the base tells llc that every lane reads the same address.
_ARGUMENTS = MemOperand(
    True, False, None, CONSTANT, 16, ("dereferenceable", "invariant"), "constant-pool"
)


class Variable:
    """Holds a register. Assign to `value` inside `when` or `loop`, and the phis are made for it."""

    def __init__(self, initial: VReg) -> None:
        self._value = initial
        self.has_ended = False

    @property
    def value(self) -> VReg:
        self._expect_alive()
        return self._value

    @value.setter
    def value(self, new: VReg) -> None:
        self._expect_alive()
        self._value = new

    def _expect_alive(self) -> None:
        if self.has_ended:
            raise Error("this variable was made in a `when` or `loop` that has ended")


class KernelBuilder(Builder):
    """Starts an `amdgpu_kernel`, whose `arguments` are ready as registers. `finish` ends it.

    The kernel is refused on a chip that differs from `subtarget` in its wave size, or in where it
    puts the kernel's inputs.
    It must be launched in work-groups of exactly `workgroup_size`: one to three numbers.
    """

    def __init__(
        self,
        name: str,
        target: Subtarget | str,
        arguments: Mapping[str, Type],
        *,
        workgroup_size: int | Sequence[int],
    ) -> None:
        for each in (name, *arguments):
            if not re.fullmatch(r"[A-Za-z_][\w.]*", each, re.ASCII):
                raise Error(f"'{each}' cannot name a kernel or an argument: use letters and digits")
        super().__init__(Function(name))
        self.subtarget = _for_hsa(target)
        self._sizes = _three_sizes(workgroup_size)
        self._signature = dict(arguments)
        self._lane_mask = scalar(self.subtarget.wave_size)
        self._variables: list[Variable] = []
        self._open_regions = 0
        self.function.header.set("tracksRegLiveness", True)
        self.function.header.set("machineFunctionInfo.isEntryFunction", True)
        self.arguments = self._load_arguments()

    def _load_arguments(self) -> tuple[VReg, ...]:
        if not self._signature:
            return ()
        segment = self.build(_ARGUMENT_SEGMENT, p4)
        values, end, strictest = [], 0, 1
        for name, ty in self._signature.items():
            is_valid = isinstance(ty, Type) and ty.element.bits in (8, 16, 32, 64)
            layout = self.function.ir_module.layout(kernel_abi.ir_type(ty)) if is_valid else None
            if layout is None:
                wanted = "a type such as s32, p1 or v4s32, with elements of 8, 16, 32 or 64 bits"
                raise Error(f"argument '{name}' needs {wanted}, not {ty!r}")
            size, alignment = layout
            offset = end + -end % alignment
            address = self.offset_pointer(segment, offset)
            values.append(self.load(ty, address, _ARGUMENTS.part(offset, ty)))
            end, strictest = offset + size, max(strictest, alignment)
        self.function.header.set("machineFunctionInfo.explicitKernArgSize", end)
        self.function.header.set("machineFunctionInfo.maxKernArgAlign", strictest)
        return tuple(values)

    def workitem_id(self, axis: int = 0) -> VReg:
        """The work-item's place in its work-group, along axis 0, 1 or 2."""
        return self._id("workitem", axis)

    def workgroup_id(self, axis: int = 0) -> VReg:
        return self._id("workgroup", axis)

    def global_id(self, axis: int = 0) -> VReg:
        """The work-item's place in the whole grid."""
        group = self.workgroup_id(axis)
        first = self.build(op.G_MUL, s32, group, self.constant(s32, self._sizes[axis]))
        return self.build(op.G_ADD, s32, first, self.workitem_id(axis))

    def _id(self, unit: str, axis: int) -> VReg:
        if axis not in range(3):
            raise Error(f"an axis is 0, 1 or 2, not {axis!r}")
        return self.build(intrinsic(f"llvm.amdgcn.{unit}.id.{kernel_abi.AXES[axis]}"), s32)

    def element(self, array: VReg, index: VReg | int, ty: Type) -> VReg:
        """The address of `array[index]`, for packed elements of type `ty` and an unsigned index."""
        if not isinstance(index, VReg):
            return self.offset_pointer(array, operator.index(index) * ty.bytes)
        wide = scalar(array.type.bits)
        index = self.resize(op.G_ZEXT, wide, index)
        offset = self.build(op.G_MUL, wide, index, self.constant(wide, ty.bytes))
        return self.build(op.G_PTR_ADD, array.type, array, offset)

    def local_array(self, length: int, ty: Type) -> VReg:
        """The address of `length` new, undefined elements in the LDS that a work-group shares."""
        header, room = self.function.header, self.subtarget.lds_size
        used = header.number("machineFunctionInfo.ldsSize")
        start = used + -used % LARGEST_ALIGNMENT
        end = start + operator.index(length) * ty.bytes
        if not start < end <= room:
            raise Error(f"{length} of {ty} do not fit in the {room - start} bytes of LDS left")
        header.set("machineFunctionInfo.ldsSize", end)
        return self.cast(p3, self.constant(s32, start))

    def barrier(self) -> None:
        """Wait for the whole work-group, and see what it has stored. All of it must get here."""
        self.emit(op.G_FENCE, (), (_RELEASE, kernel_abi.WORKGROUP_SCOPE))
        if self.subtarget.has("split-barriers"):
            self.emit(_SIGNAL, (), (_WHOLE_WORKGROUP,))
            self.emit(_WAIT, (), (_WHOLE_WORKGROUP,))
        else:
            self.emit(_BARRIER, (), ())
        self.emit(op.G_FENCE, (), (_ACQUIRE, kernel_abi.WORKGROUP_SCOPE))

    def variable(self, initial: VReg) -> Variable:
        """A variable that lasts to the end of the `when` or `loop` in which it is made."""
        self._variables.append(Variable(initial))
        return self._variables[-1]

    @contextmanager
    def when(self, condition: VReg) -> Iterator[None]:
        """Run the body of the `with` only in the work-items where `condition`, an s1, holds."""
        if condition.type is not s1:
            raise Error(f"a condition must be s1, not {condition.type}")
        head = self.block
        any_lane, skipping = self.emit(_IF, (s1, self._lane_mask), (condition,)).defs
        before = {variable: variable.value for variable in self._variables}
        body = self.function.new_block()
        self.at(body)
        self._open_regions += 1
        yield
        self._open_regions -= 1

        tail, join = self.block, self.function.new_block()
        self._jump(join)
        self.at(head)._branch(any_lane, body, join)
        self.at(join)
        for variable in self._variables[len(before) :]:
            variable.has_ended = True
        self._variables = list(before)
        for variable, old in before.items():
            if variable.value is not old:
                variable.value = self.build(op.G_PHI, old.type, old, head, variable.value, tail)
        self.emit(_REJOIN, (), (skipping,))

    @contextmanager
    def loop(self, start: VReg | int, stop: VReg | int, step: VReg | int = 1) -> Iterator[VReg]:
        """Run the body of the `with` for each s32 from `start` up to below `stop`.

        The bounds are signed and may differ between work-items. `step` must be positive.
        """
        if not isinstance(step, VReg) and step < 1:
            raise Error(f"a loop's step must be positive, not {step}")
        start, stop, step = map(self._bound, (start, stop, step))
        with self.when(self.icmp("slt", start, stop)):
            index, no_lanes = self.variable(start), self.constant(self._lane_mask, 0)
            entry, header = self.block, self.function.new_block()
            self._jump(header)
            self.at(header)
            had_left = self.emit(op.G_PHI, (self._lane_mask,), (no_lanes, entry))
            phis = {}
            for variable in self._variables:
                old = variable.value
                phis[variable] = self.emit(op.G_PHI, (old.type,), (old, entry))
                variable.value = phis[variable].defs[0]
            yield index.value

            # What is left of the range cannot overflow, as the next index might.
            is_last = self.icmp("ule", self.build(op.G_SUB, s32, stop, index.value), step)
            index.value = self.build(op.G_ADD, s32, index.value, step)
            have_left = self.build(_BREAK, self._lane_mask, is_last, had_left.defs[0])
            latch, after = self.block, self.function.new_block()
            self._branch(self.build(_LOOP, s1, have_left), after, header)
            had_left.update(uses=[*had_left.uses, have_left, latch])
            self._close_phis(phis, latch)
            self.at(after).emit(_REJOIN, (), (have_left,))

    def _bound(self, given: VReg | int) -> VReg:
        if isinstance(given, VReg):
            return given
        if not -(1 << 31) <= given < 1 << 31:
            raise Error(f"a loop counts in signed 32-bit numbers, and {given} is none")
        return self.constant(s32, given)

    def _close_phis(self, phis: dict[Variable, Instr], latch: Block) -> None:
        """Bring each variable round the loop. One that the body left alone needs no phi."""
        unchanged = {}
        for variable, phi in phis.items():
            if variable.value is phi.defs[0]:
                unchanged[variable.value] = phi.uses[0]
                phi.erase()
            else:
                phi.update(uses=[*phi.uses, variable.value, latch])
        for needless, initial in unchanged.items():
            self.function.replace_uses(needless, initial)
        for variable in self._variables:
            variable.value = unchanged.get(variable.value, variable.value)

    def _jump(self, target: Block) -> None:
        self.emit(op.G_BR, (), (target,))
        self.block.successors = {target: Block.CERTAIN}

    def _branch(self, condition: VReg, taken: Block, otherwise: Block) -> None:
        self.emit(op.G_BRCOND, (), (condition, taken))
        self.emit(op.G_BR, (), (otherwise,))
        self.block.successors = dict.fromkeys((taken, otherwise), Block.CERTAIN // 2)

    def finish(self) -> Module:
        """A module with the kernel built so far. Raises `InvalidMIRError` if it is ill formed."""
        if self._open_regions:
            raise Error("a kernel cannot be finished inside a `when` or a `loop`")
        end = self.emit(opcode("S_ENDPGM"), (), (0,))
        function = self.function.copy()
        end.erase()
        used = kernel_abi.used_inputs(function, self.subtarget, self._sizes)
        function.ir_module = kernel_abi.ir_definition(
            function, self._signature, self.subtarget, self._sizes, used
        )
        inputs = kernel_abi.argument_info(function, self.subtarget)
        function.header.fields["machineFunctionInfo"] += inputs
        _verify(function)
        return Module([function], function.ir_module)


def _verify(function: Function) -> None:
    for problem in chain(check.problems(function), check.meaning_problems(function)):
        if reg := problem.undefined:
            reason = f"{reg} was made in a `when` or `loop` that has ended; use a variable"
            problem = problem._replace(reason=reason)
        raise problem.error()


def _for_hsa(target: Subtarget | str) -> Subtarget:
    chip = builtin_catalog().subtarget(target) if isinstance(target, str) else target
    if chip.os not in ("", "amdhsa"):
        raise TargetError(f"kernels are built for amdhsa, not for {chip.triple}")
    if not chip.has("flat-address-space"):
        raise TargetError(f"{chip.name or 'the target'} lacks flat addresses, which HSA needs")
    return chip.catalog.subtarget(chip.name, chip.feature_string, "amdgcn-amd-amdhsa")


def _three_sizes(given: int | Sequence[int]) -> tuple[int, ...]:
    sizes = tuple(map(operator.index, given if isinstance(given, Iterable) else (given,)))
    if not 1 <= len(sizes) <= 3 or min(sizes) < 1 or prod(sizes) > LARGEST_WORKGROUP:
        raise Error(
            f"a work-group has 1 to 3 axes and 1 to {LARGEST_WORKGROUP} work-items, not {given}"
        )
    return (*sizes, 1, 1)[:3]
