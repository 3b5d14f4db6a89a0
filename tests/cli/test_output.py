"""A full disk or a closed pipe gives no traceback and no wrong exit code, and a report on stdout stands alone."""

import os
import subprocess
from xml.etree import ElementTree

import pytest

from tests.support.stored import PASS, WRONG, line


@pytest.fixture
def call(desk, site):
    desk.store("green", {line("abs", size): PASS for size in range(1, 300)})
    desk.store("red", {line("exp"): WRONG})

    def call(command, stdout, stderr=subprocess.PIPE):
        return subprocess.run(site.command(*command.split()), env=site.env, stdout=stdout, stderr=stderr, text=True)

    return call


def test_output_that_a_full_disk_lost_is_one_line_and_exit_2(call):
    with open("/dev/full", "w") as full:  # noqa: PTH123
        for command in ("wait green", "results green --format jsonl", "status red --json", "--help"):
            done = call(command, full)
            assert (done.returncode, done.stderr) == (2, "apitest: stdout cannot be written: No space left on device\n")
        assert call("wait green --min-checked 0 --min-checked 1", subprocess.DEVNULL, full).returncode == 0


def test_a_closed_pipe_changes_no_exit_code(call):
    reader, writer = os.pipe()
    os.close(reader)
    for command, code in {"wait green": 0, "wait red": 1, "results green": 0, "diff green red": 1}.items():
        done = call(command, writer)
        assert done.returncode == code and "rror" not in done.stderr, done.stderr
    os.close(writer)


def test_a_report_on_stdout_has_it_to_itself(call, tmp_path):
    done = call("wait red --junit /dev/stdout", subprocess.PIPE)
    assert (done.returncode, ElementTree.fromstring(done.stdout).get("failures")) == (1, "1")
    assert "Failed: 1 case" in done.stderr

    (log := tmp_path / "log").write_text("earlier\n")
    with log.open("a") as stream:
        call("report red --save-baseline /dev/stdout", stream)
    assert log.read_text().startswith("earlier\napitest baseline 1\n") and log.read_text().endswith("\nend\n")
