"""The commands that look at stored runs, wait for them, or end them."""

import logging
import time
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

import typer

from apitest.cli import gating
from apitest.cli.filters import filters
from apitest.cli.gating import Gate
from apitest.cli.shared import RunName, connect, open_run, seconds, show_progress, takes
from apitest.core.errors import UsageError
from apitest.reports.listing import Format

if TYPE_CHECKING:
    from apitest.store.results import Filter

log = logging.getLogger(__name__)


def runs() -> None:
    """List the runs, newest first."""
    from apitest.reports import terminal
    from apitest.runs.state import RunState
    from apitest.store import runs

    rows = []
    with connect()[1].read() as conn:
        for run in runs.newest_first(conn):
            state = RunState.read(conn, run.name)
            counts = (run.cases, state.tally.finished, state.tally.failing)
            created = time.strftime("%Y-%m-%d %H:%M", time.localtime(run.created_at))
            rows.append((run.name, state.label, *(f"{n:,}" for n in counts), run.pool.partition(":")[0], created))
    terminal.console().print(
        terminal.table(("run", "state", "cases>", "finished>", "failed>", "pool", "created"), rows)
    )


def status(
    run: RunName, as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False
) -> None:
    """Show how far a run is, and why work waits."""
    from apitest.reports import status

    settings, database = connect()
    with database.read() as conn:
        found = status.Status.read(conn, settings, run)
    if as_json:
        print(found.to_json())
    else:
        found.show()


@takes(gate=Gate)
def wait(run: RunName, gate: Gate, no_gate: gating.NoGate = False) -> None:
    """Follow a run until it ends, and exit with its result."""
    from apitest.runs import dispatch

    settings, database, found = open_run(run)
    gate.recall(database, found, no_gate)
    dispatch.wait_for(database, settings, run, show_progress)
    gating.conclude(database, run, gate)


def cancel(run: RunName) -> None:
    """Stop a run. Its verdicts stay, and the same --name resumes it."""
    from apitest.store import runs

    with connect()[1].write() as conn:
        run_id = runs.named(conn, run).id
        runs.close_if_drained(conn, run_id)
        ended = runs.end(conn, run_id, runs.State.CANCELLED, "it was cancelled")
    print(f"{run} is cancelled" if ended else f"{run} has already ended")


def delete(
    run: Annotated[str | None, typer.Argument(metavar="RUN", help="The run's name.")] = None,
    older_than: Annotated[
        str | None, typer.Option(metavar="AGE", help="Delete every ended run that was created before, such as 30d.")
    ] = None,
    keep_output: Annotated[bool, typer.Option("--keep-output", help="Leave a workload's models and reports.")] = False,
) -> None:
    """Delete a run with its verdicts and output, or all old ones. Their bugs stay."""
    from apitest.runs import recording, workload
    from apitest.runs.state import RunState
    from apitest.scheduling import liveness, pools
    from apitest.store import fleet, leases, producers, runs, sql

    if (run is None) == (older_than is None):
        raise UsageError("name one run, or give --older-than AGE")
    settings, database = connect()
    with database.read() as conn:
        if run is not None:
            doomed = [runs.named(conn, run)]
        else:
            before = sql.now(conn) - seconds("--older-than", older_than or "")
            doomed = [found for found in runs.newest_first(conn) if found.created_at < before]
    for found in doomed:
        with database.read() as conn:
            idle = not leases.activity(conn, found.id)
        # Its bugs outlive it.
        recording.catch_up(database, settings, also=found.name if idle else None)
        if not keep_output:
            workload.delete_output(database, settings, found)
        with database.write() as conn:
            # Under the lock, since another command may be resuming it.
            if not runs.lock(conn, found.id):
                continue
            liveness.check_producers(conn, found.id, settings.lease_seconds)
            state = RunState.read(conn, found.name)
            busy = state.run.state == runs.State.OPEN and (
                leases.activity(conn, found.id) or producers.reading(conn, found.id)
            )
            if busy and run is not None:
                raise UsageError(f"{run} is running: `apitest cancel {run}` first")
            served = {worker.pool for worker in fleet.live_workers(conn, settings.lease_seconds)}
            # An `apitest run` that was killed leaves its run open.
            left_open = pools.is_local(state.run.pool) and state.run.pool not in served and not busy
            if run is None and not (state.ended or left_open):
                continue
            runs.delete(conn, found.id)
        print(f"deleted {found.name}")


@takes(chosen=filters)
def results(
    run: RunName,
    chosen: "Filter",
    form: Annotated[Format, typer.Option("--format", help="How to print.")] = Format.TABLE,
    groups: Annotated[bool, typer.Option("--groups", help="One row a group, with its smallest case.")] = False,
    history: Annotated[bool, typer.Option("--history", help="The verdicts that retests have replaced.")] = False,
) -> None:
    """Print a run's groups and its finished cases."""
    from apitest.bugs.groups import Groups
    from apitest.reports import listing
    from apitest.runs.gates.records import settings_of
    from apitest.runs.state import RunState
    from apitest.store import results

    _, database, found = open_run(run)
    if not (state := RunState.load(database, run)).complete:
        log.warning("the run %s is %s, so these are not all of its cases", run, state.label)
    if groups or form == Format.TABLE:
        grouped = Groups(results.read(database, found, replace(chosen, grouped=True), history))
        listing.write_groups(grouped.ranked(), form)
    if not groups:
        listing.write(results.read(database, found, chosen, history), form, settings_of(found.options))
