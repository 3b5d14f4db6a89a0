"""What the speed and scale benchmarks share."""

import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from apitest.cases.grammar import parse
from apitest.cases.printing import case_id
from apitest.supervisor.launcher import executor_environment
from tests.support.servers import Postgres, Redis
from tests.support.site import Site

ONE_THREAD = executor_environment({})
_TENSOR = re.compile(r'Tensor\(\[([\d, ]+)(\],"\w+")\)')


@contextmanager
def installation(servers: bool = False) -> Iterator[Site]:
    """A fresh installation; with `servers`, on Postgres and Redis with their default settings."""
    with ExitStack() as stack:
        folder = tempfile.mkdtemp(prefix="apitest-benchmark-")
        stack.callback(shutil.rmtree, folder)
        urls = []
        if servers:
            postgres, redis = Postgres(), Redis()
            stack.callback(postgres.close)
            stack.callback(redis.stop)
            urls = [postgres.new_database(), redis.url]
        site = Site(folder, *urls)
        stack.callback(site.close)
        yield site


def timed(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def medians(works: Sequence[Callable[[], object]], rounds: int) -> list[float]:
    """Each work's median time. They take turns, so that a change in the machine's speed meets them all."""
    times = [[timed(work) for work in works] for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*times, strict=True)]


def python(*arguments: str) -> None:
    subprocess.run([sys.executable, "-W", "ignore", *arguments], env=ONE_THREAD, check=True)


def import_both() -> None:
    python("-c", "import torch, paddle")


def repeated(source: Path, target: Path, count: int, marked: str = r"Tensor([\1\2,place=Place(cpu:{}))") -> Path:
    """`count` distinct cases from a short file. Each copy names another CPU, which changes its id but not its work."""
    calls = {case_id(parse(line)): line for line in source.read_text().splitlines() if _TENSOR.search(line)}
    halves = [_TENSOR.sub(marked, line, count=1).split("{}") for line in calls.values()]
    with target.open("w") as file:
        for index in range(count):
            copy, line = divmod(index, len(halves))
            print(str(copy).join(halves[line]), file=file)
    return target


def harmless(site: Site, source: Path) -> Path:
    """A file's lines, less those of the APIs that kill their executor."""
    judged = site.run(source.read_text().splitlines(), name="once").values()
    print(f"{sum(row['verdict'] == 'pass' for row in judged):,} of {len(judged):,} cases pass")
    deadly = {row["api"] for row in judged if row["verdict"] in ("crash", "reference_error") or row["flaky"]}
    print(f"left out: {sorted(deadly)}", flush=True)
    return site.write(row["case"] for row in judged if row["api"] not in deadly)
