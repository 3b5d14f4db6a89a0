"""Who gets a device next, by the real admission code on a real database."""

import time
from collections import Counter

import pytest
import sqlalchemy as sa

from apitest.core.settings import Settings
from apitest.core.units import GIB, MIB
from apitest.scheduling import upkeep
from apitest.store import fleet, leases
from apitest.store.database import Database
from apitest.store.schema import batches
from benchmarks.simulation import simulate
from tests.support.world import World

SMALL = [MIB] * 1000


@pytest.fixture
def world(tmp_path):
    made = World(Database.open(Settings(home=str(tmp_path))), stall_seconds=0.01)
    yield made
    made.database.engine.dispose()


def names(granted):
    return Counter(lease.run.name for lease in granted)


def churn(world, card, rounds):
    """Ends the oldest lease and admits again, and gives every grant in order."""
    granted = world.admit(card)
    for _ in range(rounds):
        if world.running:
            world.finish(world.running[min(world.running)])
        granted += world.admit(card)
    return granted


def test_a_case_asks_for_its_estimate_with_the_larger_margin(world):
    card = world.add_gpu()
    world.add_run("run", [GIB, 20 * GIB])
    assert [lease.memory for lease in world.admit(card)] == [1.5 * GIB, 25 * GIB]


def test_memory_that_a_lease_has_taken_is_not_counted_twice(world):
    card = world.add_gpu()
    world.add_run("first", [32 * GIB])
    world.use(*world.admit(card), 32 * GIB)
    world.add_run("second", [24 * GIB])
    assert names(world.admit(card)) == {"second": 1}


def test_runs_share_a_device_evenly(world):
    card = world.add_gpu()
    world.add_run("one", SMALL)
    world.add_run("two", SMALL)
    assert names(churn(world, card, 8)) == {"one": 6, "two": 6}


def test_a_run_of_long_cases_does_not_come_to_hold_every_slot(world):
    card = world.add_gpu()
    world.add_run("long", SMALL)
    world.add_run("short", SMALL)
    world.admit(card)
    for _ in range(5):
        world.finish(next(lease for lease in world.running.values() if lease.run.name == "short"))
        assert names(world.admit(card)) == {"short": 1}


def test_a_run_with_a_higher_priority_overtakes_a_sweep(world):
    card = world.add_gpu()
    world.add_run("sweep", SMALL)
    world.admit(card)
    world.add_run("ci", [MIB] * 128, priority=1)
    assert [lease.run.name for lease in churn(world, card, 5)] == ["ci"] * 4 + ["sweep"]


@pytest.mark.parametrize("size", [55 * GIB, 500 * GIB])
def test_small_cases_do_not_starve_a_big_one_nor_big_ones_the_small(world, size):
    card = world.add_gpu()
    world.add_run("small", SMALL * 5)
    world.add_run("medium", [10 * GIB] * 50)
    world.admit(card)
    world.add_run("big", [size] * 50)
    order = [lease.run.name for lease in churn(world, card, 30)]
    assert "big" in order[:5]
    assert set(order[-16:]) == {"small", "medium", "big"}


def test_small_cases_fill_the_gaps_while_a_big_one_waits(world):
    card = world.add_gpu()
    world.add_run("holder", [30 * GIB])
    world.admit(card)
    world.add_run("big", [40 * GIB])
    world.add_run("small", SMALL)
    assert names(world.admit(card)) == {"small": 3}


def test_small_cases_go_on_beside_the_first_try_of_a_case_that_wants_the_whole_card(world):
    card = world.add_gpu()
    world.add_run("huge", [500 * GIB])
    (huge,) = world.admit(card)
    world.add_run("small", SMALL)
    assert names(world.admit(card)) == {"small": 1} and (huge.memory, huge.alone) == (73 * GIB, False)


def test_small_cases_go_on_all_through_a_row_of_cases_that_take_the_card(world):
    card = world.add_gpu()
    world.add_run("huge", [500 * GIB] * 3)
    with world.database.write() as conn:
        conn.execute(sa.update(batches).values(last_try=True))
    (huge,) = world.admit(card)
    world.add_run("small", SMALL * 5)
    for _ in range(3):
        (small,) = world.admit(card)
        assert small.run.name == "small" and huge.id in world.running
        world.finish(small)


@pytest.mark.parametrize(("last_try", "beside"), [(False, 1), (True, 0)])
def test_of_the_retries_only_the_last_keeps_small_cases_off_the_card(world, last_try, beside):
    card = world.add_gpu()
    world.add_run("retried", [10 * GIB])
    with world.database.write() as conn:
        conn.execute(sa.update(batches).values(alone=True, last_try=last_try))
    (retried,) = world.admit(card)
    world.add_run("small", SMALL)
    assert retried.whole and len(world.admit(card)) == beside


def test_idle_contexts_do_not_cost_small_cases_their_gap(world):
    card = world.add_gpu(slots=8)
    world.press(card, 9 * GIB)
    world.add_run("huge", [500 * GIB])
    world.admit(card)
    world.add_run("small", SMALL)
    assert names(world.admit(card)) == {"small": 1}


