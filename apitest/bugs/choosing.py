"""Finds the case that the user means: a line, a case of a run, or a bug."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace

from apitest import catalog
from apitest.bugs import ledger
from apitest.bugs.groups import Groups
from apitest.cases.sources import is_case, to_case, trimmed
from apitest.core.errors import UsageError
from apitest.core.options import Options
from apitest.core.results import Result
from apitest.core.verdicts import Flaky, Outcome, Verdict
from apitest.store import results, runs
from apitest.store.database import Database
from apitest.store.results import Filter
from apitest.store.runs import Run
from apitest.supervisor.shrinking import Fault

_SHOWN = 3


@dataclass(frozen=True)
class Target:
    """A line with its settings. `stored` is what a run found of it."""

    line: str
    options: Options
    devices: str | None = None
    stored: Result | None = None

    @property
    def before(self) -> list[str]:
        """The lines that had run in its process, where its death may need them."""
        return self.stored.details.get("after", []) if self.stored else []

    @property
    def may_fail(self) -> bool:
        return self.stored is None or self.stored.fails or self.stored.verdict == Verdict.NOT_REFUSED

    @property
    def acquittal(self) -> str:
        assert self.stored
        return f"the case {self.stored.id} did not fail in its run: it is {self.stored.verdict}"

    def fault(self) -> Fault:
        """As it was stored."""
        it = self.stored
        if not (it and self.may_fail):
            raise UsageError(self.acquittal)
        flaky = Flaky.UNEXPLAINED if it.flaky else None
        return Fault(it.case, Outcome(Verdict(it.verdict), it.stage, it.message, it.details, 0, it.output, flaky))


def is_id(name: str) -> bool:
    return bool(re.fullmatch(r"[0-9a-fA-F]+", trimmed(name)))


def of_line(text: str, options: Options) -> Target:
    line = trimmed(text).encode(errors="replace").decode()
    if not is_case(line):
        raise UsageError(f"{line[:200]!r} is neither a config line nor a group's id; a run's name needs its case too")
    if len(line.splitlines()) > 1 and to_case(line).problem:
        raise UsageError("give one config line, not several")
    if problem := catalog.screened(to_case(line)).problem:
        raise UsageError(f"this line is no call that can be run: {problem}")
    return Target(line, options)


def stored(database: Database, name_of_run: str | None, name: str) -> Target:
    """Without a run, the name is a bug's."""
    if name_of_run is None:
        name, listed = trimmed(name).lower(), None
        with suppress(UsageError), database.read() as conn:
            listed = ledger.smallest(conn, name)
        try:
            run, case = _latest(database, listed.id if listed else name)
        except UsageError:
            if listed is None:
                raise
            # Its runs are deleted, and only the list of bugs has its line.
            return Target(listed.line, replace(listed.options, record=None), listed.device_kind)
    else:
        with database.read() as conn:
            run = runs.named(conn, name_of_run)
        if run.options.workload is not None:
            raise UsageError(f"{run.name} is a workload, whose rounds are no calls: start it again under a new --name")
        case = choose(database, run, name)
    if case.verdict == Verdict.BAD_CONFIG:
        raise UsageError(f"the case {case.id} is no call that can be run, so mend its line: {case.message}")
    return Target(case.case, replace(run.options, record=None), run.device_kind, case)


def _latest(database: Database, name: str) -> tuple[Run, Result]:
    """The latest run that has a group, and its smallest case there."""
    with database.read() as conn:
        latest = [run for run in runs.newest_first(conn) if run.options.workload is None]
    for run in latest:
        if case := _smallest(database, run, name):
            return run, case
    raise UsageError(f"no run has a group {name[:200]!r}, and no bug has that number; `apitest bugs` lists them")


def _smallest(database: Database, run: Run, group_id: str) -> Result | None:
    return next(
        (group.smallest for group in Groups(results.read(database, run, Filter(group=group_id))).ranked()), None
    )


def choose(database: Database, run: Run, name: str) -> Result:
    """By its id or the start of it, by its line in any spelling, or as the smallest case of a group."""
    name = trimmed(name)
    if is_id(name):
        if case := _smallest(database, run, start := name.lower()):
            return case
    else:
        start = to_case(name.encode(errors="replace").decode()).id
    with database.read() as conn:
        found = results.with_id(conn, run, start, _SHOWN)
    if len(found) > 1:
        raise UsageError(f"{name} starts several ids ({', '.join(each.id for each in found)}): give more of it")
    if not found:
        raise UsageError(
            f"the run {run.name} has no finished case or group {name[:200]!r}; `apitest results {run.name}` lists them"
        )
    return found[0]
