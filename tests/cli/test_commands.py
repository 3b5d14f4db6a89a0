"""The commands as a user meets them, with good input and bad."""

import csv
import io
import subprocess
import sys

import pytest

from apitest.service.broker import free_port
from tests.support.plugins.fault_kinds import sound_lines

GOOD = sound_lines(3)


def test_a_line_is_only_data(either):
    witness = either.folder / "witness"
    hostile = [
        f'paddle.os.system("touch {witness}", )',
        f'paddle.save(Tensor([1],"float32"), "{witness}", )',
        f'paddle.abs(open("{witness}", "w"), )',
        'paddle.Tensor.__class__(Tensor([1],"float32"), )',
        "paddle.no_such_operator(1, )",
        'paddle.abs(Tensor([1],"float32"',
        'paddle.abs("\x1b[2J[bold]", =1+1',
    ]
    results = either.run(["A title", *hostile, "", *GOOD, GOOD[0]], name="hostile", code=1)
    assert [result["verdict"] for result in results.values()] == ["bad_config"] * len(hostile) + ["pass"] * 3
    assert not witness.exists()
    assert (either.status("hostile")["skipped"], either.status("hostile")["duplicates"]) == (2, 1)
    assert {"id", "case", "verdict", "stage", "message", "seconds", "flaky", "build", "device"} <= set(results[GOOD[0]])

    assert either("results", "hostile", "--format", "lines", "--verdict", "pass").stdout.splitlines() == GOOD
    rows = list(csv.DictReader(io.StringIO(either("results", "hostile", "--format", "csv", "--api", "*.tanh").stdout)))
    assert [row["case"] for row in rows] == GOOD
    shown = either("results", "hostile").stdout + either.last.stdout + either.last.stderr
    assert "\x1b" not in shown and "\\x1b[2J[bold]" in shown
    assert "hostile" in either("runs", code=0).stdout
    assert either("wait", "hostile").returncode == 1


def test_a_run_that_checked_nothing_is_never_green(either):
    either.run(["no call here"], code=3)
    assert "empty" in either.last.stdout + either.last.stderr
    either.run(['paddle.matmul(Tensor([2, 3],"float32"), Tensor([4, 5],"float32"), )'], code=3)
    assert "--min-checked" in either.last.stdout + either.last.stderr


def test_lint_names_file_line_column_and_cause(site):
    site.write([GOOD[0], "# fine", '  paddle.abs(Tensor([2],"float33"), )', "paddle.os.getcwd()"], "a.txt")
    done = site("lint", "a.txt", code=1)
    first, second = done.stdout.splitlines()
    assert first.startswith("a.txt:3:25: expected a dtype") and second.startswith("a.txt:4:1: paddle.os.getcwd")
    assert "3 calls, 2 refused; 1 other lines skipped" in done.stderr
    site("lint", "-", stdin=GOOD[0], code=0)


@pytest.mark.parametrize(
    ("arguments", "env", "words"),
    [
        (["run", "gone.txt"], {}, "gone.txt: no such file"),
        (["run", GOOD[0], "--devices", "tpu"], {}, "--devices takes"),
        (["run", GOOD[0], "--expect-build", "0123456789"], {}, "is not the build here"),
        (["enqueue", GOOD[0], "--name", "a'; DROP TABLE runs"], {}, "a run's name"),
        (["enqueue", GOOD[0], "--env", "LD_PRELOAD=x"], {}, "FLAGS_"),
        (["status", "nameless"], {}, "no run named"),
        (["runs"], {"APITEST_LEASE_SECONDS": "soon"}, "APITEST_LEASE_SECONDS"),
        (["runs"], {"APITEST_DATABASE_URL": "postgresql://u:hunter2@127.0.0.1:{port}/d"}, "cannot use the database"),
        (["runs"], {"APITEST_DATABASE_URL": "postgresql://u:p@hunter2@127.0.0.1:{port}/d"}, "percent-encoded"),
        (["runs"], {"APITEST_DATABASE_URL": "hunter2"}, "must read"),
        (["controller"], {"APITEST_BROKER_URL": "redis://:hunter2@127.0.0.1:{port}/0"}, "cannot use Redis"),
        (["up"], {"PATH": "/nowhere"}, "redis-server is not on the PATH"),
        (["flower", "--address", "0.0.0.0"], {"APITEST_BROKER_URL": "redis://127.0.0.1:{port}"}, "needs a login"),
    ],
)
def test_bad_usage_is_one_clear_line_and_exit_2(site, arguments, env, words):
    done = site(*arguments, env={name: value.format(port=free_port()) for name, value in env.items()}, code=2)
    (line,) = done.stderr.splitlines()
    assert words in line and "hunter2" not in line


def test_enqueue_needs_only_the_database_and_says_that_no_worker_serves(site):
    done = site("enqueue", GOOD[0], "--name", "early", code=0)
    assert done.stdout == "early\n" and "no worker serves the pool default" in done.stderr
    assert "no worker serves" in site.status("early")["waiting"][0]
    assert site("delete", "--older-than", "0s", code=0).stdout == ""
    site("cancel", "early", code=0)
    assert "cancelled" in site("wait", "early", code=3).stdout
    assert site("delete", "--older-than", "1d", code=0).stdout == ""
    assert site("delete", "--older-than", "0s", code=0).stdout == "deleted early\n"


def test_the_commands_that_only_read_import_no_framework(site):
    site("enqueue", GOOD[0], "--name", "r", code=0)
    for arguments in (["--help"], ["status", "r"], ["results", "r"], ["lint", GOOD[0]]):
        command = [sys.executable, "-X", "importtime", *site.command(*arguments)[1:]]
        done = subprocess.run(command, env=site.env, capture_output=True, text=True, check=True)
        imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
        assert "apitest.cli" in imported and not imported & {"torch", "paddle", "numpy", "celery", "alembic"}


def test_doctor_gives_a_remedy_for_what_is_wrong(site):
    assert "paddle=" in site("doctor", code=0).stdout
    env = {"APITEST_DATABASE_URL": f"postgresql://u:hunter2@127.0.0.1:{free_port()}/d"}
    shown = site("doctor", "--servers-only", env=env, code=1).stdout
    assert "check APITEST_DATABASE_URL" in shown and "hunter2" not in shown
