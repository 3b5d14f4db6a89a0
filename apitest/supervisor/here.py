"""A runner on this machine that needs no database or lease: for `repro`, `derive` and the Python API."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import lru_cache
from typing import Any

from apitest.core import builds
from apitest.core.errors import UsageError
from apitest.core.interruptions import NoVerdict
from apitest.core.options import Check, Options
from apitest.core.settings import Settings
from apitest.core.verdicts import Outcome
from apitest.devices import discovery
from apitest.devices.model import CPU, Sample
from apitest.executor.protocol import Action
from apitest.generate.derive import Ask
from apitest.supervisor import sanitizer
from apitest.supervisor.launcher import ForkServer, interpreter
from apitest.supervisor.runner import Allocation, Runner
from apitest.supervisor.slot import Slot

# The share of the device's free memory that a case may take.
_SHARE = 0.9
_MEMORY_FOR_A_QUESTION = 1 << 30


def refuse_unworkable(options: Options, build: str, chosen: list[Sample]) -> None:
    for framework in sorted(options.frameworks):
        if not builds.has(build, framework):
            raise UsageError(f"{framework} is not installed here; `apitest doctor` says how to get it")
    if options.needs_gpu and chosen[0].kind == CPU:
        raise UsageError("these settings need a GPU, and none is in use; see --devices and `apitest doctor`")
    if options.dual_gpu and len(chosen) % 2:
        raise UsageError(f"--dual-gpu needs an even number of GPUs, not {len(chosen)}; choose them with --devices")
    if options.sanitizer and (refusal := sanitizer.refusal(options.sanitizer, trusted=True)):
        raise UsageError(refusal)


@contextmanager
def runner_here(options: Options, devices: str | None = None, python: str | None = None) -> Iterator[Runner]:
    """On the first of the devices, with the frameworks of the environment `python`."""
    settings, (program, build) = Settings.load(), interpreter(python)
    chosen = discovery.choose(settings.host_name, devices)[: 1 + options.dual_gpu]
    refuse_unworkable(options, build, chosen)
    allocation = Allocation([each.id for each in chosen], int(_SHARE * chosen[0].free))
    server = ForkServer(set() if options.sanitizer else options.frameworks, program, options.env)
    with server, closing(Slot(server.address, settings.start_seconds)) as slot, as_usage_errors():
        yield Runner(slot, options, allocation)


@contextmanager
def as_usage_errors() -> Iterator[None]:
    """Here there is no later try for a case that was left without a verdict."""
    try:
        yield
    except NoVerdict as error:
        raise UsageError(f"the case could not be run here: {error}") from None


@contextmanager
def asking_reference(plugins: list[str]) -> Iterator[Ask]:
    with runner_here(Options(Check.SMOKE, "torch", plugins=plugins), "cpu") as runner:
        runner.allocation = replace(runner.allocation, memory=_MEMORY_FOR_A_QUESTION)

        # The searches from several sizes of one line meet the same calls.
        @lru_cache(maxsize=1024)
        def ask(question: Action, line: str) -> Any:
            end = runner.act(question, fresh=False, line=line)
            return end.details.get("answer") if isinstance(end, Outcome) else None

        yield ask
