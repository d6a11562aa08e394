import gc

import pytest


@pytest.fixture(autouse=True)
def ordinary_garbage_collection():
    """The commands tune the collector for a short process, and tests call them in this long one."""
    thresholds = gc.get_threshold()
    yield
    gc.set_threshold(*thresholds)
    gc.enable()
