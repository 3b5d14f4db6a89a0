"""Leases never exceed a device's budget."""

import os
import subprocess
import sys
import tempfile
import threading

import sqlalchemy as sa
from hypothesis import given, settings
from hypothesis import strategies as st

from apitest.core.settings import Settings
from apitest.core.units import GIB, MIB
from apitest.store import leases, schema
from apitest.store.database import Database
from tests.support.servers import until
from tests.support.world import World

CARD, HOST_MEMORY = 80 * GIB, 128 * GIB
sizes = st.one_of(st.just(MIB), st.integers(1, 100).map(GIB.__mul__))
kinds = st.sampled_from([{}, {"dual_gpu": True}, {"reference": "torch:cpu"}, {"check": "performance"}])
runs = st.tuples(st.lists(sizes, min_size=1, max_size=6), st.sampled_from("ab"), st.integers(0, 1), kinds)
steps = st.tuples(st.sampled_from(["use", "finish", "finish", "press"]), st.integers(0, 99), st.floats(0, 1))


@settings(max_examples=15)
@given(st.lists(runs, min_size=2, max_size=4), st.lists(steps, min_size=6, max_size=12))
def test_no_grant_promises_what_other_programs_the_reserve_or_other_leases_hold(wanted, events):
    with tempfile.TemporaryDirectory() as home:
        world = World(Database.open(Settings(home=home)), HOST_MEMORY)
        cards = [world.add_gpu(CARD, slots=2, pools="ab") for _ in range(2)]
        for number, (estimates, pool, priority, options) in enumerate(wanted):
            world.add_run(f"run{number}", estimates, pool, priority, **options)
        for event, which, share in events:
            for card in cards:
                for name in {name for lease in world.admit(card) for name in lease.promised}:
                    total = world.devices[name].total
                    assert world.promised(name) + world.outside.get(name, 0) <= 0.95 * total + 1
                held = world.on(card)
                assert len(held) == 1 or not any(lease.alone for lease in held)
                assert all(sum(each.run.pool == pool and each.device_id == card for each in held) <= 2 for pool in "ab")
            if event == "press":
                name = list(world.devices)[which % 3]
                world.press(name, int(share * world.devices[name].total))
            elif running := list(world.running.values()):
                lease = running[which % len(running)]
                world.finish(lease) if event == "finish" else world.use(lease, int(share * lease.memory))
        world.database.engine.dispose()


def test_two_controllers_that_race_while_redis_forgets_its_locks_stay_within_the_budget(postgres, redis, tmp_path):
    url = postgres.new_database()
    world = World(Database.open(Settings(database_url=url)))
    card = world.add_gpu(CARD, slots=8)
    for number in range(6):
        world.add_run(f"run{number}", [16 * GIB] * 4)
    env = os.environ | {"APITEST_DATABASE_URL": url, "APITEST_BROKER_URL": redis.url, "APITEST_LEASE_SECONDS": "3600"}
    racer = [sys.executable, "-m", "tests.scheduling.racer", card]
    controllers = [subprocess.Popen(racer, env=env, stdout=subprocess.PIPE) for _ in range(2)]
    stop = threading.Event()

    def flush():
        while not stop.wait(0.002):
            redis.client.flushall()

    def promised():
        with world.database.read() as conn:
            return [held.promised for held in leases.read_holdings(conn, [card])]

    flusher = threading.Thread(target=flush)
    try:
        assert [controller.stdout.readline() for controller in controllers] == [b"racing\n"] * 2
        flusher.start()
        for _ in range(12):
            with world.database.write() as conn:
                conn.execute(sa.delete(schema.leases))
            # Three leases of 20 GiB fit. A racer that had read the budget too early would add more.
            until(lambda: len(promised()) >= 3)
            stop.wait(0.08)
            assert promised() == [20 * GIB] * 3
    finally:
        stop.set()
        for controller in controllers:
            controller.kill()
            controller.wait()
        world.database.engine.dispose()
