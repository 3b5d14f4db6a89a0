"""What people do to bugs: set their fields, merge them, and undo a merge. Each needs a write transaction."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from typing import Any

import sqlalchemy as sa

from apitest.bugs import ledger
from apitest.bugs.ledger import Bug, BugState, EventKind
from apitest.bugs.severity import Severity
from apitest.core.errors import UsageError
from apitest.store import bugs

FIELDS = ("title", "severity", "state", "owner", "link")
_LONGEST = {"title": 300, "owner": 100, "link": 2000}
# These follow from a bug's groups, until a person sets them.
_DERIVED = ("title", "severity")


class Conflict(UsageError):
    """Someone else has changed a field since its value was read."""


def shown(bug: Bug) -> dict[str, str]:
    """The fields as a person reads and types them."""
    return {name: str(getattr(bug, name) or "") for name in FIELDS}


def set_fields(
    conn: sa.Connection,
    name: int | str,
    values: Mapping[str, str],
    who: str,
    seen: Mapping[str, str] | None = None,
) -> Bug:
    """Changes only these fields, and keeps each old value in the history. An empty text clears a field.

    `seen` is what a form showed. A field that still has that value in `values` is left alone, and one that
    both this person and another have changed raises Conflict.
    """
    bugs.lock(conn)
    row = ledger.live_row_of(conn, name)
    now, chosen = shown(Bug.of(row)), set(row.chosen)
    for field, text in values.items():
        if seen and field in seen and text == seen[field]:
            continue
        value = _parsed(field, text)
        if str(value or "") == now[field]:
            continue
        if seen and seen.get(field, now[field]) != now[field]:
            raise Conflict(f"the {field} of bug {row.id} was changed to {now[field]!r} meanwhile; nothing is saved")
        if value is BugState.FIXED:
            raise UsageError(
                f"a bug is fixed only when its cases pass: run those of `apitest bugs show {row.id} --lines`"
            )
        if field in _DERIVED:
            chosen = chosen | {field} if value else chosen - {field}
        if value or field not in _DERIVED:
            bugs.update(conn, row.id, **{field: int(value) if isinstance(value, Severity) else value and str(value)})
        bugs.add_event(conn, row.id, EventKind.SET, f"{field}: {now[field] or 'none'} -> {value or 'none'}", who=who)
    bugs.update(conn, row.id, chosen=sorted(chosen))
    return refresh(conn, [row.id])[row.id]


def _parsed(field: str, text: str) -> Severity | str | None:
    text = text.strip()
    if field == "state":
        return BugState.named(text)
    if field == "severity":
        return Severity.named(text) if text else None
    if len(text) > _LONGEST[field] or not re.sub(r"[\xa0\u3000]", " ", text).isprintable():
        raise UsageError(f"a bug's {field} is one line of up to {_LONGEST[field]:,} printable characters")
    if field == "link" and text and not re.fullmatch(r"(?i)https?://\S+", text):
        raise UsageError(f"a bug's link starts with http:// or https://, and has no spaces; not {text[:60]!r}")
    return text or None


def merge(conn: sa.Connection, into: int | str, other: int | str, who: str) -> Bug:
    """`other` keeps its own fields, for when the merge is undone."""
    bugs.lock(conn)
    target, source = ledger.live_row_of(conn, into), ledger.live_row_of(conn, other)
    if target.id == source.id:
        raise UsageError(f"{into} and {other} are one bug already: {target.id}")
    for group in bugs.groups(conn, "bug_id", [source.id]):
        bugs.update_group(conn, group.id, bug_id=target.id)
    bugs.update(conn, source.id, merged_into=target.id)
    bugs.add_event(conn, target.id, EventKind.MERGED, f"bug {source.id} into bug {target.id}", who=who)
    return _settled(conn, [target.id])[target.id]


def unmerge(conn: sa.Connection, name: int | str, who: str) -> Bug:
    """Makes a merged bug a bug of its own again. A group's id takes that group out of its bug, into a new one."""
    bugs.lock(conn)
    row, holder = ledger.row_of(conn, name), ledger.live_row_of(conn, name)
    held = bugs.groups(conn, "bug_id", [holder.id])
    if moving := [group for group in held if group.id == str(name).strip().lower()]:
        if sum(group.own_bug_id == moving[0].own_bug_id for group in held) == 1:
            return unmerge(conn, moving[0].own_bug_id, who)
        freed, what = bugs.add(conn, BugState.OPEN), f"group {moving[0].id}"
        # Without its clues, so that later groups still join the old bug.
        bugs.update_group(conn, moving[0].id, own_bug_id=freed, clues=[])
    elif row.merged_into is None:
        raise UsageError(f"bug {row.id} was not merged into another; name the bug or the group to take out")
    else:
        freed, what, family = row.id, f"bug {row.id}", ledger.family(conn, row.id)
        moving = [group for group in held if group.own_bug_id in family]
        bugs.update(conn, row.id, merged_into=None)
    for group in moving:
        bugs.update_group(conn, group.id, bug_id=freed)
    for bug_id in (holder.id, freed):
        bugs.add_event(conn, bug_id, EventKind.UNMERGED, f"{what} out of bug {holder.id}", who=who)
    return _settled(conn, [holder.id, freed])[freed]


def _settled(conn: sa.Connection, ids: Collection[int]) -> dict[int, Bug]:
    for bug in refresh(conn, ids).values():
        settle(conn, bug)
    return ledger.by_ids(conn, ids)


def settle(conn: sa.Connection, bug: Bug) -> EventKind | None:
    """Makes a bug's state agree with its cases, and says how it changed."""
    if bool(bug.failing) != (bug.state == BugState.FIXED):
        return None
    bugs.update(conn, bug.id, state=str(BugState.OPEN if bug.failing else BugState.FIXED))
    return EventKind.RETURNED if bug.failing else EventKind.FIXED


def refresh(conn: sa.Connection, ids: Collection[int]) -> dict[int, Bug]:
    """Works out all that follows from the groups of these bugs."""
    stored = bugs.groups(conn, "bug_id", ids)
    owners = {group.id: group.bug_id for group in stored}
    counted = bugs.case_counts(conn, owners)
    groups, builds = defaultdict(list), defaultdict(list)
    for group in stored:
        groups[group.bug_id].append(group)
    for build in bugs.builds(conn, owners):
        builds[owners[build.group_id]].append(build)
    for bug_id, row in bugs.by_ids(conn, ids).items():
        ours = groups[bug_id]
        # Of the groups that still fail, so that the line shows the bug; and of the worst, so that the title fits.
        lead = min(ours, key=lambda group: (not counted[group.id][1], group.severity, group.size, len(group.line)))
        first = min(builds[bug_id], key=lambda build: build.first_at)
        last = max(builds[bug_id], key=lambda build: build.last_at)
        facts: dict[str, Any] = {
            "title": lead.title,
            "severity": lead.severity,
            "line": lead.line,
            "smallest_group": lead.id,
            "apis": " ".join(sorted({api for group in ours for api in group.apis})),
            "cases": sum(counted[group.id][0] for group in ours),
            "failing": sum(counted[group.id][1] for group in ours),
            "first_build": first.build,
            "first_at": first.first_at,
            "last_build": last.build,
            "last_at": last.last_at,
        }
        bugs.update(conn, bug_id, **{name: value for name, value in facts.items() if name not in row.chosen})
    return ledger.by_ids(conn, ids)
