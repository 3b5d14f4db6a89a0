"""A dispute in a big case is settled a piece at a time."""

import paddle
import pytest

from apitest.executor.sides.torch import TorchSide
from tests.executor.judging import outcome_of, raising, spoiled

PIECE = 120
ROWS = 'Tensor([60, 10],"float32")'


@pytest.fixture(autouse=True)
def widened(monkeypatch):
    """Makes the pieces small, and gives the largest input of each float64 run."""
    monkeypatch.setattr("apitest.executor.checks.pieces.CHUNK", PIECE)
    sizes, run = [], TorchSide.run

    def watched(side, case, *args, **kwargs):
        if side.variant.float64:
            sizes.append(max(item.value.numel() for item in case.inputs))
        return run(side, case, *args, **kwargs)

    monkeypatch.setattr(TorchSide, "run", watched)
    return sizes


def off_at(*index):
    def spoil(out, *args):
        error = paddle.zeros_like(out)
        error[index] = 0.01
        return out + error

    return spoil


@pytest.mark.parametrize(
    ("name", "arguments", "index", "piece"),
    [
        ("sin", ROWS, [59, 9], "48:60 of axis 0"),
        ("sin", 'Tensor([2, 300],"float32")', [1, 130], "120:180 of axis 1"),
        ("multiply", f'{ROWS}, Tensor([10],"float32")', [13, 0], "12:24 of axis 0"),
        ("sum", f"{ROWS}, axis=1", [30], "24:36 of axis 0"),
        ("matmul", f'{ROWS}, Tensor([10, 3],"float32")', [47, 2], "36:48 of axis 0"),
        ("cumsum", f"{ROWS}, axis=0", [59, 9], "8:10 of axis 1"),
    ],
)
def test_a_fault_is_located_without_ever_holding_the_whole_case_in_float64(widened, name, arguments, index, piece):
    with spoiled(name, off_at(*index)):
        outcome = outcome_of(f"paddle.{name}({arguments}, )")
    assert outcome.verdict == "mismatch"
    assert f"worst at {index} of" in outcome.message
    assert piece in outcome.message
    assert max(widened) <= PIECE


def test_so_is_a_fault_in_a_gradient(widened, monkeypatch):
    monkeypatch.setattr("apitest.executor.checks.differences.MOST_ELEMENTS", PIECE)

    def spoil(out, x):
        weights = paddle.zeros_like(out)
        weights[50, 3] = 0.1
        return out + (x - x.detach()) * weights

    with spoiled("sin", spoil):
        outcome = outcome_of(f"paddle.sin({ROWS}, )")
    assert outcome.message.startswith("gradient of x has wrong values\nworst at [50, 3] of [60, 10]")
    assert max(widened) <= PIECE


def test_an_operator_whose_slices_depend_on_each_other_is_disputed_whole(widened):
    with spoiled("cumsum", off_at(599)):
        outcome = outcome_of('paddle.cumsum(Tensor([600],"float32"), )')
    assert "worst at [599] of [600]" in outcome.message
    assert set(widened) == {600}


def test_a_kernel_that_starts_afresh_in_each_piece_is_not_taken_for_right():
    def restarting(x):
        return paddle._C_ops.cumsum(x.reshape([-1, PIECE]), 1, False, False, False).flatten()

    with raising("cumsum", restarting):
        assert outcome_of('paddle.cumsum(Tensor([600],"float32"), )').verdict == "mismatch"


def test_an_ill_conditioned_piece_hides_no_fault_in_a_later_one():
    def one_ulp_off(x):
        return paddle._C_ops.tan(x * (1 + 2**-23))

    line = 'paddle.tan(Tensor([5000],"float32"), )'
    with raising("tan", one_ulp_off):
        assert outcome_of(line, backward=False, judge=1).verdict == "unchecked"
    with raising("tan", lambda x: off_at(4999)(one_ulp_off(x))):
        assert outcome_of(line, backward=False, judge=1).verdict == "mismatch"


def test_a_case_with_indices_is_never_cut(widened):
    line = f'paddle.nn.functional.embedding(Tensor([7],"int64"), {ROWS}, )'
    real = paddle.nn.functional.embedding

    def embedding(x, weight):
        return real(x, weight + (weight - weight.detach()) * 0.01)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(paddle.nn.functional, "embedding", embedding)
        assert outcome_of(line).verdict == "mismatch"
    assert set(widened) == {600}
