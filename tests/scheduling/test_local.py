"""`apitest run` when it is interrupted, killed, or runs out of disk."""

import resource
import signal

import psutil
import pytest

from tests.support.plugins.fault_kinds import Fault, sound_lines
from tests.support.servers import until

LINES = [*sound_lines(40), Fault.WRONG.line(), Fault.GATED.line(), Fault.SEGFAULT.line(), *sound_lines(60)[40:]]
EXPECTED = dict.fromkeys(LINES, "pass") | {Fault.WRONG.line(): "mismatch", Fault.SEGFAULT.line(): "crash"}


def start_until_gate(site):
    arguments = ["run", site.write(LINES), "--name", "r", "--plugin", "faults", "--slots", "1"]
    process = site.start(*arguments)
    until(lambda: list(site.folder.glob("at-gate-*")) and site.status("r")["finished"] >= 41, what="the gate")
    return process, arguments


def verdicts(site):
    return {line: result["verdict"] for line, result in site.results("r").items()}


@pytest.mark.parametrize("signum", [signal.SIGINT, signal.SIGKILL])
def test_the_same_command_finishes_a_run_that_was_interrupted_or_killed(site, signum):
    process, arguments = start_until_gate(site)
    earlier = site.results("r")
    process.send_signal(signum)
    assert process.wait(30) == (1 if signum == signal.SIGINT else -signum)
    until(lambda: not site.processes(), 10, "the executors' end")
    if signum == signal.SIGINT:
        assert "--name r" in process.log.read_text()
        assert "seed: 0, not 1" in site(*arguments, "--seed", "1", code=2).stderr
        assert "began on the build" in site(*arguments, env={"FLAGS_other": "1"}, code=2).stderr
    (site.folder / "gate-open").touch()
    site(*arguments, code=1)
    assert verdicts(site) == EXPECTED
    assert earlier.items() <= site.results("r").items()


def test_deleting_old_runs_takes_one_that_was_killed_but_not_one_that_is_running(site):
    site.env["APITEST_LEASE_SECONDS"] = "4"
    process, _ = start_until_gate(site)
    assert site("delete", "--older-than", "0s", code=0).stdout == ""
    process.kill()
    until(lambda: site("delete", "--older-than", "0s", code=0).stdout == "deleted r\n")


def test_a_full_disk_pauses_the_work_and_loses_no_verdict(site):
    process, _ = start_until_gate(site)
    # To the database, a limit on the size of files is a disk that takes no more.
    psutil.Process(process.pid).rlimit(resource.RLIMIT_FSIZE, (16384, resource.RLIM_INFINITY))
    (site.folder / "gate-open").touch()
    until(lambda: "work is paused" in process.log.read_text(), what="the pause")
    assert process.poll() is None and site.status("r")["finished"] < len(LINES)
    psutil.Process(process.pid).rlimit(resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
    assert process.wait(60) == 1
    assert verdicts(site) == EXPECTED


def test_an_api_that_keeps_crashing_goes_to_the_back(site):
    lines = [*(Fault.SEGFAULT.line(variant) for variant in range(1, 5)), *sound_lines(2)]
    site.run(lines, "--plugin", "faults", "--slots", "1", name="r", code=1)
    with site.database().read() as conn:
        times = conn.exec_driver_sql("SELECT finished_at FROM verdicts ORDER BY position").scalars().all()
    assert times[3] > max(times[:3] + times[4:])
