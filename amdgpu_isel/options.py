"""The settings that every pass is given."""

from __future__ import annotations

from collections.abc import Callable, Collection


class Options:
    """How to compile, beyond the choice of subtarget.

    `optimize` is False for llc's -O0. `enable` and `disable` name combines. `new_legality` is
    llc's -amdgpu-global-isel-new-legality. `batch` answers immediates through numpy, which pays
    for its import only over many files. `warn` receives each warning as a line of text.
    `rules` are a user's own sets of selection rules and combines; each pass picks out its kind.
    `like_llc` leaves off what only makes better code than llc's GlobalISel does.
    """

    __slots__ = (
        "optimize",
        "enable",
        "disable",
        "new_legality",
        "batch",
        "warn",
        "rules",
        "like_llc",
    )

    def __init__(
        self,
        *,
        optimize: bool = True,
        enable: Collection[str] = (),
        disable: Collection[str] = (),
        new_legality: bool = False,
        batch: bool = True,
        warn: Callable[[str], object] | None = None,
        rules: Collection[object] = (),
        like_llc: bool = False,
    ) -> None:
        self.optimize = bool(optimize)
        self.enable = frozenset(enable)
        self.disable = frozenset(disable)
        self.new_legality = bool(new_legality)
        self.batch = bool(batch)
        self.warn = warn
        self.like_llc = bool(like_llc)
        self.rules = tuple(rules)
        # One set, or one name, is itself iterable, and would be taken apart without a word.
        if not all(hasattr(each, "for_opcode") for each in self.rules):
            raise TypeError("rules must be a list of SelectionRules and Combines")
        if isinstance(enable, str) or isinstance(disable, str):
            raise TypeError("enable and disable must be lists of names")

    def warning_by(self, warn: Callable[[str], object] | None) -> Options:
        """A copy with another `warn`."""
        twin = Options(**{name: getattr(self, name) for name in self.__slots__})
        twin.warn = warn
        return twin

    @property
    def beyond_llc(self) -> bool:
        """Whether to improve on the code of llc's GlobalISel."""
        return self.optimize and not self.like_llc
