"""The formats of `apitest bugs`."""

import json
import time
from collections.abc import Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from apitest.core.logs import printable, safe
from apitest.reports.listing import Format, counted, write_csv

if TYPE_CHECKING:
    from apitest.bugs.ledger import Bug, BugDetail


def write(bugs: Sequence["Bug"], form: Format) -> None:
    from apitest.bugs.ledger import Bug

    if form == Format.CSV:
        write_csv(list(Bug.__annotations__), ((bug.to_json() | {"apis": " ".join(bug.apis)}).values() for bug in bugs))
    elif form == Format.JSONL:
        print("".join(f"{json.dumps(bug.to_json())}\n" for bug in bugs), end="")
    elif form == Format.LINES:
        for bug in bugs:
            print(printable(bug.line))
    elif bugs:
        # Not by Rich, which takes seconds for thousands of rows.
        rows = [("bug", "severity", "state", "owner", "title")]
        rows += [(str(bug.id), str(bug.severity), bug.state, bug.owner or "-", bug.title) for bug in bugs]
        widths = [max(len(row[column]) for row in rows) for column in range(4)]
        print("\n".join(printable("  ".join(map(str.ljust, row, [*widths, 0]))) for row in rows))


def to_json(detail: "BugDetail") -> str:
    from apitest.runs.gates.records import settings_of

    groups: list[dict[str, Any]] = [
        {name: value for name, value in vars(group).items() if name != "options"}
        | {"severity": str(group.severity), "settings": settings_of(group.options)}
        for group in detail.groups
    ]
    parts = {"builds": list(map(asdict, detail.builds)), "history": list(map(asdict, detail.history))}
    return json.dumps(detail.bug.to_json() | {"groups": groups, **parts, "merged": detail.merged})


def show(detail: "BugDetail") -> None:
    from apitest.bugs.severity import MEANING
    from apitest.runs.gates.records import settings_of

    bug, smallest = detail.bug, detail.groups[0]
    settings = {name: value for name, value in settings_of(smallest.options).items() if name != "judge"}
    facts = {
        "severity": f"{bug.severity} ({MEANING[bug.severity]})",
        "state": f"{bug.state}; {bug.failing:,} of {counted(bug.cases, 'case')} failed when last checked",
        "owner": bug.owner,
        "link": bug.link,
        "first seen": safe(f"{_day(bug.first_at)}  {bug.first_build}"),
        "last seen": safe(f"{_day(bug.last_at)}  {bug.last_build}"),
        "line": bug.line,
        "settings": ", ".join(f"{name}={value}" for name, value in settings.items()),
        "merged": ", ".join(f"bug {id_}" for id_ in detail.merged),
    }
    lines = [f"bug {bug.id}: {bug.title}", *(f"  {name:<12}{value}" for name, value in facts.items() if value), ""]
    lines += [*(f"  {line}" for line in smallest.message.splitlines()), "", "groups"]
    for group in detail.groups:
        lines += [f"  {group.id}  {group.title}  ({group.failing:,} of {group.cases:,} failing)", f"    {group.line}"]
    lines += ["", "history"]
    for event in detail.history:
        what = f"{event.text}, by {event.who}" if event.who else safe(f"in the run {event.run}, on {event.build}")
        lines.append(f"  {_day(event.at)}  {event.kind} {what}" + f" (bug {event.bug_id})" * (event.bug_id != bug.id))
    print(*map(printable, lines), sep="\n")


def _day(at: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(at))
