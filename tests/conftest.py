import gc

import pytest

from amdgpu_isel.native import IS_COMPILED

# The prover, which also makes the witnesses of rules, runs only on the plain build.
if IS_COMPILED:
    collect_ignore = ["prove", "combine/test_rules.py", "selectors/test_rules.py"]
    collect_ignore += ["tools/test_rule_miner.py"]


@pytest.fixture(autouse=True)
def ordinary_garbage_collection():
    """The commands tune the collector for a short process, and tests call them in this long one."""
    thresholds = gc.get_threshold()
    yield
    gc.set_threshold(*thresholds)
    gc.enable()
