"""Reads the list of bugs. `filing.py` fills it from runs, and `editing.py` is what people do to it."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum, auto

import sqlalchemy as sa

from apitest.bugs.severity import Severity
from apitest.core.errors import UsageError
from apitest.core.globs import Globs
from apitest.core.options import Options
from apitest.store import bugs, runs, series
from apitest.store.sql import record


class BugState(StrEnum):
    OPEN = auto()
    ACCEPTED = auto()
    FIXED = auto()

    @classmethod
    def named(cls, text: str) -> "BugState":
        if (name := text.strip().lower()) not in tuple(cls):
            raise UsageError(f"the state {text[:40]!r} is none of {', '.join(cls)}")
        return cls(name)


class EventKind(StrEnum):
    # What a run shows.
    NEW = auto()
    FIXED = auto()
    RETURNED = auto()
    # What a person does.
    SET = auto()
    MERGED = auto()
    UNMERGED = auto()


NEWS = (EventKind.NEW, EventKind.RETURNED, EventKind.FIXED)
_NUMBERS_NAMED = 8


@dataclass(frozen=True)
class Bug:
    id: int
    title: str
    severity: Severity
    state: BugState
    owner: str | None
    link: str | None
    apis: list[str]
    # The smallest.
    line: str
    # How many cases have shown it, and how many of them have not passed since.
    cases: int
    failing: int
    first_build: str | None
    last_build: str | None
    first_at: float
    last_at: float

    @classmethod
    def of(cls, row: bugs.Row) -> "Bug":
        id_, state, owner, link, _, _, title, severity, apis, line, _, cases, failing, first, last, *builds = row
        said = (title, Severity(severity), BugState(state), owner, link, apis.split(), line)
        return cls(id_, *said, cases, failing, builds[0], builds[1], first, last)

    def to_json(self) -> dict[str, object]:
        return vars(self) | {"severity": str(self.severity), "state": str(self.state)}


@dataclass(frozen=True)
class BugGroup:
    """The verdict, the message, the line and the settings are those of its smallest case."""

    id: str
    title: str
    severity: Severity
    apis: list[str]
    verdict: str
    message: str
    line: str
    options: Options
    device_kind: str | None
    cases: int
    failing: int


@dataclass(frozen=True)
class Sighting:
    """A build that showed a bug. `last_run` may have been deleted."""

    build: str
    first_at: float
    last_at: float
    last_run: str


@dataclass(frozen=True)
class Event:
    bug_id: int
    at: float
    kind: EventKind
    # What a person changed, such as `owner: nobody -> ann`.
    text: str
    run: str | None
    build: str | None
    who: str | None


@dataclass(frozen=True)
class BugDetail:
    bug: Bug
    # The one with the bug's smallest line is first.
    groups: list[BugGroup]
    # Both oldest first.
    builds: list[Sighting]
    history: list[Event]
    # The bugs that a person merged into it.
    merged: list[int]


@dataclass(frozen=True)
class BugFilter:
    states: Sequence[BugState] = ()
    severities: Sequence[Severity] = ()
    # Empty for bugs that nobody owns.
    owner: str | None = None
    apis: Sequence[str] = ()
    # Words that must all be in the title, the APIs or the line.
    text: str = ""
    series: str | None = None
    run: str | None = None


def search(
    conn: sa.Connection, chosen: BugFilter = BugFilter(), limit: int | None = None, offset: int = 0
) -> tuple[list[Bug], int]:
    """One page, and how many bugs match in all. The worst come first, then the newest. Fixed ones come last."""
    rows = bugs.matching(conn, chosen.states, list(map(int, chosen.severities)))
    if chosen.owner is not None:
        rows = [row for row in rows if (row.owner or "").casefold() == chosen.owner.strip().casefold()]
    if chosen.series is not None:
        shown = bugs.shown_by_series(conn, series.named(conn, chosen.series).name)
        rows = [row for row in rows if row.id in shown]
    if chosen.run is not None:
        shown = bugs.shown_by_run(conn, runs.named(conn, chosen.run).id)
        rows = [row for row in rows if row.id in shown]
    if apis := Globs(chosen.apis):
        rows = [row for row in rows if any(map(apis.match, row.apis.split()))]
    for word in chosen.text.lower().split():
        rows = [row for row in rows if word in f"{row.title} {row.apis} {row.line}".lower()]
    return [Bug.of(row) for row in rows[offset:][:limit]], len(rows)


def counts(conn: sa.Connection) -> dict[BugState, int]:
    found = bugs.counts(conn)
    return {state: found.get(state, 0) for state in BugState}


def row_of(conn: sa.Connection, name: int | str) -> bugs.Row:
    """By a bug's number or the id of one of its groups. The row may be that of a merged bug."""
    text = str(name).strip().lower()
    ids = [int(number[1])] if (number := re.fullmatch(r"#?([0-9]{1,9})", text)) else []
    if re.fullmatch(r"[0-9a-f]{10}", text):
        ids = list(bugs.bugs_of_groups(conn, [text]).values())
    for row in bugs.by_ids(conn, ids).values():
        return row
    raise UsageError(f"there is no bug {str(name)[:40]!r}; `apitest bugs` lists their numbers")


