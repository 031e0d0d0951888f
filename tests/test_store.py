import numpy as np
from helpers import rng

from pcalab.kinds.norm_concentration.experiment import NormConcentration
from pcalab.simulation.blocks import blocks_of
from pcalab.simulation.cache import Store


def test_a_block_damaged_anywhere_is_made_again(tmp_path):
    experiment = NormConcentration(dimension=30_000, replicates=2)
    store, (block,) = Store(tmp_path), blocks_of(experiment, experiment.settings[0], seed=1)
    expected = store.get(block)
    whole = store.path(block).read_bytes()
    flipped = [
        whole[:place] + bytes([whole[place] ^ 0x55]) + whole[place + 1 :]
        for place in rng().choice(len(whole), 150, replace=False)
    ]
    for damaged in [b"", whole[:-9], whole[:200], *flipped]:
        store.path(block).write_bytes(damaged)
        found = store.get(block)
        assert list(found) == list(expected)
        assert all(np.array_equal(found[name], expected[name]) for name in expected)
