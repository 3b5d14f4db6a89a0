"""Scripts for real faults in real executors: each fails while its fault is there, and passes once it is mended."""

import os
import subprocess
import sys
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from apitest.bugs import groups
from apitest.bugs.repro import dump, script_writer
from apitest.bugs.repro import reproduce as reproducing
from apitest.cases.grammar import parse
from apitest.cases.sources import api_of
from apitest.core.options import Options
from apitest.core.settings import Settings
from apitest.core.verdicts import Outcome, Verdict
from apitest.supervisor import runner
from tests.support.site import PLUGINS

OPTIONS = Options(plugins=["mendable"], timeout=60)


def unary(name, shape=(6, 7), dtype="float32"):
    return f'paddle.{name}(Tensor({list(shape)},"{dtype}"), )'


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    folder = tmp_path_factory.mktemp("repro")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", str(PLUGINS))
        patch.setenv("FAULTS_FOLDER", str(folder))
        with runner.opened(Settings(home=str(folder)), OPTIONS, "cpu") as opened:
            opened.folder = folder
            yield opened


def reproduce(shop, line, before=(), seconds=60, **options):
    shop.options = replace(OPTIONS, **options)
    case = SimpleNamespace(case=line, group=None, details={"after": list(before)}, verdict="", flaky=bool(before))
    found = reproducing.reproduce(shop, case, seconds, shop.folder, "inputs.npz")
    assert found.doubt is None
    (shop.folder / "final.py").write_text(script_writer.script(found.script))
    return found.script


def run(shop, mended=False):
    switch = shop.folder / "mended"
    if mended:
        switch.touch()
    try:
        action = "scripts.running", {"path": str(shop.folder / "final.py"), "zeroed": False}
        return shop.attempt([unary("abs")], action=action, fresh=False, plugins=[], timeout=60)
    finally:
        switch.unlink(missing_ok=True)


def passes(end):
    return isinstance(end, Outcome) and end.verdict == Verdict.PASS


STRIDED = 'paddle.asinh(Tensor([6, 8],"float32",is_contiguous=False,strides=[1,12]), )'
ASSIGNED = 'paddle.Tensor.__setitem__(Tensor([3, 2],"float32"), 1, Tensor([2],"float32"), )'
LOOKED_UP = 'paddle.nn.functional.embedding(Tensor([3],"int64"), Tensor([9, 2],"float32"), sparse=True, )'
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
    "a hang": (unary("tan", (1,)), "ran past the limit", {"timeout": 0.5}),
}


@pytest.mark.parametrize(("line", "finding", "options"), FAULTS.values(), ids=FAULTS)
def test_a_script_fails_until_its_fault_is_mended(shop, line, finding, options):
    script = reproduce(shop, line, seconds=0, **options)
    assert finding in script.fault.outcome.message
    assert not script.arrays
    assert passes(run(shop, mended=True))
    assert not passes(run(shop))


def test_related_sizes_shrink_in_step_and_the_script_needs_no_apitest(shop):
    line = 'paddle.matmul(Tensor([3, 40, 96],"float32"), Tensor([3, 96, 50],"float32"), transpose_y=False, )'
    script = reproduce(shop, line)
    call = parse(script.fault.line)
    assert [tensor.numel for tensor in call.tensors()] == [5, 5] and not call.kwargs
    assert groups.cause(line, script.fault.outcome) == "output # has wrong values"
    assert "torch_x @ torch_y" in script_writer.script(script) or "torch.matmul(" in script_writer.script(script)
    barred = "import sys, runpy; sys.modules['apitest'] = None; runpy.run_path('final.py')"
    done = subprocess.run([sys.executable, "-c", barred], cwd=shop.folder, env=os.environ, capture_output=True)
    assert done.returncode == 1 and b"AssertionError: Scalars are not close" in done.stderr


def test_a_list_loses_the_items_that_the_fault_does_not_need(shop):
    tensors = "".join(f'Tensor([{size}, 9],"float32"),' for size in range(2, 10))
    script = reproduce(shop, f"paddle.concat(list[{tensors}], axis=0, )")
    assert [tensor.numel for tensor in parse(script.fault.line).tensors()] == [1, 1, 1]


def test_large_inputs_are_made_again_from_their_seed_bit_for_bit(shop):
    script = reproduce(shop, unary("square", (4000,)), seconds=0)
    assert len(script.lines) < 30 and not script.arrays
    dump.save(shop, script.fault.line, shop.folder / "dump")
    with (shop.folder / "final.py").open("a") as final:
        final.write(f"x.numpy().tofile({str(shop.folder / 'x')!r})\n")
    assert passes(run(shop, mended=True))
    assert (shop.folder / "x").read_bytes() == np.load(shop.folder / "dump/inputs.npz")["x"].tobytes()


def test_a_death_that_needs_an_earlier_case_keeps_only_that_one(shop):
    before = [unary("abs"), unary("trunc"), unary("neg")]
    script = reproduce(shop, unary("sign"), before)
    assert [api_of(line) for line in script.fault.before] == ["paddle.trunc"]
    assert "SIGSEGV" in run(shop).cause
    assert passes(run(shop, mended=True))


def test_a_hostile_message_and_argument_stay_text(shop):
    script = reproduce(shop, unary("cos"))
    text, report = script_writer.script(script), script_writer.report(script)
    assert "os._exit(0)" in text and not {"\x1b", "\r"} & {*text, *report}
    assert "````text" in report
    assert "os._exit" in run(shop).message
    assert passes(run(shop, mended=True))

    name = r'"\"\"\"\n); import os; os._exit(0) # \u0000 1\u0000"'
    reproduce(shop, f'paddle.matmul(Tensor([5],"float32"), Tensor([5],"float32"), name={name}, )', seconds=0)
    assert run(shop).message.startswith("AssertionError")


def test_a_case_that_no_longer_fails_gets_no_script(shop):
    shop.options = OPTIONS
    case = SimpleNamespace(case=unary("abs"), group="", details={}, verdict="crash", flaky=False)
    found = reproducing.reproduce(shop, case, 60, shop.folder, "")
    assert found.script is None and "no longer fails here: it was crash, and is now pass" in found.doubt


def test_a_dump_holds_both_sides_and_keeps_the_inputs_of_a_crash(shop):
    shop.options, folder = OPTIONS, shop.folder / "dump"
    paths, trouble = dump.save(shop, unary("sinh"), folder)
    inputs, subject, reference = (np.load(path, allow_pickle=False) for path in paths)
    assert trouble is None
    np.testing.assert_allclose(subject["output 0"], np.sinh(inputs["x"]), 1e-5)
    np.testing.assert_allclose(reference["gradient of x"], np.cosh(inputs["x"]) * subject["gradient of output 0"], 1e-5)
    np.testing.assert_allclose(subject["gradient of x"], reference["gradient of x"] * 1.01, 1e-5)

    paths, trouble = dump.save(shop, unary("cosh"), folder)
    assert [path.name for path in folder.iterdir()] == ["inputs.npz"] and trouble.verdict == Verdict.CRASH
