"""The way from a run's failing case to its script."""

import logging
from pathlib import Path

from apitest.bugs.repro import confirming
from apitest.bugs.repro.confirming import Reproduction
from apitest.bugs.repro.script_writer import Script, Setting
from apitest.cases.grammar import parse
from apitest.core import builds
from apitest.core.results import Result
from apitest.core.settings import Settings
from apitest.core.verdicts import Verdict
from apitest.devices import discovery
from apitest.devices.model import CPU
from apitest.generate import shrink
from apitest.supervisor import shrinking
from apitest.supervisor.runner import Runner
from apitest.supervisor.shrinking import Shrinker

log = logging.getLogger(__name__)


def reproduce(runner: Runner, case: Result, seconds: float, folder: Path, companion: str) -> Reproduction:
    """Shrinks for so many seconds. If the script has a companion, it is left in the folder under that name."""
    fault = shrinking.meet(runner, case.case, case.details.get("after", []))
    found = fault.outcome.verdict + "".join(f" ({line})" for line in fault.outcome.message.splitlines()[:1])
    if not fault.fails:
        once = ", even after the cases that ran before it" * case.flaky
        return Reproduction(None, f"the case no longer fails here{once}: it was {case.verdict}, and is now {found}")
    if fault.group != case.group and not case.flaky:
        log.warning("the case fails in another way than in the run; the script shows how it does here: %s", found)
    if runner.options.judge > 1 and fault.outcome.verdict == Verdict.MISMATCH:
        # A script makes ordinary inputs again from their seed, but would have to store large swept ones.
        plain = shrinking.meet(runner.varied(judge=1), case.case, [])
        if plain.group == fault.group:
            runner, fault = runner.varied(judge=1), plain
    shrinker = Shrinker(runner, fault)
    shrinker.shrink(seconds)
    if seconds and not shrinker.finished:
        log.warning("shrinking stopped after %g s; a larger --budget may give a smaller case", seconds)
    (device,) = discovery.sample_of(Settings.load().host_name, runner.allocation.devices[:1])
    on_host, memory = device.kind == CPU, runner.allocation.memory
    name = "the CPU" if on_host else device.name
    setting = Setting(runner.options, builds.current(), name, on_host, memory, case.case, companion)
    confirmed = confirming.confirm(runner, shrinker.faults, setting, folder)
    if confirmed.script is None:
        return Reproduction(None, f"the case fails, but no script could be written: {confirmed.doubt}")
    doubt = confirmed.doubt and f"the case fails, but its script did not show that when it was tried: {confirmed.doubt}"
    return Reproduction(confirmed.script, doubt, shrinker.trials)


def sizes(script: Script) -> tuple[int, int]:
    """The elements of the inputs, before and after shrinking."""
    return shrink.elements(parse(script.setting.original)), shrink.elements(parse(script.fault.line))
