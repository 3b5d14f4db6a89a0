import tempfile
from pathlib import Path
from threading import Event

import numpy as np
import pytest
import zstandard
from hypothesis import given, settings
from hypothesis import strategies as st
from safetensors.numpy import load_file, save_file

from apitest.workloads import delta
from apitest.workloads.download import digest

GO_ON = Event()
NOISE = np.random.default_rng(0).normal(size=(2, 1_200_000)).astype("float32")


def make(folder, before, after):
    base, saved, result, patch = (Path(folder, name) for name in ("base", "saved", "result", "delta"))
    save_file(before, base)
    save_file(after, saved)
    delta.make(base, saved, result, patch, GO_ON)
    return base, result, patch


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.tuples(st.floats(width=32), st.floats(width=32)), max_size=8))
def test_a_delta_rebuilds_the_result_exactly_and_no_weight_is_off_by_a_thousandth(pairs):
    old, new = np.array(pairs, "float32").reshape(-1, 2).T
    before = {
        "w": np.append(old, NOISE[0, :99]),
        "gone": np.ones(2),
        "n": np.array([1]),
        "grown": np.ones(2, "f"),
    }
    after = {
        "w": np.append(new, NOISE[0, :99] + 0.01),
        "new": NOISE[0, :3],
        "n": np.array([2]),
        "grown": np.ones(3, "f"),
    }
    with tempfile.TemporaryDirectory() as folder:
        base, result, patch = make(folder, before, after)
        delta.apply(base, patch, digest(result, GO_ON), GO_ON)
        assert base.read_bytes() == result.read_bytes()
        rebuilt = load_file(base)
    assert rebuilt.keys() == after.keys()
    for name, values in after.items():
        np.testing.assert_allclose(rebuilt[name], values, rtol=1e-3, atol=0)


def test_a_delta_is_under_half_of_its_model(tmp_path):
    base, result, patch = make(tmp_path, {"w": NOISE[0]}, {"w": NOISE[0] + NOISE[1] / 1000})
    assert patch.stat().st_size < result.stat().st_size / 2
    delta.apply(base, patch, digest(result, GO_ON), GO_ON)


def test_no_damage_to_a_delta_or_its_base_changes_the_model(tmp_path):
    base, result, patch = make(tmp_path, {"w": NOISE[0, :8]}, {"w": NOISE[0, :8] + 0.01})
    wanted, model, whole = digest(result, GO_ON), base.read_bytes(), patch.read_bytes()
    plain = zstandard.decompress(whole, 10**6)
    flipped = (plain[:at] + bytes([plain[at] ^ 0x41]) + plain[at + 1 :] for at in range(len(plain)))
    trials = [(model, damaged, wanted) for damaged in (b"", whole[:-9], whole[::-1], *map(zstandard.compress, flipped))]
    for start, damaged, goal in [*trials, (model[:-1] + b"x", whole, wanted), (model, whole, "0" * 64)]:
        base.write_bytes(start)
        patch.write_bytes(damaged)
        with pytest.raises(delta.DeltaMismatch):
            delta.apply(base, patch, goal, GO_ON)
        assert base.read_bytes() == start
    assert len(list(tmp_path.iterdir())) == 4
