"""Proves admission and isolation on a real GPU, through the real service, with Torch as the subject.

    python benchmarks/gpu/prove.py CORPUS OUT STEP...

The steps are sample, checks, speed:SLOTS:SLOTS, faults and pressure:FIRST:EVERY:SECONDS.
CORPUS holds sample.txt, speed.txt and big_tensor.txt. Each run's results are saved under OUT.
"""

import gzip
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import contextmanager
from pathlib import Path

import sqlalchemy as sa

from apitest.cases.grammar import parse
from apitest.core.options import Options
from apitest.core.settings import Settings
from apitest.core.units import GIB, MIB
from apitest.devices import discovery
from apitest.runs.state import RunState
from apitest.scheduling import estimates
from apitest.store.database import Database
from apitest.store.schema import batches

HERE = Path(__file__).absolute().parent
CORPUS, OUT = map(Path, sys.argv[1:3])
APITEST = [sys.executable, "-m", "apitest"]
ON_GPU = ["--subject", "torch", "--reference", "torch"]
AGAINST_CPU = ["--subject", "torch", "--reference", "torch:cpu"]


def apitest(*arguments, lines=()):
    done = subprocess.run([*APITEST, *arguments], input="\n".join(lines), capture_output=True, text=True)
    assert done.returncode != 2 and "Traceback" not in done.stderr, done.stderr[-2000:]
    return done.stdout


@contextmanager
def background(*command, log):
    with (OUT / log).open("a") as output, subprocess.Popen(command, stdout=output, stderr=output) as process:
        try:
            yield
        finally:
            process.terminate()


@contextmanager
def service(*options):
    with tempfile.TemporaryDirectory() as home:
        os.environ["APITEST_HOME"] = home
        apitest("migrate")
        with background(*APITEST, "up", *options, log="service.log"):
            judge("warm-up", sound(8), *ON_GPU, quiet=True)
            yield


def enqueue(name, lines, *options, deadline=60):
    apitest("enqueue", "-", "--name", name, "--deadline", str(deadline), *options, lines=lines)


def collect(name, quiet=False):
    apitest("wait", name)
    text = apitest("results", name, "--format", "jsonl")
    rows = [json.loads(row) for row in text.splitlines()]
    if not quiet:
        with gzip.open(OUT / "results.jsonl.gz", "at") as file:
            file.writelines(json.dumps({"run": name} | row) + "\n" for row in rows)
        status = json.loads(apitest("status", name, "--json"))
        print(f"{name}: {len(rows)} of {status['cases']} cases, {status['flaky']} flaky, {status['verdicts']}")
    return rows


def judge(name, lines, *options, quiet=False):
    enqueue(name, lines, *options)
    return collect(name, quiet)


def sound(count):
    return [f'paddle.tanh(Tensor([{1 + index // 50}, {1 + index % 50}],"float32"), )' for index in range(count)]


def corpus(name):
    return (CORPUS / name).read_text().splitlines()


def used_mib():
    card = discovery.sample_all("here")[-1]
    return (card.total - card.free) // MIB


def sample():
    with service():
        began = time.monotonic()
        judge("sample", corpus("sample.txt"), *AGAINST_CPU, "--timeout", "30")
        print(f"  in {time.monotonic() - began:.1f} s")


def checks():
    with service():
        # The other way round, the references, their float64 runs and the judges' functions are on the card.
        judge("reversed", corpus("sample.txt"), "--subject", "torch:cpu", "--reference", "torch:gpu", "--timeout", "30")
        judge("stability", corpus("sample.txt")[::8], *ON_GPU, "--check", "stability")
        judge("performance", sound(4), *ON_GPU, "--check", "performance")


def steady_rate(name):
    """Follows a run to its end. Gives the slope of its progress from 10% to 90%, which leaves out start and end."""
    database, points = Database.open(Settings.load()), []
    while True:
        with database.read() as conn:
            state = RunState.read(conn, name)
        if state.ended:
            return statistics.linear_regression(*zip(*points, strict=True)).slope
        if 0.1 < state.tally.finished / state.run.cases < 0.9:
            points.append((time.monotonic(), state.tally.finished))
        time.sleep(0.05)


def speed(*counts):
    rates = {}
    for slots in map(int, counts or (1, 8)):
        with service("--slots", str(slots)):
            # The first run loads the kernels, and the second is timed.
            lines = corpus("speed.txt")
            judge("load", lines[:: 2 if slots > 1 else 16], *ON_GPU, quiet=True)
            began = time.monotonic()
            enqueue(f"speed-{slots}", lines, *ON_GPU, deadline=60)
            rates[slots] = steady_rate(f"speed-{slots}")
            seconds = time.monotonic() - began
            rows = collect(f"speed-{slots}")
            print(f"  {slots} slots: {rates[slots]:.0f} cases/s once going, {len(rows) / seconds:.0f} in all")
    print("  over the first:", ", ".join(f"{rate / next(iter(rates.values())):.2f}" for rate in rates.values()))


