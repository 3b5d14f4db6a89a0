import pytest

from apitest.runs import recording
from apitest.web.server import make_app


@pytest.fixture
def record(desk, site):
    """Stores a run, and adds its failures to the list of bugs."""

    def store(name, outcomes, **options):
        run = desk.store(name, outcomes, **options)
        recording.catch_up(desk.database, site.settings)
        return run

    return store


@pytest.fixture
def app(desk, site):
    return make_app(site.settings, desk.database)
