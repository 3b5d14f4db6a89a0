"""The accepted state of a series: a baseline that its first complete run sets, and that later ones only tighten."""

from collections.abc import Iterator

import sqlalchemy as sa

from apitest.core.errors import UsageError
from apitest.core.options import Options
from apitest.core.results import Result
from apitest.core.verdicts import PASSING
from apitest.runs.gates import records
from apitest.runs.gates.baseline import Baseline
from apitest.runs.gates.records import Record
from apitest.store import results, runs, series
from apitest.store.database import Database
from apitest.store.runs import Run
from apitest.store.series import Accepted, Series


def join(conn: sa.Connection, name: str, options: Options) -> None:
    """Refuses a run that the series' state cannot judge."""
    series.create(conn, name)
    if differing := _differences(series.named(conn, name), options):
        raise UsageError(f"the series {name} has other settings ({differing}): use its settings, or another --series")


def _differences(found: Series, options: Options) -> str:
    return records.differences(found.settings, records.settings_of(options)) if found.version else ""


def baseline(database: Database, run: Run) -> Baseline | None:
    """The state that a run is held to, which is the one from before it counted. The first run has none."""
    with database.read() as conn:
        # In this order, or a run that is recorded meanwhile would be held to its own failures.
        found, held_to = series.named(conn, run.series or ""), runs.by_id(conn, run.id).series_version
    if not (version := found.version if held_to is None else held_to):
        return None
    accepted = (
        Result(case_id, "", "", verdict, "", "", 0, False, fails, group, None, "", {}, "", 0)
        for case_id, verdict, fails, group in series.accepted(database, found.name, version)
    )
    return Baseline([Record(f"of the series {found.name}", found.settings, None, accepted)])


def improvements(database: Database, run: Run, found: Series) -> Iterator[Accepted]:
    """What a complete run adds to the state. After the first run, that is never a failure."""
    if _differences(found, run.options):
        return
    accepted = series.accepted(database, found.name, found.version)
    passing = {each.case_id for each in accepted if each.verdict in PASSING and not each.fails}
    for result in results.read(database, run):
        if not found.version or (result.passed and result.id not in passing):
            yield Accepted(result.id, str(result.verdict), result.fails, result.group)
