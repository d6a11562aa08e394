"""Types, opcodes and registers are compared with `is`, so no two threads may both make one."""

from __future__ import annotations

from _thread import RLock
from collections.abc import Callable
from functools import cache, wraps
from typing import Any, TypeVar, cast

_Maker = TypeVar("_Maker", bound=Callable[..., Any])
_MAKING = RLock()


def interned(make: _Maker) -> _Maker:
    """`cache`, which by itself lets threads that miss together each keep their own result."""
    make_once = cache(make)

    @cache
    @wraps(make)
    def get(*arguments: Any) -> Any:
        with _MAKING:
            return make_once(*arguments)

    return cast(_Maker, get)
