"""Where an answer is not unique, another right one passes and a wrong one does not."""

from unittest import mock

import paddle
import pytest
import torch

from apitest.catalog import linalg
from tests.executor.judging import outcome_of

TIED = 'Tensor([3, 300], "int64")'
ROWS = 'Tensor([4, 6], "float32")'
SQUARE = 'Tensor([4, 4], "float64")'
TALL = 'Tensor([6, 3], "float64")'


def verdict_with(api, arguments, replacement):
    """The verdict when `replacement(real function, *arguments)` stands in for the API."""
    module, _, name = api.rpartition(".")
    home = getattr(paddle, module) if module else paddle
    real = getattr(home, name)
    with mock.patch.object(home, name, lambda *args: replacement(real, *args)):
        return outcome_of(f"paddle.{api}({arguments})").verdict


def changed(**changes):
    """Applies `out0`, `out1`... to those outputs."""

    def replacement(real, *args):
        result = real(*args)
        if isinstance(result, paddle.Tensor):
            return changes["out0"](result)
        return tuple(changes.get(f"out{i}", lambda out: out)(out) for i, out in enumerate(result))

    return replacement


def scaled(out):
    return out * 1.001


def negated(out):
    return -out


def reversed_columns(out):
    return out.flip(-1)


def steeper(out, times=1.004):
    return out.detach() + (out - out.detach()) * times


def last_of_ties(real, x, axis):
    return x.shape[axis] - 1 - real(x.flip(axis), axis)


def last_places(real, x, return_index):
    values, index = real(x.flatten().flip(0), return_index)
    return values, x.size - 1 - index


def deterministic_lowrank(real, x, q):
    """Paddle's own dies in its backward pass."""
    u, s, vh = paddle.linalg.svd(x)
    return u[:, :q], s[:q], vh[:q].T


def whole_gradient_to_each(real, x, axis):
    return real(x.detach(), axis) + ((x - x.detach()) * (x == real(x, axis, True)).astype(x.dtype)).sum(axis)


RIGHT = [
    ("argsort", f"{TIED}, 1", last_of_ties),
    ("argmax", f"{TIED}, 1", last_of_ties),
    ("unique", f"{TIED}, True", last_places),
    ("topk", f"{ROWS}, 3, 1, True, False", changed(out0=reversed_columns, out1=reversed_columns)),
    ("linalg.svd", TALL, changed(out0=negated, out2=negated)),
    ("linalg.svd", 'Tensor([4, 3], "complex128")', changed(out0=lambda u: u * 1j, out2=lambda vh: vh * -1j)),
    ("linalg.qr", TALL, changed(out0=negated, out1=negated)),
    ("linalg.eigh", SQUARE, changed(out1=negated)),
    ("linalg.eigvals", SQUARE, changed(out0=reversed_columns)),
    ("linalg.eig", SQUARE, changed(out0=reversed_columns, out1=lambda v: v.flip(-1) * 1j)),
    ("linalg.svd_lowrank", f"{TALL}, 2", deterministic_lowrank),
]
WRONG = [
    ("argsort", f"{TIED}, 1", changed(out0=lambda index: index.roll(1, 1))),
    ("argsort", f"{TIED}, 1, False, True", lambda real, x, axis, *_: last_of_ties(real, x, axis)),
    ("argmax", f"{ROWS}, 1", changed(out0=lambda index: (index + 1) % 6)),
    ("sort", ROWS, changed(out0=steeper)),
    ("unique", f"{TIED}, True", changed(out1=reversed_columns)),
    ("unique", f"{TIED}, True", changed(out1=lambda index: index - 900)),
    ("unique", f"{TIED}, False, True", changed(out1=reversed_columns)),
    ("unique", f"{TIED}, True, False, True", changed(out2=lambda counts: counts + 1)),
    ("cumsum", 'Tensor([3, 400], "float64"), 1, "float32"', changed(out0=lambda out: steeper(out, 1.0002))),
    ("max", f"{ROWS}, 1", changed(out0=steeper)),
    ("topk", f"{ROWS}, 3", changed(out1=reversed_columns)),
    ("kthvalue", f"{ROWS}, 2", changed(out1=lambda index: (index + 1) % 6)),
    ("mode", ROWS, lambda real, x: paddle.kthvalue(x, 1)),
    ("cummax", f"{ROWS}, 1", changed(out1=paddle.zeros_like)),
    ("median", f'{ROWS}, 1, False, "min"', changed(out1=lambda index: (index + 1) % 6)),
    ("quantile", f"{ROWS}, 0.3, 1", changed(out0=steeper)),
    ("histogramdd", 'Tensor([40, 2], "float32"), 3', changed(out0=lambda counts: counts.T)),
    ("linalg.norm", SQUARE, changed(out0=steeper)),
    ("linalg.cond", 'Tensor([159, 159], "float32"), 1', changed(out0=steeper)),
    ("linalg.det", 'Tensor([450, 450], "float32")', changed(out0=scaled)),
    ("linalg.svdvals", 'Tensor([2000, 12], "float32")', changed(out0=steeper)),
    ("logsumexp", 'Tensor([6, 33334], "float32"), 1', changed(out0=steeper)),
    (
        "linalg.norm",
        SQUARE,
        lambda real, x: real(x).detach() + (real(x) - real(x).detach()).astype("float32").astype("float64"),
    ),
    ("linalg.svd", TALL, changed(out0=negated)),
    ("linalg.svd", TALL, changed(out2=steeper)),
    ("linalg.svd", 'Tensor([4, 3], "complex128")', changed(out0=steeper)),
    ("linalg.svd", f"{TALL}, True", changed(out0=lambda u: u * paddle.to_tensor([1, 1, 1, 1, 1, 1.001], u.dtype))),
    ("linalg.qr", TALL, changed(out0=scaled, out1=lambda r: r / 1.001)),
    ("linalg.lu", SQUARE, changed(out1=lambda pivots: pivots % 4 + 1)),
    ("linalg.eigh", SQUARE, changed(out1=reversed_columns)),
    ("linalg.eigvals", SQUARE, changed(out0=lambda values: values[:1].tile([4]))),
    ("linalg.eig", SQUARE, changed(out1=steeper)),
    ("linalg.lstsq", f"{TALL}, {TALL}", changed(out1=lambda _: paddle.ones([3], "float64"))),
    ("linalg.svd_lowrank", f"{TALL}, 2", lambda *args: changed(out1=scaled)(lambda: deterministic_lowrank(*args))),
    ("linalg.svd_lowrank", f"{TALL}, 2", lambda *args: changed(out2=steeper)(lambda: deterministic_lowrank(*args))),
]


