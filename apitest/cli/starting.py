"""`run` and `enqueue`."""

import logging
from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer

from apitest.cli import filters, gating, run_options
from apitest.cli.changed import Changed, LearnFrom, narrowed
from apitest.cli.gating import Gate
from apitest.cli.serving import Python
from apitest.cli.shared import Devices, Pool, Slots, Sources, connect, show_progress, takes
from apitest.core.options import Options
from apitest.core.settings import Settings
from apitest.runs.schedule import DEFAULT_POOL, Schedule

if TYPE_CHECKING:
    from apitest.cases.selecting import Selection
    from apitest.store.database import Database
    from apitest.store.runs import Run

log = logging.getLogger(__name__)


def _load(
    names: list[str],
    selection: "Selection",
    options: Options,
    schedule: Schedule,
    gate: Gate,
    database: "Database",
    pool: str,
) -> "Run":
    from apitest.cases import sources
    from apitest.runs import producer

    given = sources.Sources(names)
    held_to = gate.open(database, schedule.name, options).to_json()
    if str(selection):
        chosen = producer.items(selection.cases(given.texts(), options.seed), options)
    else:
        chosen = producer.items_of_lines(given.texts(), options)
    words = str(selection) or None
    return producer.produce(database, options, schedule, pool, chosen, given, selection=words, gate=held_to)


@takes(selection=filters.selecting, schedule=run_options.scheduling, options=run_options.judging, gate=Gate)
def run(
    sources: Sources,
    selection: "Selection",
    schedule: Schedule,
    options: Options,
    gate: Gate,
    changed: Changed = None,
    python: Python = None,
    devices: Devices = None,
    slots: Slots = None,
) -> None:
    """Run cases here and now, with no server."""
    from apitest.runs import dispatch

    selection, _ = narrowed(selection, changed, sources, options, schedule, gate, python, devices, slots)
    load = partial(_load, sources, selection, options, schedule, gate)
    database = dispatch.run_here(Settings.load(), options, schedule, load, show_progress, devices, slots, python)
    gating.conclude(database, schedule.name, gate)


@takes(selection=filters.selecting, schedule=run_options.scheduling, options=run_options.judging, gate=Gate)
def enqueue(
    sources: Sources,
    selection: "Selection",
    schedule: Schedule,
    options: Options,
    gate: Gate,
    changed: Changed = None,
    python: LearnFrom = None,
    pool: Pool = DEFAULT_POOL,
    wait: Annotated[bool, typer.Option("--wait", help="Follow the run, and exit as `wait` does.")] = False,
) -> None:
    """Hand cases to the service, and print the run's name."""
    from apitest.runs import dispatch

    selection, _ = narrowed(selection, changed, sources, options, schedule, gate, python, pool=pool)
    settings, database = connect()
    load = partial(_load, sources, selection, options, schedule, gate)
    dispatch.submit(database, settings, schedule.name, pool, load)
    if gate.junit and not wait:
        log.warning("--junit needs the verdicts, so without --wait give it to `apitest wait %s`", schedule.name)
    print(schedule.name, flush=True)
    if wait:
        dispatch.wait_for(database, settings, schedule.name, show_progress)
        gating.conclude(database, schedule.name, gate, stderr=True)
