"""The way from a run's failing case to its script."""

import logging
from pathlib import Path

from apitest.bugs.choosing import Target
from apitest.bugs.repro import confirming
from apitest.bugs.repro.confirming import Reproduction
from apitest.bugs.repro.script_writer import Script, Setting
from apitest.cases.grammar import parse
from apitest.core.errors import UsageError
from apitest.core.settings import Settings
from apitest.core.units import MIB, amount
from apitest.core.verdicts import Verdict
from apitest.devices import discovery
from apitest.devices.model import CPU
from apitest.generate import shrink
from apitest.supervisor import shrinking
from apitest.supervisor.runner import Runner
from apitest.supervisor.shrinking import Fault, Shrinker

log = logging.getLogger(__name__)

_MOST_IN_A_TEST = 256 * MIB


def reproduce(
    runner: Runner, target: Target, seconds: float, companion: Path, build: str, for_test: bool = False
) -> Reproduction:
    """Shrinks for so many seconds. It works in the folder of `companion`, which is where a script's archive is left."""
    case, fault = target.stored, shrinking.meet(runner, target.line, target.before)
    found = fault.outcome.verdict + "".join(f" ({line})" for line in fault.outcome.message.splitlines()[:1])
    if fault.outcome.verdict == Verdict.BAD_CONFIG:
        raise UsageError(f"this line is no call that can be run here: {fault.outcome.message}")
    if not fault.is_bug:
        why = f"the line does not fail here: it is {found}"
        if case:
            once = ", even after the cases that ran before it" * case.flaky
            why = f"the case no longer fails here{once}: it was {case.verdict}, and is now {found}"
        return Reproduction(None, why, fails=False)
    if case and fault.group != case.group and not case.flaky:
        log.warning("the case fails in another way than in the run; the script shows how it does here: %s", found)
    if runner.options.judge > 1 and fault.outcome.verdict == Verdict.MISMATCH:
        # A script makes ordinary inputs again from their seed, but would have to store large swept ones.
        plain = shrinking.meet(runner.varied(judge=1), target.line, [])
        if plain.group == fault.group:
            runner, fault = runner.varied(judge=1), plain
    shrinker = Shrinker(runner, fault)
    shrinker.shrink(seconds)
    if seconds and not shrinker.finished:
        log.warning("shrinking stopped after %g s; a larger --budget may give a smaller case", seconds)
    (device,) = discovery.sample_of(Settings.load().host_name, runner.allocation.devices[:1])
    on_host, memory = device.kind == CPU, runner.allocation.memory
    name = "the CPU" if on_host else device.name
    setting = Setting(runner.options, build, name, on_host, memory, target.line, companion.name, for_test)
    if not (faults := [each for each in shrinker.faults if not for_test or _fits_a_test(each)]):
        most = f"a test holds at most {amount(_MOST_IN_A_TEST)} of inputs"
        return Reproduction(None, f"the case fails, but {most}; the plain script makes them from their seed")
    confirmed = confirming.confirm(runner, faults, setting, companion.parent)
    if confirmed.script is None:
        return Reproduction(None, f"the case fails, but no script could be written: {confirmed.doubt}")
    doubt = confirmed.doubt and f"the case fails, but its script did not show that when it was tried: {confirmed.doubt}"
    return Reproduction(confirmed.script, doubt, shrinker.trials)


def _fits_a_test(fault: Fault) -> bool:
    """The inputs of an `oom` case are not stored."""
    stored = sum(tensor.nbytes for tensor in parse(fault.line).tensors())
    return stored <= _MOST_IN_A_TEST or fault.outcome.verdict == Verdict.OOM


def sizes(script: Script) -> tuple[int, int]:
    """The elements of the inputs, before and after shrinking."""
    return shrink.elements(parse(script.setting.original)), shrink.elements(parse(script.fault.line))
