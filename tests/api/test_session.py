"""The Python API, in real executors."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

import apitest
from tests.support.plugins.fault_kinds import Fault, sound_lines
from tests.support.site import PLUGINS
from tests.support.stored import PASS, WRONG, line

pytestmark = pytest.mark.cold

SOUND = sound_lines(1)[0]


@pytest.fixture(scope="module")
def session(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", str(PLUGINS))
        patch.setenv("FAULTS_FOLDER", str(tmp_path_factory.mktemp("faults")))
        # The thread that opens a session need not outlive it.
        with ThreadPoolExecutor(1) as opener:
            opened = opener.submit(apitest.Session, devices="cpu", plugins=["faults"]).result()
    with opened:
        yield opened


def executors():
    return {each.pid for each in psutil.Process().children(recursive=True) if "forkserver" in each.cmdline()}


def test_an_executor_stays_warm_between_calls(session):
    assert session.check(SOUND).passed
    before = executors()
    results = list(session.check_many(["# a remark", "", *sound_lines(20)]))
    assert [result.case for result in results if result.passed] == sound_lines(20)
    assert executors() == before and "paddle=" in results[0].build


def test_a_wrong_result_comes_with_its_finding(session):
    result = session.check(Fault.WRONG.line(2))
    finding = result.finding
    assert (result.verdict, result.fails, result.passed) == (apitest.Verdict.MISMATCH, True, False)
    assert (finding.kind, finding.result, finding.shape) == (apitest.FindingKind.VALUES, "output 0", (Fault.WRONG, 2))
    assert float(finding.actual) == pytest.approx(1.01 * float(finding.expected)) and finding.error > finding.allowance
    assert str(result).splitlines()[:2] == [f"{result.group}  mismatch  paddle.tan", "    output 0 has wrong values"]
    assert session.check(Fault.WRONG.line(2), rtol=0.02).passed


def test_each_line_gets_the_verdict_and_the_group_that_a_run_gives_it(session, site):
    faults = (Fault.SEGFAULT, Fault.REFERENCE_SEGFAULT, Fault.HANG, Fault.EXIT, Fault.GREEDY, Fault.WRONG)
    lines = [*(fault.line() for fault in faults), "paddle.abs(", "paddle.os.system('x')", SOUND]
    ours = {result.case: (result.id, result.verdict, result.group) for result in session.check_many(lines, timeout=2)}
    rows = site.run(lines, "--plugin", "faults", "--timeout", 2, "--devices", "cpu")
    assert ours == {case: (row["id"], row["verdict"], row["group"]) for case, row in rows.items()}
    verdicts = "crash reference_error timeout crash oom mismatch bad_config bad_config pass"
    assert [verdict for _, verdict, _ in ours.values()] == verdicts.split()


def test_threads_may_share_a_session(session):
    lines = [*sound_lines(8), Fault.WRONG.line()]
    with ThreadPoolExecutor(3) as pool:
        assert [result.passed for result in pool.map(session.check, lines)] == [True] * 8 + [False]


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"sede": 1}, "no setting 'sede'"),
        ({"seed": "one"}, "seed"),
        ({"inputs": "odd"}, "inputs"),
        ({"check": "odd"}, "check"),
        ({"subject": "jax"}, "no side"),
        ({"plugins": ["no_such_plugin"]}, "no_such_plugin"),
    ],
)
def test_a_wrong_setting_is_named_and_the_session_goes_on(session, settings, cause):
    with pytest.raises(apitest.UsageError, match=cause):
        session.check(SOUND, **settings)
    assert session.check(SOUND).passed


def test_a_script_needs_no_framework_of_its_own_and_leaves_nothing_behind(site):
    script = f"import sys, apitest; print(apitest.check({SOUND!r}, subject='torch').verdict, 'torch' in sys.modules)"
    done = subprocess.run([sys.executable, "-c", script], env=site.env, cwd=site.folder, capture_output=True, text=True)
    assert (done.stdout.split(), done.stderr) == (["pass", "False"], "")
    assert not site.processes() and not list(site.folder.iterdir())


def test_a_stored_run_is_read(desk):
    desk.store("night", {line("abs"): PASS, line("exp"): WRONG, line("sin"): None})
    run = apitest.read_run("night")
    assert (run.complete, run.cases, run.verdicts) == (False, 3, {"pass": 1, "mismatch": 1})
    assert [(result.case, result.finding) for result in run.results(failing=True)] == [(line("exp"), WRONG.finding)]
    elsewhere = apitest.read_run("night", home=desk.folder / "home")
    assert [result.api for result in elsewhere.results(verdict="pass", api="paddle.a*")] == ["paddle.abs"]
    for wrong in (lambda: apitest.read_run("day"), lambda: apitest.read_run("night", home=desk.folder / "none")):
        with pytest.raises(apitest.UsageError):
            wrong()
    assert not (desk.folder / "none").exists()
