"""Files a run's failures as bugs, and finds the bugs that it shows to be fixed or back."""

import json
from collections.abc import Collection, Sequence
from hashlib import blake2b
from itertools import chain
from typing import Any

import sqlalchemy as sa

from apitest.bugs import causes, editing
from apitest.bugs.groups import Group, Groups
from apitest.bugs.ledger import BugState, EventKind
from apitest.core.findings import FindingKind
from apitest.core.logs import without_values
from apitest.core.results import Result
from apitest.core.verdicts import Verdict
from apitest.store import bugs, results, sightings
from apitest.store.database import Database
from apitest.store.results import Filter
from apitest.store.runs import Run
from apitest.store.verdicts import Tally

# A pass under other settings says nothing of a failure. These settings change no judgement.
_ANY = ("judge", "steps")


def faults(database: Database, run: Run, tally: Tally) -> list[Group]:
    """The groups of a run that are the subject's fault, the worst first."""
    filters = [Filter(failing=True)] * bool(tally.failing)
    filters += [Filter(verdicts=[Verdict.NOT_REFUSED])] * bool(tally.by_verdict[Verdict.NOT_REFUSED])
    found = chain.from_iterable(results.read(database, run, each) for each in filters)
    return sorted(Groups(filter(_is_fault, found)).ranked(), key=lambda group: group.severity)


def _is_fault(result: Result) -> bool:
    """A mistyped line is no bug, nor is a case that is larger than the device."""
    if result.verdict == Verdict.OOM and result.finding:
        return result.finding.kind != FindingKind.TOO_LARGE
    return result.verdict != Verdict.BAD_CONFIG


def file(
    conn: sa.Connection, run: Run, settings: dict[str, Any], groups: Sequence[Group], at: float
) -> dict[int, EventKind]:
    """Returns what has become of each bug whose state it changed. The caller holds the list's lock."""
    compared = {name: value for name, value in settings.items() if name not in _ANY}
    key = blake2b(json.dumps([compared, run.device_kind], sort_keys=True).encode(), digest_size=8).hexdigest()
    stored = {row.id: row for row in bugs.groups(conn, "id", [group.id for group in groups])}
    counted = bugs.case_counts(conn, stored)
    new = _add(conn, run, [group for group in groups if group.id not in stored])
    shown = {group.id for group in groups}
    if groups:
        sightings.add_failures(conn, run, key)
        sightings.add_build(conn, run, shown, at)
    passed = sightings.add_passes(conn, run, key)
    for group in groups:
        if old := stored.get(group.id):
            # The line that is kept must be one that still fails.
            _improve(conn, run, group, old, outdated=group.id in passed or not counted[group.id][1])
    changes = {}
    for bug in editing.refresh(conn, set(bugs.bugs_of_groups(conn, shown | passed).values())).values():
        if kind := EventKind.NEW if bug.id in new else editing.settle(conn, bug):
            bugs.add_event(conn, bug.id, kind, run_id=run.id, run=run.name, build=run.build)
            changes[bug.id] = kind
    return dict(sorted(changes.items()))


def _add(conn: sa.Connection, run: Run, groups: Sequence[Group]) -> Collection[int]:
    """Gives each of these new groups a bug. Returns the bugs that it had to make."""
    # None joins an accepted bug: a guess must not excuse a failure that nobody has seen.
    joinable = bugs.clues(conn, other_than=BugState.ACCEPTED) if groups else []
    holders = {clue: (row.bug_id, row.own_bug_id) for row in joinable for clue in row.clues}
    made = set()
    for members in causes.together(groups):
        clues = {group.id: causes.clues(group) for group in members}
        leads = chain(*clues.values(), *map(causes.suspicions, members))
        holder = next((holders[clue] for clue in leads if clue in holders), None)
        if holder is None:
            made.add(bug_id := bugs.add(conn, BugState.OPEN))
            holder = bug_id, bug_id
        for group in members:
            facts = {"severity": int(group.severity), "apis": sorted(group.apis), "clues": clues[group.id]}
            bugs.add_group(conn, id=group.id, bug_id=holder[0], own_bug_id=holder[1], **facts, **_smallest(run, group))
    return made


def _improve(conn: sa.Connection, run: Run, group: Group, old: bugs.Row, outdated: bool) -> None:
    facts = _smallest(run, group)
    if not outdated and (facts["size"], len(facts["line"])) >= (old.size, len(old.line)):
        facts = {}
    severity, apis = min(old.severity, int(group.severity)), sorted({*old.apis, *group.apis})
    if facts or (severity, apis) != (old.severity, old.apis):
        bugs.update_group(conn, group.id, severity=severity, apis=apis, **facts)


def _smallest(run: Run, group: Group) -> dict[str, Any]:
    case = group.smallest
    return {
        "verdict": case.verdict,
        "title": without_values(causes.title(group), run.options.env),
        "message": without_values(case.message, run.options.env),
        "line": group.line,
        "size": 0 if group.shrunk else case.size,
        "options": run.options.to_json(),
        "device_kind": run.device_kind,
    }
