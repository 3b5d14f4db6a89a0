"""Scripts for real faults in real executors: each fails while its fault is there, and passes once it is mended."""

import ast
import sys
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from apitest.bugs.choosing import Target
from apitest.bugs.repro import confirming, dump, script_writer
from apitest.bugs.repro import reproduce as reproducing
from apitest.cases.grammar import parse
from apitest.cases.sources import api_of
from apitest.core import group_ids
from apitest.core.options import Options
from apitest.core.verdicts import Outcome, Verdict
from apitest.executor.protocol import Action
from apitest.supervisor.here import runner_here
from tests.support.site import PLUGINS

OPTIONS = Options(plugins=["mendable"], timeout=60)


def unary(name, shape=(6, 7), dtype="float32"):
    return f'paddle.{name}(Tensor({list(shape)},"{dtype}"), )'


@pytest.fixture(scope="module")
def runner(tmp_path_factory):
    folder = tmp_path_factory.mktemp("repro")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", str(PLUGINS))
        patch.setenv("FAULTS_FOLDER", str(folder))
        with runner_here(OPTIONS, "cpu") as opened:
            opened.folder = folder
            yield opened


def reproduce(runner, line, before=(), seconds=60, for_test=False, **options):
    runner.options = replace(OPTIONS, **options)
    case = SimpleNamespace(details={"after": list(before)}, flaky=True, group=None) if before else None
    target = Target(line, runner.options, stored=case)
    found = reproducing.reproduce(runner, target, seconds, runner.folder / "inputs.npz", "a build", for_test)
    assert found.doubt is None
    (runner.folder / "final.py").write_text(script_writer.script(found.script))
    return found.script


def run(runner, mended=False, method=""):
    switch = runner.folder / "mended"
    if mended:
        switch.touch()
    try:
        bare = runner.varied(plugins=[], timeout=60)
        path = str(runner.folder / "final.py")
        return bare.act(Action.RUN_SCRIPT, fresh=False, path=path, zeroed=False, method=method)
    finally:
        switch.unlink(missing_ok=True)


def imports_of(script):
    nodes = [*ast.walk(ast.parse(script_writer.script(script)))]
    names = {each.name for node in nodes if isinstance(node, ast.Import) for each in node.names}
    return (names | {node.module for node in nodes if isinstance(node, ast.ImportFrom)}) - sys.stdlib_module_names


def passes(end):
    return isinstance(end, Outcome) and end.verdict == Verdict.PASS


STRIDED = 'paddle.asinh(Tensor([6, 8],"float32",is_contiguous=False,strides=[1,12]), )'
ASSIGNED = 'paddle.Tensor.__setitem__(Tensor([3, 2],"float32"), 1, Tensor([2],"float32"), )'
LOOKED_UP = 'paddle.nn.functional.embedding(Tensor([3],"int64"), Tensor([9, 2],"float32"), sparse=True, )'
SMALL = 'Tensor([4, 3],"float32")'
NOT_REFUSED = unary("tril", (4,))
INVALID = unary("triu", (4,))
FAULTS = {
    "a written input": (ASSIGNED, "gradient of value", {}),
    "a gradient of some rows": (LOOKED_UP, "gradient of weight", {}),
    "a gradient": (unary("sinh", dtype="float64"), "gradient of x has wrong values", {}),
    "strides": (STRIDED, "output 0 has wrong values", {}),
    "a shape": (unary("atan"), "wrong shape", {}),
    "a dtype": (unary("erf"), "wrong dtype", {}),
    "a structure": (unary("expm1"), "wrong structure", {}),
    "special values": (unary("tanh"), "where it should be NaN", {"inputs": "special"}),
    "an in-place form": (unary("tanh_"), "does not hold the result", {}),
    "a changed input": (unary("sin"), "changed its input", {"backward": False}),
    "a sparse input": (unary("sparse.sin"), "output 0 has wrong values", {}),
    "a distribution": ("paddle.randn(list[5,4,], )", "the normal distribution", {}),
    "a decomposition": (unary("linalg.svd"), "the Gram matrix of U", {}),
    "a stated rule": (unary("sinh"), "stated tolerance", {"rtol": 1e-3}),
    "unwritten memory": (unary("exp"), "output 0", {}),
    "an instability": (unary("ceil"), "differs between two runs", {"check": "stability"}),
    "a crash on the way back": (unary("cosh"), "SIGSEGV", {}),
    "an allocation": (unary("floor"), "alloc", {}),
    "a layer": (f"paddle.nn.BatchNorm1D(3)({SMALL})", "in evaluation mode", {}),
    "an optimizer": (f"paddle.optimizer.SGD(0.1, [{SMALL}])", "wrong values", {}),
    "a method": (f"paddle.distribution.Normal({SMALL}, {SMALL}).entropy()", "wrong values", {}),
    "a second gradient": (unary("nn.functional.sigmoid"), "second gradient of x", {"order": 2}),
    "a step within a program": (f"y = paddle.abs({SMALL}); paddle.roll(y, 1)", "in step 2", {}),
    "a program's gradient": (f"y = paddle.abs({SMALL}); paddle.flip(y, 0)", "put together", {}),
    "a lost write": (f"x = {SMALL}; y = paddle.t(x); paddle.Tensor.scale_(y, 2.0)", "written", {"backward": False}),
    "a call that is not refused": (NOT_REFUSED, "ruled out", {}),
    "a crash on an invalid call": (INVALID, "SIGSEGV", {}),
    "a hang": (unary("tan", (1,)), "ran past the limit", {"timeout": 0.5}),
}


