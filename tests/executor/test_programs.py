"""Programs, layers and second derivatives, against the real Paddle with a fault or none."""

import gc
from unittest import mock

import paddle
import pytest

from apitest.cases.grammar import parse
from apitest.cases.sources import api_of
from apitest.core.results import group_of
from benchmarks.planted import programs as planted
from tests.executor.judging import outcome_of, spoiled

X = 'Tensor([4, 6],"float32")'
CHAIN = f"x = {X}; a = paddle.sin(x); b = paddle.tanh(a); v, i = paddle.topk(b, 2); c = paddle.add(b, x); paddle.cos(c)"
THROUGH_A_VIEW = (
    'x = Tensor([4, 6],"float32",stop_gradient=True); y = paddle.transpose(x, [1, 0]); '
    'paddle.Tensor.add_(y, Tensor([6, 4],"float32",stop_gradient=True)); paddle.multiply(x, x)'
)


def group(line, outcome):
    return group_of(api_of(line), line, outcome)


@pytest.mark.parametrize("subject", ["paddle", "torch", "paddle-static", "paddle-prim"])
def test_a_sound_program_passes(subject):
    assert outcome_of(CHAIN, subject=subject).verdict == "pass"


@pytest.mark.parametrize("fault", [planted.output, planted.input_gradient])
def test_a_fault_belongs_to_its_step_and_to_the_group_of_that_call_alone(fault):
    alone = f"paddle.tanh({X})"
    with planted.replacing("paddle.tanh", fault):
        outcome, single = outcome_of(CHAIN), outcome_of(alone)
    assert (outcome.verdict, outcome.details["step"], outcome.details["api"]) == ("mismatch", 2, "paddle.tanh")
    assert parse(outcome.details["call"]) == parse(alone)
    assert group(CHAIN, outcome) == group(alone, single)


def test_rounding_does_not_add_up():
    # Each step triples the error of the one before it.
    line = f"y = paddle.sin({X})" + "; y = paddle.scale(y, 3.0); y = paddle.sin(y)" * 30
    assert outcome_of(line).verdict == "pass"


def test_a_write_through_a_view_must_reach_its_base():
    assert outcome_of(THROUGH_A_VIEW).verdict == "pass"
    add_ = paddle.Tensor.add_

    def to_a_copy(x, y):
        add_(x.clone(), y)._share_underline_tensor_to(x)
        return x

    with mock.patch.object(paddle.Tensor, "add_", to_a_copy):
        outcome = outcome_of(THROUGH_A_VIEW)
    assert (outcome.finding.kind, outcome.details["step"]) == ("lost_write", 2)


def test_a_step_must_leave_alone_the_tensors_that_it_is_not_given():
    kept = []

    def spoil(result, x):
        kept[0].get_tensor().set(kept[0].numpy() + 1, paddle.CPUPlace())
        return result

    with spoiled("sin", lambda result, x: kept.append(result) or result), spoiled("tanh", spoil):
        outcome = outcome_of(f"paddle.sin({X}); paddle.tanh({X})", backward=False)
    assert outcome.finding.kind == "stray_write"


def test_a_gradient_that_only_the_whole_program_loses_is_found_at_its_step():
    def forgetful(result, x, y):
        return result if x.is_leaf else paddle._C_ops.add(x.detach(), y)

    with spoiled("add", forgetful):
        outcome = outcome_of(CHAIN)
    assert (outcome.finding.kind, outcome.details["step"]) == ("chain_gradient", 4)


def test_refusing_a_gradient_whose_values_were_overwritten_is_right():
    line = f'y = paddle.exp({X}); paddle.Tensor.add_(y, Tensor([6],"float32")); paddle.sum(y)'
    assert outcome_of(line).verdict == "pass"


@pytest.mark.parametrize("subject", ["paddle", "paddle-static"])
def test_a_step_that_is_ruled_out_makes_the_program_invalid(subject):
    outcome = outcome_of(f"y = paddle.sin({X}); z = paddle.reshape(y, [5]); paddle.cos(z)", subject=subject)
    assert (outcome.verdict, outcome.details["step"]) == ("invalid", 2)
    assert "transformed code" not in outcome.message


@pytest.mark.parametrize(
    ("line", "verdict"),
    [
        (f'h, states = paddle.nn.LSTMCell(6, 6)({X}); paddle.Tensor.add_(h, Tensor([6],"float32"))', "pass"),
        (f"y = paddle.transpose({X}, [1, 0]); z = paddle.sin(y); w = paddle.view(z, [24]); paddle.cos(w)", "pass"),
        (f"x = {X}; paddle.transpose(x, [1, 0]); paddle.cumsum_(x)", "unchecked"),
        (f"y = paddle.Tensor.to_sparse_csr({X}); paddle.trace(y)", "unchecked"),
    ],
    ids=["one tensor returned twice", "a new result is contiguous", "a write changes the shape", "a sparse result"],
)
def test_where_results_lie_in_memory_raises_no_false_alarm(line, verdict):
    assert outcome_of(line).verdict == verdict


