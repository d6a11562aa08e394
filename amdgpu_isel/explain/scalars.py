"""Says why bank selection put each value on the vector unit, from the banks that it gave."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable

from amdgpu_isel.analysis.uniformity import is_source_of_divergence, rejoins_lanes
from amdgpu_isel.analysis.values import defined_by
from amdgpu_isel.explain.aliasing import Aliases
from amdgpu_isel.explain.findings import NotScalar
from amdgpu_isel.explain.places import Places, brief
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.function import Function
from amdgpu_isel.mir.instr import Instr, VReg, register_of
from amdgpu_isel.mir.opcode import PHI_LIKE, intrinsic
from amdgpu_isel.mir.registers import SGPR, VCC, PhysReg
from amdgpu_isel.mir.types import LOCAL
from amdgpu_isel.options import Options
from amdgpu_isel.regbank.mapper import Mapper
from amdgpu_isel.regbank.rules import memory
from amdgpu_isel.regbank.uniform import has_scalar_form
from amdgpu_isel.targets import Subtarget

_CONSTANTS = (op.G_CONSTANT, op.G_FCONSTANT, op.G_IMPLICIT_DEF, op.G_FRAME_INDEX)
_INVERSE_BALLOT = intrinsic("llvm.amdgcn.inverse.ballot")


def why_not_scalar(function: Function, chip: Subtarget, options: Options) -> dict[Instr, NotScalar]:
    """For each instruction with a vector result, the next link of its shortest chain of causes."""
    has_banks = function.blocks and not function.header.flag("selected")
    return _Causes(function, chip, options).found if has_banks else {}


class _Causes:
    def __init__(self, function: Function, chip: Subtarget, options: Options) -> None:
        self._function, self._mapper = function, Mapper(function, chip, options)
        self._aliases, self._places = Aliases(function), Places(function.ir_module)
        self._index = {instr: index for index, instr in enumerate(function.instructions())}
        self._joins = set(filter(rejoins_lanes, function.blocks))
        self._vector: dict[Instr, None] = {}
        for block in function.top_down_order():
            for instr in block:
                if self._is_vector(instr):
                    self._vector[instr] = None
        self.found: dict[Instr, NotScalar] = {}
        self._spread((instr, self._divergence(instr)) for instr in self._vector)
        self._spread((instr, self._meeting(instr)) for instr in self._vector)
        rest = [instr for instr in self._vector if instr not in self.found]
        self._spread((each, self._obstacle(each)) for each in rest if not self._sources(each))
        for instr in rest:  # these feed each other round a loop
            if instr not in self.found:
                self._spread([(instr, self._obstacle(instr))])

    def _is_vector(self, instr: Instr) -> bool:
        """A scalar that is only moved over or put together for vector readers does not count."""
        if instr.opcode in _CONSTANTS or all(
            r.bank in (SGPR, None) for r in instr.written_registers()
        ):
            return False
        if instr.opcode is _INVERSE_BALLOT:
            return not defined_by(op.G_SELECT, instr.uses[0])
        if instr.memory or instr.opcode.traits & PHI_LIKE:
            return True
        if self._sources(instr) or self._divergence(instr):
            return True
        is_operation = instr.opcode.is_generic and instr.opcode is not op.COPY
        return is_operation and not has_scalar_form(self._mapper, instr)

    def _sources(self, instr: Instr) -> list[Instr]:
        makers = (reg.definition for reg in instr.read_registers())
        return [maker for maker in makers if maker in self._vector]

    def _spread(self, roots: Iterable[tuple[Instr, NotScalar | None]]) -> None:
        fresh = {instr: cause for instr, cause in roots if cause and instr not in self.found}
        self.found |= fresh
        pending = deque(fresh)
        while pending:
            instr = pending.popleft()
            link = NotScalar(self.found[instr].is_uniform, self._index[instr])
            for user in (user for reg in instr.written_registers() for user in reg.users):
                if user in self._vector and user not in self.found:
                    self.found[user] = link
                    pending.append(user)

    def _divergence(self, instr: Instr) -> NotScalar | None:
        source = register_of(instr.uses[0]) if instr.opcode is op.COPY else None
        if type(source) is VReg and source.reg_class and instr.written_registers()[0].bank == VCC:
            return NotScalar(False, reason="it is a mask with a bit for each lane")
        if not is_source_of_divergence(instr):
            return None
        if type(source) is PhysReg:
            is_kernel = self._function.ir.is_kernel
            reason = "it holds the work-item id" if is_kernel else "it is passed in a VGPR"
        elif source:
            reason = "it leaves a loop that lanes leave at different times"
        elif instr.opcode in op.PLAIN_LOADS:
            reason = "it may read private memory, of which each lane has its own"
        else:
            reason = "it gives each lane a result of its own"
        return NotScalar(False, reason=reason)

    def _meeting(self, phi: Instr) -> NotScalar | None:
        if not phi.opcode.traits & PHI_LIKE or phi.parent not in self._joins:
            return None
        # The mask that switches lanes back on comes from the branch, which reads the condition.
        masks = (
            r.definition for each in phi.parent if each.has_effects for r in each.read_registers()
        )
        branches = (each for each in masks if each and each.opcode.name == "SI_IF")
        conditions = (source for branch in branches for source in self._sources(branch))
        source = next((self._index[each] for each in conditions if each in self.found), None)
        return NotScalar(False, source, "lanes that took different sides of a branch meet here")

    def _obstacle(self, instr: Instr) -> NotScalar:
        """Why an instruction is on the vector unit although no source of it differs by lane."""
        if instr.opcode in op.PLAIN_LOADS and instr.memory:
            return self._load_obstacle(instr)
        if instr.opcode.traits & PHI_LIKE:
            return NotScalar(True, reason="what comes round the loop may be in a VGPR")
        if instr.memory:
            return NotScalar(True, reason="this kind of access is the vector unit's")
        reason = f"{self._mapper.subtarget.name}'s scalar unit has no such operation"
        return NotScalar(True, None, reason, "compute it on the host, and pass it as an argument")

    def _load_obstacle(self, load: Instr) -> NotScalar:
        access = load.memory[0]
        reason = memory.scalar_load_obstacle(self._mapper, load) or "it was given a VGPR"
        if reason == memory.MISALIGNED:
            reason = f"it is aligned to {access.align}, and a scalar load needs 4"
            return NotScalar(True, None, reason, "align it to 4 bytes, or load the whole word")
        if reason != memory.MAY_BE_WRITTEN:
            return NotScalar(
                True, reason="it reads LDS" if access.address_space == LOCAL else reason
            )
        if access.is_volatile:
            return NotScalar(True, None, "it is volatile", "drop volatile")
        if not self._function.ir.is_entry:
            reason = "a caller may have written the memory, which the scalar cache does not see"
            return NotScalar(True, None, reason, "inline the function, or use constant memory")
        writer = self._aliases.writer_before(load)
        if writer is None:
            return NotScalar(True, None, reason, "use constant memory, or mark it !invariant.load")
        kind = "store" if writer.memory else "call"
        remedies = self._aliases.remedy(access, writer), f"load it before the {kind}"
        place = "".join(self._places.of(writer.metadata)[:1])
        culprit = f"the {kind} at {brief(place)}" if place else f"a {kind}"
        reason = f"{culprit} may alias it, and the scalar cache does not see writes"
        return NotScalar(
            True, None, reason, ", or ".join(filter(None, remedies)), self._index[writer]
        )
