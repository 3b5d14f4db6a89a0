"""A big case is drawn and judged a piece at a time. Here a few hundred elements are big."""

from unittest import mock

import paddle
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from apitest.cases.grammar import parse
from apitest.core.options import Options
from apitest.core.verdicts import Role
from apitest.executor.checker import Checker
from apitest.executor.compare import values
from apitest.executor.sides.torch import TorchSide
from tests.executor.judging import outcome_of, raising, spoiled

PIECE = 120
ROWS = 'Tensor([60, 10],"float32")'
F = "paddle.nn.functional"


@pytest.fixture(autouse=True)
def small_pieces(monkeypatch):
    monkeypatch.setattr("apitest.executor.big.search.PIECE", PIECE)


def pieces_of(line, **options):
    return Checker(Options(**options), "cpu", lambda stage: None).draws(parse(line), "id").big().pieces


def off_at(*index):
    def spoil(out, *args):
        error = paddle.zeros_like(out)
        error[index] = 1
        return out + error

    return spoil


def gradient_off_at(place, *index):
    def spoil(out, *args):
        weights = paddle.zeros_like(args[place])
        weights[index] = 0.1
        return out + ((args[place] - args[place].detach()) * weights).sum()

    return spoil


@pytest.mark.parametrize(
    ("line", "count"),
    [
        (f'paddle.multiply({ROWS}, Tensor([10],"float32"))', 5),
        (f"paddle.mean({ROWS})", 5),
        (f"paddle.max({ROWS}, axis=1)", 5),
        (f'paddle.Tensor.add_({ROWS}, Tensor([10],"float32"))', 5),
        (f"paddle.Tensor.flatten_({ROWS})", 5),
        ('paddle.flatten(Tensor([3, 100, 100],"float64"))', 3),
        ('paddle.reshape(Tensor([300, 2],"float16"), [300, 1, 2])', 5),
        ('paddle.linalg.inv(Tensor([60, 3, 3],"float64"))', 5),
        (f'{F}.max_pool2d(Tensor([2, 3, 8, 15],"float32"), 3)', 6),
        (f'{F}.embedding(Tensor([200],"int64"), Tensor([9, 3],"float32"))', 5),
        ('paddle.cumsum(Tensor([600],"float32"))', 1),
        (f"paddle.amax({ROWS})", 1),
        ('paddle.all(Tensor([600],"bool"))', 1),
        (f"paddle.tril({ROWS})", 1),
        ('paddle.tril(Tensor([3000, 1],"float32"), -2000)', 1),
        ('paddle.nonzero(Tensor([600],"int32"))', 1),
        (f"{F}.dropout({ROWS})", 1),
        (f'{F}.cross_entropy({ROWS}, Tensor([60],"int64"))', 1),
        ('paddle.nn.BatchNorm1D(10)(Tensor([60, 10],"float32"))', 1),
        ('paddle.optimizer.SGD(0.1, parameters=[Tensor([600],"float32")])', 1),
        ('paddle.abs(Tensor([60, 10],"float32",strides=[1, 60]))', 1),
    ],
)
def test_a_call_is_cut_only_where_its_slices_are_independent_and_passes_either_way(line, count):
    assert len(pieces_of(line)) == count
    assert (outcome := outcome_of(line)).verdict == "pass", outcome.message


@pytest.mark.parametrize(
    ("name", "arguments", "index", "piece"),
    [
        ("sin", ROWS, [59, 9], "48:60 of axis 0"),
        ("sin", 'Tensor([2, 300],"float32")', [1, 130], "120:180 of axis 1"),
        ("multiply", f'{ROWS}, Tensor([10],"float32")', [13, 0], "0:2 of axis 1"),
        ("sum", f"{ROWS}, axis=1", [30], "24:36 of axis 0"),
        ("repeat_interleave", f"{ROWS}, 2", [1199], "1080:1200 of axis 0"),
        ("matmul", f'{ROWS}, Tensor([10, 3],"float32")', [47, 2], "36:48 of axis 0"),
        ("cumsum", f"{ROWS}, axis=0", [59, 9], "8:10 of axis 1"),
    ],
)
def test_a_fault_in_one_element_is_located_in_the_whole_result(name, arguments, index, piece):
    with spoiled(name, off_at(*index)):
        outcome = outcome_of(f"paddle.{name}({arguments}, )")
    assert outcome.verdict == "mismatch"
    assert f"worst at {index} of" in outcome.message and piece in outcome.message


@settings(max_examples=12)
@given(st.integers(0, 59), st.integers(0, 9))
def test_so_is_a_fault_in_any_element_of_a_gradient(row, column):
    with mock.patch("apitest.executor.big.search.PIECE", PIECE), spoiled("sin", gradient_off_at(0, row, column)):
        outcome = outcome_of(f"paddle.sin({ROWS}, )")
    assert outcome.message.startswith(f"gradient of x has wrong values\nworst at [{row}, {column}] of [60, 10]")


