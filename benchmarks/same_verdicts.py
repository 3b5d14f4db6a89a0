"""Whether the way of running changes a verdict: python -m benchmarks.same_verdicts service|kill FILE"""

import random
import sys
import time
from collections import Counter
from pathlib import Path
from typing import Any

from apitest.devices import host
from benchmarks.kit import installation, timed
from tests.support.servers import until

Results = dict[str, dict[str, Any]]


def _undisturbed(file: Path) -> Results:
    with installation() as site:
        site("run", file, "--name", "r", timeout=None)
        return site.results("r")


def _compare(expected: Results, found: Results) -> None:
    print(", ".join(f"{name} {count:,}" for name, count in Counter(r["verdict"] for r in found.values()).most_common()))
    differing = [line for line in expected if expected[line]["verdict"] != found.get(line, {}).get("verdict")]
    print(f"{len(found):,} cases; {len(differing)} differ from an undisturbed `apitest run`", *differing, sep="\n")


def service(file: Path) -> None:
    """`enqueue --wait` on Postgres and Redis, the workers' start included."""
    with installation(servers=True) as site:
        site.serve(slots=host.cores())
        seconds = timed(lambda: site("enqueue", file, "--name", "r", "--wait", timeout=None))
        found = site.results("r")
    print(f"{seconds:.0f} s, {len(found) / seconds:,.0f} cases/s")
    _compare(_undisturbed(file), found)


def kill(file: Path) -> None:
    """`apitest run` is killed at seeded moments, ever later, until the same command gets to its end."""
    moments, lingered = random.Random(0), []
    with installation() as site:
        while True:
            process = site.start("run", file, "--name", "r")
            time.sleep(moments.uniform(0.4, 0.6) * (1 + len(lingered)))
            if process.poll() is not None:
                break
            process.kill()
            lingered.append(timed(lambda: until(lambda: not site.processes())))
        found = site.results("r")
    print(f"{len(lingered)} kills; every process was gone within {max(lingered):.2f} s")
    _compare(_undisturbed(file), found)


if __name__ == "__main__":
    {work.__name__: work for work in (service, kill)}[sys.argv[1]](Path(sys.argv[2]).resolve())