@pytest.mark.parametrize(("api", "arguments", "replacement"), RIGHT, ids=[case[0] for case in RIGHT])
def test_another_right_answer_passes(api, arguments, replacement):
    assert verdict_with(api, arguments, replacement) == "pass"


@pytest.mark.parametrize(("api", "arguments", "replacement"), WRONG, ids=[case[0] for case in WRONG])
def test_a_wrong_answer_is_a_mismatch(api, arguments, replacement):
    assert verdict_with(api, arguments, replacement) == "mismatch"


# Half has so few values that the largest of a long row comes several times.
@pytest.mark.parametrize(("times", "verdict"), [(1, "pass"), (2, "mismatch")])
def test_tied_maxima_may_each_get_the_whole_gradient_but_no_more(times, verdict):
    def in_float32(real, x, axis):
        out = whole_gradient_to_each(real, x.astype("float32"), axis)
        return steeper(out, times).astype(x.dtype)

    assert verdict_with("max", 'Tensor([2, 3000], "bfloat16"), 1', in_float32) == verdict


@pytest.mark.parametrize(("times", "verdict"), [(1, "pass"), (2, "mismatch")])
def test_equal_elements_may_swap_their_gradients_in_a_sort(times, verdict):
    def from_the_end(real, x):
        out = real(x.astype("float32").flip(-1))
        return steeper(out, times).astype(x.dtype)

    assert verdict_with("sort", 'Tensor([2, 300], "bfloat16")', from_the_end) == verdict


def test_orthonormal_columns_are_summed_over_every_block_of_rows(monkeypatch):
    monkeypatch.setattr("apitest.catalog.decompositions._ROWS_AT_ONCE", 2)
    assert verdict_with("linalg.qr", TALL, changed(out0=negated, out1=negated)) == "pass"
    assert verdict_with("linalg.qr", TALL, changed(out0=scaled, out1=lambda r: r / 1.001)) == "mismatch"


def test_the_error_that_reflections_leave_in_the_first_rows_of_a_tall_matrix_is_no_fault():
    assert outcome_of('paddle.linalg.qr(Tensor([400002, 5], "float32"))', subject="torch").verdict == "pass"


@pytest.mark.parametrize("row", [0, 1500])
def test_two_rows_of_a_tall_factor_that_are_turned_a_little_spoil_the_product(row):
    def turned(x, real=paddle.linalg.qr):
        q, r = real(x)
        q = q.clone()
        q[row : row + 2] = paddle.to_tensor([[0.99995, 0.01], [-0.01, 0.99995]]) @ q[row : row + 2]
        return q, r

    with mock.patch.object(paddle.linalg, "qr", turned):
        outcome = outcome_of('paddle.linalg.qr(Tensor([2000, 5], "float32"))')
    assert outcome.verdict == "mismatch"
    assert outcome.message.startswith("the product of the factors")


@pytest.mark.parametrize("dtype", [torch.float64, torch.complex128])
def test_the_reference_of_det_has_the_right_derivatives_at_singular_matrices(dtype):
    x = torch.rand(4, 3, 3, dtype=dtype, generator=torch.Generator().manual_seed(0))
    x[1, :1], x[2, :2], x[3] = 0, 0, 0
    assert torch.autograd.gradcheck(linalg.det, x.requires_grad_(), fast_mode=True)
    assert torch.autograd.gradgradcheck(linalg.det, x, fast_mode=True)


def test_amax_must_share_its_gradient_among_ties():
    def first_of_the_ties(real, x, axis):
        return paddle.take_along_axis(x, x.argmax(axis, keepdim=True), axis).squeeze(axis)

    assert verdict_with("amax", 'Tensor([40, 3], "float32"), 1', first_of_the_ties) == "mismatch"
