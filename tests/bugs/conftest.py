import json
from itertools import count

import pytest

from tests.support.receiver import Receiver
from tests.support.site import Site
from tests.support.stored import Desk


class Team(Desk):
    """A desk whose runs follow one another in time."""

    _nights = count(1)

    def night(self, outcomes, code=None, **more):
        """Stores a run and returns its name. With `code`, waits for it, and that must be the exit code."""
        name = f"night-{(number := next(self._nights))}"
        self.store(name, outcomes, at=float(number), **more)
        if code is not None:
            self.last = self("wait", name, code=code)
        return name

    def bugs(self, *filters):
        return [json.loads(row) for row in self("bugs", "--format", "jsonl", *filters).out.splitlines()]

    def states(self):
        return {bug["id"]: bug["state"] for bug in self.bugs()}

    def bug(self, name):
        return json.loads(self("bugs", "show", name, "--json").out)


@pytest.fixture
def team(request, tmp_path, monkeypatch, capsys):
    """On SQLite, or with the parameter `postgres` on that."""
    url = request.getfixturevalue("postgres").new_database() if getattr(request, "param", "") == "postgres" else None
    made = Team(Site(tmp_path, url), monkeypatch, capsys)
    yield made
    made.database.engine.dispose()


@pytest.fixture
def receiver():
    made = Receiver()
    yield made
    made.close()
