"""The few facts that passes take from the LLVM IR at the top of a `.mir` file, read lazily."""

from __future__ import annotations

import re
from functools import cached_property

from amdgpu_isel import limits
from amdgpu_isel.mir.types import CONSTANT, CONSTANT_32BIT, PRIVATE, pointer

_NAME = r'[-\w.$]++|"[^"\n]*+"'
KERNEL_CONVENTIONS = ("amdgpu_kernel", "spir_kernel")
SHADER_CONVENTIONS = tuple(
    f"amdgpu_{stage}" for stage in ("vs", "gs", "ps", "cs", "hs", "es", "ls")
)
_LINKAGES = ("private", "internal", "weak", "weak_odr", "linkonce", "linkonce_odr", "common")
_FLOAT_BYTES = {"half": 2, "bfloat": 2, "float": 4, "double": 8, "fp128": 16}


def _unescape(name: str) -> str:
    if not name.startswith('"'):
        return name
    escape = re.compile(rb"\\([0-9A-Fa-f]{2}|\\)")
    raw = escape.sub(
        lambda e: e[1] if e[1] == b"\\" else bytes([int(e[1], 16)]), name[1:-1].encode()
    )
    return raw.decode(errors="replace")


class IRGlobal:
    """A global variable or function. `size` is None where its type has none that we can tell."""

    def __init__(self, words: list[str], address_space: int = 0) -> None:
        self.address_space = address_space
        self.linkage = next((word for word in words if word in _LINKAGES), "external")
        self.visibility = next((w for w in words if w in ("hidden", "protected")), "default")
        self.is_dso_local = (
            "dso_local" in words
            or self.linkage in ("private", "internal")
            or (self.visibility != "default" and "extern_weak" not in words)
        )
        self.size: int | None = None
        self.alignment = 1
        self.absolute_address: int | None = None


class IRFunction(IRGlobal):
    """A function's calling convention, attributes and arguments."""

    def __init__(self, module: IRModule, line: str = "", start: int = 0) -> None:
        words = line.partition("@")[0].split()
        super().__init__(words)
        self._module, self._line, self._start = module, line, start
        conventions = (word for word in words if word.startswith(("amdgpu_", "spir_", "fastcc")))
        self.calling_convention = next(conventions, "ccc")
        self.is_kernel = self.calling_convention in KERNEL_CONVENTIONS
        self.is_shader = self.calling_convention in SHADER_CONVENTIONS
        self.is_graphics = self.is_shader and self.calling_convention != "amdgpu_cs"
        self.is_entry = self.is_kernel or self.is_shader

    @cached_property
    def _signature(self) -> tuple[list[str], str]:
        """The text of each argument, and what follows the list."""
        opening = re.search(rf"@(?:{_NAME})\s*\(", self._line)
        return split_list(self._line, opening.end()) if opening else ([], "")

    @property
    def arguments(self) -> list[str]:
        """Each argument as spelled, such as `ptr addrspace(1) noalias %out`."""
        return self._signature[0]

    @cached_property
    def attributes(self) -> dict[str, str]:
        """String attributes with their values, and keywords such as `strictfp` with none."""
        groups = self._module.attribute_groups
        text = re.sub(r"#(\d+)", lambda group: groups.get(group[1], ""), self._signature[1])
        pairs = re.findall(r'"([^"]*)"(?:="([^"]*)")?|(\w+)', text)
        return {key or word: value for key, value, word in pairs}

    def metadata_integers(self, kind: str) -> list[int]:
        """The integers in the function's metadata of a kind such as `reqd_work_group_size`."""
        node = re.search(rf"!{re.escape(kind)} (!\d+)", self._signature[1])
        return self._module.integers(node[1]) if node else []

    @cached_property
    def _values(self) -> dict[str, str]:
        """The instruction that defines each local value."""
        text = self._module.text
        end = re.compile(r"\n *+}").search(text, self._start)
        body = text[self._start : end.start() if end else self._start]
        return dict(re.findall(rf"\n *+%({_NAME}) = (.*)", body))

    def value(self, pointer_text: str) -> str | None:
        """The IR instruction behind a memory operand's `%ir.` pointer; None for an argument."""
        return self._values.get(pointer_text.removeprefix("%ir."))

    def is_uniform_pointer(self, pointer_text: str) -> bool:
        """Whether a memory operand's pointer is known to be the same in every lane."""
        if not pointer_text.startswith("%ir."):
            return pointer_text.startswith(
                ("@", "`", "constant-pool", "got", "jump-table", "stack")
            )
        if (instruction := self.value(pointer_text)) is not None:
            return "!amdgpu.uniform" in instruction
        argument = self._argument(pointer_text)
        in_sgpr = " inreg " in argument or (self.is_shader and " byval" in argument)
        return self.is_kernel or in_sgpr or f"addrspace({CONSTANT_32BIT})" in argument

    def address_space_of(self, pointer_text: str) -> int:
        """The address space that a memory operand's pointer implies when it states none."""
        if pointer_text.startswith("@"):
            variable = self._module.global_value(pointer_text[1:])
            return variable.address_space if variable else 0
        if pointer_text.startswith("custom "):
            return 0
        if not pointer_text.startswith(("%ir.", "`")):
            return PRIVATE if pointer_text == "stack" else CONSTANT
        text = self._argument(pointer_text) or self.value(pointer_text) or pointer_text
        if text.startswith("alloca"):
            return PRIVATE
        # A cast names its result last; everything else that makes a pointer names it first.
        found = re.search(r"\bptr\b(?: addrspace\((\d{1,8})\))?", text.rpartition(" to ")[2])
        return int(found[1] or 0) if found else 0

    def _argument(self, pointer_text: str) -> str:
        local = " %" + pointer_text.removeprefix("%ir.")
        return next((text for text in self.arguments if text.endswith(local)), "")


