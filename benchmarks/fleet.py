"""How many verdicts a second the real controller, Redis and Postgres sustain: python -m benchmarks.fleet [DEVICES]

Each simulated GPU takes its messages from its Redis queue, claims, writes and asks for admission as a supervisor
does, but its cases cost only their time: it offers 1,000 verdicts a second.
"""

import base64
import json
import multiprocessing
import os
import sys
import threading
import time
from collections import Counter
from contextlib import suppress
from functools import partial

import psutil
import redis
import sqlalchemy as sa

from apitest import tasks
from apitest.core.options import Options
from apitest.core.units import GIB
from apitest.core.verdicts import Outcome, Verdict
from apitest.devices.host import cores
from apitest.devices.model import CPU, GPU, Sample, host_id
from apitest.runs import producer
from apitest.runs.schedule import Schedule
from apitest.scheduling import pools
from apitest.scheduling.estimates import Estimate
from apitest.store import fleet, leases, runs, verdicts
from apitest.store.fleet import Worker
from apitest.supervisor.checkpoint import Checkpoint
from benchmarks.kit import installation

CASES = 4_000_000
CASES_A_SECOND = 1000
GPUS_A_HOST = 8
CONNECTIONS = 64
WARM_UP_SECONDS, STEADY_SECONDS = 15, 60
PASS = Outcome(Verdict.PASS, "judge")


def beat(host: str, workers: list[Worker], conn: sa.Connection) -> None:
    cards = [
        Sample(worker.device_id, host, GPU, at, "simulated", 80 * GIB, 80 * GIB) for at, worker in enumerate(workers)
    ]
    fleet.save_samples(conn, [Sample(host_id(host), host, CPU, 0, "simulated", 512 * GIB, 500 * GIB), *cards])
    for worker in workers:
        fleet.heartbeat(conn, worker, pid_namespace=0)


def keep_beating(host: str, workers: list[Worker], stop: threading.Event) -> None:
    while not stop.wait(1):
        tasks.service().database.patiently(partial(beat, host, workers))


def serve(worker: Worker, stop: threading.Event, seen: set[str]) -> None:
    service = tasks.service()
    broker = redis.Redis.from_url(service.settings.broker(), socket_timeout=None)
    database, period = service.database, service.settings.lease_seconds

    def claim(lease_id: int, conn: sa.Connection) -> Checkpoint | None:
        lease = leases.claim(conn, lease_id, worker, period)
        return lease and Checkpoint(
            database, lease, runs.unfinished_cases(conn, lease.run.id, lease.batch.positions), period, lambda: False
        )

    while not stop.is_set():
        if not (message := broker.brpop([pools.queue(worker.pool, worker.device_id)], 1)):
            continue
        (lease_id,), *_ = json.loads(base64.b64decode(json.loads(message[1])["body"]))
        if not (checkpoint := database.patiently(partial(claim, lease_id))):
            continue
        with suppress(leases.LeaseLost):
            while checkpoint.open and not stop.wait(1):
                for case in list(checkpoint.open.values())[: CASES_A_SECOND + 24]:
                    checkpoint.record(case, PASS)
                checkpoint.flush(None if checkpoint.open else partial(leases.release, lease_id=lease_id))
            seen.add(worker.id)
        service.admit(worker.device_id, patience=1.0)


def simulate(hosts: list[range], connections: int, stop: threading.Event) -> int:
    """Serves the GPUs of these hosts until told to stop, and returns how many of them got work."""
    # Real supervisors would each have a connection. These have fewer, and wait their turn.
    shared = tasks.service().database
    shared.engine = sa.create_engine(
        shared.engine.url,
        connect_args={"prepare_threshold": None, "options": "-c jit=off"},
        pool_size=connections,
        max_overflow=0,
        pool_timeout=600,
    )
    ending, seen, threads = threading.Event(), set(), []
    for numbers in hosts:
        workers = [Worker(f"w{at}", f"gpu.{at}", "default", "simulated", 1, 0) for at in numbers]
        threads.append(threading.Thread(target=keep_beating, args=(f"host{numbers[0]}", workers, ending)))
        threads += [threading.Thread(target=serve, args=(worker, ending, seen)) for worker in workers]
    for thread in threads:
        thread.start()
    stop.wait()
    ending.set()
    for thread in threads:
        thread.join()
    return len(seen)


def cpu_seconds(names: dict[int, str]) -> Counter[str]:
    spent: Counter[str] = Counter()
    for process in psutil.process_iter(["name", "cpu_times"]):
        if process.pid in names or process.info["name"] in ("postgres", "redis-server"):
            spent[names.get(process.pid, process.info["name"])] += sum(process.info["cpu_times"][:4])
    return spent


def main(devices: int = 256) -> None:
    hosts = [range(first, min(devices, first + GPUS_A_HOST)) for first in range(0, devices, GPUS_A_HOST)]
    context, count = multiprocessing.get_context("spawn"), cores()
    with installation(servers=True) as site, context.Manager() as manager:
        os.environ.update(site.env)
        database = site.database()
        made = (producer.Item(f"{at:020x}", "paddle.abs", "x" * 70, None, Estimate(0)) for at in range(CASES))
        run = producer.produce(database, Options(), Schedule("r"), "default", made)
        controller, stop = site.start("controller"), manager.Event()
        with context.Pool(count) as pool:
            served = pool.starmap_async(
                simulate, [(hosts[at::count], CONNECTIONS // count, stop) for at in range(count)], chunksize=1
            )
            names = {child.pid: "the simulated supervisors" for child in multiprocessing.active_children()}
            names[controller.pid] = "the controller"

            def mark(after: float) -> tuple[int, Counter[str]]:
                time.sleep(after)
                with database.read() as conn:
                    return verdicts.tally(conn, run.id).finished, cpu_seconds(names)

            (first, before), (last, after) = mark(WARM_UP_SECONDS), mark(STEADY_SECONDS)
            stop.set()
            seen = sum(served.get())
        assert last < CASES, "the cases ran out before the time did"
        print(f"{devices} devices, {seen} of them served: {(last - first) / STEADY_SECONDS:,.0f} verdicts/s")
        print(
            "cores used:", ", ".join(f"{name} {used / STEADY_SECONDS:.2f}" for name, used in (after - before).items())
        )
        print(f"warnings of expired leases: {controller.log.read_text().count('not renewed')}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