def test_a_device_is_not_drained_for_a_case_whose_memory_other_programs_hold(world):
    card = world.add_gpu()
    world.press(card, 40 * GIB)
    world.add_run("big", [50 * GIB])
    world.add_run("medium", [10 * GIB] * 20)
    assert set(names(churn(world, card, 4))) == {"medium"} and len(world.running) == 2
    (wait,) = world.waits("big")
    assert wait.blocked and "needs 62.5 GiB, and other processes leave 36.0 GiB" in wait.why
    world.press(card, 0)
    assert [lease.run.name for lease in churn(world, card, 2)][:1] == ["big"]


def test_a_run_that_other_programs_keep_from_running_ends_incomplete_and_says_why(world):
    card = world.add_gpu()
    world.press(card, 60 * GIB)
    world.add_run("big", [30 * GIB])
    for _ in range(2):
        assert world.run("big").state == "open" and not world.admit(card)
        upkeep.tend(world.database, world.settings)
        time.sleep(0.02)
    assert world.run("big").state == "stopped" and "other processes leave 16.0 GiB" in world.run("big").note


def test_a_run_that_waits_for_our_own_work_does_not_stall(world):
    card = world.add_gpu()
    world.add_run("holder", [50 * GIB])
    world.add_run("big", [50 * GIB])
    for _ in range(3):
        world.admit(card)
        upkeep.tend(world.database, world.settings)
        time.sleep(0.02)
    assert world.run("big").state == "open" and "running cases hold" in world.waits("big")[0].why


def test_a_case_that_needs_all_of_a_card_is_left_for_the_largest(world):
    small, large = world.add_gpu(24 * GIB), world.add_gpu()
    world.add_run("big", [30 * GIB])
    assert not world.admit(small) and world.admit(large)


def test_a_timed_case_has_the_device_to_itself(world):
    card = world.add_gpu()
    world.add_run("other", SMALL)
    world.add_run("timed", SMALL, check="performance")
    world.admit(card)
    seen = []
    for _ in range(12):
        seen.append(names(world.running.values()))
        churn(world, card, 1)
    assert {"timed": 1} in seen and all(each == {"timed": 1} or "timed" not in each for each in seen)


def test_pools_on_one_device_share_its_budget(world):
    card = world.add_gpu(pools=("old", "new"))
    world.add_run("one", [40 * GIB], pool="old")
    world.add_run("two", [40 * GIB], pool="new")
    assert [lease.run.name for lease in churn(world, card, 0)] == ["one"]
    assert [lease.run.name for lease in churn(world, card, 1)] == ["two"]


def test_a_dual_run_leases_both_gpus_of_a_pair_and_is_not_starved_by_work_on_the_second(world):
    first, second, odd = (world.add_gpu() for _ in range(3))
    world.add_run("single", [20 * GIB] * 40)
    world.admit(second)
    world.add_run("dual", [40 * GIB], dual_gpu=True, priority=1)
    assert not world.admit(first) and "dual" not in names(world.admit(odd))
    granted = []
    for _ in range(4):
        world.finish(world.on(second)[0])
        granted += world.admit(second) + world.admit(first)
    (dual,) = (lease for lease in granted if lease.run.name == "dual")
    assert (dual.promised[first], dual.promised[second]) == (50 * GIB, 50 * GIB)


def test_a_dual_run_says_when_there_is_no_pair(world):
    card = world.add_gpu()
    world.add_run("dual", SMALL, dual_gpu=True)
    assert not world.admit(card) and "needs a pair of GPUs" in world.waits("dual")[0].why


def test_a_reference_on_the_cpu_waits_for_the_hosts_memory(world):
    card = world.add_gpu()
    world.press("cpu.box", 950 * GIB)
    world.add_run("both", [30 * GIB], reference="torch:cpu")
    assert not world.admit(card) and "37.5 GiB of cpu.box" in world.waits("both")[0].why


@pytest.mark.parametrize("state", ["drained", "quarantined"])
def test_a_device_out_of_service_gets_no_work_and_status_says_so(world, state):
    card = world.add_gpu()
    world.add_run("run", SMALL)
    with world.database.write() as conn:
        fleet.update_device(conn, card, state=state)
    assert not world.admit(card) and state in world.waits("run")[0].why


@pytest.mark.parametrize(("keep_memory", "granted"), [(True, 0), (False, 1)])
def test_a_retired_slot_is_not_used_and_keeps_the_memory_of_an_executor_that_cannot_be_killed(
    world, keep_memory, granted
):
    card = world.add_gpu(slots=2)
    world.add_run("run", [40 * GIB])
    (lease,) = world.admit(card)
    with world.database.write() as conn:
        leases.retire(conn, lease, "stuck", keep_memory)
    assert len(world.admit(card)) == granted
    world.add_run("small", SMALL)
    assert len(world.admit(card)) == 1 - granted


def test_eight_gpus_under_outside_pressure_stay_in_budget_and_starve_nothing():
    report = simulate(seed=1, scale=2)
    assert (report.over_budget, report.unfinished) == (0, [])
    assert max(report.longest_wait.values()) < 30
    assert report.busy > 0.8 and report.leased > 0.5
