"""A sum that Paddle adds in order is less exact than Torch's, and still no fault."""

import pytest

from tests.executor.judging import outcome_of


@pytest.mark.parametrize(
    "line", ['paddle.cumsum(Tensor([1000000],"float32"))', 'paddle.sum(Tensor([100000, 8],"float32"), axis=0)']
)
def test_a_long_sum_in_order_passes_though_torchs_is_far_closer(line):
    assert outcome_of(line).verdict == "pass"
