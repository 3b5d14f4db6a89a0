"""The two ways to get a run done: here and now, or by the service. Commands differ only in what they load."""

import logging
import resource
import time
from collections.abc import Callable
from typing import TYPE_CHECKING

from apitest.core.options import Options
from apitest.core.processes import stop_signal
from apitest.core.settings import Settings
from apitest.devices import discovery
from apitest.runs.schedule import Schedule
from apitest.supervisor.launcher import ForkServer, environment

if TYPE_CHECKING:
    from apitest.store.database import Database
    from apitest.store.runs import Run

log = logging.getLogger(__name__)

# Starts or resumes the run in a pool, and stores its cases.
Load = Callable[["Database", str], "Run"]
# Returns when the run has ended, or when the function that it pauses with returns False.
Follow = Callable[["Database", Settings, str, Callable[[float], bool]], None]


def run_here(
    settings: Settings,
    options: Options,
    schedule: Schedule,
    load: Load,
    follow: Follow,
    devices: str | None = None,
    slots: int | None = None,
    python: str | None = None,
) -> "Database":
    """Returns when the run has ended, or was stopped by Ctrl-C or SIGTERM with nothing lost."""
    program, build = environment(python, options.frameworks)
    chosen = discovery.choose(settings.host_name, devices)
    # Each slot keeps several files open, and a large machine has hundreds of slots.
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    preloaded = set() if options.workload or options.sanitizer else options.frameworks
    # The frameworks take longest to import, so they get a head start on our own imports.
    with ForkServer(preloaded, program, options.env) as server:
        from apitest.admission import admit
        from apitest.scheduling import local, pools
        from apitest.scheduling.heartbeat import Heartbeat
        from apitest.store import runs
        from apitest.store.database import Database

        database, pool = Database.open(settings), pools.local(schedule.name)
        with database.read() as conn:
            local.check_here(options, schedule.expect_build, runs.find(conn, schedule.name), build, chosen)
        run = load(database, pool)
        database.followed[run.name] = run.id
        stop = stop_signal()
        heartbeat = Heartbeat(settings, pool, build, chosen, slots or discovery.default_slots(chosen))
        with local.LocalPool(database, settings, heartbeat, server, run.id, admit) as workers:

            def pause(seconds: float) -> bool:
                workers.wait(seconds)
                return not stop.is_set()

            follow(database, settings, run.name, pause)
    with database.write() as conn:
        if not runs.close_if_drained(conn, run.id):
            runs.end(conn, run.id, runs.State.STOPPED, "it was interrupted")
    return database


def submit(database: "Database", settings: Settings, name: str, pool: str, load: Load) -> "Run":
    """Hands a run to the service. Only the database is needed for that."""
    from apitest.scheduling import pools, upkeep
    from apitest.store import fleet, runs

    with database.read() as conn:
        offered = {part.build for part in fleet.capacities(conn, settings.lease_seconds) if part.pool == pool}
        pools.refuse_other_build(runs.find(conn, name), offered)
    run = load(database, pools.checked(pool))
    database.followed[run.name] = run.id
    with database.read() as conn:
        if run.state == runs.State.OPEN and not pools.serving(run, fleet.capacities(conn, settings.lease_seconds)):
            log.warning("the run is stored, but %s", upkeep.why_waiting(conn, settings, run)[0].why)
    return run


def wait_for(database: "Database", settings: Settings, name: str, follow: Follow) -> None:
    """Returns when the run has ended. Ctrl-C ends only the waiting, as does an outage past the stall limit."""
    from apitest.scheduling import upkeep
    from apitest.store import runs
    from apitest.store.database import Unavailable

    stop, failed = stop_signal(), False
    reviewed = reached = time.monotonic()

    def pause(seconds: float) -> bool:
        nonlocal reviewed, reached, failed
        # The controller does this too, but a deadline or a stall must end the wait even when there is none.
        if time.monotonic() - reviewed > 2:
            reviewed = time.monotonic()
            try:
                with database.write() as conn:
                    upkeep.review(conn, settings, runs.by_id(conn, database.followed[name]))
                reached, failed = time.monotonic(), False
            except Unavailable as error:
                if failed and time.monotonic() - reached > settings.stall_seconds:
                    raise Unavailable(f"{error}; `apitest wait {name}` follows the run again") from None
                failed = True  # one failure alone may be a stale connection
        return not stop.wait(seconds)

    follow(database, settings, name, pause)
