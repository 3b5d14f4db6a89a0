"""Holds the memory and time of big cases to those of their subject alone, on a real GPU with Torch as the subject.

    python -m benchmarks.gpu.big_tensors measure LINES CAP_GIB OUT [TIMEOUT]
    python -m benchmarks.gpu.big_tensors report OUT [CAP_GIB OUT_OF_A_LARGER_CAP]
    python -m benchmarks.gpu.big_tensors planted CAP_GIB

`measure` adds to OUT, and leaves out the lines that it holds. The subject's own memory is the peak of its stages, in
which the executor holds nothing but the subject's inputs and the gradients of its outputs. Where not even
the inputs could be made, a run under a larger cap shows whether the subject would fit.
"""

import json
import os
import statistics
import sys
from collections import defaultdict
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from apitest import catalog
from apitest.cases.sources import to_case
from apitest.core.errors import UsageError
from apitest.core.interruptions import NoVerdict
from apitest.core.options import Options
from apitest.core.units import GIB
from apitest.supervisor.here import runner_here

RATIO, SLACK = 1.3, 2e9
PLANTED = [
    f'paddle.{call}(Tensor([{rows}, 1000],"float16"), {more})'
    for rows in (2200001, 2200002, 2200003, 2200004)
    for call, more in (("sin", ""), ("cumsum", "axis=1"))
]


@contextmanager
def capped(gib, **options):
    with runner_here(Options(subject="torch", reference="torch", **options), "gpu") as runner:
        runner.allocation = replace(runner.allocation, memory=int(float(gib) * GIB), heavy=True)
        yield runner


def read(out):
    return [json.loads(row) for row in Path(out).read_text().splitlines()] if Path(out).exists() else []


def measure(lines, cap, out, timeout="20", *plugins):
    done = {row["line"] for row in read(out)}
    with capped(cap, timeout=float(timeout), plugins=list(plugins)) as runner, Path(out).open("a", 1) as file:
        for line in (line for line in Path(lines).read_text().splitlines() if line not in done):
            try:
                outcome = runner.check(to_case(line))
                row = {name: getattr(outcome, name) for name in ("verdict", "stage", "message", "seconds")}
                row |= outcome.details.get("memory", {}) | {"kind": outcome.finding and outcome.finding.kind}
            except (NoVerdict, UsageError) as error:
                row = {"verdict": None, "message": str(error)[-1500:], "seconds": 0}
            print(json.dumps({"line": line} | row), file=file)


def miss(row):
    if (row.get("kind") or "").startswith("no_room") or not row["verdict"]:
        return row.get("kind") or "no verdict"
    if "peak" not in row:
        return f"{row['verdict']} in {row['stage']}"
    within = row["peak"] <= RATIO * row["subject"] + SLACK
    return "" if within else f"{row['peak'] / GIB:.1f} GiB for {row['subject'] / GIB:.1f}"


def report(out, cap="inf", larger=None):
    rows, families = read(out), defaultdict(list)
    known = read(larger) if larger else []
    too_large = {row["line"] for row in known if row["verdict"] == "oom" or row.get("subject", 0) > float(cap) * GIB}
    for row in rows:
        if row.get("kind") == "no_room_for_inputs" and row["line"] in too_large:
            row["verdict"] = "oom"
    left_out = {name: [row for row in rows if row["verdict"] == name] for name in ("oom", "bad_config", "timeout")}
    left_out["killing the subject"] = [row for row in rows if row["verdict"] in ("crash", "device_error")]
    fitting = [row for row in rows if not any(row in each for each in left_out.values())]
    for row in filter(miss, fitting):
        api = to_case(row["line"]).api
        families[catalog.lookup(api).function.__module__.removeprefix("apitest.catalog.")].append((api, miss(row)))
    within = len(fitting) - sum(map(len, families.values()))
    print(f"{len(rows)} lines; left out: { {name: len(each) for name, each in left_out.items()} }")
    print(f"{within} of {len(fitting)} ({within / len(fitting):.1%}) peak within {RATIO} times their subject plus 2 GB")
    passing = [row for row in fitting if row["verdict"] == "pass"]
    print(f"{len(passing)} pass, in {statistics.median(row['seconds'] for row in passing):.2f} s in the median")
    print(f"the median takes {statistics.median(row['seconds'] for row in fitting + left_out['timeout']):.2f} s")
    for family, missed in sorted(families.items()):
        print(f"  {family}: {'; '.join(f'{api} {why}' for api, why in missed)}")


def planted(cap):
    os.environ["PYTHONPATH"] = os.pathsep.join([str(Path(__file__).parent), os.environ.get("PYTHONPATH", "")])
    with capped(cap, plugins=["big_faults"]) as runner:
        for line in PLANTED:
            outcome = runner.check(to_case(line))
            print(f"{line}: {outcome.verdict} in {outcome.seconds:.1f} s, {outcome.message[:150]!r}")


if __name__ == "__main__":
    {"measure": measure, "report": report, "planted": planted}[sys.argv[1]](*sys.argv[2:])
