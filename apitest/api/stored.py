"""Reads a stored run from Python."""

from collections.abc import Iterator
from os import PathLike

from apitest.core.errors import UsageError
from apitest.core.results import Result
from apitest.core.settings import Settings
from apitest.core.verdicts import Verdict
from apitest.runs.state import RunState
from apitest.store import results
from apitest.store.database import Database


class StoredRun:
    """A run as it stood when it was read. `verdicts` counts its finished cases, and `cases` all of them."""

    def __init__(self, database: Database, state: RunState) -> None:
        self._database, self._run = database, state.run
        self.name: str = state.run.name
        self.build: str | None = state.run.build
        self.complete: bool = state.complete
        self.cases: int = state.run.cases
        self.verdicts: dict[str, int] = dict(state.tally.by_verdict)

    def results(self, *, verdict: str | None = None, api: str | None = None, failing: bool = False) -> Iterator[Result]:
        """In the order of the input. `api` is a glob."""
        if verdict not in (None, *Verdict):
            raise UsageError(f"the verdict {verdict!r} is none of {', '.join(Verdict)}")
        chosen = results.Filter([verdict] if verdict else [], [api] if api else [], failing=failing)
        return results.read(self._database, self._run, chosen)


def read_run(name: str, home: str | PathLike[str] | None = None) -> StoredRun:
    """From the database that the commands use, or from the one in the folder `home`."""
    settings = Settings.load() if home is None else Settings(home=str(home))
    if not (settings.database_url or settings.home_path.is_dir()):
        raise UsageError(f"there is no run named {name!r}, since there is no folder {settings.home_path}")
    database = Database.open(settings)
    with database.read() as conn:
        return StoredRun(database, RunState.read(conn, name))
