"""Scripts that misbehave, against a server, a secret and folders that the tests set up."""

import shutil
import uuid

import psutil
import pytest

from apitest.core.interruptions import Interrupted, KilledOutside, Postponed, SlotLost
from apitest.workloads import scratch
from tests.workloads.processes import family

both_ways = pytest.mark.parametrize("sandbox", [True, False], ids=["sandbox", "no-sandbox"])

TRY = """
    def works(action):
        try:
            action()
        except OSError:
            return False
        return True
"""
LEAVE_A_CHILD = """
    import subprocess
    if not os.fork():
        os.setsid()
        subprocess.Popen([sys.executable, "-Sc", "import time; time.sleep(300)", job.parameters["mark"]])
        os._exit(0)
    os.wait()
"""


@pytest.fixture
def mark():
    """Names the child that a script leaves, and checks that it is gone."""
    word = uuid.uuid4().hex
    yield {"mark": word}
    left = [process for process in psutil.process_iter(["cmdline"]) if word in (process.info["cmdline"] or ())]
    for process in left:
        process.kill()
    assert not left


def ready(progress):
    return "ready" in progress["log"]


@both_ways
def test_only_without_the_sandbox_can_a_script_reach_out(runner, server, sandbox):
    (runner.folder / "home").mkdir()
    for name in ("secret.txt", "home/state.txt"):
        (runner.folder / name).write_text("planted")
    script = """
    import socket
    port, outside = job.parameters["port"], job.parameters["outside"]
    job.save_report([
        works(lambda: socket.create_connection(("127.0.0.1", port))),
        works(lambda: open(f"{outside}/secret.txt").read()),
        works(lambda: open(f"{outside}/home/state.txt").read()),
        works(lambda: open(f"{outside}/escaped.txt", "w")),
        works(lambda: open("../escaped.txt", "w")),
        works(lambda: open(job.model_path, "ab")),
    ])
    """
    parameters = {"port": server.server_port, "outside": str(runner.folder)}
    assert (
        runner.report(TRY + script, parameters=parameters, model=runner.model(), sandbox=sandbox) == [not sandbox] * 6
    )
    assert (runner.folder / "escaped.txt").exists() != sandbox


def test_only_its_own_folder_is_writable(runner):
    script = """
    folders = [".", os.environ["TMPDIR"], "/dev/shm", "/", "/dev", sys.prefix, os.path.dirname(__file__)]
    job.save_report([os.access(folder, os.W_OK) for folder in folders])
    """
    assert runner.report(script) == [True] * 3 + [False] * 4


def test_the_services_environment_and_state_stay_hidden_even_on_the_import_path(runner, monkeypatch):
    (runner.folder / "home").mkdir()
    (runner.folder / "home/state.txt").write_text("planted")
    (runner.folder / "library").mkdir()
    (runner.folder / "library/mine.py").write_text("VALUE = 5")
    monkeypatch.setenv("PYTHONPATH", f"{runner.folder}:{runner.folder}/library")
    monkeypatch.setenv("SOME_TOKEN", "planted")
    script = """
    import glob, mine
    environments = b"".join(open(path, "rb").read() for path in glob.glob("/proc/[0-9]*/environ") if works(lambda: open(path)))
    job.save_report([mine.VALUE, b"planted" in environments, b"APITEST_" in environments, os.path.exists(job.parameters["state"])])
    """  # noqa: E501
    state = {"state": str(runner.folder / "home/state.txt")}
    assert runner.report(TRY + script, parameters=state) == [5, False, False, False]


@both_ways
def test_a_child_and_a_locked_deep_folder_are_gone_when_the_round_returns(runner, mark, sandbox):
    script = """
    for _ in range(1100):
        os.mkdir("d"), os.chdir("d")
    os.chmod("..", 0)
    """
    assert runner.run(LEAVE_A_CHILD + script, parameters=mark, sandbox=sandbox).verdict == "pass"


@both_ways
def test_a_script_that_ignores_the_stop_is_killed(runner, mark, sandbox):
    script = """
    import signal
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    job.log("ready"), time.sleep(300)
    """
    with pytest.raises(Interrupted):
        runner.run(LEAVE_A_CHILD + script, parameters=mark, sandbox=sandbox, grace=0.2, stop_when=ready)


def test_a_stop_asks_first_and_what_is_saved_then_does_not_count(runner):
    script = """
    job.log("ready")
    while not job.should_stop():
        time.sleep(0.01)
    job.save_report("half"), job.log("asked"), time.sleep(1)
    """
    with pytest.raises(Interrupted):
        runner.run(script, grace=100, stop_when=ready)
    assert any("asked" in progress["log"] for progress in runner.lease.seen)
    assert not (runner.state / "output").exists()


@pytest.mark.parametrize(
    ("victim", "sandbox", "raised"),
    [(-1, True, KilledOutside), (0, True, KilledOutside), (0, False, SlotLost)],
)
def test_a_kill_from_outside_is_no_verdict_and_an_unproved_end_retires_the_slot(runner, victim, sandbox, raised):
    killed = []

    def kill(progress):
        if ready(progress) and not killed:
            killed.append(family()[victim])
            killed[0].kill()

    with pytest.raises(raised):
        runner.run("time.sleep(0.5), job.log('ready'), time.sleep(20)", sandbox=sandbox, stop_when=kill)


def test_a_folder_that_stays_retires_the_slot(runner, monkeypatch):
    monkeypatch.setattr(scratch, "remove", lambda folder: shutil.rmtree(folder))
    with pytest.raises(SlotLost, match="cannot be removed"):
        runner.run("pass")


@pytest.mark.parametrize("bwrap", [None, "#!/bin/sh\necho no namespaces >&2; exit 1"])
def test_without_a_working_sandbox_nothing_runs(runner, monkeypatch, bwrap):
    (tools := runner.folder / "bin").mkdir()
    for name in ("rm", "chmod", "find"):
        (tools / name).symlink_to(shutil.which(name))
    if bwrap:
        (tools / "bwrap").write_text(bwrap)
        (tools / "bwrap").chmod(0o755)
    monkeypatch.setenv("PATH", str(tools))
    with pytest.raises(Postponed, match="--no-sandbox"):
        runner.run("pass")
    assert runner.run("pass", sandbox=False).verdict == "pass"


def test_a_keeper_that_cannot_start_is_the_workers_fault_and_not_the_scripts(runner, monkeypatch):
    (runner.folder / "psutil.py").write_text("raise ImportError('a broken install')")
    monkeypatch.setenv("PYTHONPATH", str(runner.folder))
    with pytest.raises(Postponed, match="a broken install"):
        runner.run("pass")
