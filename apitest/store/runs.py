"""Runs, and the cases that they hold."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, NamedTuple

import sqlalchemy as sa

from apitest.core.errors import UsageError
from apitest.core.options import Options
from apitest.store import schema
from apitest.store.schema import batches, cases, runs
from apitest.store.sql import NOW, at_positions, bulk_insert, record, upsert


class State(StrEnum):
    OPEN = "open"
    # Nothing is left to hand out. Cases may still be unfinished, if they were parked.
    DONE = "done"
    CANCELLED = "cancelled"
    # By its deadline, by a stall or by Ctrl-C.
    STOPPED = "stopped"
    # Its settings cannot work on its workers.
    REFUSED = "refused"


@dataclass(frozen=True)
class Run:
    id: int
    name: str
    options: Options
    pool: str
    priority: int
    state: str
    note: str | None
    build: str | None
    device_kind: str | None
    expect_build: str | None
    loaded: bool
    cases: int
    skipped: int
    duplicates: int
    unestimated: int
    created_at: float
    deadline_at: float | None
    blocked_since: float | None
    selection: str | None = None
    gate: dict[str, Any] | None = None
    outside_kills: int = 0
    losses: list[float] | None = None
    series: str | None = None
    series_version: int | None = None
    recorded_at: float | None = None


class StoredCase(NamedTuple):
    """A row of `cases`, in the order of its columns."""

    run_id: int
    position: int
    id: str
    api: str
    line: str
    problem: str | None
    estimate: int
    floor: int


def _run(row: sa.Row[Any]) -> Run:
    return record(Run, row, options=Options(**{"judge": 1} | row.options))


def find(conn: sa.Connection, name: str) -> Run | None:
    row = conn.execute(sa.select(runs).where(runs.c.name == name)).first()
    return _run(row) if row else None


def named(conn: sa.Connection, name: str) -> Run:
    if name.isprintable() and (run := find(conn, name)):
        return run
    raise UsageError(f"there is no run named {name!r}; `apitest runs` lists them")


def by_id(conn: sa.Connection, run_id: int) -> Run:
    if row := conn.execute(sa.select(runs).where(runs.c.id == run_id)).first():
        return _run(row)
    raise UsageError("the run was deleted meanwhile")


def lock(conn: sa.Connection, run_id: int) -> bool:
    """For the rest of the transaction. False if the run is gone."""
    statement = sa.select(runs.c.id).where(runs.c.id == run_id).with_for_update(key_share=True)
    return conn.execute(statement).first() is not None


def newest_first(conn: sa.Connection) -> list[Run]:
    return [_run(row) for row in conn.execute(sa.select(runs).order_by(runs.c.id.desc()))]


def open_runs(conn: sa.Connection) -> list[Run]:
    return [_run(row) for row in conn.execute(sa.select(runs).where(runs.c.state == State.OPEN).order_by(runs.c.id))]


def of_series(conn: sa.Connection, name: str, limit: int | None = None, offset: int = 0) -> list[Run]:
    """Newest first."""
    statement = sa.select(runs).where(runs.c.series == name).order_by(runs.c.id.desc()).limit(limit).offset(offset)
    return [_run(row) for row in conn.execute(statement)]


def unrecorded(conn: sa.Connection) -> list[Run]:
    """The runs that have ended with something that the list of bugs has not seen, oldest first."""
    tally = schema.tallies.c
    later = sa.exists().where(tally.run_id == runs.c.id, tally.cases > 0, tally.last_at > runs.c.recorded_at)
    statement = sa.select(runs).where(runs.c.state != State.OPEN, runs.c.recorded_at.is_(None) | later)
    return [_run(row) for row in conn.execute(statement.order_by(runs.c.id))]


def create(conn: sa.Connection, name: str, options: Options, pool: str) -> bool:
    """Adds an empty run. False if the name is taken."""
    values = {"name": name, "options": options.to_json(), "pool": pool, "priority": 0, "state": State.OPEN}
    statement = upsert(conn, runs).values(**values, created_at=NOW).on_conflict_do_nothing().returning(runs.c.id)
    return conn.execute(statement).first() is not None


def update(conn: sa.Connection, run_id: int, **values: Any) -> None:
    conn.execute(sa.update(runs).where(runs.c.id == run_id).values(**values))


def reopen(conn: sa.Connection, run_id: int, *, deadline: float | None, **values: Any) -> None:
    """Lets work be handed out again, parked cases too, for `deadline` seconds from now."""
    deadline_at = None if deadline is None else NOW + deadline
    cleared = dict.fromkeys(("note", "blocked_since", "losses", "recorded_at"))
    update(conn, run_id, state=State.OPEN, deadline_at=deadline_at, **cleared, **values)
    parked = sa.and_(batches.c.run_id == run_id, batches.c.parked.is_not(None))
    conn.execute(sa.update(batches).where(parked).values(parked=None, kills=0))


def end(conn: sa.Connection, run_id: int, state: State, note: str) -> bool:
    """Ends a run that is open. Its supervisors learn of it at their next renewal."""
    statement = sa.update(runs).where(runs.c.id == run_id, runs.c.state == State.OPEN)
    return conn.execute(statement.values(state=state, note=note)).rowcount == 1


def close_if_drained(conn: sa.Connection, run_id: int) -> bool:
    """Marks a run done once no more cases will come and no batch is left to hand out."""
    left = sa.exists().where(batches.c.run_id == run_id, batches.c.parked.is_(None))
    no_more = sa.or_(runs.c.loaded, runs.c.note.is_not(None))
    closable = sa.select(runs.c.id).where(runs.c.id == run_id, runs.c.state == State.OPEN, no_more, ~left)
    # Asked again under the lock, since a resume may have added work while we waited for it.
    if conn.execute(closable.with_for_update(key_share=True)).first() and conn.execute(closable).first():
        update(conn, run_id, state=State.DONE)
        return True
    return False


def pin(conn: sa.Connection, run_id: int, **values: str) -> bool:
    """Fixes columns that are still empty. False if the run is pinned to something else."""
    first = runs.c[next(iter(values))]
    conn.execute(sa.update(runs).where(runs.c.id == run_id, first.is_(None)).values(**values))
    pinned = conn.execute(sa.select(*(runs.c[name] for name in values)).where(runs.c.id == run_id)).first()
    return pinned == tuple(values.values())


def delete(conn: sa.Connection, run_id: int) -> None:
    # The run goes first: that ends its leases, so no verdict can follow.
    conn.execute(sa.delete(runs).where(runs.c.id == run_id))
    for table in (schema.verdicts, schema.history, cases):
        conn.execute(sa.delete(table).where(table.c.run_id == run_id))


def reserve_positions(conn: sa.Connection, run_id: int, count: int) -> int:
    """The first of `count` positions that no other producer will use."""
    statement = sa.update(runs).where(runs.c.id == run_id).values(next_position=runs.c.next_position + count)
    after = conn.execute(statement.returning(runs.c.next_position)).scalar()
    if after is None:
        raise UsageError("the run was deleted while its cases were being read")
    return after - count


def add_cases(conn: sa.Connection, rows: Sequence[StoredCase]) -> Sequence[StoredCase]:
    """Stores cases of one run, in rising positions, and returns those that it did not have yet."""
    added = bulk_insert(conn, cases, rows, skip_conflicts=True)
    if added == len(rows):
        return rows
    span = cases.c.position.between(rows[0].position, rows[-1].position)
    stored = set(conn.scalars(sa.select(cases.c.position).where(cases.c.run_id == rows[0].run_id, span)))
    return [row for row in rows if row.position in stored]


def count_cases(conn: sa.Connection, run_id: int, added: int, unestimated: int) -> None:
    totals = {"cases": runs.c.cases + added, "unestimated": runs.c.unestimated + unestimated}
    update(conn, run_id, blocked_since=None, **totals)


def count_outside_kill(conn: sa.Connection, run_id: int) -> None:
    update(conn, run_id, outside_kills=runs.c.outside_kills + 1)


def note_lost_lease(conn: sa.Connection, run_id: int) -> None:
    judged_at = sa.select(sa.func.max(schema.tallies.c.last_at)).where(schema.tallies.c.run_id == run_id)
    statement = sa.select(runs.c.losses, judged_at.scalar_subquery(), NOW).where(runs.c.id == run_id)
    # Not waited for, since the caller has locked leases, and others lock the run first.
    if row := conn.execute(statement.with_for_update(of=runs, key_share=True, skip_locked=True)).first():
        losses, last_verdict, now = row
        kept = [losses[0], *losses[1:][-1:]] if losses and losses[0] > (last_verdict or 0) else []
        update(conn, run_id, losses=[*kept, now])


def unfinished_cases(conn: sa.Connection, run_id: int, positions: Sequence[int]) -> list[StoredCase]:
    """The cases at these positions that have no verdict."""
    finished, wanted = (at_positions(conn, table, run_id, positions) for table in (schema.verdicts, cases))
    judged = set(conn.scalars(sa.select(schema.verdicts.c.position).where(finished)))
    rows = conn.execute(sa.select(cases).where(wanted).order_by(cases.c.position)).all()
    return [case for case in map(StoredCase._make, rows) if case.position not in judged]


def links(conn: sa.Connection, run_id: int) -> dict[str, str]:
    return conn.scalar(sa.select(runs.c.links).where(runs.c.id == run_id)) or {}


def positions_of(conn: sa.Connection, run_id: int, ids: Sequence[str]) -> dict[str, int]:
    """Of those of these cases that the run has."""
    found = conn.execute(sa.select(cases.c.id, cases.c.position, cases.c.run_id).where(cases.c.id.in_(ids)))
    # The run is left out of the query, or SQLite would walk all of its cases.
    return {id_: position for id_, position, run in found if run == run_id}
