"""The grammar of steps and of objects."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from apitest import catalog
from apitest.cases.grammar import MAX_STEPS, parse
from apitest.cases.model import Call, Earlier, Program, TensorSpec
from apitest.cases.printing import case_id, print_call
from apitest.cases.selecting import Selection
from apitest.cases.sources import api_of, is_case, to_case
from apitest.core.options import Options
from apitest.generate.shrink import shrink
from apitest.scheduling.estimates import estimate

X = 'Tensor([4, 6],"float32")'


def test_one_step_with_a_name_has_the_id_of_its_call():
    assert case_id(parse(f"y = paddle.abs({X})")) == case_id(parse(f"paddle.abs({X}, )"))


@pytest.mark.parametrize(
    ("line", "same"),
    [
        (f"a = {X}; b = paddle.abs(a); paddle.add(a, b)", f"t={X};u=paddle.abs(t,);last=paddle.add(t,u)"),
        (
            f"y = paddle.abs({X}); y = paddle.exp(y); paddle.sin(y)",
            f"a = paddle.abs({X}); b = paddle.exp(a); paddle.sin(b)",
        ),
        (f"paddle.nn.Linear(6, 2)({X})", f"paddle.nn.Linear(6,2,)({X},)"),
        ("paddle.distribution.Normal(loc=0., scale=1.).mean", "paddle.distribution.Normal(scale=1., loc=0.).mean()"),
        ("paddle.nn.RNN(paddle.nn.GRUCell(a=1, b=2))()", "paddle.nn.RNN(paddle.nn.GRUCell(b=2, a=1))()"),
    ],
)
def test_names_and_spelling_do_not_reach_the_id(line, same):
    assert is_case(line) and is_case(same)
    assert case_id(parse(line)) == case_id(parse(same))


def test_which_result_a_step_takes_reaches_the_id():
    lines = [f"a, b = paddle.topk({X}, 2); paddle.abs({name})" for name in "ab"]
    assert len({case_id(parse(line)) for line in lines}) == 2


@st.composite
def programs(draw):
    steps, unpacked = [], []
    for at in range(draw(st.integers(2, 6))):
        results = [Earlier(step, 0 if unpacked[step] else None) for step in range(at)]
        operands = st.sampled_from([TensorSpec((2,), "float32"), TensorSpec((3,), "int64", name="x"), 1.5, *results])
        call = Call("paddle.nn.Some", (draw(operands), [draw(operands)]), {"cell": Call("paddle.nn.Cell", (1,), {})})
        steps.append(call.then(Call(draw(st.sampled_from(["", "method"])), (draw(operands),), {"k": draw(operands)})))
        unpacked.append(draw(st.sampled_from([0, 2, 3])))
    return Program.of(steps, unpacked)


@given(programs())
def test_a_printed_program_reads_back_as_itself(program):
    line = print_call(program)
    assert print_call(parse(line)) == line
    assert case_id(parse(line)) == case_id(program)
    assert api_of(line) == program.api


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (f"y = paddle.abs({X}); paddle.exp(z)", "column 54: expected a value, found 'z', a name that no earlier"),
        ("y = paddle.abs(y)", "no earlier step defines"),
        (f"y = paddle.abs({X}); y.numpy()", "expected the name of an API"),
        (f"y = paddle.abs({X}); paddle.exp(y.grad)", "expected a value, found 'y.grad'"),
        (f"y = paddle.abs({X}); paddle.save(y, 'file')", "step 2: paddle.save is no tensor operator"),
        ("; ".join([f"paddle.abs({X})"] * (MAX_STEPS + 1)), f"more steps than the limit of {MAX_STEPS}"),
        ("paddle.nn.Linear(2, 2).state_dict()", "the catalog has no method state_dict of paddle.nn.Linear"),
        ("paddle.distribution.Normal(0., 1.).__class__", "the catalog has no method __class__"),
        ("paddle.distribution.Normal(0., 1.).mean.numpy()", "expected the name of a method"),
        (f"paddle.jit.TranslatedLayer('file')({X})", "the catalog has no layer"),
        ("paddle.nn.Linear(2, 2)", "only builds an object"),
        ("paddle.abs(paddle.io.DataLoader('file'))", "paddle.io.DataLoader is not in the catalog"),
        (f"paddle.nn.TransformerEncoderLayer(6, 2, 4, activation='__loader__')({X})", "underscore"),
    ],
)
def test_a_line_stays_data_and_its_refusal_names_the_cause(line, cause):
    assert cause in str(catalog.screened(to_case(line)).problem)


def test_a_glob_chooses_a_program_by_any_of_its_steps():
    lines = [f"y = paddle.abs({X}); paddle.exp(y)", "paddle.distribution.Normal(0., 1.).mean"]
    for glob, wanted in ("*.abs", lines[:1]), ("*.exp", lines[:1]), ("*.Normal.mean", lines[1:]):
        assert [case.line for case in Selection([glob]).cases(lines, 0)] == wanted


def test_shrinking_drops_the_steps_that_a_fault_does_not_need():
    line = f"x = {X}; a = paddle.sin(x); b = paddle.exp(a); c = paddle.cos(x); d = paddle.tanh(b); paddle.add(d, c)"

    def accepts(text):
        steps = getattr(call := parse(text), "args", ())
        return isinstance(call, Program) and any(
            step.api == "paddle.tanh" and type(x := step.args[0]) is Earlier and steps[x.step].api == "paddle.sin"
            for step in steps
        )

    assert print_call(shrink(parse(line), accepts)) == 'y = paddle.sin(Tensor([1],"float32"), ); paddle.tanh(y, )'


def test_an_estimate_counts_parameters_and_steps():
    def peak(line):
        return estimate(parse(line), Options()).peak

    assert peak('paddle.nn.Linear(20000, 20000)(Tensor([1, 20000],"float32"))') > 4 * 20000**2
    big = 'y = paddle.abs(Tensor([100000000],"float32"))'
    assert peak(big + "; y = paddle.abs(y)" * 8) > 2 * peak(big + "; paddle.abs(y)") > 2 * peak(big)