def test_a_graph_that_overwrites_a_result_is_one_fault_whichever_steps_meet_it():
    lines = [f"y = paddle.atan({X}); paddle.frac(y)", f"y = paddle.sin({X}); z = paddle.subtract(y, y); paddle.cos(z)"]
    outcomes = [outcome_of(line, subject="paddle-static") for line in lines]
    assert [each.finding.kind for each in outcomes] == ["stray_write"] * 2
    assert len({*map(group, lines, outcomes)}) == 1


@pytest.mark.parametrize("line", [CHAIN, f"paddle.sin({X})"], ids=["a program", "a call"])
def test_nothing_of_earlier_graphs_is_left_for_a_later_trace_to_die_on(line):
    def left_after_a_case():
        assert outcome_of(line, subject="paddle-static").verdict == "pass"
        return sum(type(each).__name__ == "ValueDict" for each in gc.get_objects())

    gc.disable()
    try:
        assert 0 < left_after_a_case() == left_after_a_case()
    finally:
        gc.enable()


def test_an_error_in_a_graph_shows_its_cause_and_not_our_stack():
    line = 'y = paddle.signal.overlap_add(Tensor([3, 8],"float64"), 2); paddle.rsqrt(y)'
    message = outcome_of(line, subject="paddle-static").message
    assert "InvalidArgument" in message and "apitest" not in message


def test_a_graph_may_give_a_write_only_as_its_result():
    line = 'y = paddle.expm1_(Tensor([1],"float32")); paddle.cos(y)'
    assert outcome_of(line, subject="paddle-static").verdict == "pass"


@pytest.mark.parametrize(
    "line", ['paddle.nn.functional.max_pool2d(Tensor([1, 1, 4, 4],"float32"), 2)', f"paddle.sparse.tanh({X})"]
)
def test_a_second_gradient_that_paddle_says_it_lacks_is_unsupported(line):
    assert outcome_of(line, order=2).verdict == "unsupported"


def test_unpacking_one_result_is_a_bad_config():
    outcome = outcome_of(f"a, b = paddle.sin({X}); paddle.cos(b)")
    assert (outcome.verdict, outcome.message) == ("bad_config", "step 2: step 1 gives 1 result to 2 names")


def test_a_step_that_cannot_be_judged_keeps_the_program_from_passing_and_hides_no_later_fault():
    line = f'y = paddle.sin({X}); paddle.matmul(Tensor([2, 2],"float16"), Tensor([2, 2],"float16")); paddle.cos(y)'
    assert outcome_of(line).verdict == "unsupported"
    line = f"y = paddle.nn.functional.gelu({X}); paddle.tanh(y)"
    assert outcome_of(line, order=2).verdict == "unsupported"
    with planted.replacing("paddle.tanh", planted.second_gradient):
        assert outcome_of(line, order=2).details["step"] == 2


def test_a_graph_holds_the_whole_program_and_prim_decomposes_it():
    line, graphs, to_static = f"y = paddle.nn.functional.gelu({X}); paddle.sin(y)", [], paddle.jit.to_static

    def noting(*args, **kwargs):
        graphs.append(to_static(*args, **kwargs))
        return graphs[-1]

    with mock.patch.object(paddle.jit, "to_static", noting):
        assert [outcome_of(line, subject=side).verdict for side in ("paddle-static", "paddle-prim")] == ["pass"] * 2
    static, prim = (str(each._program_cache.last()[1][1].train_program.forward_program) for each in graphs)
    assert "pd_op.gelu" in static and "pd_op.sin" in static
    assert '= "pd_op.gelu"' not in prim and "pd_op.erf" in prim
    assert not paddle.base.core._is_all_prim_enabled()


BATCH_NORM = 'paddle.nn.BatchNorm1D(6)(Tensor([8, 6],"float32"))'
ADAM = 'paddle.optimizer.Adam(parameters=[Tensor([4, 3],"float32"), Tensor([3],"float32")])'
FAULTS = {
    "output": (BATCH_NORM, ".forward", planted.output, "output 0"),
    "evaluation": (BATCH_NORM, ".forward", planted.output_in_evaluation, "in evaluation mode"),
    "parameter": (BATCH_NORM, ".forward", planted.parameter_gradient, "gradient of bias"),
    "buffer": (BATCH_NORM, ".forward", planted.running_statistics, "_variance after the call"),
    "step": (ADAM, ".step", planted.longer_step, "output 0"),
    "later step": (ADAM, ".step", planted.longer_later_step, "wrong values"),
}


@pytest.mark.parametrize(("line", "method", "fault", "words"), FAULTS.values(), ids=FAULTS)
def test_a_fault_in_a_layer_or_an_optimizer_is_caught(line, method, fault, words):
    assert outcome_of(line).verdict == "pass"
    with planted.replacing(api_of(line) + method, fault):
        outcome = outcome_of(line)
    assert outcome.verdict == "mismatch" and words in outcome.message


def test_a_second_gradient_is_judged_only_when_it_is_asked_for():
    line = f"paddle.tanh({X})"
    assert outcome_of(line, order=2).verdict == "pass"
    with planted.replacing("paddle.tanh", planted.second_gradient):
        assert outcome_of(line).verdict == "pass"
        assert "second gradient of x" in outcome_of(line, order=2).message