class IRModule:
    """The embedded module. `text` is its lines as they stand in the file, indented."""

    def __init__(self, text: str = "", run_line: str = "") -> None:
        self.text = text
        self.run_line = run_line  # the file's first `# RUN:` comment, which may name a target
        self._functions: dict[str, IRFunction] = {}
        self._variables: dict[str, IRGlobal | None] = {}
        self._layouts: dict[str, tuple[int, int] | None] = {}

    @property
    def document(self) -> str:
        return f"--- |{self.text}\n...\n" if self.text else ""

    @cached_property
    def triple(self) -> str:
        found = re.search(r'\n[ \t]*+target ++triple *= *"([^"]*)"', self.text)
        return found[1] if found else ""

    @cached_property
    def chips(self) -> set[str]:
        """Every `target-cpu` that an attribute names."""
        return set(re.findall(r'"target-cpu"="([^"]*)"', self.text))

    @cached_property
    def code_object_version(self) -> int:
        found = re.search(r'!"amdhsa_code_object_version", i32 (\d{3})', self.text)
        return int(found[1]) // 100 if found else 6

    @cached_property
    def attribute_groups(self) -> dict[str, str]:
        return dict(re.findall(r"\n[ \t]*+attributes *+#(\d+) *= *\{(.*)\}", self.text))

    @cached_property
    def _function_lines(self) -> dict[str, tuple[str, int]]:
        lines = re.finditer(rf"\n[ \t]*+(de(?:fine|clare)\s[^@\n]*+@({_NAME}).*)", self.text)
        return {_unescape(line[2]): (line[1], line.end()) for line in lines}

    @cached_property
    def _variable_lines(self) -> dict[str, str]:
        lines = re.findall(rf"\n *+@({_NAME}) *= *(.*)", self.text)
        return {_unescape(name): rest for name, rest in lines}

    def defines(self, name: str) -> bool:
        return name in self._function_lines

    def function(self, name: str) -> IRFunction:
        if name not in self._functions:
            self._functions[name] = IRFunction(self, *self._function_lines.get(name, ("", 0)))
        return self._functions[name]

    def global_value(self, spelled: str) -> IRGlobal | None:
        """The variable or function that a `Global` operand names."""
        name = _unescape(spelled)
        if name in self._function_lines:
            return self.function(name)
        if name not in self._variables:
            self._variables[name] = self._variable(name)
        return self._variables[name]

    def _variable(self, name: str) -> IRGlobal | None:
        parts = re.match(
            r"(.*?)\b(?:global|constant|alias) (.*)", self._variable_lines.get(name, "")
        )
        if not parts:
            return None
        space = re.search(r"addrspace\((\d{1,8})\)", parts[1])
        variable = IRGlobal(parts[1].split(), int(space[1]) if space else 0)
        typed, *rest = split_list(parts[2] + ")", 0)[0] or [""]
        variable.size, variable.alignment = self.layout(typed) or (None, 1)
        for attribute in rest:
            if aligned := re.fullmatch(r"align (\d{1,10})", attribute):
                variable.alignment = int(aligned[1])
            elif node := re.fullmatch(r"!absolute_symbol (!\d+)", attribute):
                bounds = self.integers(node[1])
                if len(bounds) == 2 and bounds[1] == bounds[0] + 1:
                    variable.absolute_address = bounds[0]
        return variable

    def copy(self) -> IRModule:
        """One that can be added to on its own, and starts with all that is known of this one."""
        twin = IRModule()
        vars(twin).update(vars(self), _variables={})
        return twin

    def declare_variable(self, name: str, type_text: str) -> str:
        """Declare a global unless the module has it. Gives its name as an operand spells it."""
        spelled = name if re.fullmatch(r"[A-Za-z_.$-][\w.$-]*", name, re.ASCII) else f'"{name}"'
        if self.global_value(spelled) is None:
            self.text += f"\n  @{spelled} = external global {type_text}"
            del self._variable_lines, self._variables[_unescape(spelled)]
        return spelled

    @cached_property
    def _metadata(self) -> dict[str, str]:
        return dict(re.findall(r"\n *+(!\d+) = (?:distinct )?!\{(.*)\}", self.text))

    def integers(self, node: str) -> list[int]:
        """The integers in a metadata tuple such as `!7`: a range, or a work-group size."""
        return [int(n) for n in re.findall(r"i\d+ (-?\d{1,40})", self._metadata.get(node, ""))]

    def strings(self, node: str) -> list[str]:
        """The strings in a metadata tuple such as `!7`."""
        return re.findall(r'!"([^"]*)"', self._metadata.get(node, ""))

    @cached_property
    def _named_types(self) -> dict[str, str]:
        return dict(re.findall(rf"\n *+(%(?:{_NAME})) *= *type (.*)", self.text))

    def layout(self, text: str, depth: int = 0) -> tuple[int, int] | None:
        """The allocated size and the alignment, in bytes, of the type that `text` starts with."""
        if depth > limits.IR_TYPE_NESTING:
            return None
        if found := re.match(r"([<\[])(\d{1,19}) x ", text):
            element = self.layout(text[found.end() :], depth + 1)
            if element is None:
                return None
            size = element[0] * int(found[2])
            return (size, element[1]) if found[1] == "[" else _naturally_aligned(size)
        if text.startswith(("{", "<{")):
            is_packed = text[0] == "<"
            size, alignment = 0, 1
            for member in split_list(text, 1 + is_packed)[0]:
                if (field := self.layout(member, depth + 1)) is None:
                    return None
                step = 1 if is_packed else field[1]
                size, alignment = size + -size % step + field[0], max(alignment, step)
            return size + -size % alignment, alignment
        if found := re.match(rf"%(?:{_NAME})", text):
            if (name := found[0]) not in self._layouts:
                self._layouts[name] = self.layout(self._named_types.get(name, ""), depth + 1)
            return self._layouts[name]
        if found := re.match(r"ptr\b(?: addrspace\((\d{1,8})\))?", text):
            return _naturally_aligned(pointer(int(found[1] or 0)).bytes)
        if found := re.match(r"i(\d{1,8})\b", text):
            size = (int(found[1]) + 7) // 8
            return (size + -size % 8, 8) if size > 8 else _naturally_aligned(size)
        size = _FLOAT_BYTES.get(re.split(r"\W", text, maxsplit=1)[0], 0)
        return (size, size) if size else None


def _naturally_aligned(size: int) -> tuple[int, int]:
    rounded = 1 << max(size - 1, 0).bit_length()
    return rounded, rounded


def split_list(text: str, start: int) -> tuple[list[str], str]:
    """The comma-separated items from `start` to the bracket that closes them, and the rest."""
    items, depth = [], 0
    for mark in re.compile(r'"[^"]*+"|[][(){}<>,]').finditer(text, start):
        if mark[0] in "([{<":
            depth += 1
        elif depth and mark[0] in ")]}>":
            depth -= 1
        elif not depth and mark[0] in ",)]}>":
            items.append(text[start : mark.start()].strip())
            start = mark.end()
            if mark[0] != ",":
                break
    return [item for item in items if item], text[start:]
