"""A module of LLVM IR, kept as text and looked into on demand.

The look-ups also serve the module at the top of a `.mir` file. That one may be written by hand and
no LLVM sees it first, so they take any spacing, and answer with a default what they cannot tell.
"""

from __future__ import annotations

import re
from contextlib import suppress
from typing import Final

from amdgpu_isel.ir import types
from amdgpu_isel.ir.address_spaces import CONSTANT, CONSTANT_32BIT, PRIVATE
from amdgpu_isel.ir.tokens import NAME, Attributes, Malformed, Tokens, split_list, unescape
from amdgpu_isel.ir.types import IRType
from amdgpu_isel.ir.values import Argument

KERNEL_CONVENTIONS: Final = ("amdgpu_kernel", "spir_kernel")
SHADER_CONVENTIONS: Final = tuple(
    f"amdgpu_{stage}" for stage in ("vs", "gs", "ps", "cs", "hs", "es", "ls")
)
CHAIN_CONVENTIONS: Final = ("amdgpu_cs_chain", "amdgpu_cs_chain_preserve")
_LINKAGES: Final = (
    *("private", "internal", "weak", "weak_odr", "linkonce", "linkonce_odr", "common"),
    *("available_externally", "extern_weak"),
)

CHIP_ATTRIBUTE: Final = r'"target-cpu"\s*=\s*"([^"\n]*)"'
# Each finds a name, and the text that defines it.
_GROUPS: Final = r"\n[ \t]*+attributes *+(#\d+) *= *\{(.*)\}"
_VARIABLES: Final = rf"\n *+@({NAME}) *= *(.*)"
_NAMED_TYPES: Final = rf"\n *+(%(?:{NAME})) *= *type (.*)"
_NODES: Final = r"\n *+(!\d+) = (?:distinct )?(!.*)"


def is_ir(text: str) -> bool:
    """Whether text with no file name is LLVM IR. MIR may hold some too, in a YAML document."""
    has_ir = re.search(r"(?m)^\ufeff?[ \t]*+(?:(?:define|declare|target)\s|@.*=)", text)
    return bool(has_ir) and not re.search(r"(?m)^\ufeff?---", text)


def calling_convention(words: Attributes | list[str]) -> str:
    """The one that a definition or a call names among its keywords."""
    named = (word for word in words if re.fullmatch(r"(amdgpu|spir)_\w+|\w*cc\d*", word))
    return next(named, "ccc")


class IRGlobal:
    """A global variable or function. `size` is None where its type has none that we can tell."""

    def __init__(self, words: list[str], address_space: int = 0) -> None:
        self.address_space = address_space
        self.linkage = next((word for word in words if word in _LINKAGES), "external")
        self.visibility = next((w for w in words if w in ("hidden", "protected")), "default")
        self.is_dso_local = (
            "dso_local" in words
            or self.linkage in ("private", "internal")
            or (self.visibility != "default" and self.linkage != "extern_weak")
        )
        self.is_thread_local = any(word.startswith("thread_local") for word in words)
        self.is_constant = False
        self.contents = ""  # a variable's type, and its initializer if it has one
        self.size: int | None = None
        self.alignment = 1
        self.absolute_address: int | None = None


class Signature:
    """A function's result and parameters. `result_attributes` hold all in front of the type."""

    def __init__(self, module: IRModule, head: str, parameters: list[str]) -> None:
        tokens = Tokens(module.named_type, head)
        self.result_attributes = tokens.keywords()
        while tokens.token[:1] == "!":  # a declaration has its metadata here
            tokens.take()
        self.result_attributes = self.result_attributes | tokens.keywords()
        self.result = tokens.type()
        self.is_variadic = parameters[-1:] == ["..."]
        self.parameters: list[tuple[IRType, Attributes, str]] = []
        for text in parameters[: len(parameters) - self.is_variadic]:
            tokens.start(text)
            self.parameters.append((tokens.type(), tokens.attributes(), tokens.token))

    def arguments(self) -> list[Argument]:
        return [Argument(ty, name, attributes) for ty, attributes, name in self.parameters]


