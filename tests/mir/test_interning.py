"""What is compared with `is` must be made once."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from amdgpu_isel.mir.interning import interned


def test_threads_that_ask_together_get_one_object():
    both_inside = threading.Barrier(2)

    @interned
    def make(_name):
        with suppress(threading.BrokenBarrierError):
            both_inside.wait(0.2)
        return object()

    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(make, ["s32"] * 2)
    assert first is second