def live_row_of(conn: sa.Connection, name: int | str) -> bugs.Row:
    """A merged bug stands for the one that it was merged into."""
    row = row_of(conn, name)
    return row if row.merged_into is None else live_row_of(conn, row.merged_into)


def detail(conn: sa.Connection, name: int | str) -> BugDetail:
    row = live_row_of(conn, name)
    stored = sorted(bugs.groups(conn, "bug_id", [row.id]), key=lambda group: group.id != row.smallest_group)
    ids = [group.id for group in stored]
    counted = bugs.case_counts(conn, ids)
    groups = [
        record(
            BugGroup,
            group,
            severity=Severity(group.severity),
            options=Options(**group.options),
            cases=counted[group.id][0],
            failing=counted[group.id][1],
        )
        for group in stored
    ]
    history = _events(bugs.events(conn, "bug_id", family(conn, row.id)))
    return BugDetail(Bug.of(row), groups, sightings(bugs.builds(conn, ids)), history, bugs.merged_into(conn, [row.id]))


def smallest(conn: sa.Connection, name: int | str) -> BugGroup:
    """The group with a bug's smallest line and its settings, or the group that is named."""
    groups = detail(conn, name).groups
    return next((group for group in groups if group.id == name), groups[0])


def family(conn: sa.Connection, bug_id: int) -> list[int]:
    """A bug, those that were merged into it, those that were merged into them, and so on."""
    found, last = [bug_id], [bug_id]
    while last := bugs.merged_into(conn, last):
        found += last
    return found


def sightings(rows: Iterable[bugs.Row]) -> list[Sighting]:
    by_build = defaultdict(list)
    for row in sorted(rows, key=lambda row: row.last_at):
        by_build[row.build].append(row)
    found = [
        Sighting(build, min(row.first_at for row in seen), seen[-1].last_at, seen[-1].last_run)
        for build, seen in by_build.items()
    ]
    return sorted(found, key=lambda each: each.first_at)


def news(conn: sa.Connection, run_ids: Collection[int]) -> list[Event]:
    """The bugs that these runs showed to be new, fixed or returned."""
    return _events(bugs.events(conn, "run_id", run_ids))


def accepted(conn: sa.Connection) -> dict[str, str]:
    """The groups of the accepted bugs, each with words that name its bug."""
    return {group: f"bug {bug_id} is accepted" for group, bug_id in bugs.groups_in_state(conn, BugState.ACCEPTED)}


def in_words(changes: dict[int, EventKind]) -> str:
    """Such as `Bugs: 2 new (7, 8), 1 fixed (3).`"""
    parts = []
    for kind in NEWS:
        if ids := sorted(id_ for id_ in changes if changes[id_] == kind):
            named = ", ".join([*map(str, ids[:_NUMBERS_NAMED]), *"…" * (len(ids) > _NUMBERS_NAMED)])
            parts.append(f"{len(ids):,} {kind} ({named})")
    return f"Bugs: {', '.join(parts)}." if parts else ""


def by_ids(conn: sa.Connection, ids: Collection[int]) -> dict[int, Bug]:
    return {id_: Bug.of(row) for id_, row in bugs.by_ids(conn, ids).items()}


def _events(rows: Iterable[bugs.Row]) -> list[Event]:
    return [Event(row.bug_id, row.at, EventKind(row.kind), row.text, row.run, row.build, row.who) for row in rows]
