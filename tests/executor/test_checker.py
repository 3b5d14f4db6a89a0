"""The way of a case: its inputs, its stages, and the verdict when something raises."""

import subprocess
import sys

import numpy as np
import paddle
import pytest
import torch

from apitest.core.errors import UsageError
from apitest.core.options import Options
from apitest.core.verdicts import Role
from apitest.executor.checker import Checker
from tests.executor.judging import outcome_of, raising, spoiled

SIN = 'paddle.sin(Tensor([6, 7],"float32"), )'
UNBROADCASTABLE = 'paddle.add(Tensor([2],"float32"), Tensor([3],"float32"), )'


def inputs_of(line, **options):
    seen = []
    with spoiled("sin", lambda out, x: (seen.append((x.numpy(), x.strides)), out)[1]):
        outcome_of(line, **options)
    return seen[0]


def test_inputs_follow_from_the_seed_and_the_case_alone():
    first = inputs_of(SIN)[0]
    torch.rand(3)
    assert np.array_equal(first, inputs_of('paddle.sin( Tensor([6,7], "float32") )')[0])
    assert not np.array_equal(first, inputs_of(SIN, seed=1)[0])


def test_inputs_have_both_signs_and_several_magnitudes():
    values = inputs_of('paddle.sin(Tensor([2000],"float32"), )')[0]
    assert values.min() < -8
    assert values.max() > 8
    assert abs(values).min() < 0.02


def test_special_inputs_hold_each_kind_of_special_value():
    values = inputs_of(SIN, inputs="special")[0]
    info = np.finfo("float32")
    assert np.isnan(values).any()
    assert {np.inf, -np.inf, info.max, info.min, info.tiny / 4} <= set(values.flat)
    assert {*np.signbit(values[values == 0])} == {True, False}


@pytest.mark.parametrize("strides", [[1, 3], [8, 2], [0, 1], [1, 1]])
def test_paddle_gets_the_strides_that_the_line_states(strides):
    line = f'paddle.sin(Tensor([3, 4],"float32",is_contiguous=False,strides={strides}), )'
    assert inputs_of(line)[1] == strides
    assert outcome_of(line).verdict == "pass"


def test_each_stage_is_announced_and_the_subject_comes_first():
    stages = []
    with spoiled("sin", lambda out, x: out * 2):
        outcome_of(SIN, stages.append)
    assert list(dict.fromkeys(stages)) == [
        *("inputs", "subject.forward", "subject.backward", "reference.forward", "reference.backward"),
        *("judge", "reference.float64"),
    ]


@pytest.mark.parametrize(("role", "other"), [(Role.SUBJECT, "reference"), (Role.REFERENCE, "subject")])
def test_one_side_can_be_run_alone(role, other):
    stages = []
    assert outcome_of(SIN, stages.append, only=role).verdict == "unchecked"
    assert f"{role}.backward" in stages
    assert not [stage for stage in stages if stage.startswith(other)]


@pytest.mark.parametrize(
    ("error", "verdict", "details"),
    [
        (ValueError("(InvalidArgument) no"), "error", {}),
        (RuntimeError("This operator is not supported on the CPU"), "unsupported", {}),
        (MemoryError("ResourceExhaustedError: Out of memory error on GPU 0"), "oom", {}),
        (OSError("(External) CUDA error(700), an illegal memory access"), "device_error", {"poisoned": True}),
    ],
)
@pytest.mark.parametrize("check", ["accuracy", "smoke"])
def test_what_the_subject_raises_decides_the_verdict(error, verdict, details, check):
    with raising("sin", error):
        outcome = outcome_of(SIN, check=check)
    assert (outcome.verdict, outcome.stage, outcome.details) == (verdict, "subject.forward", details)


def test_a_call_that_both_sides_refuse_is_invalid_but_fails_a_smoke_check():
    assert outcome_of(UNBROADCASTABLE).verdict == "invalid"
    assert outcome_of(UNBROADCASTABLE, check="smoke").verdict == "error"


def test_a_call_that_only_the_reference_refuses_is_not_the_subjects_fault():
    with raising("add", lambda x, y: x):
        assert outcome_of(UNBROADCASTABLE).verdict == "not_refused"


def test_a_call_that_paddle_documents_as_refused_is_no_error_though_torch_accepts_it():
    assert outcome_of('paddle.add(Tensor([2],"float32"), Tensor([2],"int32"), )').verdict == "invalid"


def test_an_argument_that_the_reference_lacks_never_makes_a_call_invalid():
    with raising("sin", ValueError("no")):
        assert outcome_of('paddle.sin(Tensor([2],"float32"), fast=True, )').verdict == "reference_error"


def test_torchs_names_for_arguments_are_understood():
    line = 'paddle.subtract(other=Tensor([2],"float32"), input=Tensor([3, 2],"float32"), out=None, name="n", )'
    assert outcome_of(line, subject="torch").verdict == "pass"


def test_an_operator_outside_the_catalog_is_run_but_not_passed():
    stages = []
    outcome = outcome_of('paddle.tensor.math.neg(Tensor([2],"float32"), )', stages.append)
    assert outcome.verdict == "unchecked"
    assert "subject.backward" in stages


def test_torch_is_a_subject_without_paddle_and_nothing_slow_is_imported():
    script = f"""
import sys
sys.modules["paddle"] = None
from apitest.cases.grammar import parse
from apitest.executor.checker import Checker, Options
options = Options(subject="torch", reference="torch:cpu", order=2)
print(Checker(options, "cpu", len).run(parse({SIN!r}), "id").verdict)
print("sympy" in sys.modules or "torch._dynamo" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == ["pass", "False"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [({"plugins": ["no_such_plugin"]}, "no_such_plugin"), ({"reference": "torch:xpu"}, "cpu or gpu")],
)
def test_settings_that_can_never_work_are_refused_at_once(options, cause):
    with pytest.raises(UsageError, match=cause):
        Checker(Options(**options), "cpu", len)


def test_a_name_that_our_adapter_misses_in_a_build_is_not_blamed_on_the_call(monkeypatch):
    line = 'paddle.sin(Tensor([3],"float32"), )'
    with raising("sin", AttributeError("in the operator")):
        assert outcome_of(line).verdict == "error"
    monkeypatch.delattr(paddle.base.core, "from_dlpack")
    with pytest.raises(AttributeError, match="from_dlpack"):
        outcome_of(line)
