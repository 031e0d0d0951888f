import re

import numpy as np
from helpers import rng, simulation
from hypothesis import given
from hypothesis import strategies as st

from pcalab.files import imported_by
from pcalab.kinds import SIMULATIONS
from pcalab.simulation.blocks import Block
from pcalab.simulation.cache import Cache
from pcalab.simulation.draws import NAMED


def test_a_block_damaged_anywhere_is_made_again(tmp_path):
    (group,) = simulation("norm_concentration", dimension=30_000, replicates=2).groups
    (block,) = group.blocks()
    (expected,), (path,) = Cache(tmp_path).get(block), Cache(tmp_path).files()
    whole = path.read_bytes()
    flipped = [
        whole[:place] + bytes([whole[place] ^ 0x55]) + whole[place + 1 :]
        for place in rng().choice(len(whole), 150, replace=False)
    ]
    for damaged in [b"", whole[:-9], whole[:200], *flipped]:
        path.write_bytes(damaged)
        (found,) = Cache(tmp_path).get(block)
        assert list(found) == list(expected)
        assert all(np.array_equal(found[name], expected[name]) for name in expected)


RANGES = st.tuples(st.integers(0, 30), st.integers(1, 12)).map(lambda r: range(r[0], sum(r)))


@given(st.lists(st.tuples(RANGES, st.sampled_from([[0], [1], [0, 1]])), min_size=1, max_size=6))
def test_any_ranges_in_any_order_call_each_method_once_on_each_replicate(requests):
    calls = []

    def method(X, shift):
        calls.append((X[0, 0], shift))
        if X[0, 1] > 1:
            raise ValueError
        return X[0, 0] + shift

    def measure(estimate):
        return {"v": [estimate] * (1 + (estimate > 0))}

    def get(cache, numbers, shifts):
        keys = {"method": {"function": method, "shift": shifts}, "measure": measure}
        (group,) = simulation("custom", samples=2, dimension=2, **keys).groups
        found = cache.get(Block(group, numbers))
        values = [each.get(NAMED + "v", np.full(len(numbers), np.nan)) for each in found]
        return [each.reshape(len(numbers), -1)[:, 0] for each in values]

    cache = Cache(None, writes=False)
    found = [get(cache, *request) for request in requests]
    assert len(calls) == len(
        {(k, shift) for numbers, some in requests for k in numbers for shift in some}
    )
    for request, values in zip(requests, found, strict=True):
        np.testing.assert_array_equal(values, get(Cache(None, writes=False), *request))


def test_a_blocks_fingerprint_covers_the_code_that_computes_it_and_no_other():
    for kind, experiment in SIMULATIONS.items():
        files = imported_by({*experiment.modules, Block.__module__})
        parts = {part for path in files for part in path.parts[-3:]}
        assert {"fit.py", "distributions.py", "banded.py", "replicates.py"} <= parts
        assert not {"config", "report", "pipeline", "statistics.py", "summary.py"} & parts
        assert ("imputing.py" in parts) == ("tables" in parts) == (kind == "calibration")
        assert ("verdicts.py" in parts) == (kind in ("calibration", "component_count"))
        # An import within a function would escape it.
        for path in files:
            source = re.sub(r"if TYPE_CHECKING:\n(    .*\n)+", "", path.read_text("utf-8"))
            assert not re.search(r"(?m)^( +from| *import) pcalab", source), path
