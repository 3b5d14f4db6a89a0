"""What `apitest diff` prints."""

import json

from apitest.core.results import Result
from apitest.reports import summary, terminal
from apitest.runs.gates.baseline import MEANING, Change
from apitest.runs.gates.diff import Diff


def print_case(change: Change, failure: Result | None, now: Result) -> None:
    facts = {"change": change, "id": now.id, "case": now.case, "api": now.api, "verdict": now.verdict}
    old = {"old_verdict": failure and failure.verdict, "old_group": failure and failure.group}
    print(json.dumps(facts | {"group": now.group, "message": now.message} | old))


def show(diff: Diff) -> None:
    console = terminal.console()
    for change in Change:
        if change != Change.UNFIXED and (groups := diff.groups[change]):
            console.print(f"{change.upper()} ({MEANING[change]}): {summary.amount(groups)}", style="bold")
            summary.show_groups(console, groups)
    for side, record in (("old", diff.old), ("new", diff.new)):
        console.print(terminal.text(f"{side}: {record.name}  {record.build or ''}"))
    rows: list[tuple[str, str, str, str]] = [
        (change, f"{diff.changes[change]:,}", f"{len(diff.groups[change]) or ''}", MEANING[change])
        for change in Change
        if diff.changes[change] or change in (Change.BROKE, Change.FIXED)
    ]
    apart = (("added", diff.added, "only in the new run"), ("vanished", diff.vanished, "only in the old run"))
    rows += [(name, f"{count:,}", "", meaning) for name, count, meaning in apart if count]
    console.print(terminal.table(("", "cases>", "groups>", ""), rows))