class IRFunction(IRGlobal):
    """A function's calling convention, attributes and arguments. `line` is its first."""

    def __init__(self, module: IRModule, name: str, line: str, end_of_line: int) -> None:
        words = line.partition("@")[0].split()
        super().__init__(words)
        self.module, self.name, self.line = module, name, line
        self._end_of_line = end_of_line
        self.has_code = words[:1] == ["define"] and self.linkage != "available_externally"
        self.calling_convention = calling_convention(words)
        self.is_kernel = self.calling_convention in KERNEL_CONVENTIONS
        self.is_shader = self.calling_convention in SHADER_CONVENTIONS
        self.is_chained = self.calling_convention in CHAIN_CONVENTIONS
        self.is_graphics = self.is_shader and self.calling_convention != "amdgpu_cs"
        self.is_entry = self.is_kernel or self.is_shader
        opening = re.search(rf"@(?:{NAME})\s*\(", line)
        self._head = line[: opening.start()] if opening else ""
        # Each argument as spelled, such as `ptr addrspace(1) noalias %out`.
        self.arguments, self._tail = split_list(line, opening.end()) if opening else ([], "")
        # String attributes with their values, and keywords such as `strictfp` with none.
        self.attributes = _attributes(re.sub(r"#\d+", "", self._tail))
        for group in re.findall(r"#\d+", self._tail):
            self.attributes |= module.attribute_group(group)
        self._signature: Signature | None = None
        self._definitions: dict[str, str] | None = None

    @property
    def line_number(self) -> int:
        return self.module.text.count("\n", 0, self._end_of_line)

    def signature(self) -> Signature:
        """Raises `Malformed` unless LLVM printed it."""
        if self._signature is None:
            self._signature = Signature(self.module, self._head, self.arguments)
        return self._signature

    def with_attributes(self, attributes: str) -> str:
        """Its first line, with that text among the attributes."""
        before = re.match(r"(?: (?:local_)?unnamed_addr| addrspace\(\d+\))*", self._tail)
        place = len(self.line) - len(self._tail) + (before.end() if before else 0)
        return self.line[:place] + attributes + self.line[place:]

    def body_text(self) -> str:
        """What lies between its braces, from the end of the first line on."""
        text, start = self.module.text, self._end_of_line
        end = re.compile(r"\n *+}").search(text, start)
        return text[start : end.start() if end else start]

    def may_have_masked_branches(self) -> bool:
        """llc marks the uniform ones, but not under `optnone`, and puts masks on the others."""
        marked = re.search(r"\n *+br i1 .*\.uniform !", self.body_text())
        return marked is not None or "optnone" in self.attributes

    def metadata_integers(self, kind: str) -> list[int]:
        """The integers in the function's metadata of a kind such as `reqd_work_group_size`."""
        node = f"!{kind} " in self._tail and re.search(rf"!{re.escape(kind)} (!\d+)", self._tail)
        return self.module.integers(node[1]) if node else []

    def value(self, pointer_text: str) -> str | None:
        """The IR instruction behind a memory operand's `%ir.` pointer; None for an argument."""
        if self._definitions is None:
            self._definitions = dict(re.findall(rf"\n *+%({NAME}) = (.*)", self.body_text()))
        return self._definitions.get(pointer_text.removeprefix("%ir."))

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
            variable = self.module.global_value(pointer_text[1:])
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
    """`text` is its lines as they stand in a `.mir` file: indented, and each behind a newline."""

    def __init__(self, text: str = "", run_line: str = "") -> None:
        self.text = text
        self.run_line = run_line  # the file's first `# RUN:` comment, which may name a target
        self.is_as_given = False  # llc has not prepared it, so a branch may part the lanes
        self.is_halfway = False  # or only some of llc's passes have run
        self._matches: dict[str, list[str]] = {}
        self._tables: dict[str, dict[str, str]] = {}
        self._function_lines: dict[str, tuple[str, int]] | None = None
        self._functions: dict[str, IRFunction] = {}
        self._variables: dict[str, IRGlobal | None] = {}
        self._groups: dict[str, Attributes] = {}
        self._types: dict[str, IRType] = {}

    def copy(self) -> IRModule:
        """One that can be added to on its own, and starts with all that is known of this one."""
        twin = IRModule(self.text, self.run_line)
        twin._matches, twin._tables = self._matches, self._tables.copy()
        twin._function_lines, twin._functions = self._function_lines, self._functions
        return twin

    def _all(self, pattern: str) -> list[str]:
        if pattern not in self._matches:
            self._matches[pattern] = list(dict.fromkeys(re.findall(pattern, self.text)))
        return self._matches[pattern]

    def _table(self, pattern: str) -> dict[str, str]:
        if pattern not in self._tables:
            entries = re.findall(pattern, self.text)
            self._tables[pattern] = {unescape(name): text for name, text in entries}
        return self._tables[pattern]

    @property
    def document(self) -> str:
        return f"--- |{self.text}\n...\n" if self.text else ""

    @property
    def triple(self) -> str:
        return "".join(self._all(r'\n[ \t]*+target\s++triple\s*=\s*"([^"]*)"')[:1])

    @property
    def chips(self) -> set[str]:
        """Every `target-cpu` that an attribute names."""
        if CHIP_ATTRIBUTE not in self._matches:
            stated = re.finditer(CHIP_ATTRIBUTE, self.text)
            names = [found[1] for found in stated if not self._is_in_comment(found.start())]
            self._matches[CHIP_ATTRIBUTE] = list(dict.fromkeys(names))
        return set(self._matches[CHIP_ATTRIBUTE])

    def _is_in_comment(self, place: int) -> bool:
        line = self.text[self.text.rfind("\n", 0, place) + 1 : place]
        return ";" in re.sub(r'"[^"]*"', "", line)

    @property
    def runs_llc(self) -> bool:
        return "llc" in self.run_line.partition("|")[0]

    @property
    def target_flags(self) -> dict[str, str]:
        """The `cpu`, `attr` and `triple` that the RUN line gives."""
        command = self.run_line.partition("|")[0]
        return dict(re.findall(r"""-m(cpu|attr|triple)[= ]["']?([^\s"']+)""", command))

    @property
    def code_object_version(self) -> int:
        stated = self._all(r'!"amdhsa_code_object_version", i32 (\d{3})')
        return int(stated[0]) // 100 if stated else 6

    def sync_scope_number(self, scope: str) -> int:
        """LLVM has two scopes built in, and numbers the others as it meets them in the text."""
        met = self._all(r' syncscope\("([^"\n]*+)"\) (?:unord|monot|acq|release|seq_)')
        return list(dict.fromkeys(["singlethread", "", *met])).index(scope)

    def attribute_group(self, name: str) -> Attributes:
        """Those that a name such as `#0` stands for."""
        if name not in self._groups:
            self._groups[name] = _attributes(self._table(_GROUPS).get(name, ""))
        return self._groups[name]

    def _lines_of_functions(self) -> dict[str, tuple[str, int]]:
        if self._function_lines is None:
            lines = re.finditer(rf"\n[ \t]*+(de(?:fine|clare)\s[^@\n]*+@({NAME}).*)", self.text)
            self._function_lines = {unescape(line[2]): (line[1], line.end()) for line in lines}
        return self._function_lines

    def defines(self, name: str) -> bool:
        """Whether it has the function, if only as a declaration."""
        return name in self._lines_of_functions()

    def functions(self) -> list[IRFunction]:
        return [self.function(name) for name in self._lines_of_functions()]

    def function(self, name: str) -> IRFunction:
        if name not in self._functions:
            line, end = self._lines_of_functions().get(name, ("", 0))
            self._functions[name] = IRFunction(self, name, line, end)
        return self._functions[name]

    def variable_names(self) -> list[str]:
        """As operands spell them."""
        return self._all(rf"\n *+@({NAME}) *=")

    def global_value(self, spelled: str) -> IRGlobal | None:
        """The variable or function that a `Global` operand names."""
        name = unescape(spelled)
        if self.defines(name):
            return self.function(name)
        if name not in self._variables:
            self._variables[name] = self._variable(name)
        return self._variables[name]

    def _variable(self, name: str) -> IRGlobal | None:
        line = self._table(_VARIABLES).get(name, "")
        parts = re.match(r"(.*?)\b(global|constant|alias) (.*)", line)
        if not parts:
            return None
        space = re.search(r"addrspace\((\d{1,8})\)", parts[1])
        variable = IRGlobal(parts[1].split(), int(space[1]) if space else 0)
        variable.is_constant = parts[2] == "constant"
        typed, *rest = split_list(parts[3] + ")", 0)[0] or [""]
        variable.contents = typed
        variable.size, variable.alignment = self.layout(typed) or (None, 1)
        for attribute in rest:
            if aligned := re.fullmatch(r"align (\d{1,10})", attribute):
                variable.alignment = int(aligned[1])
            elif node := re.fullmatch(r"!absolute_symbol (!\d+)", attribute):
                bounds = self.integers(node[1])
                if len(bounds) == 2 and bounds[1] == bounds[0] + 1:
                    variable.absolute_address = bounds[0]
        return variable

    def declare_variable(self, name: str, type_text: str, space: int = 0) -> str:
        """Declare a global unless the module has it. Gives its name as an operand spells it."""
        spelled = name
        if not re.fullmatch(r"[A-Za-z_.$-][\w.$-]*", name, re.ASCII):
            escaped = re.sub(r'["\\\x00-\x1f]', lambda odd: f"\\{ord(odd[0]):02X}", name)
            spelled = f'"{escaped}"'
        if self.global_value(spelled) is None:
            where = f"addrspace({space}) " if space else ""
            self.text += f"\n  @{spelled} = external {where}global {type_text}"
            del self._tables[_VARIABLES], self._variables[unescape(spelled)]
        return spelled

    def node(self, name: str) -> str:
        """The text of a metadata node such as `!7`."""
        return self._table(_NODES).get(name, "")

    def integers(self, node: str) -> list[int]:
        """The integers in a metadata tuple such as `!7`: a range, or a work-group size."""
        return [int(n) for n in re.findall(r"i\d+ (-?\d{1,40})", self.node(node))]

    def strings(self, node: str) -> list[str]:
        """The strings in a metadata tuple such as `!7`."""
        return re.findall(r'!"([^"]*)"', self.node(node))

    def source_position(self, location: str) -> str:
        """The `file:line:column` of a debug location such as `!7`."""

        def field(node: str, name: str) -> str:
            found = re.search(rf'[( ]{name}: ("[^"]*"|!?\d+)', self.node(node))
            return unescape(found[1]) if found else ""

        file = field(field(field(location, "scope"), "file"), "filename")
        return ":".join(filter(None, (file, field(location, "line"), field(location, "column"))))

    def named_type(self, name: str, depth: int) -> IRType:
        if name not in self._types:
            if name not in self._table(_NAMED_TYPES):
                raise Malformed(f"the type {name} is never defined", name)
            made = Tokens(self.named_type, self._table(_NAMED_TYPES)[name]).type(depth)
            if made.kind == types.STRUCT:
                made.text = name
            self._types[name] = made
        return self._types[name]

    def type(self, text: str) -> IRType:
        """The type that `text` starts with. Raises `Malformed`."""
        return Tokens(self.named_type, text).type()

    def layout(self, text: str) -> tuple[int, int] | None:
        """The allocated size and the alignment, in bytes, of the type that `text` starts with."""
        with suppress(Malformed):
            if (ty := self.type(text)).kind != types.UNSIZED:
                return ty.size, ty.alignment
        return None


def _attributes(text: str) -> Attributes:
    pairs = re.findall(r'"([^"]*+)"(?:="([^"]*+)")?|(\w++)(?:\(([^()]*+)\))?', text)
    return {key or word: value or inside for key, value, word, inside in pairs}
