"""The YAML fields above a function's body.

They are kept as text and only looked into on request: libyaml alone would take about as long on
these files as llc's whole run.
"""

from __future__ import annotations

import re

from amdgpu_isel import limits

FIELDS = frozenset(
    """name alignment exposesReturnsTwice legalized regBankSelected selected failedISel
    tracksRegLiveness hasWinCFI noPhis isSSA noVRegs hasFakeUses callsEHReturn callsUnwindInit
    hasEHCatchret hasEHContTarget hasEHScopes hasEHFunclets isOutlined debugInstrRef
    failsVerification tracksDebugUserValues registers liveins calleeSavedRegisters frameInfo
    fixedStack stack entry_values callSites debugValueSubstitutions constants machineFunctionInfo
    jumpTable machineMetadataNodes calledGlobals body""".split()  # noqa: SIM905
)
MAPPINGS = ("frameInfo", "machineFunctionInfo")

_SCALAR = r"""'(?:[^'\n]|'')*+'|"(?:[^"\\\n]|\\.)*+\""""
_PAIR = re.compile(rf"([-\w]++) *+:\s*+({_SCALAR}|\[[^\]]*+\]|[^,}}\n#]*+)|([{{]|^ *+- )", re.M)
_VALUE = re.compile(rf" *+({_SCALAR}|(?:[^\s#]\S*+| ++(?=[^\s#]))*+)")


def unquote(value: str) -> str:
    if value.startswith("'"):
        return value[1:-1].replace("''", "'")
    if value.startswith('"'):
        return re.sub(r'\\(["\\])', r"\1", value[1:-1])
    return value


def quote(value: str) -> str:
    """`value` as a YAML scalar."""
    if re.fullmatch(r"\w[\w.$-]*", value, re.ASCII):
        return value
    return "'" + value.replace("'", "''") + "'"


def block_style(text: str) -> str:
    """The value of a mapping field written with braces, rewritten as indented lines."""
    import yaml

    depth = 0
    try:
        for event in yaml.parse("field:" + text, yaml.BaseLoader):
            depth += isinstance(event, yaml.CollectionStartEvent)
            depth -= isinstance(event, yaml.CollectionEndEvent)
            if depth > limits.HEADER_NESTING or isinstance(event, yaml.AliasEvent):
                raise ValueError(
                    f"no aliases, and at most {limits.HEADER_NESTING} levels, are read"
                )
        value = yaml.safe_load("field:" + text)["field"]
    except yaml.YAMLError as error:
        raise ValueError(f"not valid YAML: {getattr(error, 'problem', error)}") from None
    if not isinstance(value, dict):
        raise ValueError("expected a mapping")
    lines = yaml.safe_dump(value, sort_keys=False).splitlines() if value else []
    return "".join(f"\n  {line}" for line in lines) or " {}"


class Header:
    """Top-level fields in order, each with the text that follows its colon.

    Nested values are named by a dotted path, as in `get("machineFunctionInfo.mode.ieee")`.
    """

    __slots__ = ("fields",)

    def __init__(self, fields: dict[str, str]) -> None:
        self.fields = fields

    @staticmethod
    def for_new_function(name: str) -> Header:
        header = Header({})
        header.set("name", name)
        return header

    def copy(self) -> Header:
        return Header(self.fields.copy())

    def get(self, path: str, default: str = "") -> str:
        field, *keys = path.split(".")
        text = self.fields.get(field, "")
        start, _, missing, _ = _descend(text, keys)
        value = None if missing else _VALUE.match(text, start)
        return unquote(value[1]) if value and value[1] else default

    def flag(self, path: str, default: bool = False) -> bool:
        value = self.get(path).lower()
        return value in ("true", "yes", "on", "y") if value else default

    def number(self, path: str, default: int = 0) -> int:
        value = self.get(path)
        return (
            int(value, 0) if re.fullmatch(r"0|[1-9][0-9]{0,18}|0x[0-9a-fA-F]+", value) else default
        )

    def has(self, path: str) -> bool:
        field, *keys = path.split(".")
        return field in self.fields and not _descend(self.fields[field], keys)[2]

    def set(self, path: str, value: str | int) -> None:
        field, *keys = path.split(".")
        spelled = quote(value) if isinstance(value, str) else str(value).lower()
        padded = " " * max(1, 16 - len(path.rpartition(".")[2])) + spelled
        text = self.fields.get(field, "")
        start, end, missing, indent = _descend(text, keys)
        if missing:
            if text[start:end].strip() == "{}":
                text, end = text[:start] + text[end:], start
            lines = (f"\n{indent}{'  ' * depth}{key}:" for depth, key in enumerate(missing))
            start, padded = end, "".join(lines) + padded
        self.fields[field] = text[:start] + padded + text[end:]

    def raise_max_alignment(self, alignment: int) -> None:
        if alignment > self.number("frameInfo.maxAlignment", 1):
            self.set("frameInfo.maxAlignment", alignment)

    def entries(self, field: str) -> list[dict[str, str]]:
        """The items of a list field such as `stack`, with their values as spelled."""
        items: list[dict[str, str]] = []
        text = self.fields.get(field, "")
        if "#" in text:
            text = re.sub(r"(?m)(^| )#[^'\n]*$|^ *#.*", "", text)
        for key, value, opener in _PAIR.findall(text):
            if opener:
                if not items or items[-1]:
                    items.append({})
            elif items:
                items[-1][key] = value.strip()
        return items

    def set_entries(self, field: str, items: list[dict[str, str]]) -> None:
        self.fields[field] = entries_text(items)


def entries_text(items: list[dict[str, str]]) -> str:
    pairs = (", ".join(f"{key}: {value}" for key, value in item.items()) for item in items)
    return "".join(f"\n  - {{ {text} }}" for text in pairs) or " []"


def _descend(text: str, keys: list[str]) -> tuple[int, int, list[str], str]:
    """Follow `keys` into indented mappings.

    Gives the span of the last value reached, the keys not found, and the indent they would have.
    """
    start, end, indent = 0, len(text), ""
    for depth, key in enumerate(keys):
        child = re.compile(r"\n( +)[^\s#]").search(text, start, end)
        indent = child[1] if child else indent + "  "
        found = text.find(f"\n{indent}{key}:", start, end)
        if found < 0:
            found = text.find(f"\n{indent}{key} ", start, end)
        colon = text.find(":", found, end)
        if found < 0 or colon < 0:
            return start, end, keys[depth:], indent
        start = colon + 1
        sibling = re.compile(rf"\n {{0,{len(indent)}}}[^\s#]").search(text, start, end)
        end = sibling.start() if sibling else end
    return start, end, [], indent
