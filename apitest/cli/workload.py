"""`apitest workload`."""

import importlib.util
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from apitest.cli import gating, run_options
from apitest.cli.gating import Gate
from apitest.cli.shared import Devices, Pool, connect, show_progress, takes
from apitest.core.errors import UsageError
from apitest.runs.schedule import DEFAULT_POOL, Schedule


@takes(schedule=run_options.scheduling, gate=Gate)
def workload(
    spec: Annotated[Path, typer.Argument(help="A YAML or JSON file that names the script, its model and its data.")],
    schedule: Schedule,
    gate: Gate,
    no_sandbox: Annotated[
        bool, typer.Option("--no-sandbox", help="Let the script do whatever the worker's user can.")
    ] = False,
    devices: Devices = None,
    enqueue: Annotated[bool, typer.Option("--enqueue", help="Hand it to the service, and print its name.")] = False,
    pool: Pool = DEFAULT_POOL,
    wait: Annotated[bool, typer.Option("--wait", help="With --enqueue: follow the run.")] = False,
) -> None:
    """Run a training or inference script in a sandbox, round by round."""
    from apitest.core.interruptions import Postponed
    from apitest.runs import dispatch, workload
    from apitest.workloads import sandbox, specfile

    if not all(map(importlib.util.find_spec, ("httpx", "zstandard"))):
        raise UsageError(
            "workloads need more packages: install apitest with its extra, as in `pip install '.[workloads]'`"
        )
    if enqueue and devices:
        raise UsageError("--devices is for a run here; with --enqueue, set `device` in the spec or choose a --pool")
    loaded, links = specfile.load(spec, sandbox=not no_sandbox)
    settings, database = connect()
    options = workload.options(loaded)
    gate.open(database, schedule.name, options)
    store = partial(workload.store, loaded, links, schedule)
    if enqueue:
        dispatch.submit(database, settings, schedule.name, pool, store)
        print(schedule.name, flush=True)
        if not wait:
            return
        dispatch.wait_for(database, settings, schedule.name, show_progress)
    else:
        try:
            if loaded.sandbox:
                sandbox.check()
        except Postponed as error:
            raise UsageError(str(error)) from None
        chosen = devices or (None if loaded.device == "auto" else loaded.device)
        database = dispatch.run_here(settings, options, schedule, store, show_progress, chosen, slots=1)
    for line in workload.passed_rounds(database, schedule.name):
        typer.echo(line, err=enqueue)
    gating.conclude(database, schedule.name, gate, stderr=enqueue)