@pytest.mark.parametrize(("line", "finding", "options"), FAULTS.values(), ids=FAULTS)
def test_a_script_fails_until_its_fault_is_mended(runner, line, finding, options):
    script = reproduce(runner, line, seconds=0, **options)
    assert finding in script.fault.outcome.message
    assert not script.arrays
    assert passes(run(runner, mended=True))
    assert not passes(run(runner))


# Each of these would cost a new interpreter, as the crash does that stands for them.
IN_A_CHILD = {"unwritten memory", "an instability", "a crash on an invalid call"}
# Their tests differ from the others' in nothing but the call.
ALIKE = {"a stated rule", "an optimizer", "a method", "an allocation", "a written input", "a step within a program"}


@pytest.mark.parametrize("name", [name for name in FAULTS if name not in IN_A_CHILD | ALIKE])
def test_a_regression_test_needs_no_torch_and_passes_once_its_fault_is_mended(runner, name):
    line, _, options = FAULTS[name]
    script = reproduce(runner, line, seconds=0, for_test=True, **options)
    assert imports_of(script) <= {"numpy", "paddle", "mendable"}
    assert script.arrays == (name == "a distribution")
    method, *container = script_writer.methods(script)
    assert bool(container) == (name in ("a crash on the way back", "a hang"))
    assert passes(run(runner, mended=True, method=method))


def test_the_test_of_a_call_that_raises_also_checks_what_it_gives_once_it_works(runner):
    reproduce(runner, unary("cos"), seconds=0, for_test=True)
    assert passes(run(runner, mended=True, method="test_error"))
    final = runner.folder / "final.py"
    final.write_text(final.read_text().replace("out = paddle.cos(", "out = 1.01 * paddle.cos("))
    assert "Not equal to tolerance" in run(runner, mended=True, method="test_error").message


def test_a_test_that_fails_otherwise_than_its_case_is_contained(runner, monkeypatch):
    monkeypatch.setattr(confirming, "_unshown", lambda fault, end: "it died of SIGSEGV")
    runner.options = OPTIONS
    found = reproducing.reproduce(runner, Target(unary("cos"), OPTIONS), 0, runner.folder / "none", "", for_test=True)
    assert "did not show that when it was tried" in found.doubt
    assert script_writer.methods(found.script) == ["check", "test_error"]


def test_a_case_too_large_for_a_regression_test_says_so(runner, monkeypatch):
    monkeypatch.setattr(reproducing, "_MOST_IN_A_TEST", 100)
    runner.options = OPTIONS
    found = reproducing.reproduce(runner, Target(unary("erf"), OPTIONS), 0, runner.folder / "none", "", for_test=True)
    assert found.script is None and "the plain script makes them from their seed" in found.doubt


