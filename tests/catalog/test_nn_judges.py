"""The property judges of nn.functional fail a wrong answer."""

from unittest import mock

import paddle
import paddle.nn.functional as F
import pytest

from tests.executor.judging import outcome_of

RRELU = 'rrelu(Tensor([6, 20],"float32"), 0.2, 0.6)'
GUMBEL = 'gumbel_softmax(Tensor([6, 5],"float32"))'
FRACTIONAL = 'fractional_max_pool2d(Tensor([2, 3, 11, 9],"float32"), list[4,5], None, 0.45)'
CENTERS = 'class_center_sample(Tensor([7],"int64"), 30, 12)'
DROPOUT_ADD = "paddle.incubate.nn.functional.fused_dropout_add"
MANY_ROWS = 'Tensor([9000],"int64")'
CTC = 'ctc_loss(Tensor([12, 3, 6],"float32"), Tensor([3, 4],"int32"), Tensor([3],"int64"), Tensor([3],"int64"))'
RNNT = 'rnnt_loss(Tensor([3, 12, 5, 6],"float32"), Tensor([3, 4],"int32"), Tensor([3],"int32"), Tensor([3],"int32"))'


def steeper(out):
    return out + (out - out.detach()) * 0.004


def first_classes(real, label, num_classes, num_samples):
    positives, remapped = paddle.unique(label, return_inverse=True)
    rest = [each for each in range(num_classes) if each not in positives.tolist()]
    return remapped, paddle.to_tensor((positives.tolist() + rest)[:num_samples])


@pytest.mark.parametrize(
    ("line", "fault", "cause"),
    [
        (RRELU, lambda real, x, low, high: F.leaky_relu(x, 0.4), "uniform distribution"),
        (RRELU, lambda real, x, low, high: real(x, low, high + 0.2), "range"),
        (RRELU, lambda real, *args: steeper(real(*args)), "gradient"),
        (RRELU[:-1] + ", False)", lambda real, x, low, high, training: F.leaky_relu(x, 0.4004), "slope"),
        (GUMBEL, lambda real, x, **rest: F.softmax(x), "choice of a class"),
        (GUMBEL, lambda real, x, **rest: real(x, 1.2), "Gumbel"),
        (GUMBEL, lambda real, x, **rest: real(x) * 1.001, "output 0"),
        (GUMBEL[:-1] + ", hard=True)", lambda real, x, **rest: real(x), "one-hot"),
        (FRACTIONAL, lambda real, x, size, kernel, u: F.adaptive_max_pool2d(x, size), "tile"),
        (FRACTIONAL, lambda real, *args: steeper(real(*args)), "gradient"),
        (CENTERS, first_classes, "upper half"),
        (CENTERS, lambda real, label, *rest: real(label.flip(0), *rest), "does not lead to its class"),
        (CTC, lambda real, *args: steeper(real(*args)), "gradient"),
        (RNNT, lambda real, *args: steeper(real(*args)), "gradient"),
        (CTC, lambda real, *args: real(*args) * 1.001, "output 0"),
    ],
)
def test_a_wrong_answer_is_a_mismatch_that_names_its_cause(line, fault, cause):
    name = line.partition("(")[0]
    real = getattr(F, name)
    with mock.patch.object(F, name, lambda *args, **kwargs: fault(real, *args, **kwargs)):
        outcome = outcome_of(f"paddle.nn.functional.{line}")
    assert outcome.verdict == "mismatch"
    assert cause in outcome.message


@pytest.mark.parametrize(
    ("line", "verdict"),
    [
        # Some products are subnormal, and do not tell their slopes.
        ('paddle.nn.functional.rrelu(Tensor([2000000],"float16"), 0.1, 0.3)', "pass"),
        (f'paddle.index_put(Tensor([15, 100],"float16"), tuple({MANY_ROWS},), Tensor([],"float16"))', "unchecked"),
        (f'{DROPOUT_ADD}(Tensor([999, 1],"float32"), Tensor([999, 98],"float32"), 0.9)', "invalid"),
    ],
)
def test_a_judge_does_not_fault_the_reference_itself_on_a_large_case(line, verdict):
    assert outcome_of(line, subject="torch").verdict == verdict
