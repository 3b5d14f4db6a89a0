import pytest
from hypothesis import settings

from apitest.core.settings import Settings
from apitest.store.database import Database
from tests.support.office import Office
from tests.support.servers import Postgres, Redis
from tests.support.site import Site
from tests.support.stored import Desk

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def postgres():
    server = Postgres("fsync=off")
    yield server
    server.close()


@pytest.fixture
def redis():
    server = Redis()
    yield server
    server.stop()


@pytest.fixture(params=["sqlite", "postgres"])
def database(request, tmp_path):
    """An empty, migrated database of each kind."""
    url = request.getfixturevalue("postgres").new_database() if request.param == "postgres" else None
    opened = Database.open(Settings(home=str(tmp_path), database_url=url))
    yield opened
    opened.engine.dispose()


@pytest.fixture
def site(tmp_path):
    """An installation with no server."""
    made = Site(tmp_path)
    yield made
    made.close()


@pytest.fixture
def fleet(tmp_path, postgres, redis):
    """An installation with Postgres and Redis. `serve()` starts its controller and workers."""
    made = Site(tmp_path, postgres.new_database(), redis.url)
    yield made
    made.close()


@pytest.fixture(scope="module", params=["local", "service"])
def either(request, tmp_path_factory):
    """An installation for each dispatcher, shared by a module's tests."""
    folder = tmp_path_factory.mktemp(request.param)
    if request.param == "local":
        made = Site(folder)
    else:
        broker = Redis()
        request.addfinalizer(broker.stop)
        made = Site(folder, request.getfixturevalue("postgres").new_database(), broker.url)
        made.serve()
    yield made
    made.close()


@pytest.fixture
def desk(site, monkeypatch, capsys):
    """Stores verdicts directly, and calls commands in this process."""
    made = Desk(site, monkeypatch, capsys)
    yield made
    made.database.engine.dispose()


@pytest.fixture
def office(site):
    """Runs commands side by side, with no executor."""
    made = Office(site)
    yield made
    made.close()
