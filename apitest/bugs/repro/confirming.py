"""Has a fault's script drafted, and runs it: a script is called good only when it has been seen to fail."""

import json
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from apitest.bugs.repro import script_writer
from apitest.bugs.repro.script_writer import Script, Setting
from apitest.core import group_ids
from apitest.core.findings import FindingKind
from apitest.core.options import Check
from apitest.core.verdicts import Outcome, Verdict
from apitest.executor.protocol import Action
from apitest.supervisor.runner import Runner
from apitest.supervisor.shrinking import DEADLY, Fault, is_ruled_out
from apitest.supervisor.watch import Death, End

# A hang is drafted by stopping it: this is long enough to reach the stage that hangs, in all but huge cases.
_GLIMPSE_SECONDS = 2.0
_REPEATS = 50
_CHILD_SECONDS = 180.0
_ENDS = {
    Verdict.CRASH: (End.CRASH,),
    Verdict.DEVICE_ERROR: (End.DEVICE_FAULT,),
    Verdict.TIMEOUT: (End.CRASH, End.HANG),  # the script's own watchdog ends it
    Verdict.OOM: (End.OUT_OF_MEMORY,),
}


@dataclass
class Reproduction:
    script: Script | None
    # Why there is no script, or why it cannot be vouched for.
    doubt: str | None
    trials: int = 0
    # Whether the case itself showed a fault.
    fails: bool = True


def confirm(runner: Runner, faults: Sequence[Fault], setting: Setting, folder: Path) -> Reproduction:
    """The script of the smallest fault that shows in one. Its companion, if any, is left in the folder."""
    found = Reproduction(None, "")
    # A fault that rests on the state of memory may be lost in a small case, yet show in a larger one.
    for index in sorted({len(faults) - 1, len(faults) // 2, 0}, reverse=True):
        script = _draft(runner, faults[index], setting, folder)
        if isinstance(script, str):
            found = found if found.script else Reproduction(None, script)
            continue
        for form in _forms(script, runner):
            doubt = _doubt(runner, form, folder)
            if doubt is None:
                return Reproduction(form, None)
        found = Reproduction(replace(script, erratic=True), doubt)
    return found


def _draft(runner: Runner, fault: Fault, setting: Setting, folder: Path) -> Script | str:
    outcome, draft, limit = fault.outcome, folder / "draft.json", runner.options.timeout
    # A death that neither side meets alone has the verdict of whichever stage it fell in.
    verdict = Verdict.CRASH if outcome.flaky and outcome.verdict not in DEADLY else outcome.verdict
    ruled_out = verdict in (Verdict.CRASH, Verdict.TIMEOUT) and is_ruled_out(runner, fault.line)
    if verdict == Verdict.UNSTABLE and outcome.details.get("ruled_out"):
        verdict = Verdict.NOT_REFUSED  # that is what a fix will change
    if outcome.finding and outcome.finding.kind == FindingKind.OVERRUN:
        verdict = Verdict.MISMATCH  # the process may live, so the script must look for itself
    wanted: dict[str, Any] = {"line": fault.line, "before": fault.before, "verdict": verdict, "folder": str(folder)}
    where = {key: value for key, value in outcome.details.items() if key in ("draw", "turn", "order", "step")}
    compared = runner.options.check == Check.ACCURACY and runner.options.reference.startswith("torch")
    where |= {"stage": outcome.stage, "valid": compared and not ruled_out and verdict != Verdict.OOM}
    wanted |= {"result": outcome.finding and outcome.finding.result, "where": where, "for_test": setting.for_test}
    for timeout in (min(_GLIMPSE_SECONDS, limit), limit) if verdict == Verdict.TIMEOUT else (limit,):
        draft.unlink(missing_ok=True)
        end = runner.varied(timeout=timeout).act(Action.DRAFT_SCRIPT, **wanted)
        if end.stage == outcome.stage and draft.exists():
            break
    if where["valid"] and setting.for_test and not draft.exists():
        # Torch may have died while it made the expected values, which the test can do without.
        where["valid"] = False
        end = runner.act(Action.DRAFT_SCRIPT, **wanted)
    if not draft.exists():
        return f"the executor {end.cause}" if isinstance(end, Death) else end.message or "the fault did not come back"
    if verdict == Verdict.MISMATCH and isinstance(end, Outcome):
        fault = replace(fault, outcome=end)
    found = json.loads(draft.read_text())
    if found["arrays"]:
        shutil.move(folder / "draft.npz", folder / setting.companion)
    return Script(
        replace(fault, outcome=replace(fault.outcome, verdict=verdict)), setting, **found, may_raise=ruled_out
    )


def _forms(script: Script, runner: Runner) -> Iterator[Script]:
    """From the plainest to the most insistent."""
    fault = script.fault
    # Where a broken heap is noticed, and whether a race is lost, is luck: one run proves little.
    chancy = (
        fault.outcome.verdict == Verdict.UNSTABLE or group_ids.cause(fault.line, fault.outcome) == group_ids.CORRUPTS
    )
    verdict, forms = fault.outcome.verdict, [] if chancy else [script]
    if verdict == Verdict.MISMATCH:
        forms.append(replace(script, fills=True))
    if verdict not in (Verdict.TIMEOUT, Verdict.OOM, Verdict.NOT_REFUSED):
        forms.append(replace(script, repeats=_REPEATS, fills=verdict != Verdict.UNSTABLE))
    for form in forms:
        yield form
        if runner.options.plugins:
            yield replace(form, plugins=runner.options.plugins)


def _doubt(runner: Runner, script: Script, folder: Path) -> str | None:
    path, fault, limit = folder / "script.py", script.fault, runner.options.timeout
    path.write_text(script_writer.script(script), encoding="utf-8")
    verdict = fault.outcome.verdict
    bare = runner.varied(plugins=[], timeout=2 * limit + 5)
    inner, *outer = script_writer.methods(script) or [""]
    end = bare.act(Action.RUN_SCRIPT, path=str(path), zeroed=verdict == Verdict.MISMATCH, method=inner)
    if (doubt := _unshown(fault, end)) or not outer or verdict in (Verdict.TIMEOUT, Verdict.OOM):
        return doubt
    # A fault of memory may show in an executor, and not in the test's own child process.
    end = bare.varied(timeout=limit + _CHILD_SECONDS).act(
        Action.RUN_SCRIPT, path=str(path), zeroed=False, method=outer[0]
    )
    return None if isinstance(end, Outcome) and "check_failed" in end.details else "its child process did not fail"


def _unshown(fault: Fault, end: Outcome | Death) -> str | None:
    verdict = fault.outcome.verdict
    if isinstance(end, Death):
        return None if end.end in _ENDS.get(verdict, ()) else f"it {end.cause}"
    if verdict in (Verdict.MISMATCH, Verdict.NOT_REFUSED):
        shown = "check_failed" in end.details
    elif verdict == Verdict.UNSTABLE:
        shown = "check_failed" in end.details or (end.verdict == Verdict.ERROR and fault.outcome.stage != "judge")
    elif verdict == Verdict.ERROR:
        shown = group_ids.cause(fault.line, end) == group_ids.cause(fault.line, fault.outcome)
    else:
        shown = end.verdict == verdict
    return None if shown else end.message.partition("\n")[0]
