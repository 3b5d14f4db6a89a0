"""Writes verdicts, and keeps their tallies."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import msgspec
import sqlalchemy as sa

from apitest.core.results import group_of
from apitest.core.verdicts import NOT_CHECKED, Outcome, fails
from apitest.store.leases import Lease
from apitest.store.runs import StoredCase
from apitest.store.schema import runs, tallies, verdicts
from apitest.store.sql import bulk_insert, upsert


@dataclass
class Tally:
    by_verdict: Counter[str] = field(default_factory=Counter)
    flaky: int = 0
    failing: int = 0
    first_at: float | None = None
    last_at: float | None = None

    @property
    def finished(self) -> int:
        return self.by_verdict.total()

    @property
    def checked(self) -> int:
        return self.finished - sum(self.by_verdict[verdict] for verdict in NOT_CHECKED)


def write(conn: sa.Connection, lease: Lease, judged: Sequence[tuple[StoredCase, Outcome]], now: float) -> None:
    """The database refuses this if the lease is not current, or if a case has its verdict already."""
    rows = [
        (
            case.run_id,
            case.position,
            str(outcome.verdict),
            str(outcome.stage),
            _storable(outcome.message),
            outcome.seconds,
            outcome.flaky and str(outcome.flaky),
            fails(outcome.verdict, outcome.flaky),
            group_of(case.api, case.line, outcome),
            msgspec.json.encode(outcome.details).decode() if outcome.details else None,
            _storable(outcome.output) or None,
            lease.device_id,
            lease.token,
            now,
        )
        for case, outcome in judged
    ]
    bulk_insert(conn, verdicts, rows)
    add_to_tallies(conn, lease.run.id, Counter((outcome.verdict, outcome.flaky) for _, outcome in judged).items(), now)


def add_to_tallies(
    conn: sa.Connection, run_id: int, changes: Iterable[tuple[tuple[str, str | None], int]], now: float
) -> None:
    """Adds to, or takes from, the count of each (verdict, flaky)."""
    # Sorted, so that writers lock these rows in one order.
    counts = sorted((str(verdict), str(flaky or ""), count) for (verdict, flaky), count in changes)
    statement = upsert(conn, tallies)
    added = {"cases": tallies.c.cases + statement.excluded.cases, "last_at": statement.excluded.last_at}
    rows = [
        {"run_id": run_id, "verdict": verdict, "flaky": flaky, "cases": count, "first_at": now, "last_at": now}
        for verdict, flaky, count in counts
    ]
    conn.execute(statement.on_conflict_do_update(index_elements=list(tallies.primary_key), set_=added), rows)


def tally(conn: sa.Connection, run_id: int) -> Tally:
    result = Tally()
    rows = conn.execute(sa.select(tallies).where(tallies.c.run_id == run_id, tallies.c.cases > 0)).all()
    for row in rows:
        result.by_verdict[row.verdict] += row.cases
        result.flaky += row.cases * bool(row.flaky)
        result.failing += row.cases * fails(row.verdict, row.flaky)
    if rows:
        result.first_at, result.last_at = min(row.first_at for row in rows), max(row.last_at for row in rows)
    return result


def totals_by_pool(conn: sa.Connection) -> list[tuple[str, str, int]]:
    """(pool, verdict, cases) over every stored run."""
    keys = (runs.c.pool, tallies.c.verdict)
    rows = conn.execute(sa.select(*keys, sa.func.sum(tallies.c.cases)).join_from(runs, tallies).group_by(*keys))
    return [(pool, verdict, int(count)) for pool, verdict, count in rows]


def _storable(text: str) -> str:
    """Postgres holds neither NUL nor lone surrogates, and a crashing kernel can print anything."""
    return text and text.replace("\0", "\ufffd").encode(errors="replace").decode()
