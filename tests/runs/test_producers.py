"""Several commands fill one run. It is green only when all that any of them was given has been read and judged."""

import json
import signal

import pytest
import sqlalchemy as sa

from apitest.core.settings import Settings
from apitest.scheduling import upkeep
from apitest.store import schema
from apitest.store.sql import NOW
from tests.support.servers import until
from tests.support.stored import line

GOOD, OTHER, BAD = line("abs"), line("sin"), line("exp")


def status(office):
    return json.loads(office("status", "n", "--json"))


def waiting(office, source):
    """An `enqueue --wait` whose own cases are judged."""
    command = office.start("enqueue", source, "--name", "n", "--wait")
    until(lambda: "n" in command.output.splitlines())
    office.work()
    return command


def test_a_quick_producer_waits_for_a_slow_one_and_fails_with_its_case(office):
    slow = office.pipe("n")
    quick = waiting(office, GOOD)
    assert (status(office)["state"], status(office)["waiting"]) == (
        "running",
        ["waiting for more lines to be read from <stdin>"],
    )
    slow.send(f"a title\n{BAD}")
    slow.end(0)
    office.work()
    quick.end(1)
    assert (status(office)["verdicts"], status(office)["skipped"]) == ({"pass": 1, "mismatch": 1}, 1)


@pytest.mark.parametrize(
    ("ending", "cause"),
    [(signal.SIGKILL, "was killed"), (signal.SIGINT, "was interrupted"), (b"\xff\n", "not UTF-8")],
)
def test_what_a_producer_left_unread_keeps_the_run_incomplete_until_it_is_given_again(office, ending, cause):
    slow = office.pipe("n", OTHER)
    quick = waiting(office, GOOD)
    slow.send(ending) if isinstance(ending, bytes) else slow.signal(ending)
    slow.process.join(60)
    office.work()
    quick.end(3)
    assert "the command that read <stdin>" in quick.output and cause in quick.output
    assert office("results", "n", "--format", "lines").endswith(f"{GOOD}\n")

    office.pipe("n", GOOD).end(0)
    office("wait", "n", code=3)
    office.pipe("n", OTHER, GOOD).end(0)
    office.work()
    assert "2 of 2 cases" in office("wait", "n")


def test_an_unreadable_file_is_owed_to_a_run_that_goes_on_and_harms_none_that_has_ended(office):
    (broken := office.site.folder / "broken.txt").write_bytes(b"\xff")
    office("enqueue", GOOD, "--name", "n")
    office("enqueue", "broken.txt", "--name", "n", code=2)
    office.work()
    assert "broken.txt: this is not UTF-8" in office("wait", "n", code=3)
    broken.write_text(OTHER)
    office("enqueue", office.site.folder / "broken.txt", "--name", "n")
    office.work()
    broken.write_bytes(b"\xff")
    office("enqueue", "broken.txt", "--name", "n", "--min-checked", 0.1, code=2)
    assert "2 of 2 cases" in office("wait", "n")


def test_a_producer_that_is_silent_is_given_up_and_may_come_back(office):
    frozen = office.pipe("n", GOOD)
    # Under the write lock, so that it does not freeze with that in its hand.
    with office.database.write() as conn:
        frozen.signal(signal.SIGSTOP)
        conn.execute(sa.update(schema.producers).values(seen_at=NOW - 60))
    until(lambda: upkeep.tend(office.database, Settings(lease_seconds=0.1)) or status(office)["state"] == "incomplete")
    assert "has lost the database" in office("wait", "n", code=3)
    frozen.signal(signal.SIGCONT)
    frozen.end(0)
    office.work()
    office("wait", "n")


def test_a_run_that_is_being_filled_is_not_deleted(office):
    office.pipe("n")
    assert "is running" in office("delete", "n", code=2)


def test_a_wait_is_not_green_by_another_run_that_took_the_name(office):
    first = office.start("enqueue", BAD, "--name", "n", "--wait")
    until(lambda: "n" in first.output.splitlines())
    with office.database.write():
        first.signal(signal.SIGSTOP)
    office("delete", "n")
    office("enqueue", GOOD, "--name", "n")
    office.work()
    first.signal(signal.SIGCONT)
    first.end(2)
    assert "was deleted meanwhile" in first.output
