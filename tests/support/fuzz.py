"""A seeded mutation fuzzer for MIR. `fuzz_commands.py` runs it at length.

Every input must end in a result or in an `amdgpu_isel.Error`. That must not be an internal error,
and a result must pass the reader and the verifier.
"""

import random
import re
import traceback
from collections import defaultdict
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import amdgpu_isel
from amdgpu_isel import pipeline
from amdgpu_isel.check import verify
from amdgpu_isel.targets.choice import function_subtarget

ROOT = Path(__file__).parents[2]
OWN_SEEDS = (ROOT / "tests", ROOT / "examples")
OUTCOMES = ("result", "refused by the reader", "refused by a pass")

CHIPS = ("tahiti", "hawaii", "fiji", "gfx900", "gfx90a", "gfx950")
CHIPS += ("gfx1010", "gfx1100", "gfx1200", "gfx1250")
LONGEST_SEED = 30  # lines of body

TOKEN = re.compile(
    r"(?P<type><\d+ x [sp]\d+>|\b[sp]\d+\b)|(?P<block>%bb\.\d+)|(?P<register>%\w+(?![\w.]))"
    r"|(?P<physical>\$\w+)|(?P<intrinsic>@llvm[\w.]+)|(?P<opcode>\b[A-Z][A-Z0-9]*_\w+|COPY|PHI)"
    r"|(?P<bank>(?<=:)\w+)|(?P<number>-?\b\d+\b)|(?P<word>[A-Za-z][\w-]*)|(?P<mark>[^\w\s])"
)
KIND_WEIGHTS = {"mark": 1, "word": 1, "type": 6}
EDGE_BITS = (0, 2, 3, 4, 5, 6, 8, 12, 16, 24, 31, 32, 63, 64)
EDGE_NUMBERS = [edge for bits in EDGE_BITS for edge in (2**bits - 1, 2**bits, -(2**bits))]
ODD_TYPES = ("s0", "s1", "s2", "s7", "s24", "s33", "s65", "s288", "p7", "p8", "p999", "<2 x s1>",
             "<3 x s7>", "<5 x s16>", "<2 x p3>", "<3 x p1>", "<2 x s128>")  # fmt: skip
BANKS = (*("sgpr", "vgpr") * 4, "agpr", "vcc", "sreg_32", "sreg_64", "sreg_64_xexec", "vgpr_32",
         "vreg_64", "agpr_32", "av_32", "sgpr_128")  # fmt: skip
NOISE = (*"\0\t\r\n\"'`#;:,=()[]{}<>%$@!&*|-.\\ é²\u2028", "::", "/*", "---", "...", "9" * 5000)
HEADER_LINES = (
    *("legalized: true", "regBankSelected: true", "selected: true", "failedISel: true"),
    *("tracksRegLiveness: true", "isSSA: false", "frameInfo: {hasCalls: true, maxAlignment: 4}"),
    "stack:\n  - { id: 0, size: 4, alignment: 4 }",
    "registers:\n  - { id: 0, class: vgpr_32 }",
    "liveins:\n  - { reg: '$sgpr0', virtual-reg: '%0' }",
    "machineFunctionInfo:\n  isEntryFunction: true\n  ldsSize: 16\n  mode:\n    ieee: false",
    "machineFunctionInfo:\n  scratchRSrcReg: '$sgpr0_sgpr1_sgpr2_sgpr3'\n"
    "  stackPtrOffsetReg: '$sgpr32'\n  argumentInfo:\n    workItemIDX: { reg: '$vgpr0' }",
)


class Seed(NamedTuple):
    text: str
    chips: tuple[str, ...]
    first_pass: str  # empty for those that the header calls for


def seeds_in(places):
    paths = (path for place in map(Path, places) for path in (place, *place.rglob("*.mir")))
    return [seed for path in sorted(paths) if path.is_file() for seed in _seeds_of(path)]


