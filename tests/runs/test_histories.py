import pytest

from tests.support.histories import History
from tests.support.office import Office
from tests.support.site import Site


@pytest.mark.parametrize(("kind", "seed"), [("sqlite", 1), ("postgres", 2)])
def test_exit_0_means_that_all_given_was_judged_and_no_verdict_goes_unasked(request, tmp_path, kind, seed):
    url = request.getfixturevalue("postgres").new_database() if kind == "postgres" else None
    office = Office(Site(tmp_path, url))
    request.addfinalizer(office.close)
    seen = History(office, seed).play(40)
    assert {"exit 0", "exit 3", "a producer ended early", "a resume"} <= set(seen)
