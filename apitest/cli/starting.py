"""`run` and `enqueue`."""

from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer

from apitest.cli import gating, run_options
from apitest.cli.gating import Gate
from apitest.cli.shared import Devices, Pool, Slots, Sources, connect, takes
from apitest.options import Options
from apitest.schedule import DEFAULT_POOL, Schedule
from apitest.settings import Settings

if TYPE_CHECKING:
    from apitest.store.database import Database
    from apitest.store.runs import Run


def _load(names: list[str], options: Options, schedule: Schedule, database: "Database", pool: str) -> "Run":
    from apitest import producer
    from apitest.cases import sources
    from apitest.store import runs

    given = sources.Sources(names)
    run = producer.produce(database, options, schedule, pool, producer.items(given.cases(), options))
    with database.write() as conn:
        runs.update(conn, run.id, skipped=given.skipped)
    return run


@takes(schedule=run_options.scheduling, options=run_options.judging, gate=gating.gate)
def run(
    sources: Sources, schedule: Schedule, options: Options, gate: Gate, devices: Devices = None, slots: Slots = None
) -> None:
    """Run cases here and now, with no server."""
    from apitest import dispatch

    load = partial(_load, sources, options, schedule)
    database = dispatch.run_here(Settings.load(), options, schedule, load, devices, slots)
    gating.conclude(database, schedule.name, gate)


@takes(schedule=run_options.scheduling, options=run_options.judging, gate=gating.gate)
def enqueue(
    sources: Sources,
    schedule: Schedule,
    options: Options,
    gate: Gate,
    pool: Pool = DEFAULT_POOL,
    wait: Annotated[bool, typer.Option("--wait", help="Follow the run, and exit as `wait` does.")] = False,
) -> None:
    """Hand cases to the service, and print the run's name."""
    from apitest import dispatch

    settings, database = connect()
    dispatch.submit(database, settings, schedule.name, pool, partial(_load, sources, options, schedule))
    print(schedule.name, flush=True)
    if wait:
        dispatch.wait_for(database, settings, schedule.name)
        gating.conclude(database, schedule.name, gate, stderr=True)
