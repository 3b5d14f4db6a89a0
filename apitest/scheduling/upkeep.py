"""The periodic round: expire leases, end runs that are over, and say why the others wait.

It needs only the database, and doing it twice at once is harmless.
"""

import logging

import sqlalchemy as sa

from apitest.core.settings import Settings
from apitest.devices.model import host_id
from apitest.scheduling import liveness, pools
from apitest.scheduling.packing import Wait
from apitest.store import batches, fleet, leases, producers, runs, sql, verdicts
from apitest.store.database import Database
from apitest.store.fleet import Device, DeviceState, LiveWorker
from apitest.store.leases import Holding
from apitest.store.runs import Run, State

log = logging.getLogger(__name__)

# After so many lease periods in the middle of one statement, a process counts as frozen.
_FROZEN_PERIODS = 3
_CAUSES_NAMED = 3
_LOSING = "its workers take batches, but lose their leases: they are killed, frozen or too far from the database"
_NO_CONTROLLER = "waiting for the controller, which is not running or cannot reach Redis"


def tend(database: Database, settings: Settings) -> None:
    database.end_frozen_sessions(_FROZEN_PERIODS * settings.lease_seconds)
    with database.write() as conn:
        if expired := leases.expire(conn, settings.lease_seconds):
            log.warning("%d leases were not claimed or renewed in time; their batches will run again", expired)
    review_all(database, settings)


def review_all(database: Database, settings: Settings) -> None:
    with database.read() as conn:
        open_runs = runs.open_runs(conn)
    for run in open_runs:
        with database.write() as conn:
            ended = review(conn, settings, run)
        if ended:
            database.settle()


def review(conn: sa.Connection, settings: Settings, run: Run) -> bool:
    """Ends an open run if it is done, past its deadline, or has been unable to go on for too long. True if so."""
    if not run.loaded:
        liveness.check_producers(conn, run.id, settings.lease_seconds)
    if runs.close_if_drained(conn, run.id):
        return True
    now = sql.now(conn)
    if run.deadline_at is not None and now > run.deadline_at:
        return runs.end(conn, run.id, State.STOPPED, "its deadline passed")
    stalled = f"it could not go on for {settings.stall_seconds:g} s"
    if (
        run.losses
        and run.losses[2:]
        and run.losses[-1] - run.losses[0] > settings.stall_seconds
        and _judged_at(conn, run) < run.losses[0]
    ):
        return runs.end(conn, run.id, State.STOPPED, f"{stalled}: {_LOSING}")
    waits = [] if leases.activity(conn, run.id) else why_waiting(conn, settings, run)
    if not waits or not all(wait.blocked for wait in waits):
        if run.blocked_since is not None:
            runs.update(conn, run.id, blocked_since=None)
    elif run.blocked_since is None or _judged_at(conn, run) > run.blocked_since:
        runs.update(conn, run.id, blocked_since=now)
    elif now - run.blocked_since > settings.stall_seconds:
        causes = "; ".join(wait.why for wait in waits[:_CAUSES_NAMED])
        return runs.end(conn, run.id, State.STOPPED, f"{stalled}: {causes}")
    return False


def _judged_at(conn: sa.Connection, run: Run) -> float:
    return verdicts.tally(conn, run.id).last_at or 0


def why_waiting(conn: sa.Connection, settings: Settings, run: Run) -> list[Wait]:
    """What holds a run up, on each device that could take it and does not."""
    in_pool = [worker for worker in fleet.live_workers(conn, settings.lease_seconds) if worker.pool == run.pool]
    serving = {(part.build, part.kind) for part in pools.serving(run, fleet.capacities(conn, settings.lease_seconds))}
    able = [worker for worker in in_pool if (worker.build, worker.kind) in serving]
    if not able:
        return [Wait(_why_unserved(run, in_pool), blocked=True)]
    devices, holdings = fleet.read_devices(conn), leases.read_holdings(conn)
    if run.options.dual_gpu:
        paired = {
            first for (_, first), second in pools.pairs(able).items() if devices[second].state == DeviceState.READY
        }
        if not (able := [worker for worker in able if worker.device_id in paired]):
            return [Wait(f"it needs a pair of GPUs on one host, and the pool {run.pool} has none in use", blocked=True)]
    if not (run.loaded or batches.any_open(conn, run.id)):
        names = ", ".join(each.sources for each in producers.reading(conn, run.id) if each.owed)
        return [Wait(f"waiting for more lines to be read{names and ' from '}{names}", blocked=True)]
    uncontrolled = not pools.is_local(run.pool) and leases.seconds_since_expiry_check(conn) > settings.lease_seconds
    waits = []
    for device_id in sorted({worker.device_id for worker in able}):
        device = devices[device_id]
        workers = [worker for worker in able if worker.device_id == device_id]
        here = [held for held in holdings if held.device_id == device_id and held.leads]
        if wait := _wait_on(run, device, devices[host_id(device.host)], workers, here, uncontrolled):
            waits.append(Wait(f"{device_id}: {wait.why}", wait.blocked))
    return waits


def _why_unserved(run: Run, in_pool: list[LiveWorker]) -> str:
    if pools.is_local(run.pool) and not in_pool:
        return "its `apitest run` is not running; the same command resumes it"
    if not in_pool:
        return (
            f"no worker serves the pool {run.pool}; start one with `apitest up` or `apitest worker --pool {run.pool}`"
        )
    if not any(pools.accepts(run, worker.build) for worker in in_pool):
        return f"it needs the build {run.build or run.expect_build}, but the pool {run.pool} has {in_pool[0].build}"
    return f"it needs a {run.device_kind or 'gpu'}, and the pool {run.pool} has no worker on one"


def _wait_on(
    run: Run, device: Device, host: Device, workers: list[LiveWorker], here: list[Holding], uncontrolled: bool
) -> Wait | None:
    retired = [held.retired for held in here if held.retired and held.pool == run.pool]
    if device.state != DeviceState.READY:
        return Wait(f"{device.state}{f' ({device.note})' if device.note else ''}", blocked=True)
    if len(retired) >= sum(worker.slots for worker in workers):
        return Wait(f"every slot is retired: {retired[0]}", blocked=True)
    if host.paused:
        return Wait("paused, since something outside keeps killing executors", blocked=False)
    if all(worker.paused for worker in workers):
        return Wait(f"paused: {workers[0].note}", blocked=True)
    admitted = Wait(**device.waiting[str(run.id)]) if str(run.id) in device.waiting else None
    if at_work := [held for held in here if held.at_work and not held.retired]:
        ours = any(held.run_id == run.id for held in at_work)
        return admitted or (None if ours else Wait("busy with other runs", blocked=False))
    # Nothing runs here. So what admission last said holds only if it still makes passes, and its grants are taken.
    if uncontrolled and not (admitted and admitted.blocked):
        return Wait(_NO_CONTROLLER, blocked=True)
    if len(here) > len(retired):
        unreachable = any(worker.note == fleet.UNREACHABLE for worker in workers)
        return Wait(fleet.UNREACHABLE if unreachable else "waiting for its worker to take a batch", blocked=True)
    return admitted or Wait(next(filter(None, (worker.note for worker in workers)), "waiting for the controller"), True)
