"""The formats of `apitest results`."""

import csv
import json
import sys
from collections.abc import Iterable
from enum import StrEnum
from typing import TYPE_CHECKING

from apitest.logs import printable

if TYPE_CHECKING:
    from apitest.store.results import Result

_COLUMNS = ("id", "case", "api", "verdict", "stage", "message", "seconds", "flaky", "fails", "group", "build", "device")
_FIELDS = (*_COLUMNS, "details", "output")


class Format(StrEnum):
    TABLE = "table"
    JSONL = "jsonl"
    CSV = "csv"
    LINES = "lines"


def write(results: Iterable["Result"], form: Format) -> None:
    if form == Format.CSV:
        writer = csv.writer(sys.stdout)
        writer.writerow(_COLUMNS)
        writer.writerows([cell(getattr(result, name)) for name in _COLUMNS] for result in results)
    elif form == Format.JSONL:
        for result in results:
            print(json.dumps({name: getattr(result, name) for name in _FIELDS}))
    elif form == Format.LINES:
        for result in results:
            print(printable(result.case) if sys.stdout.isatty() else result.case)
    else:
        _write_table(results)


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
