"""Which workers may take a run."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable

from apitest.core import builds
from apitest.core.errors import UsageError
from apitest.devices.model import CPU, GPU
from apitest.store.fleet import Capacity, LiveWorker
from apitest.store.runs import Run

# `apitest run` serves its run from a pool of its own, which no name that users can give equals.
_LOCAL = "local:"


def checked(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9][\w.+-]{0,63}", name, re.ASCII):
        raise UsageError(f"a pool's name has up to 64 letters, digits and . _ + -; not {name[:80]!r}")
    return name


def local(run_name: str) -> str:
    return _LOCAL + run_name


def is_local(pool: str) -> bool:
    return pool.startswith(_LOCAL)


def queue(pool: str, device_id: str) -> str:
    return f"{pool}.{device_id}"


def accepts(run: Run, build: str) -> bool:
    return run.build in (None, build) and builds.matches(run.expect_build, build)


def serving(run: Run, capacities: Iterable[Capacity]) -> list[Capacity]:
    """The parts of its pool that may take a run: one kind of device, so that verdicts do not depend on luck."""
    able = [capacity for capacity in capacities if capacity.pool == run.pool and accepts(run, capacity.build)]
    kind = run.device_kind or _preferred_kind(run, {capacity.kind for capacity in able})
    return [capacity for capacity in able if capacity.kind == kind]


def pairs(workers: Iterable[LiveWorker]) -> dict[tuple[str, str], str]:
    """The second GPU for each (pool, first GPU). A pool's GPUs on one host pair off in the order of their numbers."""
    groups: defaultdict[tuple[str, str], dict[str, int]] = defaultdict(dict)
    for worker in workers:
        if worker.kind == GPU:
            groups[worker.pool, worker.host][worker.device_id] = worker.number
    found: dict[tuple[str, str], str] = {}
    for (pool, _), numbers in groups.items():
        ids = sorted(numbers, key=lambda device_id: (numbers[device_id], device_id))
        found |= {(pool, first): second for first, second in zip(ids[::2], ids[1::2], strict=False)}
    return found


def refuse_other_build(run: Run | None, offered: Collection[str]) -> None:
    """A resume must meet the build that the run began on, if there is any worker to ask."""
    if run and run.build and offered and run.build not in offered:
        raise UsageError(f"the run {run.name} began on the build {run.build}, not {min(offered)}: give a new --name")


def _preferred_kind(run: Run, offered: set[str]) -> str:
    if run.options.needs_gpu:
        return GPU
    if run.options.subject.endswith(f":{CPU}") and CPU in offered:
        return CPU
    return GPU if GPU in offered else CPU
