"""Huge inputs are made a part at a time, and are as good as small ones."""

import pytest
import torch

from apitest import catalog
from apitest.cases.grammar import parse
from apitest.core.options import Options
from apitest.executor.checker import Checker, preload

CHUNK = 256


@pytest.fixture(autouse=True)
def small_chunks(monkeypatch):
    preload({"torch", "paddle"})  # a module that is first imported under the patch would keep the small size
    for module in ("kit.draw", "logic", "histograms"):
        monkeypatch.setattr(f"apitest.catalog.{module}.CHUNK", CHUNK)


def inputs_of(line):
    case = Checker(Options(subject="torch"), "cpu", lambda stage: None).draws(parse(line), "id").case()
    assert case.obstacle is None
    return [item.value for item in case.inputs]


@pytest.mark.parametrize(
    "line",
    [
        'paddle.isclose(Tensor([400, 100],"float16"), Tensor([400, 100],"float16"), )',
        'paddle.allclose(Tensor([40000],"float32"), Tensor([40000],"float32"), )',
        'paddle.lgamma(Tensor([40000],"float16"), )',
        'paddle.histogram(Tensor([4, 10000],"float32"), )',
        'paddle.less_than(Tensor([40000],"int8"), Tensor([7],"int8"), )',
        'paddle.Tensor.__gt__(Tensor([40000],"int32"), 3, )',
        'paddle.bitwise_left_shift(Tensor([1],"int8"), Tensor([40000],"int8"), )',
        'paddle.isin(Tensor([40000],"int32"), Tensor([6],"int32"), )',
        'paddle.bucketize(Tensor([40000],"float16"), Tensor([4],"float16"), )',
        'paddle.linalg.det(Tensor([4000, 3, 3],"float32"), )',
        'paddle.linalg.eigvals(Tensor([10, 250, 4, 4],"float32"), )',
        'paddle.linalg.matrix_power(Tensor([2500, 4, 4],"float16"), 3, )',
    ],
)
def test_making_inputs_allocates_nothing_larger_than_they_are(line):
    with torch.profiler.profile(profile_memory=True) as profile:
        values = inputs_of(line)
    assert max(event.self_cpu_memory_usage for event in profile.events()) == max(each.nbytes for each in values)


def test_every_matrix_of_a_batch_is_well_conditioned():
    (batch,) = inputs_of('paddle.linalg.inv(Tensor([7, 143, 3, 3],"float32"), )')
    spectrum = torch.linalg.svdvals(batch)
    assert 0.5 < spectrum.min() < spectrum.max() < 2.5
    assert len(batch.flatten(0, 1).unique(dim=0)) == 7 * 143


def test_a_tensor_made_beside_another_follows_it_in_every_part():
    x, y = inputs_of('paddle.equal(Tensor([10, 1001],"float32"), Tensor([10, 1001],"float32"), )')
    assert (x == y).float().mean(1).tolist() == pytest.approx([1 / 3] * 10, abs=0.06)


def test_isclose_gives_the_answer_of_the_whole():
    x, y = inputs_of('paddle.isclose(Tensor([10, 1001],"float64"), Tensor([10, 1001],"float64"), )')
    close = catalog.lookup("paddle.isclose").function(x, y)
    assert torch.equal(close, torch.isclose(x, y))
    assert close.float().mean(1).tolist() == pytest.approx([0.5] * 10, abs=0.06)


def test_a_histogram_counts_every_part():
    x, weight = inputs_of('paddle.histogram(Tensor([7, 143],"float32"), 9, weight=Tensor([7, 143],"float32"), )')
    histogram = catalog.lookup("paddle.histogram").function
    assert torch.equal(histogram(x, 9), torch.histc(x, 9).long())
    torch.testing.assert_close(histogram(x, 9, weight=weight), torch.histogram(x, 9, weight=weight).hist)
