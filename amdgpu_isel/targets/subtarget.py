"""A subtarget: one chip, with its features settled by a triple and a feature string."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, overload

from amdgpu_isel.errors import TargetError, UnavailableError, suggest
from amdgpu_isel.mir import types
from amdgpu_isel.mir.machine_rows import has_row, machine_row
from amdgpu_isel.mir.registers import PhysReg, phys_reg
from amdgpu_isel.targets.frozen import Frozen
from amdgpu_isel.targets.immediates import InlineConstants
from amdgpu_isel.targets.offsets import AddressMode, Values

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from amdgpu_isel.targets.arrays import Booleans, Integers
    from amdgpu_isel.targets.catalog import Catalog

# The numbers that a table gives under `limits`; data/subtargets.yaml says what each means.
LIMITS = (
    "wave_size",
    "constant_bus_limit",
    "lds_size",
    "max_wave_scratch_size",
    "max_waves_per_eu",
    "addressable_sgprs",
    "allocatable_sgprs",
    "sgpr_file_size",
    "sgpr_granule",
    "reserved_sgprs_xnack",
    "reserved_sgprs_flat_scratch",
    "buffer_format",
    "hsa_buffer_format",
)

_MODES_BY_SPACE: dict[int, tuple[str, ...]] = {
    types.FLAT: ("flat",),
    **dict.fromkeys((types.CONSTANT, types.CONSTANT_32BIT), ("smem", "smem_literal")),
    **dict.fromkeys((types.LOCAL, types.REGION), ("ds",)),
}
_VCC_SGPRS = 2
_TRAP_HANDLER_SGPRS = 16


class Subtarget(Frozen):
    """Everything that the passes may know about a chip. Get one from `subtarget` or a `Catalog`."""

    __slots__ = (
        "catalog",
        "name",
        "generation",
        "triple",
        "os",
        "feature_string",
        "features",
        "aligned_vgprs",
        "address_modes",
        "_answers",
        "_lacking",
        *LIMITS,
    )
    catalog: Catalog
    name: str
    generation: str  # for display only
    triple: str
    os: str  # "amdhsa", "mesa3d", "amdpal" or ""
    feature_string: str
    features: frozenset[str]
    aligned_vgprs: bool  # VGPR tuples start at even registers
    address_modes: Mapping[str, AddressMode]  # only those that the chip has
    _answers: dict[str, bool]
    _lacking: dict[str, str | None]

    wave_size: int
    constant_bus_limit: int
    lds_size: int
    max_wave_scratch_size: int
    max_waves_per_eu: int
    addressable_sgprs: int
    allocatable_sgprs: int
    sgpr_file_size: int
    sgpr_granule: int
    reserved_sgprs_xnack: int
    reserved_sgprs_flat_scratch: int
    buffer_format: int
    hsa_buffer_format: int

    def __init__(
        self,
        catalog: Catalog,
        *,
        name: str,
        generation: str,
        triple: str,
        os: str,
        feature_string: str,
        features: frozenset[str],
        limits: Mapping[str, int],
        address_modes: Mapping[str, AddressMode],
    ) -> None:
        self._fill(
            catalog=catalog,
            name=name,
            generation=generation,
            triple=triple,
            os=os,
            feature_string=feature_string,
            features=features,
            aligned_vgprs="vgpr-align2" in features,
            address_modes=MappingProxyType(address_modes),
            _answers={feature: feature in features for feature in catalog.feature_names},
            _lacking={},
            **limits,
        )

    def has(self, feature: str) -> bool:
        """Whether a feature is on. A name that the tables do not declare is an error."""
        try:
            return self._answers[feature]
        except KeyError:
            hint = suggest(feature, self._answers)
            raise TargetError(f"unknown feature '{feature}'{hint}") from None

    def has_instruction(self, name: str) -> bool:
        """Whether the instruction table has that machine opcode, and gives it to this chip."""
        return has_row(name) and self.lacks(name) is None

    def lacks(self, name: str) -> str | None:
        """Why this chip cannot have a machine opcode. None if it can, or if there is no row."""
        if name not in self._lacking:
            row = machine_row(name)
            reason = self.unmet(row["needs"], row["unless"]) if row else None
            self._lacking[name] = reason and f"{self.name} lacks {name}, which {reason}"
        return self._lacking[name]

    def unmet(self, needs: Iterable[str], unless: Iterable[str]) -> str | None:
        """The first condition of a table's row that this chip fails, as the end of a sentence."""
        for feature in needs:
            if not self.has(feature):
                return f"needs the feature {feature}"
        for feature in unless:
            if self.has(feature):
                return f"is absent with the feature {feature}"
        return None

    def adjusted(self, cpu: str | None = None, features: str = "") -> Subtarget:
        """The subtarget of a function with these `target-cpu` and `target-features` attributes.

        As in llc, the function's chip wins, and this subtarget's own features are applied last.
        """
        both = ",".join(filter(None, (features, self.feature_string)))
        return self.catalog.subtarget(cpu or self.name, both, self.triple)

    @property
    def exec(self) -> PhysReg:
        """The mask of active lanes, at the width of a wave."""
        return phys_reg("exec_lo" if self.wave_size == 32 else "exec")

    @property
    def vcc(self) -> PhysReg:
        return phys_reg("vcc_lo" if self.wave_size == 32 else "vcc")

    @property
    def default_buffer_format(self) -> int:
        """The last word of the resource descriptor with which MUBUF reaches global memory."""
        return self.hsa_buffer_format if self.os == "amdhsa" else self.buffer_format

    @property
    def frame_index_zero_bits(self) -> int:
        """How many high bits of a 32-bit stack address are known to be zero."""
        return 32 - (self.max_wave_scratch_size // self.wave_size).bit_length()

    def min_waves_per_eu(self, workgroup_size: int) -> int:
        """How many waves each SIMD must hold for a work-group of that size to run."""
        lanes = self.wave_size * (2 if self.has("half-processor-mode") else 4)
        return -(-workgroup_size // lanes)

    def vgpr_share(self, waves_per_eu: int) -> int:
        """How much of a SIMD's file of VGPRs each wave has while that many share it."""
        size, granule = (512, 8) if self.has("vgpr-accumulators") else (256, 4)
        if self.has("workgroup-processors"):
            scale = 64 // self.wave_size * (3 if self.has("allocate1_5xvgprs") else 2)
            size, granule = 256 * scale, (4 if self.has("gfx10-3-insts") else 2) * scale
        return size // waves_per_eu // granule * granule

    def max_sgprs(self, waves_per_eu: int = 1, *, flat_scratch_init: bool = False) -> int:
        """How many SGPRs a function may use while that many waves share a SIMD."""
        share = self.allocatable_sgprs
        if self.has("sgprs-limit-occupancy"):
            share = self.sgpr_file_size // waves_per_eu
            if self.has("trap-handler"):
                share -= _TRAP_HANDLER_SGPRS
            share = min(share - share % self.sgpr_granule, self.allocatable_sgprs)
        # The initialisation bug makes every wave allocate the same number.
        owned = self.allocatable_sgprs if self.has("sgpr-init-bug") else share

        reserved = self.reserved_sgprs_xnack if self.has("xnack-enabled") else _VCC_SGPRS
        if flat_scratch_init or self.has("architected-flat-scratch"):
            reserved = self.reserved_sgprs_flat_scratch
        return min(owned - reserved, share, self.addressable_sgprs)

    def address_mode(self, name: str) -> AddressMode:
        try:
            return self.address_modes[name]
        except KeyError:
            modes = ", ".join(self.address_modes)
            reason = f"{self.name} has no address mode '{name}', only {modes}"
            raise UnavailableError(reason) from None

    def modes_for(self, space: int) -> tuple[str, ...]:
        """The address modes whose offset field an access to an address space normally has."""
        wanted = _MODES_BY_SPACE.get(space, ())
        if space == types.GLOBAL and not self.has("flat-for-global") and self.has("addr64"):
            wanted = ("mubuf",)
        elif space == types.GLOBAL:
            wanted = ("global",) if self.has("flat-global-insts") else ("flat",)
        elif space == types.PRIVATE:
            wanted = ("scratch",) if self.has("flat-scratch-enabled") else ("mubuf_offen",)
        return tuple(name for name in wanted if name in self.address_modes)

    @overload
    def legal_offsets(self, mode: str, offsets: int) -> bool: ...
    @overload
    def legal_offsets(self, mode: str, offsets: ArrayLike) -> Booleans: ...
    def legal_offsets(self, mode: str, offsets: Values) -> Values:
        """Which byte offsets fold into an instruction of that address mode."""
        return self.address_mode(mode).folds(offsets)

    @overload
    def encode_offsets(self, mode: str, offsets: int) -> int: ...
    @overload
    def encode_offsets(self, mode: str, offsets: ArrayLike) -> Integers: ...
    def encode_offsets(self, mode: str, offsets: Values) -> Values:
        """The offset operands for byte offsets. Raises ValueError if one is not encodable."""
        return self.address_mode(mode).encode(offsets)

    @overload
    def split_offsets(self, mode: str, offsets: int) -> tuple[int, int]: ...
    @overload
    def split_offsets(self, mode: str, offsets: ArrayLike) -> tuple[Integers, Integers]: ...
    def split_offsets(self, mode: str, offsets: Values) -> tuple[Values, Values]:
        """Immediates that fold and remainders for a register, which sum to the byte offsets."""
        return self.address_mode(mode).split(offsets)

    @overload
    def inline_constants(self, values: float, bits: int, kind: str = "int") -> bool: ...
    @overload
    def inline_constants(self, values: ArrayLike, bits: int, kind: str = "int") -> Booleans: ...
    def inline_constants(self, values: Values, bits: int, kind: str = "int") -> Values:
        """Which values an operand of that width can name without a literal.

        `kind` is "int" or "float" (16, 32 or 64 bits), "bf16" (16), or "v2i16", "v2f16" or "v2bf16"
        (32). Integers are bit patterns, signed or unsigned. "float" and "bf16" also take floats,
        and round them to the operand's format.
        """
        return InlineConstants(bits, kind, self.features).check(values)

    def __reduce__(self) -> tuple[Any, ...]:
        return self.catalog.subtarget, (self.name, self.feature_string, self.triple)

    def __repr__(self) -> str:
        return " ".join(filter(None, ("<Subtarget", self.name, self.feature_string))) + ">"
