"""What follows the end of a run: its bugs are filed, its series is tightened, and the webhook is told.

All of it is one transaction, which any process may make, and which takes effect once.
"""

from functools import partial
from typing import TYPE_CHECKING

import sqlalchemy as sa

from apitest.core.errors import UsageError
from apitest.core.settings import Settings
from apitest.runs.state import RunState
from apitest.store import bugs, notices, runs, series
from apitest.store.database import Database

if TYPE_CHECKING:
    from apitest.bugs.groups import Group
    from apitest.store.series import Accepted, Series


def catch_up(database: Database, settings: Settings, also: str | None = None) -> None:
    """Records the runs that have ended, oldest first, and `also` one that may not be marked as ended."""
    with database.read() as conn:
        names = [run.name for run in runs.unrecorded(conn)]
    for name in [*names, also] if also else names:
        _record(database, settings, name)


def _record(database: Database, settings: Settings, name: str) -> None:
    """The verdicts are read outside the transaction, so it starts again if anything changed meanwhile."""
    from apitest.bugs import filing
    from apitest.runs.gates.series import improvements

    while True:
        try:
            with database.read() as conn:
                state, found = _standing(conn, name)
            run = state.run
            if run.recorded_at and run.recorded_at >= (state.tally.last_at or 0):
                return
            groups = filing.faults(database, run, state.tally) if run.options.workload is None else []
            better = list(improvements(database, run, found)) if found and not _shortfall(state) else []
            if database.persistently(partial(_write, settings, state, found, groups, better)):
                return
        except UsageError:
            with database.read() as conn:
                if runs.find(conn, name):
                    raise
            return  # it was deleted, and so recorded


def _standing(conn: sa.Connection, name: str) -> tuple[RunState, "Series | None"]:
    state = RunState.read(conn, name)
    return state, series.named(conn, state.run.series) if state.run.series else None


def _shortfall(state: RunState) -> str | None:
    from apitest.runs.gates.gate import Gate, Review

    return Review(state, Gate((state.run.gate or {}).get("min_checked", Gate.min_checked))).shortfall


def _write(
    settings: Settings,
    state: RunState,
    found: "Series | None",
    groups: list["Group"],
    better: list["Accepted"],
    conn: sa.Connection,
) -> bool:
    from apitest.bugs import filing
    from apitest.runs import webhook
    from apitest.runs.gates.records import settings_of
    from apitest.scheduling import pools

    run = state.run
    bugs.lock(conn)
    runs.lock(conn, run.id)
    if _standing(conn, run.name) != (state, found):
        return False
    at, shortfall = state.tally.last_at or run.created_at, _shortfall(state)
    changes = filing.file(conn, run, settings_of(run.options), groups, at)
    if found and not shortfall and run.series_version is None:
        runs.update(conn, run.id, series_version=found.version)
    if found and better:
        series.add_version(conn, found.name, found.version + 1, settings_of(run.options), better)
    if state.ended:
        runs.update(conn, run.id, recorded_at=at)
    # Late verdicts do not end a run again, and a run from before the list is no news.
    incomplete = shortfall if state.ended and run.recorded_at is None else None
    # For a run of the service, the controller may have the URL that this process lacks.
    heard = settings.webhook_url or not pools.is_local(run.pool)
    if (changes or incomplete) and heard and run.recorded_at != 0:
        notices.add(conn, webhook.message(conn, run, changes, incomplete))
    return True