def _seeds_of(path):
    """Each short function, and each instruction of a straight one with all that it depends on."""
    text = path.read_text()
    chips = tuple(sorted(set(re.findall(r"-mcpu=(gfx\w+|[a-fh-z]\w+)", text)))) or CHIPS
    first_pass = path.parent.name if path.parent.name in pipeline.PASSES else ""
    documents = re.split(r"^(?=---)", re.sub(r"(?m)^\s*[#;].*\n", "", text), flags=re.M)
    module = "".join(document for document in documents if document.startswith("--- |"))
    module = module if len(module) < 2000 else ""
    for document in documents:
        head, bar, body = document.removesuffix("...\n").partition("\nbody:")
        lines = [line for line in body.splitlines()[1:] if line.strip(" .")]
        bodies = [lines] if len(lines) <= LONGEST_SEED else []
        if body.count("bb.") == 1 and len(lines) > 10:
            bodies = [[lines[0], *part] for part in _slices(lines[1:]) if 1 < len(part) < 10]
        for lines in bodies if bar else ():
            yield Seed("\n".join([module + head, "body: |", *lines, "...\n"]), chips, first_pass)


def _slices(lines):
    needs = {}  # for each register, the numbers of the lines that compute it
    for number, line in enumerate(lines):
        results, _, sources = line.rpartition(" = ")
        needed = {number}.union(*(needs.get(name, ()) for name in re.findall(r"%\w+", sources)))
        defined = re.findall(r"%\w+", results)
        needs |= dict.fromkeys(defined, needed)
        reader = [f"    S_ENDPGM 0, implicit {name}" for name in defined[:1]]
        if "COPY" not in line and "ENDPGM" not in line:
            yield [*(lines[index] for index in sorted(needed)), *reader]


class Mutator:
    """Mostly swaps a token for another of its kind, so that many mutants get past the reader."""

    def __init__(self, seeds):
        self.seeds = seeds
        lines = sorted({line for seed in seeds for line in seed.text.splitlines()})
        self.lines = lines
        words = defaultdict(set, number=set(map(str, EDGE_NUMBERS)), type=set(ODD_TYPES))
        for token in TOKEN.finditer("\n".join(lines)):
            words[token.lastgroup].add(token[0])
        self.words = {kind: sorted(found) for kind, found in words.items()}
        self.edits = [*[self.swap_token] * 6, *[self.swap_everywhere] * 3, *[self.edit_lines] * 2]
        self.edits += [self.edit_operands, self.add_noise, self.add_header_line]
        self.edits += [self.change_bank] * 3 + [self.swap_opcode] * 2
        self.opcodes = defaultdict(list)  # by the numbers of results and sources
        for arity, name in sorted({found for line in lines if (found := _arity_and_opcode(line))}):
            self.opcodes[arity].append(name)

    def case(self, number):
        """The text, chip and passes of input `number`."""
        self.random = dice = random.Random(number)
        text, chips, first_pass = dice.choice(self.seeds)
        for _ in range(dice.choice((0, 1, 1, 1, 1, 1, 1, 2, 2, 2, 2, 4, 4))):
            text = dice.choice(self.edits)(text)
        chip = dice.choice(chips if dice.random() < 0.8 else CHIPS)
        roll = dice.random()
        name = dice.choice(pipeline.PASSES) if roll < 0.1 else first_pass if roll < 0.75 else ""
        if "regBankSelected: true" in text and name not in pipeline.PASSES[-3:]:
            name = ""  # an earlier pass would make registers without a bank, as llc's does
        return text, chip, [name] if name else None

    def _token_and_substitute(self, text):
        is_in_body = self.random.random() < 0.9
        tokens = _tokens(text, text.find("bb.") + 5 if is_in_body else 0)
        kind = self.random.choices([*tokens], [KIND_WEIGHTS.get(kind, 3) for kind in tokens])[0]
        is_local = self.random.random() < (0.9 if kind in ("register", "block") else 0.25)
        pool = [token[0] for token in tokens[kind]] if is_local else self.words[kind]
        return self.random.choice(tokens[kind]), self.random.choice(pool)

    def swap_token(self, text):
        token, substitute = self._token_and_substitute(text)
        return text[: token.start()] + substitute + text[token.end() :]

    def swap_everywhere(self, text):
        token, substitute = self._token_and_substitute(text)
        if token.lastgroup == "type":  # a physical register would no longer have the right size
            text = re.sub(rf"({re.escape(token[0])}\) = )COPY \$\w+", r"\1G_IMPLICIT_DEF", text)
            text = re.sub(r"\$\w+ = COPY", "S_NOP 0, implicit", text)
        return text.replace(token[0], substitute)

    def change_bank(self, text):
        """One definition gets another bank or class."""
        names = re.findall(r"(%\w+):\w+\([^=\n]* = ", text)
        name = self.random.choice(names or ["%0"])
        return re.sub(rf"{name}:\w+", f"{name}:{self.random.choice(BANKS)}", text)

    def swap_opcode(self, text):
        """An opcode or intrinsic gives way to one that takes as many operands."""
        lines = [line for line in text.split("\n") if _arity_and_opcode(line)]
        if not lines:
            return text
        line = self.random.choice(lines)
        arity, name = _arity_and_opcode(line)
        substitute = self.random.choice(self.opcodes.get(arity, [name]))
        return text.replace(line, line.replace(name, substitute))

    def edit_lines(self, text):
        return "\n".join(self._edited(text.split("\n"), self.random.choice(self.lines)))

    def edit_operands(self, text):
        lines = text.split("\n")
        number = self.random.choice([n for n, line in enumerate(lines) if ", " in line] or [0])
        foreign = self.random.choice(self.random.choice(self.lines).split(", "))
        lines[number] = ", ".join(self._edited(lines[number].split(", "), foreign))
        return "\n".join(lines)

    def _edited(self, items, foreign):
        """`items` with one dropped, moved or repeated, or with a `foreign` one among them."""
        here, there = self.random.randrange(len(items)), self.random.randrange(len(items)) + 1
        edit = self.random.choice(("drop", "move", "repeat", "insert"))
        item = items.pop(here) if edit in ("drop", "move") else items[here]
        if edit != "drop":
            items.insert(there, foreign if edit == "insert" else item)
        return items

    def add_noise(self, text):
        at = self.random.randrange(len(text) + 1)
        removed = self.random.choice((0, 0, 1, 3, len(text) - at))
        return text[:at] + self.random.choice((*NOISE, "")) + text[at + removed :] + "\n..."

    def add_header_line(self, text):
        line = self.random.choice(HEADER_LINES)
        return text.replace(line, "") if line in text else text.replace("body:", f"{line}\nbody:")


