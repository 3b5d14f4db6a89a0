"""Speed, as ratios within one run: python -m benchmarks.speed steady|whole|start|crash|session [FILE]"""

import statistics
import subprocess
import sys
import time
from pathlib import Path

import apitest
from apitest.devices import host
from apitest.runs.state import RunState
from apitest.store import runs
from benchmarks.kit import ONE_THREAD, harmless, import_both, installation, medians, python, repeated, timed
from tests.support.plugins.fault_kinds import Fault, sound_lines
from tests.support.servers import until
from tests.support.site import Site

STEADY_SECONDS = 60
WARM_UP_SECONDS = 3


def steady(file: str, seconds: str = str(STEADY_SECONDS)) -> None:
    """Cases a second of the bare loop, of `apitest run`, and of the service."""
    with installation() as site:
        # Without isolation the bare loop would die of the first crash, so APIs that crash are left out for all three.
        kept = harmless(site, Path(file))
        many = repeated(kept, site.folder / "many.txt", int(seconds) * 2500 * host.cores())
        loop = [sys.executable, "-W", "ignore", "-m", "benchmarks.bare_loop", many]
        parts = [[*loop, str(part), str(host.cores()), seconds] for part in range(host.cores())]
        running = [
            subprocess.Popen(part, env=ONE_THREAD, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) for part in parts
        ]
        bare = sum(float(process.communicate()[0].split()[-1]) for process in running)
        print(f"bare loop: {bare:,.0f} cases/s", flush=True)

        site.start("run", many, "--name", "steady")
        rate = _steady_rate(site, float(seconds))
        print(f"apitest run: {rate:,.0f} cases/s, {rate / bare:.2f} of the bare loop", flush=True)
        site.close()

        with installation(servers=True) as fleet:
            fleet("enqueue", many, "--name", "steady", code=0, timeout=None)
            fleet.serve(slots=host.cores())
            rate = _steady_rate(fleet, float(seconds))
            print(f"the service: {rate:,.0f} cases/s, {rate / bare:.2f} of the bare loop")


def _steady_rate(site: Site, seconds: float) -> float:
    database = site.database()

    def mark() -> tuple[int, float]:
        with database.read() as conn:
            if runs.find(conn, "steady") is None:
                return 0, 0.0
            state = RunState.read(conn, "steady")
        assert not state.ended, "the cases ran out before the time did"
        return state.tally.finished, time.monotonic()

    until(lambda: mark()[0], 600)
    time.sleep(WARM_UP_SECONDS)
    first, began = mark()
    time.sleep(seconds)
    last, ended = mark()
    return (last - first) / (ended - began)


def whole(file: str) -> None:
    """The whole command, on a fresh database, against the tanh loop."""

    def run() -> None:
        with installation() as site:
            assert ": complete" in site("run", Path(file).absolute()).stdout

    yardstick, ours = medians([lambda: python("-m", "benchmarks.tanh_loop"), run], rounds=9)
    print(f"tanh loop {yardstick:.1f} s; apitest run {ours:.1f} s: {ours / yardstick:.2f} times")


def start() -> None:
    """One line from start to verdict, and the commands that need no framework, against importing both."""
    line = sound_lines(1)[0]

    def first_run() -> None:
        with installation() as fresh:
            fresh("run", line, code=0)

    with installation() as site:
        site("run", line, "--name", "r", code=0)
        commands = [["run", line], ["--help"], ["status", "r"], ["results", "r"]]
        works = [lambda command=command: site(*command, code=0) for command in commands]
        imports, *times = medians([import_both, first_run, *works], rounds=7)
    print(f"importing both frameworks: {imports:.2f} s")
    for name, seconds in zip(["run, new database", *(command[0] for command in commands)], times, strict=True):
        print(f"{name}: {seconds:.2f} s, {seconds / imports:.2f} times")


def crash() -> None:
    """From a segfault to the start of the next case, its confirmation in a fresh process included."""
    lines = [fault.line(variant) for variant in range(1, 21) for fault in (Fault.SEGFAULT, Fault.SECRETS)]
    with installation() as site:
        site.run(lines, "--plugin", "faults", "--slots", "1", code=1, env={"FAULTS_CLOCK": "1"})
        starts = [line.split() for line in (site.folder / "clock").read_text().splitlines()]
    # Each crash starts twice, and then its neighbour does.
    gaps = [float(after[1]) - float(death[1]) for death, after in zip(starts[::3], starts[2::3], strict=True)]
    (imports,), gap = medians([import_both], rounds=3), statistics.median(gaps)
    print(f"importing both frameworks {imports:.2f} s; death to next case {gap:.3f} s: {gap / imports:.3f} times")


def session() -> None:
    """A small case from Python, once the executor is warm."""
    with apitest.Session(devices="cpu") as opened:
        first, *rest = [timed(lambda line=line: opened.check(line)) for line in sound_lines(201)]
    print(f"first {first:.2f} s; second {rest[0] * 1e3:.1f} ms; median of 200 {statistics.median(rest) * 1e3:.1f} ms")


if __name__ == "__main__":
    {work.__name__: work for work in (steady, whole, start, crash, session)}[sys.argv[1]](*sys.argv[2:])