def test_the_subject_runs_once_on_the_whole_and_the_reference_only_on_pieces(monkeypatch):
    line, sizes, run = 'paddle.tanh(Tensor([3000, 2],"float32"))', [], TorchSide.run
    monkeypatch.setattr(TorchSide, "run", lambda side, case, *a, **k: sizes.append(case) or run(side, case, *a, **k))
    with mock.patch.object(paddle, "tanh", wraps=paddle.tanh) as tanh:
        assert outcome_of(line).verdict == "pass"
    assert [call.args[0].shape for call in tanh.call_args_list] == [[3000, 2]]
    assert max(case.inputs[0].spec.numel for case in sizes) == PIECE


def test_pieces_differ_and_a_side_alone_gets_the_same_inputs():
    with mock.patch.object(paddle, "sin", wraps=paddle.sin) as sin:
        outcome_of(f"paddle.sin({ROWS})")
        outcome_of(f"paddle.sin({ROWS})", only=Role.SUBJECT)
    both, alone = (call.args[0].numpy() for call in sin.call_args_list[:2])
    assert (both == alone).all() and len(set(both.flat)) == both.size


@pytest.mark.parametrize(
    ("name", "arguments", "spoil", "message"),
    [
        ("mean", ROWS, lambda out, x: out - x[48:].detach().sum() / 600, "output 0 has wrong values"),
        ("mean", ROWS, gradient_off_at(0, 59, 9), "gradient of x has wrong values\nworst at [59, 9]"),
        ("multiply", f'{ROWS}, Tensor([10],"float32")', gradient_off_at(1, 3), "gradient of y has wrong values"),
        ("sin", ROWS, lambda out, x: out[:59], "output 0 has the wrong shape\nsubject [59, 10], reference [60, 10]"),
        ("sin", ROWS, lambda out, x: [out, out], "the result"),
        ("sin", ROWS, lambda out, x: out.astype("float64"), "output 0 has the wrong dtype"),
        ("cumsum", 'Tensor([600],"float32")', off_at(599), "output 0 has wrong values\nworst at [599] of [600]"),
        ("nonzero", 'Tensor([600],"int32")', off_at(-1, 0), "output 0 has wrong values"),
    ],
)
def test_sums_forms_and_calls_without_a_cut_are_judged_too(name, arguments, spoil, message):
    with spoiled(name, spoil):
        outcome = outcome_of(f"paddle.{name}({arguments})")
    assert outcome.verdict == "mismatch" and message in outcome.message


def test_wrong_indices_that_do_not_come_back_are_no_pass():
    turns = iter([off_at(-1, 0), lambda out, x: out])
    with spoiled("nonzero", lambda *given: next(turns)(*given)):
        assert outcome_of('paddle.nonzero(Tensor([600],"int32"))').verdict == "unstable"


def test_a_write_to_an_input_is_seen_though_the_subject_got_no_copy():
    def swap(out, x):
        memory = torch.from_dlpack(x.detach())
        memory[[58, 59]] = memory[[59, 58]]
        return out

    with spoiled("sin", swap):
        outcome = outcome_of(f"paddle.sin({ROWS})", backward=False)
    assert outcome.finding.kind == "input_changed"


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


def test_a_stated_tolerance_sees_every_piece_and_no_sum_of_pieces():
    assert len(pieces_of(f"paddle.sum({ROWS})", bitwise=True)) == 1
    with spoiled("abs", off_at(30, 0)):
        outcome = outcome_of(f"paddle.abs({ROWS})", atol=2.0)
    assert outcome.verdict == "pass" and outcome.details["forward"]["max_abs_diff"] == pytest.approx(1)


@pytest.mark.parametrize("options", [{"check": "smoke"}, {"check": "stability"}, {"order": 2}, {"inputs": "special"}])
def test_the_other_checks_take_a_big_case(options):
    assert outcome_of(f"paddle.tanh({ROWS})", **options).verdict == "pass"


def test_with_the_whole_device_the_stability_check_runs_only_the_subject():
    checker = Checker(Options("stability"), "cpu", lambda stage: None)
    checker.sides.has_whole_device = True
    assert set(checker.run(parse(f"paddle.sin({ROWS})"), "id").details["pairs"]) == {"P1P2", "P1P2B"}
    with spoiled("sin", lambda out, x: out + paddle.rand([])):
        assert checker.run(parse(f"paddle.sin({ROWS})"), "id").verdict == "unstable"


@pytest.mark.parametrize("dtype", [torch.float64, torch.float16, torch.complex64, torch.int8])
def test_a_fingerprint_tells_negated_and_swapped_values_and_not_the_layout(monkeypatch, dtype):
    monkeypatch.setattr(values, "CHUNK", 8)
    tensor = torch.arange(1, 25).view(6, 4).to(dtype)
    marks = [values.fingerprint(each) for each in (tensor, -tensor, tensor[[1, 0, 2, 3, 4, 5]], tensor.T.clone().T)]
    assert marks[0] not in marks[1:3] and marks[0] == marks[3]
