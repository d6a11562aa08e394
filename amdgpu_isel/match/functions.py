"""Python functions in rules: the way out for what terms cannot say."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Final

from amdgpu_isel.match.terms import Basis, Bindings, Context, Evaluator, Term
from amdgpu_isel.mir.instr import Instr

_TAKES_KEYWORDS: Final = 0x08  # CO_VARKEYWORDS


def parameters(function: Any) -> tuple[str, ...]:
    """The variables that `function(context, instr, a, b)` asks for. One with a default is none."""
    code = function.__code__
    names: tuple[str, ...] = code.co_varnames
    return names[2 : code.co_argcount - len(function.__defaults__ or ())]


def by_name(function: Callable[..., Any]) -> Evaluator:
    """Adapt a function to take its variables out of the bindings."""
    if function.__code__.co_flags & _TAKES_KEYWORDS:
        return lambda context, instr, bindings: function(context, instr, **bindings)
    names = parameters(function)
    if not names:
        return lambda context, instr, _: function(context, instr)
    if len(names) == 1:
        (name,) = names
        return lambda context, instr, bindings: function(context, instr, bindings[name])
    return lambda context, instr, bindings: function(context, instr, *[bindings[n] for n in names])


class Guard(Term):
    """A test that a function makes. It prints as `words`, which say what it tests."""

    __slots__ = ("words", "_test")

    def __init__(self, words: object, test: Evaluator) -> None:
        super().__init__(Basis.OPAQUE, True)
        self.words = words
        self._test = test

    def evaluate(self, context: Context, instr: Instr, bindings: Bindings) -> Any:
        return self._test(context, instr, bindings)

    def only_if(self, applies: Evaluator) -> Guard:
        """One that holds wherever `applies` does not."""
        return Guard(self.words, lambda c, i, b: not applies(c, i, b) or self.evaluate(c, i, b))

    def __repr__(self) -> str:
        return str(self.words)


class _Condition(Guard):
    __slots__ = ()

    def evaluate(self, context: Context, instr: Instr, bindings: Bindings) -> Any:
        answer = self._test(context, instr, bindings)
        if answer is None or answer is False:
            return False
        if answer is not True:
            bindings[str(self.words)] = answer
        return True


def as_guard(condition: Callable[..., Any]) -> Guard:
    """False or None fails. Any other answer but True is bound under the condition's name."""
    return _Condition(condition.__name__, by_name(condition))
