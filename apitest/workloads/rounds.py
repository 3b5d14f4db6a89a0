"""Where the supervisor meets a workload: one round under one lease."""

import logging
import time
from concurrent.futures import ThreadPoolExecutor, wait
from threading import Event
from typing import Any, Protocol

import msgspec

from apitest.core.interruptions import Interrupted, KilledOutside, Postponed, SlotLost
from apitest.core.options import Options
from apitest.core.settings import Settings
from apitest.core.units import MIB
from apitest.core.verdicts import Outcome, Role, Verdict
from apitest.devices.model import CPU
from apitest.workloads.attempt import Attempt, Handover
from apitest.workloads.execution import Place
from apitest.workloads.journal import Journal
from apitest.workloads.spec import GPU_CONTEXT, Spec

log = logging.getLogger(__name__)

_TICK = 0.1


class Lease(Protocol):
    @property
    def device(self) -> str: ...
    @property
    def memory(self) -> int: ...
    @property
    def python(self) -> str: ...
    @property
    def links(self) -> dict[str, str]: ...
    @property
    def previous(self) -> Outcome | None: ...
    def tick(self, progress: dict[str, Any] | None = None, taken: int = 0) -> bool: ...


def run_round(options: Options, run_name: str, position: int, lease: Lease) -> Outcome:
    """Runs the round at `position`, which counts from 0."""
    began = time.monotonic()
    spec = msgspec.convert(options.workload, Spec)
    previous = lease.previous
    if spec.task == "training" and position and not (previous and previous.verdict == Verdict.PASS):
        return Outcome(Verdict.BAD_INPUT, Role.INPUTS, f"not run, since round {position} left no model")
    handover = msgspec.convert(previous.details, Handover) if previous else Handover()
    settings = Settings.load()
    home = settings.make_home()
    gpu = None if lease.device == CPU else lease.device
    place = Place(
        host=settings.host_name,
        home=home,
        output=spec.output or str(home / "workloads" / "output" / run_name),
        python=lease.python,
        gpu=gpu,
        memory=min(spec.memory, max(64 * MIB, lease.memory - (GPU_CONTEXT if gpu else 0))),
        links=lease.links,
    )
    journal, cancel = Journal(position + 1), Event()
    # The work has a thread of its own, so that no slow step of it can cost the lease.
    with ThreadPoolExecutor(1, "round") as pool:
        work = pool.submit(lambda: Attempt(spec, place, handover, journal, cancel).run())
        try:
            while not wait([work], _TICK).done:
                if not lease.tick(journal.progress(), min(journal.taken, lease.memory)):
                    cancel.set()
        except BaseException:
            cancel.set()
            raise
    try:
        outcome = work.result()
    except (Interrupted, KilledOutside, SlotLost):
        raise
    except (Postponed, OSError) as error:  # A full disk, say: the worker's trouble, not the script's.
        raise Postponed(f"round {position + 1}: {error}") from None
    except Exception as error:
        log.exception("round %d of %s met a fault of apitest's own", position + 1, run_name)
        raise Postponed(
            f"round {position + 1}: apitest failed ({type(error).__name__}); see the worker's log"
        ) from None
    outcome.seconds = time.monotonic() - began
    return outcome
