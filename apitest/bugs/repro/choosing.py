"""Finds the case of a run that the user means."""

import re

from apitest.bugs.groups import Groups
from apitest.cases.sources import to_case, trimmed
from apitest.core.errors import UsageError
from apitest.core.results import Result
from apitest.store import results
from apitest.store.database import Database
from apitest.store.results import Filter
from apitest.store.runs import Run

_SHOWN = 3


def choose(database: Database, run: Run, name: str) -> Result:
    """By its id or the start of it, by its line in any spelling, or as the smallest case of a group."""
    name = trimmed(name)
    if re.fullmatch(r"[0-9a-fA-F]+", name):
        start = name.lower()
        for group in Groups(results.read(database, run, Filter(group=start))).ranked():
            return group.smallest
    else:
        start = to_case(name.encode(errors="replace").decode()).id
    with database.read() as conn:
        found = results.with_id(conn, run, start, _SHOWN)
    if len(found) > 1:
        raise UsageError(f"{name} starts several ids ({', '.join(each.id for each in found)}): give more of it")
    if not found:
        raise UsageError(
            f"the run {run.name} has no finished case or group {name[:200]!r}; `apitest results {run.name}` lists them"
        )
    return found[0]
