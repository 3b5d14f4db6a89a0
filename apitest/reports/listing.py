"""The formats of `apitest results`."""

import csv
import json
import sys
from collections.abc import Iterable, Sequence
from dataclasses import replace
from enum import StrEnum
from operator import attrgetter, itemgetter
from typing import TYPE_CHECKING, Any

from apitest.core.logs import printable
from apitest.core.verdicts import Role

if TYPE_CHECKING:
    from apitest.bugs.groups import Group
    from apitest.core.results import Result

_COLUMNS = ("id", "case", "api", "verdict", "stage", "message", "seconds", "flaky", "fails", "group", "build", "device")
_FIELDS = (*_COLUMNS, "details", "output")
_GROUP_COLUMNS = ("group", "verdict", "fails", "stage", "cases", "apis", "cause", "id", "case", "severity", "shrunk")
_APIS_NAMED = 3
_WIDEST = 400


class Format(StrEnum):
    TABLE = "table"
    JSONL = "jsonl"
    CSV = "csv"
    LINES = "lines"


def write(results: Iterable["Result"], form: Format, settings: dict[str, Any]) -> None:
    """Each JSON object names the `settings` that judged it, so that a file of them can be a baseline."""
    if form == Format.CSV:
        write_csv(_COLUMNS, map(attrgetter(*_COLUMNS), results))
    elif form == Format.JSONL:
        values = attrgetter(*_FIELDS)
        for result in results:
            print(json.dumps(dict(zip(_FIELDS, values(result), strict=True), settings=settings)))
    elif form == Format.LINES:
        for result in results:
            print(printable(result.case) if sys.stdout.isatty() else result.case)
    else:
        _write_table(results)


def write_groups(groups: Sequence["Group"], form: Format) -> None:
    if form == Format.CSV:
        rows = (_facts(group) | {"apis": " ".join(sorted(group.apis))} for group in groups)
        write_csv(_GROUP_COLUMNS, map(itemgetter(*_GROUP_COLUMNS), rows))
    elif form == Format.JSONL:
        for group in groups:
            print(json.dumps(_facts(group)))
    elif form == Format.LINES:
        write((replace(group.smallest, case=group.line) for group in groups), form, {})
    else:
        for group in groups:
            print(*describe(group), sep="\n", end="\n\n")


def describe(group: "Group") -> list[str]:
    """A title, the cause and the smallest case, as text that is safe for a terminal."""
    case = group.smallest
    apis = ", ".join(sorted(group.apis)[:_APIS_NAMED]) + ", …" * (len(group.apis) > _APIS_NAMED)
    title = f"{group.id}  {case.verdict}{' (flaky)' * case.flaky}  {apis}  {counted(group.cases, 'case')}"
    stage = "" if case.stage in ("", Role.JUDGE) else f"{case.stage}: "
    lines = [title + (f"  ({group.note})" if group.note else ""), stage + group.headline, group.line]
    # A line that is cut cannot be pasted.
    cut = [
        line if len(line) <= _WIDEST or line == group.shrunk else line[: _WIDEST - 1] + "…" for line in lines if line
    ]
    return ["    " * bool(index) + printable(line) for index, line in enumerate(cut)]


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def _facts(group: "Group") -> dict[str, Any]:
    case = group.smallest
    values = (group.id, case.verdict, case.fails, case.stage, group.cases, sorted(group.apis), group.headline)
    return dict(zip(_GROUP_COLUMNS, (*values, case.id, case.case, str(group.severity), group.shrunk), strict=True))


def write_csv(columns: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
    writer = csv.writer(sys.stdout)
    writer.writerow(columns)
    writer.writerows(map(cell, row) for row in rows)


def cell(value: object) -> object:
    """A spreadsheet takes a cell that starts like a formula for one."""
    if not isinstance(value, str):
        return value
    return f"'{printable(value)}" if value.lstrip().startswith(("=", "+", "-", "@")) else printable(value)


def _write_table(results: Iterable["Result"]) -> None:
    # Row by row, since a table that is laid out first would hold a whole run in memory.
    indent = " " * 38
    for result in results:
        verdict = result.verdict + "*" * result.flaky
        print(f"{result.id}  {verdict:<16}{printable(result.case)}")
        for line in result.message.splitlines():
            print(indent + printable(line))
