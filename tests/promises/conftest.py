import pytest

from tests.promises.releases import RELEASES
from tests.support.stored import Desk


@pytest.fixture(scope="module", params=RELEASES, ids=lambda folder: folder.name)
def release(request):
    """The folder of what one release wrote."""
    return request.param


@pytest.fixture
def desk_of(monkeypatch, capsys):
    """Gives a site's `apitest` command in this process, which saves a second a call."""
    made = []

    def desk(site):
        made.append(Desk(site, monkeypatch, capsys))
        return made[-1]

    yield desk
    for each in made:
        each.database.engine.dispose()
