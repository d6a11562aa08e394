"""Checks the header fields that passes look into, and puts them in the layout that llc prints.

A field that has that layout already, as nearly all do, costs one match. Only the others need YAML.
"""

from __future__ import annotations

import re
from functools import lru_cache
from typing import Any, Final

from amdgpu_isel import limits
from amdgpu_isel.errors import suggest
from amdgpu_isel.mir.header import BOOLEANS, quote, unquote
from amdgpu_isel.mir.registers import SGPR
from amdgpu_isel.mir.text.operand_reader import Malformed, physical_register


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


_FLAGS: Final = _names("legalized regBankSelected selected failedISel tracksRegLiveness isSSA")
_LISTS: Final = _names("registers liveins fixedStack stack")
_MAPPINGS: Final = {
    "frameInfo": _names(
        """isFrameAddressTaken isReturnAddressTaken hasStackMap hasPatchPoint stackSize
        offsetAdjustment maxAlignment adjustsStack hasCalls stackProtector functionContext
        maxCallFrameSize cvBytesOfCalleeSavedRegisters hasOpaqueSPAdjustment hasVAStart
        hasMustTailInVarArgFunc hasTailCall isCalleeSavedInfoValid localFrameSize savePoint
        restorePoint"""
    ),
    "machineFunctionInfo": _names(
        """explicitKernArgSize maxKernArgAlign ldsSize gdsSize dynLDSAlign isEntryFunction
        isChainFunction noSignedZerosFPMath memoryBound waveLimiter hasSpilledSGPRs hasSpilledVGPRs
        numWaveDispatchSGPRs numWaveDispatchVGPRs scratchRSrcReg frameOffsetReg stackPtrOffsetReg
        bytesInStackArgArea returnsVoid argumentInfo psInputAddr psInputEnable
        maxMemoryClusterDWords mode highBitsOf32BitAddress occupancy spillPhysVGPRs wwmReservedRegs
        scavengeFI vgprForAGPRCopy sgprForEXECCopy longBranchReservedReg hasInitWholeWave
        dynamicVGPRBlockSize scratchReservedForDynamicVGPRs numKernargPreloadSGPRs
        isWholeWaveFunction"""
    ),
}
_FRAME_REGISTER_BITS: Final = {"scratchRSrcReg": 128, "frameOffsetReg": 32, "stackPtrOffsetReg": 32}
READ_FIELDS: Final = frozenset(("name", *_FLAGS, *_LISTS, *_MAPPINGS))
FIELDS: Final = READ_FIELDS | _names(
    """alignment exposesReturnsTwice hasWinCFI noPhis noVRegs hasFakeUses callsEHReturn
    callsUnwindInit hasEHCatchret hasEHContTarget hasEHScopes hasEHFunclets isOutlined debugInstrRef
    failsVerification tracksDebugUserValues calleeSavedRegisters entry_values callSites
    debugValueSubstitutions constants jumpTable machineMetadataNodes calledGlobals body"""
)

# Simple values, each followed by what leads to the next key. Nothing is indented below a value.
_LLC_LAYOUT: Final = re.compile(
    r"(?! .*\n|\n   )(?:(?: ++(?:[-\w$.]++|(?:'[^'\n]*+')++|\[ *+\]))?+"
    r"(?:(?:,\s++|\n  - \{ |\n    (?:\w++: ++\{ )?+|\n  (?!\w++: .*\n   ))[-\w]++:| \}|\Z))*+"
)


@lru_cache(maxsize=256)
def read_field(key: str, text: str) -> str:
    """The text behind the colon of one of `READ_FIELDS`, in llc's layout. Raises `Malformed`."""
    if not _LLC_LAYOUT.fullmatch(text) or text.count("{") != text.count("}"):
        value = _yaml_value(text)
        is_name = key == "name" and value and isinstance(value, str)  # it may hold any character
        text = f" {quote(value)}" if is_name else _laid_out(value)
    is_list = text.startswith("\n  - {") or text.strip(" []") == ""
    if key in _LISTS and not is_list:
        raise Malformed(f"expected a list of mappings after '{key}'", "")
    if key in _FLAGS and unquote(text.strip()).lower() not in BOOLEANS:
        raise Malformed(f"expected true or false after '{key}'", text.strip())
    if key in _MAPPINGS and text:
        if is_list or text[0] != "\n":
            raise Malformed(f"expected a mapping after '{key}'", "")
        for name in re.findall(r"\n  ([^ :]+)", text):
            if name not in _MAPPINGS[key]:
                raise Malformed(f"unknown key '{name}'{suggest(name, _MAPPINGS[key])}", name)
        for name, register in re.findall(r"\n  (\w+Reg): +'?([^'\n]+)", text):
            _check_frame_register(name, register)
    return text


def _check_frame_register(key: str, text: str) -> None:
    if key in _FRAME_REGISTER_BITS and text != "$noreg":
        register, bits = physical_register(text), _FRAME_REGISTER_BITS[key]
        if (register.bank, register.bits) != (SGPR, bits):
            raise Malformed(f"expected a scalar register of {bits} bits after '{key}'", text)


def _yaml_value(text: str) -> Any:
    """Lists, dicts and strings."""
    import yaml

    source, loader, depth = f"field:{text}", getattr(yaml, "CBaseLoader", yaml.BaseLoader), 0
    try:
        for event in yaml.parse(source, loader):
            depth += isinstance(event, yaml.CollectionStartEvent)
            depth -= isinstance(event, yaml.CollectionEndEvent)
            if isinstance(event, yaml.AliasEvent):
                raise Malformed("YAML aliases are not supported", f"*{event.anchor}")
            if depth > limits.HEADER_NESTING:
                raise Malformed(f"nested past the limit of {limits.HEADER_NESTING} levels", "")
        document = yaml.load(source, loader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line if error.problem_mark else 0
        token = "".join(text.split("\n")[line : line + 1]).strip()
        raise Malformed(f"not valid YAML: {error.problem}", token) from None
    except (yaml.YAMLError, UnicodeError):
        raise Malformed("not valid YAML: a character is not allowed", "") from None
    if not isinstance(document, dict) or "field" not in document:
        raise Malformed("expected a space after the colon", "")
    return document["field"]


def _laid_out(value: Any, indent: str = "  ") -> str:
    """Lines for the two outer levels, and brackets below them."""
    if value in ("", {}) and indent == "  ":
        return ""
    if isinstance(value, dict) and len(indent) <= 4:
        deeper = indent + "  "
        return "".join(f"\n{indent}{_key(k)}:{_laid_out(v, deeper)}" for k, v in value.items())
    if isinstance(value, list) and value and indent == "  ":
        return "".join(f"\n  - {_inline(item)}" for item in value)
    return f" {_inline(value)}"


def _inline(value: Any) -> str:
    if isinstance(value, dict):
        return f"{{ {', '.join(f'{_key(k)}: {_inline(v)}' for k, v in value.items())} }}"
    if isinstance(value, list):
        return f"[ {', '.join(map(_inline, value))} ]"
    if not value.isprintable():
        raise Malformed("expected a value on one line, without control characters", "")
    return quote(value)


def _key(name: str) -> str:
    if not re.fullmatch(r"[-\w]+", name):
        raise Malformed("expected a key of letters, digits and hyphens", name)
    return name