def _arity_and_opcode(line):
    found = re.search(r"\bG_\w+( intrinsic\(.*?\))?", line)
    if not found:
        return None
    sources, has_memory, _ = line[found.end() :].partition("::")
    return (line[: found.start()].count("%"), sources.count("%"), has_memory), found[0]


@lru_cache(maxsize=1 << 14)
def _tokens(text, start):
    tokens = defaultdict(list)
    for token in TOKEN.finditer(text + " ,", min(start, len(text))):
        tokens[token.lastgroup].append(token)
    return tokens


def outcome(text, chip, passes):
    """One of `OUTCOMES`, or else the kind of fault; and the details."""
    try:
        return _outcome(text, chip, passes)
    except Exception as error:
        return f"traceback: {place_of(error)}", traceback.format_exc(-4)


def _outcome(text, chip, passes):
    target, options = amdgpu_isel.subtarget(chip), amdgpu_isel.Options(batch=False)
    try:
        module = amdgpu_isel.parse(text)
    except amdgpu_isel.Error as error:
        return "refused by the reader", str(error)
    try:
        for function in module:
            pipeline.run(function, target, options, passes)
    except amdgpu_isel.Error as error:
        if cause := error.__cause__:
            details = "".join(traceback.format_exception(cause, limit=-4))
            return f"internal error: {place_of(cause)}", f"{error}\n{details}"
        if pipeline.INTERNAL_ERROR in str(error):
            reason = str(error).rpartition(", and ")[2]
            return f"internal error: {gist(reason)}", f"{error}\n{module}"
        return "refused by a pass", str(error)
    return judged(str(module), target)


def judged(output, target):
    error = _invalidity(output, target)
    if error is None:
        return "result", output
    if isinstance(error, amdgpu_isel.ParseError):
        return f"unreadable output: {gist(error.reason)}", f"{error}\n{output}"
    parts = re.sub(r" \(in function.*?\)", "", str(error)).split(": ")
    reason = parts[-1] if parts[0] == "invalid MIR" else parts[0]
    return f"invalid output: {gist(reason)}", f"{error}\n{output}"


def _invalidity(text, target):
    try:
        for function in amdgpu_isel.parse(text):
            verify(function, function_subtarget(function, target))
    except amdgpu_isel.Error as error:
        return error
    return None


def place_of(error):
    frames = traceback.extract_tb(error.__traceback__)
    frame = [frame for frame in frames if "amdgpu_isel" in frame.filename][-1]
    return f"{type(error).__name__} in {frame.filename.rpartition('amdgpu_isel/')[2]}:{frame.name}"


def gist(reason):
    return re.sub(r"[%$]\S+|<.*?>|'.*'|\w*\d\w*", "_", reason)[:80]