def faults():
    overrun, asserts = (f'paddle.tan(Tensor([{kind}, 2],"float32"), )' for kind in (901, 902))
    big_killed = 'paddle.tan(Tensor([903, 200000],"float32"), )'
    before, neighbours = used_mib(), sound(200)
    planted = (*ON_GPU, "--plugin", "gpu_faults")
    os.environ["PYTHONPATH"] = os.pathsep.join([str(HERE), os.environ.get("PYTHONPATH", "")])
    with service():
        enqueue("sanitized", [*neighbours[:12], overrun, *neighbours[12:24]], *planted, "--sanitizer")
        enqueue(
            "reference", [overrun], "--subject", "torch:cpu", "--reference", "torch:gpu", *planted[4:], "--sanitizer"
        )
        enqueue("plain", [*neighbours[:99], overrun, asserts, big_killed, *neighbours[99:]], *planted)
        for row in (*collect("plain"), *collect("sanitized"), *collect("reference")):
            if row["api"] == "paddle.tan":
                print(f"  {row['case']} {row['verdict']} in {row['stage']}: {row['message'][:200]!r}")
        print(f"  killed once: {Path(os.environ['APITEST_HOME'], 'killed').exists()}")
        time.sleep(6)
        print(f"  in use: {before} MiB before, {used_mib()} MiB after, with the service still up")
        print(apitest("devices"))


def retries(database):
    """The leases of cases that have run out of memory before, each with its step."""
    outgrew = sa.select(batches).where(batches.c.lease_id.is_not(None), batches.c.alone)
    with database.read() as conn:
        return {(row.lease_id, "last try" if row._mapping["last_try"] else "alone") for row in conn.execute(outgrew)}


def pressure(first="0", every="4", seconds="240"):
    big, small = corpus("big_tensor.txt"), corpus("speed.txt")[::8]
    big = big[int(first) :: int(every)]
    with service(), background(sys.executable, HERE / "outsider.py", "5", "15", log="outsider.log"):
        time.sleep(3)
        enqueue("pressure", [*big, *small], *ON_GPU, "--timeout", "15", deadline=seconds)
        began, waits, late, starved = time.monotonic(), Counter(), [], 0
        database, beside = Database.open(Settings.load()), Counter()
        while (status := json.loads(apitest("status", "pressure", "--json")))["state"] == "running":
            waits.update(re.sub(r".*: |[\d.,]+ [GM]iB", "", why) for why in status["waiting"])
            # Small runs keep coming while the big cases hold the card.
            asked, retried = time.monotonic(), retries(database)
            starved += 100 - len(judge(f"small-{len(late)}", sound(100), *ON_GPU, quiet=True))
            late.append(time.monotonic() - asked)
            beside.update(step for _, step in retried & retries(database))
            time.sleep(3)
        visits = (OUT / "outsider.log").read_text().count("took")
        print(f"  {time.monotonic() - began:.0f} s; the outsider came {visits} times")
        rows = collect("pressure")
    print(f"  {len(late)} small runs took {statistics.median(late):.1f} s in the median, {max(late):.1f} s at most")
    print(f"  {starved} of their cases did not run within a minute")
    print(f"  those that began and ended beside one retried case, by its step: {dict(beside)}")
    print(f"  waits seen: {dict(waits)}")
    report_big([row for row in rows if row["case"] in big], len(big))
    for line in sorted({*big} - {row["case"] for row in rows}):
        print(
            f"  unfinished, estimated at {estimates.estimate(parse(line), Options()).peak / GIB:.1f} GiB: {line[7:70]}"
        )


def report_big(rows, count):
    print(f"  {len(rows)} of {count} big cases: {dict(Counter(row['verdict'] for row in rows))}")
    ratios = []
    for row in rows:
        facts, used = "", row["details"].get("memory")
        if used:
            ratio = used["peak"] / used["estimate"]
            facts = f"{used['peak'] / GIB:5.1f} of {used['estimate'] / GIB:6.1f} GiB = {ratio:.2f} {used['attempt']}"
            ratios += [ratio] * (row["verdict"] == "pass")
        print(f"  {row['case'][7:70]:63} {row['verdict']:9} {row['seconds']:5.1f} s {facts} {row['message'][:50]!r}")
    within = sum(ratio <= 1 for ratio in ratios)
    print(f"  peak over estimate: {within} of {len(ratios)} at most 1, median {statistics.median(ratios or [0]):.2f}")


for step in sys.argv[3:]:
    name, *given = step.split(":")
    print(f"== {step} on {discovery.sample_all('here')[-1].name}, at {time.strftime('%T')}", flush=True)
    {
        "sample": sample,
        "speed": speed,
        "faults": faults,
        "pressure": pressure,
        "checks": checks,
    }[name](*given)
