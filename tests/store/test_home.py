"""SQLite's file is whole by itself and private, and the values of `--env` are not shown."""

import sqlite3
import stat
import subprocess
from contextlib import closing

from tests.promises import releases
from tests.support.stored import PASS, line


def modes(home):
    return {path.name: stat.S_IMODE(path.stat().st_mode) for path in (home, *home.glob("apitest.db*"))}


def in_a_copy(site, table):
    # By another process, since to close the file would drop the locks that ours has on it.
    subprocess.run(["cp", "home/apitest.db", "copy.db"], cwd=site.folder, check=True)
    with closing(sqlite3.connect(site.folder / "copy.db")) as conn:
        return conn.execute(f"SELECT count(*) FROM {table}").fetchone()[0]


def test_the_database_is_private_and_whole_by_itself_when_a_command_or_a_run_has_ended(site, request):
    site("enqueue", line("abs"), "--name", "r", code=0)
    assert modes(site.folder / "home") == {"home": 0o700, "apitest.db": 0o600}
    assert in_a_copy(site, "cases") == 1

    # From here on it is kept open, as the service does.
    office = request.getfixturevalue("office")
    site("enqueue", line("sin"), "--name", "r", code=0)
    assert in_a_copy(site, "cases") == 2
    office.work()
    assert in_a_copy(site, "verdicts") == 2
    assert set(modes(site.folder / "home").values()) == {0o700, 0o600}


def test_migrating_makes_the_first_releases_home_private(tmp_path):
    site = releases.restored(releases.RELEASES[0], "sqlite", tmp_path, None)
    assert "run `apitest migrate`" in site("runs", code=2).stderr
    site("migrate", code=0)
    assert modes(tmp_path / "home") == {"home": 0o700, "apitest.db": 0o600}


def test_a_value_of_env_is_in_no_report_and_no_error(desk):
    desk.store("r", {line("abs"): PASS}, env={"FLAGS_token": "hunter2", "FLAGS_level": "2"})
    desk("report", "r", "--html", "r.html")
    assert "FLAGS_token=*** FLAGS_level=2" in desk.read("r.html") and "hunter" not in desk.read("r.html")
    for command in (("enqueue", line("abs"), "--name", "r"), ("retest", "r")):
        error = desk(*command, "--env", "FLAGS_token=hunter3", code=2).err
        assert "FLAGS_token" in error and "hunter" not in error
