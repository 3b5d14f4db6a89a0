"""Takes verdicts back, so that their cases run again, and keeps them as history."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import msgspec
import sqlalchemy as sa

from apitest.core.verdicts import Flaky
from apitest.store import batches, schema
from apitest.store.batches import Batch
from apitest.store.schema import history, tallies, verdicts
from apitest.store.sql import at_positions, now, record
from apitest.store.verdicts import add_to_tallies

_PAGE = 5000
_COLUMNS = [column.name for column in verdicts.columns]


def all_positions(conn: sa.Connection, run_id: int) -> list[int]:
    column = schema.cases.c.position
    return list(conn.scalars(sa.select(column).where(schema.cases.c.run_id == run_id).order_by(column)))


def pages(positions: Sequence[int]) -> Iterator[Sequence[int]]:
    return (positions[start : start + _PAGE] for start in range(0, len(positions), _PAGE))


def withdraw(conn: sa.Connection, run_id: int, positions: Sequence[int]) -> None:
    """Leaves these cases with no verdict, and in no batch. Nothing of the run may be running."""
    # This fences a worker that is late, and waits for one that is writing.
    conn.execute(sa.delete(schema.leases).where(schema.leases.c.run_id == run_id))
    # A batch whose worker died still lists the cases that it had finished.
    chosen = set(positions)
    for row in conn.execute(sa.select(schema.batches).where(schema.batches.c.run_id == run_id)).all():
        if not chosen.isdisjoint(row.positions):
            batches.rewrite(conn, replace(record(Batch, row), positions=[p for p in row.positions if p not in chosen]))
    taken: Counter[tuple[str, str | None]] = Counter()
    for page in pages(positions):
        these = at_positions(conn, verdicts, run_id, page)
        conn.execute(sa.insert(history).from_select(_COLUMNS, sa.select(verdicts).where(these)))
        gone = conn.execute(sa.delete(verdicts).where(these).returning(verdicts.c.verdict, verdicts.c.flaky))
        taken.subtract((verdict, flaky) for verdict, flaky in gone)
    if taken:
        add_to_tallies(conn, run_id, taken.items(), now(conn))
        # A rate from the first verdict to the last means nothing once there is a pause between them.
        conn.execute(sa.update(tallies).where(tallies.c.run_id == run_id).values(first_at=0))


def latest_history_id(conn: sa.Connection) -> int:
    return conn.scalar(sa.select(sa.func.max(history.c.id))) or 0


def keep_failures(conn: sa.Connection, run_id: int, positions: Sequence[int], since: int) -> None:
    """A case that failed in only some of its repeats gets its last failure as its verdict, and is marked flaky.

    The earlier repeats are the rows of history after the id `since`.
    """
    for page in pages(positions):
        earlier = defaultdict(list)
        repeats = sa.select(history).where(at_positions(conn, history, run_id, page), history.c.id > since)
        for row in conn.execute(repeats.order_by(history.c.id)):
            earlier[row.position].append(row)
        for last in conn.execute(sa.select(verdicts).where(at_positions(conn, verdicts, run_id, page))).all():
            tries = [*earlier[last.position], last]
            if 0 < sum(row.fails for row in tries) < len(tries):
                _mark_flaky(conn, tries)


def _mark_flaky(conn: sa.Connection, tries: list[sa.Row[Any]]) -> None:
    last, failures = tries[-1], [row for row in tries if row.fails]
    kept = failures[-1]
    if kept is not last:
        conn.execute(sa.update(history).where(history.c.id == kept.id).values(last._asdict()))
    details = msgspec.json.decode(kept.details or "{}") | {"repeats": [row.verdict for row in tries]}
    values = {name: getattr(kept, name) for name in _COLUMNS} | {
        "flaky": str(Flaky.UNEXPLAINED),
        "message": f"{kept.message}\nit failed in {len(failures)} of {len(tries)} repeats",
        "details": msgspec.json.encode(details).decode(),
        # So that the list of bugs takes it for the last word on its case.
        "finished_at": now(conn),
    }
    conn.execute(sa.update(verdicts).where(at_positions(conn, verdicts, last.run_id, [last.position])).values(values))
    moved: Counter[tuple[str, str | None]] = Counter({(kept.verdict, Flaky.UNEXPLAINED): 1})
    moved[last.verdict, last.flaky] -= 1
    add_to_tallies(conn, last.run_id, moved.items(), now(conn))
