"""Makes a home with ten million verdicts and 5,000 bugs, and times `apitest bugs` in it.

Usage: python -m benchmarks.big_database FOLDER. The rows are made by SQL, and take 2 GB. A second call only times.
Ten runs have the same million cases, of which 5,000 fail in as many APIs. The last run is filed by the real code.
For Postgres, let APITEST_DATABASE_URL name an empty database, as a superuser.
"""

import os
import resource
import statistics
import subprocess
import sys
import time
from pathlib import Path
from string import ascii_lowercase

import sqlalchemy as sa

from apitest.core.options import Options
from apitest.core.settings import Settings
from apitest.runs import recording
from apitest.store import runs, series
from apitest.store.database import Database

RUNS, CASES, BUGS = 10, 1_000_000, 5000
COMMANDS = ["bugs", "bugs --format jsonl", "bugs --api *.op_b*", "bugs --run night-10", "bugs show 2500", "runs"]

_EVERY = CASES // BUGS
_NUMBERS = f"WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i + 1 < {CASES})"
_FAILS = f"(i % {_EVERY} = 0)"
_API = f"('paddle.op_' || substr('{ascii_lowercase}', i / {_EVERY} % 26 + 1, 1) || (i / {_EVERY}) || 'x')"
_GROUP = "CAST(1000000000 + i AS TEXT)"
_STATEMENTS = [
    f"""UPDATE runs SET state = 'done', loaded = true, cases = {CASES}, next_position = {CASES}, device_kind = 'cpu',
        build = 'paddle=3.3.1@' || id || ' torch=2.13.0', created_at = created_at - ({RUNS + 1} - id) * 86400""",
    f"UPDATE runs SET series = 'nightly', series_version = 0, recorded_at = created_at + 600 WHERE id < {RUNS}",
    f"""{_NUMBERS} INSERT INTO cases SELECT runs.id, i, {_GROUP} || '0000000000', {_API},
        {_API} || '(Tensor([' || (i + 1) || '],"float32"), )', NULL, 4 * i, 4 * i FROM n CROSS JOIN runs""",
    f"""{_NUMBERS} INSERT INTO verdicts SELECT runs.id, i, CASE WHEN {_FAILS} THEN 'mismatch' ELSE 'pass' END,
        'judge', CASE WHEN {_FAILS} THEN 'output 0 has wrong values' ELSE '' END, 0.001, NULL, {_FAILS},
        CASE WHEN {_FAILS} THEN {_GROUP} END,
        NULL, NULL, 'cpu.test', 0, created_at + i * 500.0 / {CASES} FROM n CROSS JOIN runs""",
    f"INSERT INTO tallies SELECT id, 'mismatch', '', {BUGS}, created_at, created_at + 500 FROM runs",
    f"INSERT INTO tallies SELECT id, 'pass', '', {CASES - BUGS}, created_at, created_at + 500 FROM runs",
]


def make(settings: Settings) -> None:
    database = Database.open(settings)
    with database.write() as conn:
        series.create(conn, "nightly")
        for number in range(1, RUNS + 1):
            runs.create(conn, f"night-{number}", Options(), "default")
        # These verdicts have no lease, so the trigger that asks for one is put back afterwards.
        if conn.dialect.name == "sqlite":
            triggers = conn.exec_driver_sql("SELECT name, sql FROM sqlite_master WHERE type = 'trigger'").all()
            before = ["PRAGMA cache_size = -200000", *(f"DROP TRIGGER {name}" for name, _ in triggers)]
            after = [made for _, made in triggers]
        else:
            before, after = ["SET LOCAL session_replication_role = replica"], ["ANALYZE"]
        for statement in [*before, *_STATEMENTS, *after]:
            conn.execute(sa.text(statement))
    began = time.process_time()
    recording.catch_up(database, settings)
    print(f"filing {BUGS:,} new bugs from {CASES:,} verdicts took {time.process_time() - began:.1f} s of CPU")
    database.settle()


def time_command(folder: Path, command: str) -> str:
    """The medians of five calls."""
    walls, cpus = [], []
    for _ in range(5):
        began, used = time.monotonic(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        arguments, env = [sys.executable, "-m", "apitest", *command.split()], os.environ | {"APITEST_HOME": str(folder)}
        lines = subprocess.run(arguments, env=env, capture_output=True, check=True).stdout.count(b"\n")
        walls.append(time.monotonic() - began)
        cpus.append(sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - used)
    return f"{command:<24}{statistics.median(cpus):5.2f} s of CPU {statistics.median(walls):5.2f} s {lines:6,} lines"


def main(folder: Path) -> None:
    if not (folder / "ready").exists():
        folder.mkdir(exist_ok=True)
        make(Settings(home=str(folder), database_url=os.environ.get("APITEST_DATABASE_URL")))
        (folder / "ready").touch()
    for command in COMMANDS:
        print(time_command(folder, command), flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]).absolute())
