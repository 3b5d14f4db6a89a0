"""The time left is near the truth, or says that it is not known."""

import heapq
import json
import math
import random
import time

import pytest
import sqlalchemy as sa

from apitest.runs.time_left import duration, recent_rate
from apitest.store import pace, runs, schema
from apitest.store.pace import Finish
from tests.support.stored import PASS, line


def worked(rng, cases, seconds, slots, start):
    """What slots store that take `seconds` for a case on average, and write about once a second."""
    free, done = [(start, slot) for slot in range(slots)], []
    for _ in range(cases):
        (at, slot), took = heapq.heappop(free), seconds * rng.uniform(0.5, 1.5)
        heapq.heappush(free, (at + took, slot))
        done.append(Finish(math.ceil(at + took) + slot / slots, took))
    return sorted(done)


def rate(done, left):
    return recent_rate(done[:: len(done) // pace.SAMPLE + 1], len(done), done[-1].at, left)


@pytest.mark.parametrize("seed", range(20))
def test_pauses_do_not_change_the_rate(seed):
    rng, done = random.Random(seed), []
    seconds, slots = rng.choice([0.02, 0.3, 5, 200]), rng.choice([1, 4, 16])
    for _ in range(rng.randint(1, 4)):
        start = (done[-1].at if done else 1e9) + rng.choice([20, 86400]) + 100 * seconds
        done += worked(rng, int(slots * max(rng.randint(10, 30), 12 / seconds)), seconds, slots, start)
    assert rate(done, rng.choice([10, 10**6])) == pytest.approx(slots / seconds, rel=0.25)


def test_the_rate_follows_a_fleet_that_has_grown():
    rng = random.Random(0)
    done = worked(rng, 3000, 1, 1, 1e9)
    assert rate(done + worked(rng, 3000, 1, 8, done[-1].at), 10**6) == pytest.approx(8, rel=0.1)


def test_turns_on_a_shared_slot_are_part_of_the_rate():
    rng = random.Random(0)
    done = [finish for turn in range(20) for finish in worked(rng, 20, 0.1, 1, 1e9 + 30 * turn)]
    assert rate(done, 1000) == pytest.approx(20 / 30, rel=0.1)


def test_the_pace_of_a_large_run_is_not_taken_for_that_of_a_small_retest():
    done = worked(random.Random(0), 1000, 0.1, 1, 1e9)
    assert recent_rate(done, 10**5, done[-1].at, 50) and recent_rate(done, 10**5, done[-1].at + 3600, 50) is None


@pytest.fixture
def status(desk):
    """Of a run that has judged one case a second, 20 yesterday and 20 just now, and has 600 to go."""
    run = desk.store("r", {line("abs", size): PASS for size in range(40)})

    def status(idle=0, deadline=None, **values):
        now, position = time.time(), schema.verdicts.c.position
        with desk.database.write() as conn:
            at = now - idle - 39 + position - sa.case((position < 20, 86400), else_=0)
            conn.execute(sa.update(schema.verdicts).values(finished_at=at, seconds=1))
            # A little ahead, so that a slow machine does not make it look idle.
            conn.execute(sa.update(schema.tallies).values(last_at=now - idle + 60))
            fresh = {"state": "open", "cases": 640, "loaded": True, "deadline_at": deadline and now + deadline}
            runs.update(conn, run.id, **fresh | values)
        text = desk("status", "r").out.partition("time left: ")[2].partition("\n")[0]
        return text, json.loads(desk("status", "r", "--json").out)["seconds_left"]

    return status


def test_status_gives_the_time_left_of_a_resumed_run(status):
    assert status() == ("about 10 min", 600)
    assert status(deadline=3600) == ("about 10 min", 600)
    assert status(deadline=320) == ("5 min until its deadline; it needs about 10 min", pytest.approx(300, abs=21))


def test_status_promises_no_end_that_it_cannot_know(status):
    assert status(idle=3600) == ("not known while the run waits", None)
    assert status(loaded=False) == ("at least 10 min; more lines are still being read", None)
    assert status(state="cancelled") == ("", None)
    assert status(cases=40) == ("", 0)


def test_the_sample_is_bounded_and_meets_each_kind_of_line(desk, monkeypatch):
    run = desk.store("r", {line("abs", size): PASS for size in range(199)})
    monkeypatch.setattr(pace, "SAMPLE", 50)
    with desk.database.write() as conn:
        conn.execute(sa.update(schema.verdicts).values(seconds=schema.verdicts.c.position % 4))
        sample = pace.sample(conn, run.id)
    assert 45 <= len(sample) <= 50 and {finish.seconds for finish in sample} == {0, 1, 2, 3}


def test_a_duration_is_rounded():
    shown = ["1 s", "99 s", "2 min", "1 h", "2 h 5 min", "3 days"]
    assert [duration(seconds) for seconds in (0, 99, 100, 3599, 7500, 260_000)] == shown


def test_the_sample_does_not_walk_the_run(desk, monkeypatch):
    monkeypatch.setattr(pace, "SAMPLE", 5)

    def instructions(cases):
        run, counted = desk.store(f"r{cases}", {line("abs", size): PASS for size in range(cases)}), []
        with desk.database.read() as conn:
            conn.connection.driver_connection.set_progress_handler(lambda: counted.append(1), 1)
            assert len(pace.sample(conn, run.id)) == 5
            return len(counted)

    assert instructions(500) < 2 * instructions(10)
