"""Writes small functions as expressions, such as `add.nsw(a, zext[s32](b8))`.

`a` to `d` are inputs of the case's type, and `a16` or `av2s16` of the type named; `p` and `q` are
booleans, and `ptr` is a global pointer. Brackets give a result's type. A number takes the type
that its place demands, or is written `s64(5)`. `X{add,sub}` repeats a case, `X` standing for each.
"""

import re
from itertools import product

from amdgpu_isel.mir import Builder, Function, MemOperand, VReg, flags, intrinsic, phys_reg, types
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.instr import implicit_use
from amdgpu_isel.mir.opcode import OPCODES, opcode
from amdgpu_isel.mir.operands import ShuffleMask, float_predicate, int_predicate
from amdgpu_isel.mir.registers import SGPR, VCC

_SHORT_NAMES = {
    "undef": "implicit_def",
    "build": "build_vector",
    "build_trunc": "build_vector_trunc",
    "concat": "concat_vectors",
    "merge": "merge_values",
    "extract": "extract_vector_elt",
    "insert": "insert_vector_elt",
}


def expanded(text):
    choices = dict(re.findall(r"\b([A-Z])\{(.*?)\}", text))
    text = re.sub(r"\{.*?\}", "", text)
    for picks in product(*(options.split(",") for options in choices.values())):
        chosen = dict(zip(choices, picks, strict=True))
        yield re.sub(r"\b[A-Z]\b", lambda name: chosen[name[0]], text)  # noqa: B023


def function_of(text, ty=types.s8, bank=None, name="f"):
    function = Function(name)
    scope = _Scope(Builder(function, bank), ty)
    results = eval(text, {"__builtins__": {}}, scope)
    results = results if isinstance(results, tuple | list) else [results]
    scope.builder.emit(opcode("S_ENDPGM"), [], [0], implicit=tuple(map(implicit_use, results)))
    return function


def _type_named(name):
    lanes, element = re.fullmatch(r"(?:v(\d+))?([sp]?\d+)", name).groups()
    return types.vector(
        int(lanes or 1), types.parse_type(element if element[0] > "9" else f"s{element}")
    )


class _Scope(dict):
    def __init__(self, builder, ty):
        super().__init__(nan=float("nan"), mask=lambda *lanes: ShuffleMask(lanes))
        self.builder = builder
        self.type = ty
        self.next_input = 0

    def __missing__(self, name):
        if re.fullmatch(r"(v\d+)?[sp]\d+", name):
            return _TypeName(self, _type_named(name))
        if found := re.fullmatch(r"[a-d]((?:v\d+s)?\d+)?", name):
            ty = _type_named(found[1]) if found[1] else self.type
        elif name == "uniform_ptr":
            self.builder.block.live_ins.append(pair := phys_reg("sgpr0_sgpr1"))
            return self.builder.copy(self.builder.function.new_register(types.p1, SGPR), pair)
        elif not (ty := {"p": types.s1, "q": types.s1, "ptr": types.p1}.get(name)):
            return _Operation(self, name.rstrip("_"))
        self[name] = self.input(ty)
        return self[name]

    def input(self, ty):
        builder, first, count = self.builder, self.next_input, -(-ty.bits // 32)
        self.next_input += count
        register = phys_reg("_".join(f"vgpr{first + n}" for n in range(count)))
        builder.block.live_ins.append(register)
        if ty.bits == 32 * count:
            return builder.copy(ty, register)
        whole = builder.copy(types.scalar(32 * count), register)
        bits = builder.build(op.G_TRUNC, types.scalar(ty.bits), whole)
        return builder.cast(ty, bits) if ty.is_vector else bits

    def value(self, term, ty):
        if isinstance(term, float):
            return self.builder.float_constant(ty, term)
        return self.builder.constant(ty, term) if isinstance(term, int) else term


class _TypeName:
    def __init__(self, scope, ty):
        self.scope, self.type = scope, ty

    def __call__(self, number):
        return self.scope.value(number, self.type)


class _Operation:
    def __init__(self, scope, name):
        self.scope, self.name = scope, name
        self.flags, self.type = 0, None

    def __getattr__(self, flag):
        self.flags |= flags.INSTRUCTION_FLAGS[flag]
        return self

    def __getitem__(self, name):
        self.type = name.type
        return self

    def __call__(self, *terms):
        builder = self.scope.builder
        if self.name == "unmerge":
            return builder.unmerge(self.type, *terms)
        if self.name == "store":
            builder.store(*terms)
            return terms[1]
        if self.name in ("load", "zextload", "sextload"):
            access = MemOperand(
                True, False, terms[1].type if terms[1:] else self.type, types.GLOBAL
            )
            return builder.load(self.type, terms[0], access, OPCODES[f"G_{self.name.upper()}"])
        return self._emit(list(terms))

    def _emit(self, terms):
        name = _SHORT_NAMES.get(self.name, self.name).upper()
        known = (OPCODES.get(prefix + name) for prefix in ("G_", "G_AMDGPU_", ""))
        code = next(filter(None, known), None) or intrinsic(
            f"llvm.amdgcn.{self.name}".replace("_", ".")
        )
        kinds = ["1"] * len(terms) if code.is_variadic else code.use_kinds
        found = {kind: t.type for kind, t in zip(kinds, terms, strict=True) if type(t) is VReg}
        usual = found.get("0") or found.get("1" if code.is_variadic else "") or self.scope.type
        found["0"] = self.type or (types.s1 if name.endswith("CMP") else usual)
        if name == "PTR_ADD":
            found.setdefault("1", types.s64)
        for index, kind in enumerate(kinds):
            if kind.endswith("pred"):
                terms[index] = (int_predicate if kind[0] == "i" else float_predicate)(terms[index])
            elif kind.isdigit():
                is_flag = name == "SELECT" or name[1:] in ("ADDE", "SUBE")
                free = types.s1 if is_flag else types.s32 if "ELT" in name else usual
                terms[index] = self.scope.value(terms[index], found.get(kind, free))
        results = [found["0"], types.s1][: len(code.def_kinds) or 1]
        defs = self.scope.builder.emit(code, results, terms, self.flags).defs
        for result in defs:
            if result.bank and result.type is types.s1:
                result.bank = VCC
        return defs if len(defs) > 1 else defs[0]
