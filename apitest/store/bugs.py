"""The rows of the list of bugs. `apitest.bugs.ledger` gives them their meaning."""

from collections.abc import Collection, Iterator, Sequence
from itertools import islice
from typing import Any

import sqlalchemy as sa

from apitest.core.verdicts import Verdict
from apitest.store.bug_schema import bug_builds, bug_cases, bug_events, bug_groups, bugs
from apitest.store.schema import verdicts
from apitest.store.sql import NOW, is_postgres
from apitest.store.verdicts import tally

Row = sa.Row[*tuple[Any, ...]]

_ADVISORY_LOCK = 0x62756773
_KEYS_A_QUERY = 5000


def lock(conn: sa.Connection) -> None:
    """One writer at a time changes bugs and series. In SQLite, that holds for every write."""
    if is_postgres(conn):
        conn.execute(sa.select(sa.func.pg_advisory_xact_lock(_ADVISORY_LOCK)))


def _where_in(conn: sa.Connection, statement: Any, column: Any, keys: Collection[Any]) -> Iterator[Row]:
    rest = iter(keys)
    while part := list(islice(rest, _KEYS_A_QUERY)):
        yield from conn.execute(statement.where(column.in_(part))).all()


def by_ids(conn: sa.Connection, ids: Collection[int]) -> dict[int, Row]:
    return {row.id: row for row in _where_in(conn, sa.select(bugs), bugs.c.id, ids)}


def matching(conn: sa.Connection, states: Sequence[str], severities: Sequence[int]) -> Sequence[Row]:
    """The worst first, and fixed ones last. Bugs that were merged into others are left out."""
    statement = sa.select(bugs).where(bugs.c.merged_into.is_(None))
    if states:
        statement = statement.where(bugs.c.state.in_(states))
    if severities:
        statement = statement.where(bugs.c.severity.in_(severities))
    return conn.execute(statement.order_by(bugs.c.state == "fixed", bugs.c.severity, bugs.c.id.desc())).all()


def shown_by_series(conn: sa.Connection, name: str) -> set[int]:
    joined = sa.select(bug_groups.c.bug_id).where(bug_groups.c.id == bug_builds.c.group_id)
    return set(conn.scalars(joined.where(bug_builds.c.series == name)))


def shown_by_run(conn: sa.Connection, run_id: int) -> set[int]:
    # Spelled as the index of failures is. The other kind has no index, so it is looked for only if there is one.
    kinds = [verdicts.c.fails == sa.literal_column("true")]
    if tally(conn, run_id).by_verdict[Verdict.NOT_REFUSED]:
        kinds.append(verdicts.c.verdict == Verdict.NOT_REFUSED)
    shown = sa.union(*(sa.select(verdicts.c.group_id).where(verdicts.c.run_id == run_id, kind) for kind in kinds))
    return set(conn.scalars(sa.select(bug_groups.c.bug_id).where(bug_groups.c.id.in_(shown))))


def counts(conn: sa.Connection) -> dict[str, int]:
    statement = sa.select(bugs.c.state, sa.func.count()).where(bugs.c.merged_into.is_(None)).group_by(bugs.c.state)
    return {row[0]: row[1] for row in conn.execute(statement)}


def merged_into(conn: sa.Connection, ids: Collection[int]) -> list[int]:
    return sorted(row.id for row in _where_in(conn, sa.select(bugs.c.id), bugs.c.merged_into, ids))


def add(conn: sa.Connection, state: str) -> int:
    return int(conn.execute(sa.insert(bugs).returning(bugs.c.id), {"state": state}).scalar_one())


def update(conn: sa.Connection, bug_id: int, **values: Any) -> None:
    conn.execute(sa.update(bugs).where(bugs.c.id == sa.bindparam("bug")), {"bug": bug_id, **values})


def groups(conn: sa.Connection, column: str, keys: Collection[Any]) -> list[Row]:
    """Those whose `column` is one of the keys."""
    return list(_where_in(conn, sa.select(bug_groups).order_by(bug_groups.c.id), bug_groups.c[column], keys))


def groups_in_state(conn: sa.Connection, state: str) -> Sequence[Row]:
    """Each group's id, with that of its bug."""
    statement = sa.select(bug_groups.c.id, bug_groups.c.bug_id)
    return conn.execute(statement.where(bugs.c.id == bug_groups.c.bug_id, bugs.c.state == state)).all()


def clues(conn: sa.Connection, other_than: str) -> Sequence[Row]:
    """Of the groups of bugs in any other state. The oldest bug comes last."""
    statement = sa.select(*bug_groups.c["bug_id", "own_bug_id", "clues"]).order_by(bug_groups.c.own_bug_id.desc())
    return conn.execute(statement.where(bugs.c.id == bug_groups.c.bug_id, bugs.c.state != other_than)).all()


def bugs_of_groups(conn: sa.Connection, ids: Collection[str]) -> dict[str, int]:
    rows = _where_in(conn, sa.select(bug_groups.c.id, bug_groups.c.bug_id), bug_groups.c.id, ids)
    return {row.id: row.bug_id for row in rows}


def add_group(conn: sa.Connection, **values: Any) -> None:
    conn.execute(sa.insert(bug_groups), values)


def update_group(conn: sa.Connection, group: str, **values: Any) -> None:
    conn.execute(sa.update(bug_groups).where(bug_groups.c.id == sa.bindparam("group")), {"group": group, **values})


def case_counts(conn: sa.Connection, group_ids: Collection[str]) -> dict[str, tuple[int, int]]:
    """How many cases have shown each group, and how many of them have not passed since."""
    group, count = bug_cases.c.group_id, sa.func.count(bug_cases.c.case_id.distinct())
    statement = sa.select(group, count, count.filter(bug_cases.c.failing)).group_by(group)
    return {id_: (cases, failing) for id_, cases, failing in _where_in(conn, statement, group, group_ids)}


def lines(conn: sa.Connection, bug_id: int) -> list[str]:
    ours = sa.select(bug_groups.c.id).where(bug_groups.c.bug_id == bug_id)
    return sorted(conn.scalars(sa.select(bug_cases.c.line).where(bug_cases.c.group_id.in_(ours)).distinct()))


def builds(conn: sa.Connection, group_ids: Collection[str]) -> list[Row]:
    return list(_where_in(conn, sa.select(bug_builds), bug_builds.c.group_id, group_ids))


def add_event(conn: sa.Connection, bug_id: int, kind: str, text: str = "", **more: Any) -> None:
    conn.execute(sa.insert(bug_events).values(at=NOW), {"bug_id": bug_id, "kind": kind, "text": text, **more})


def events(conn: sa.Connection, column: str, keys: Collection[int]) -> list[Row]:
    """Those whose `column` is one of the keys, oldest first."""
    return sorted(_where_in(conn, sa.select(bug_events), bug_events.c[column], keys), key=lambda row: row.id)
