"""`retest`."""

import logging
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

import typer

from apitest.cli import filters, gating, run_options
from apitest.cli.gating import Gate
from apitest.cli.overriding import overridden, typed_in
from apitest.cli.serving import Python
from apitest.cli.shared import Devices, RunName, Slots, open_run, show_progress, takes
from apitest.core.errors import UsageError
from apitest.core.options import Options
from apitest.runs.schedule import Schedule

if TYPE_CHECKING:
    from apitest.cases.selecting import Selection
    from apitest.store.results import Filter

log = logging.getLogger(__name__)


@takes(
    chosen=filters.filters,
    selection=filters.thinning,
    schedule=run_options.scheduling,
    given=run_options.judging,
    gate=Gate,
)
def retest(
    context: typer.Context,
    run: RunName,
    *,
    new: Annotated[
        str | None, typer.Option("--as", metavar="NEW", help="Make a new run, as other settings or builds need.")
    ] = None,
    repeat: Annotated[
        int, typer.Option(min=1, max=1000, metavar="N", help="Run each case N times. It fails if any of them does.")
    ] = 1,
    chosen: "Filter",
    selection: "Selection",
    schedule: Schedule,
    given: Options,
    gate: Gate,
    no_gate: gating.NoGate = False,
    python: Python = None,
    devices: Devices = None,
    slots: Slots = None,
    pool: Annotated[str | None, typer.Option(metavar="NAME", help="Hand it to this pool of the service.")] = None,
    wait: Annotated[bool, typer.Option(help="Whether to follow a retest that the service runs.")] = True,
) -> None:
    """Run a run's failing cases again, or those that the filters choose. Replaced verdicts are kept as history.

    It runs where RUN did, with RUN's settings but for those that are given.
    """
    from apitest.core import builds
    from apitest.runs import dispatch
    from apitest.runs.retest import Retest
    from apitest.scheduling import pools
    from apitest.store.results import Filter
    from apitest.supervisor.launcher import environment

    settings, database, source = open_run(run)
    if source.options.workload is not None:
        raise UsageError(f"{run} is a workload, whose rounds build on each other: start it again under a new --name")
    typed = typed_in(context)
    options = overridden(source.options, given, typed)
    schedule = replace(schedule, name=new if new is not None else schedule.name if typed & {"name", "series"} else run)
    here = bool(devices or slots) or python is not None or (pool is None and pools.is_local(source.pool))
    if here and pool is not None:
        raise UsageError(
            "--python, --devices and --slots are for a retest here, and --pool for one by the service: choose"
        )
    if repeat > 1 and not (here or wait):
        raise UsageError("--repeat starts each repeat when the last has ended, so it cannot go with --no-wait")

    in_place = schedule.name == run
    if not in_place:
        options = replace(options, judge=given.judge)
    else:
        differences = source.options.differences(options)
        build = environment(python, options.frameworks)[1] if here else source.build
        if source.build and (build != source.build or not builds.matches(schedule.expect_build, source.build)):
            differences.append(f"build: {source.build}, not {schedule.expect_build or build}")
        if differences:
            advice = "give --as NEW" + ", or name its environment with --python" * (build != source.build)
            raise UsageError(f"the run {run} has other settings ({'; '.join(differences)}): {advice}")
    held_to = gate.recall(database, source, no_gate) if in_place else gate.open(database, schedule.name, options)
    filtered = chosen != Filter()
    chosen = chosen if filtered else Filter(failing=True)
    job = Retest(source, chosen, selection, options, schedule, held_to.to_json(), show_progress, repeat)
    if in_place and not job.pick(database):
        if filtered or str(selection):
            log.warning("no finished case of %s is chosen, so nothing was run again", run)
            raise typer.Exit(3)
        log.warning("no case of %s fails, so there is none to run again", run)
    if here:
        devices = devices or (source.device_kind if source.device_kind == "cpu" else None)
        database = dispatch.run_here(settings, options, schedule, job.load, job.follow, devices, slots, python)
    else:
        dispatch.submit(database, settings, schedule.name, pool or source.pool, job.load)
        print(schedule.name, flush=True)
        if not wait:
            return
        dispatch.wait_for(database, settings, schedule.name, job.follow)
    resume = f"apitest retest {run}" if in_place else "the same command"
    try:
        gating.conclude(database, schedule.name, gate, stderr=not here, resume=resume)
    except typer.Exit as end:
        if job.cut_short:
            log.warning("the retest was stopped before all %d repeats were made", repeat)
        raise typer.Exit(end.exit_code or 3 * job.cut_short) from None
