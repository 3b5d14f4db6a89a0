"""Size: python -m benchmarks.scale enqueue|growth|executor FILE"""

import sys
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

import psutil
import sqlalchemy as sa

from apitest import admission
from apitest.cases.grammar import parse
from apitest.cases.printing import case_id
from apitest.core.verdicts import Outcome, Verdict
from apitest.devices import discovery
from apitest.reports.status import Status
from apitest.scheduling.heartbeat import Heartbeat
from apitest.store import leases, runs, schema, sql, verdicts
from benchmarks.kit import harmless, installation, medians, repeated, timed
from tests.support.servers import until
from tests.support.site import Site

MILLION = 1_000_000


def _peak_megabytes(site: Site, *arguments: object) -> float:
    """Runs a command, and returns the sum of the most memory that it and each of its children held."""
    process, peaks = site.start(*arguments), {}
    while process.poll() is None:
        with suppress(OSError, IndexError, psutil.Error):
            for pid in (process.pid, *(child.pid for child in psutil.Process(process.pid).children())):
                peaks[pid] = int(Path(f"/proc/{pid}/status").read_text().split("VmHWM:")[1].split()[0])
        time.sleep(0.2)
    assert process.returncode == 0, process.log.read_text()[-2000:]
    return sum(peaks.values()) * 1024 / 1e6


def enqueue(file: str) -> None:
    """A million lines, against parsing them and one COPY into the same table."""
    with installation(servers=True) as site:
        # In the plain spelling, which parses fastest: each copy has a leading dimension of its own.
        many = repeated(Path(file), site.folder / "many.txt", MILLION, r"Tensor([{}, \1\2)")
        rows = []

        def parse_all() -> None:
            with many.open() as lines:
                for at, line in enumerate(lines):
                    call = parse(line)
                    rows.append((0, at, case_id(call), call.api, line.strip(), None, 0, 0))

        def copy_all() -> None:
            with site.database().write() as conn:
                sql.bulk_insert(conn, schema.cases, rows)

        baseline = timed(parse_all) + timed(copy_all)
        with site.database().write() as conn:
            conn.exec_driver_sql("TRUNCATE cases")
        began = time.perf_counter()
        peak = _peak_megabytes(site, "enqueue", many)
        ours = time.perf_counter() - began
    print(f"parse and COPY {baseline:.1f} s; enqueue {ours:.1f} s: {ours / baseline:.2f} times, in {peak:.0f} MB")


def growth(file: str) -> None:
    """One million cases against ten, each half finished: the times of the hot paths, and the memory of each process."""
    with installation(servers=True) as small, installation(servers=True) as large:
        works = {}
        for site, count in ((small, MILLION), (large, 10 * MILLION)):
            many = repeated(Path(file), site.folder / "many.txt", count)
            print(f"{count:,}: enqueue held {_peak_megabytes(site, 'enqueue', many, '--name', 'r'):.0f} MB", flush=True)
            many.unlink()
            works[site] = _hot_paths(site, finish=count // 2)
            held = _peak_megabytes(site, "results", "r", "--api", "none")
            print(f"{count:,}: results held {held:.0f} MB; serving, {_serving_memory(site)}", flush=True)
        for name in works[small]:
            one, ten = medians([works[small][name], works[large][name]], rounds=41)
            print(f"{name}: {one * 1000:.1f} ms and {ten * 1000:.1f} ms, {ten / one:.2f} times", flush=True)


def _hot_paths(site: Site, finish: int) -> dict[str, Callable[[], object]]:
    """Finishes cases through the real leases, and returns the operations to be timed."""
    database, settings = site.database(), site.settings
    heartbeat = Heartbeat(settings, "default", "simulated", discovery.choose(settings.host_name, "cpu"), 1)
    (worker,) = heartbeat.workers

    def admit(conn: sa.Connection) -> int:
        heartbeat.beat(conn)
        return admission.admit(conn, settings, worker.device_id)[0]

    def finish_a_batch() -> int:
        with database.write() as conn:
            lease = leases.claim(conn, admit(conn), worker, settings.lease_seconds)
            cases = runs.unfinished_cases(conn, lease.run.id, lease.batch.positions)
            verdicts.write(conn, lease, [(case, Outcome(Verdict.PASS, "judge")) for case in cases], 0.0)
            conn.execute(sa.delete(schema.batches).where(schema.batches.c.id == lease.batch.id))
            leases.release(conn, lease.id)
        return len(cases)

    def one_pass() -> None:
        with database.write() as conn:
            leases.release(conn, admit(conn))

    def status() -> None:
        with database.read() as conn:
            Status.read(conn, settings, "r")

    while finish > 0:
        finish -= finish_a_batch()
    return {
        "an admission pass": one_pass,
        "claiming a batch and writing its verdicts": finish_a_batch,
        "status": status,
    }


def _serving_memory(site: Site) -> str:
    """Lets the real service work on the run for a while, then gives it back to the simulated worker."""

    def hand_over(build: str | None) -> None:
        with site.database().write() as conn:
            conn.execute(sa.delete(schema.workers))
            conn.execute(sa.delete(schema.leases))
            conn.execute(sa.update(schema.runs).values(build=build))

    hand_over(None)
    before = site.status("r")["finished"]
    controller, worker = (psutil.Process(process.pid) for process in site.serve(slots=1))
    until(lambda: site.status("r")["finished"] > before + 10_000, 600)
    celery = next(child for child in worker.children() if "celery" in child.cmdline())
    named = {"controller": controller, "worker": worker, "supervisor": celery.children()[0]}
    held = ", ".join(f"the {name} held {process.memory_info().rss / 1e6:.0f} MB" for name, process in named.items())
    site.close()
    hand_over("simulated")
    return held


def executor(file: str) -> None:
    """An executor's own memory over 100,000 cases."""
    with installation() as site:
        many = repeated(harmless(site, Path(file)), site.folder / "many.txt", 105_000)
        site.start("run", many, "--name", "r", "--slots", "1")
        until(site.executors, 120)
        for mark in range(10_000, 100_001, 10_000):
            until(partial(_reached, site, mark), 600)
            process = until(site.executors)[0]
            print(f"{mark:,} cases: pid {process.pid}, {process.memory_full_info().uss / 1e6:.0f} MB", flush=True)


def _reached(site: Site, count: int) -> bool:
    time.sleep(0.5)
    with site.database().read() as conn:
        return verdicts.tally(conn, runs.named(conn, "r").id).finished >= count


if __name__ == "__main__":
    {work.__name__: work for work in (enqueue, growth, executor)}[sys.argv[1]](*sys.argv[2:])