def test_related_sizes_shrink_in_step_and_the_script_needs_no_apitest(runner):
    line = 'paddle.matmul(Tensor([3, 40, 96],"float32"), Tensor([3, 96, 50],"float32"), transpose_y=False, )'
    script = reproduce(runner, line)
    call = parse(script.fault.line)
    assert [tensor.numel for tensor in call.tensors()] == [5, 5] and not call.kwargs
    assert group_ids.cause(line, script.fault.outcome) == "output # has wrong values"
    assert "torch_x @ torch_y" in script_writer.script(script) or "torch.matmul(" in script_writer.script(script)
    assert imports_of(script) <= {"numpy", "torch", "paddle", "mendable"}
    assert run(runner).message.startswith("AssertionError: Scalars are not close")


def test_a_list_loses_the_items_that_the_fault_does_not_need(runner):
    tensors = "".join(f'Tensor([{size}, 9],"float32"),' for size in range(2, 10))
    script = reproduce(runner, f"paddle.concat(list[{tensors}], axis=0, )")
    assert [tensor.numel for tensor in parse(script.fault.line).tensors()] == [1, 1, 1]


def test_large_inputs_are_made_again_from_their_seed_bit_for_bit(runner):
    script = reproduce(runner, unary("square", (4000,)), seconds=0)
    assert len(script.lines) < 30 and not script.arrays
    dump.save(runner.varied(judge=script.setting.options.judge), script.fault.line, runner.folder / "dump")
    with (runner.folder / "final.py").open("a") as final:
        final.write(f"x.numpy().tofile({str(runner.folder / 'x')!r})\n")
    assert passes(run(runner, mended=True))
    assert (runner.folder / "x").read_bytes() == np.load(runner.folder / "dump/inputs.npz")["x"].tobytes()


def test_a_death_that_needs_an_earlier_case_keeps_only_that_one(runner):
    before = [unary("abs"), unary("trunc"), unary("neg")]
    script = reproduce(runner, unary("sign"), before)
    assert [api_of(line) for line in script.fault.before] == ["paddle.trunc"]
    assert "SIGSEGV" in run(runner).cause
    assert passes(run(runner, mended=True))


def test_a_hostile_message_and_argument_stay_text(runner):
    script = reproduce(runner, unary("cos"))
    text, report = script_writer.script(script), script_writer.report(script)
    assert "os._exit(0)" in text and not {"\x1b", "\r"} & {*text, *report}
    assert "````text" in report
    assert "os._exit" in run(runner).message
    assert passes(run(runner, mended=True))

    name = r'"\"\"\"\n); import os; os._exit(0) # \u0000 1\u0000"'
    reproduce(runner, f'paddle.matmul(Tensor([5],"float32"), Tensor([5],"float32"), name={name}, )', seconds=0)
    assert run(runner).message.startswith("AssertionError")


def test_a_case_that_no_longer_fails_gets_no_script(runner):
    runner.options = OPTIONS
    case = SimpleNamespace(details={}, verdict="crash", flaky=False)
    found = reproducing.reproduce(runner, Target(unary("abs"), OPTIONS, stored=case), 60, runner.folder / "none", "")
    assert found.script is None and "no longer fails here: it was crash, and is now pass" in found.doubt


def test_a_dump_holds_both_sides_and_keeps_the_inputs_of_a_crash(runner):
    runner.options, folder = OPTIONS, runner.folder / "dump"
    paths, trouble = dump.save(runner, unary("sinh"), folder)
    inputs, subject, reference = (np.load(path, allow_pickle=False) for path in paths)
    assert trouble is None
    np.testing.assert_allclose(subject["output 0"], np.sinh(inputs["x"]), 1e-5)
    np.testing.assert_allclose(reference["gradient of x"], np.cosh(inputs["x"]) * subject["gradient of output 0"], 1e-5)
    np.testing.assert_allclose(subject["gradient of x"], reference["gradient of x"] * 1.01, 1e-5)

    paths, trouble = dump.save(runner, unary("cosh"), folder)
    assert [path.name for path in folder.iterdir()] == ["inputs.npz"] and trouble.verdict == Verdict.CRASH
