"""A run whose workers look alive and do nothing goes to others, or ends with its cause."""

import time

import pytest
import sqlalchemy as sa

from apitest import admission
from apitest.core.units import GIB
from apitest.scheduling import upkeep
from apitest.store import leases, schema
from apitest.store.sql import NOW
from tests.support.links import DOWN, UP, Link
from tests.support.plugins.fault_kinds import sound_lines
from tests.support.servers import until
from tests.support.world import World


def test_a_worker_whose_redis_is_silent_is_named_and_passed_over_and_comes_back(fleet, redis, request):
    request.addfinalizer((link := Link(redis.url)).close)
    fleet.env["APITEST_LEASE_SECONDS"] = "3"
    worker = ("worker", "--devices", "cpu", "--slots", "1")
    fleet.start("controller")
    deaf = fleet.start(*worker, env={"APITEST_BROKER_URL": link.url, "APITEST_HOST_NAME": "deaf"})
    until(
        lambda: any(
            each["cmd"] == "brpop"
            for each in redis.client.client_list()
            if int(each["addr"].rpartition(":")[2]) in link.ports
        )
    )
    link.silence(UP, DOWN)
    until(lambda: "Redis does not answer" in deaf.log.read_text())
    enqueue = ("enqueue", fleet.write(sound_lines(200)), "--subject", "torch", "--name")
    fleet(*enqueue, "r", code=0)
    cause = "cpu.deaf: paused: its worker cannot reach Redis"
    assert fleet.status("r")["waiting"][0].startswith(cause)
    assert cause in fleet("wait", "r", env={"APITEST_STALL_SECONDS": "0.5"}, code=3).stdout

    sound = fleet.start(*worker, env={"APITEST_HOST_NAME": "sound"})
    fleet(*enqueue, "r", "--wait", code=0)
    assert {row["device"] for row in fleet.results("r").values()} == {"cpu.sound"}

    # Redis answers again, but not on the connections that the worker has.
    link.forget()
    link.heal()
    sound.terminate()
    fleet(*enqueue, "later", "--wait", code=0)


@pytest.fixture
def world(database):
    made = World(database, stall_seconds=0.01)
    change(made, schema.reaper, seen_at=NOW)
    return made


def change(world, table, **values):
    with world.database.write() as conn:
        conn.execute(sa.update(table).values(**values))


def grant(world, card):
    with world.database.write() as conn:
        return admission.admit(conn, world.settings, card)


def stalls(world, name, review=upkeep.tend):
    for _ in range(2):
        review(world.database, world.settings)
        time.sleep(0.02)
    assert world.run(name).state == "stopped"
    return world.run(name).note


def test_grants_that_nobody_takes_are_no_progress_and_go_to_another_device(world):
    deaf, sound = world.add_gpu(), world.add_gpu()
    world.add_run("r", [GIB])
    assert grant(world, deaf)
    change(world, schema.leases, expires_at=NOW - 1)
    upkeep.tend(world.database, world.settings)
    assert not grant(world, deaf) and "does not take the batches" in world.waits("r")[0].why
    world.finish(*world.admit(sound))

    world.add_run("again", [GIB])
    change(world, schema.workers, paused_until=0)
    assert grant(world, deaf)
    assert f"{deaf}: its worker does not take the batches" in stalls(world, "again")


def test_a_dead_workers_lease_is_no_progress_where_no_controller_expires_it(world):
    card = world.add_gpu()
    world.add_run("r", [GIB])
    world.admit(card)
    change(world, schema.leases, expires_at=NOW - 1)
    change(world, schema.reaper, seen_at=0)
    assert "the controller, which is not running or cannot reach Redis" in stalls(world, "r", upkeep.review_all)


def test_leases_that_are_claimed_and_lost_again_and_again_are_no_progress(world):
    card = world.add_gpu()
    world.add_run("r", [GIB])
    for _ in range(3):
        change(world, schema.workers, paused_until=0)
        assert world.run("r").state == "open" and world.admit(card)
        change(world, schema.leases, expires_at=NOW - 1)
        with world.database.write() as conn:
            leases.expire(conn, world.settings.lease_seconds)
        assert not grant(world, card) and "did not renew a lease" in world.waits("r")[0].why
        time.sleep(0.02)
    change(world, schema.workers, paused_until=0)
    assert world.admit(card) and "lose their leases" in stalls(world, "r")


def test_a_wait_whose_database_has_gone_silent_ends_at_the_stall_limit(fleet, request):
    request.addfinalizer((link := Link(fleet.env["APITEST_DATABASE_URL"])).close)
    env = {
        "APITEST_DATABASE_URL": f"{link.url}?connect_timeout=2",
        "APITEST_STALL_SECONDS": "3",
        "APITEST_LEASE_SECONDS": "3",
    }
    waiter = fleet.start("enqueue", *sound_lines(1), "--name", "r", "--wait", env=env)
    until(lambda: "r" in waiter.log.read_text().splitlines())
    link.silence(DOWN)
    assert waiter.wait(60) == 2 and "cannot use the database" in waiter.log.read_text().splitlines()[-1]


def test_a_controller_that_is_always_late_still_expires_leases(world):
    card = world.add_gpu()
    world.add_run("r", [GIB])
    world.admit(card)
    for expired in (0, 1):
        change(world, schema.leases, expires_at=NOW - 1)
        change(world, schema.reaper, seen_at=0)
        with world.database.write() as conn:
            assert leases.expire(conn, world.settings.lease_seconds) == expired
