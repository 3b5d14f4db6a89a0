"""`repro`."""

import logging
import shutil
import sys
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from apitest.cli.shared import Devices, RunName, connect, seconds
from apitest.core import files
from apitest.core.errors import UsageError
from apitest.core.verdicts import Verdict

if TYPE_CHECKING:
    from apitest.core.results import Result
    from apitest.supervisor.runner import Runner

log = logging.getLogger(__name__)


def repro(
    run: RunName,
    case: Annotated[
        str, typer.Argument(metavar="CASE", help="A case's id or the start of it, its line, or a group's id.")
    ],
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="Write the script here, and print the bug report."),
    ] = None,
    budget: Annotated[str, typer.Option(metavar="TIME", help="How long to shrink; 0 keeps the case as it is.")] = "60s",
    dump: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Save the tensors of the case, unshrunk, as .npz files.")
    ] = None,
    devices: Devices = None,
) -> None:
    """Shrink a failing case, and print a script that shows its fault with only Paddle, Torch and NumPy.

    It runs here, with RUN's settings. Exits with 0 if the script was seen to show the fault, and with 3 if it was
    not, or if the case no longer fails.
    """
    from apitest.bugs.repro import choosing
    from apitest.core import builds
    from apitest.store import runs
    from apitest.supervisor.here import runner_here

    limit = seconds("--budget", budget)
    database = connect()[1]
    with database.read() as conn:
        source = runs.named(conn, run)
    if source.options.workload is not None:
        raise UsageError(f"{run} is a workload, whose rounds are no calls: start it again under a new --name")
    chosen = choosing.choose(database, source, case)
    if chosen.verdict == Verdict.BAD_CONFIG:
        raise UsageError(f"the case {chosen.id} is no call that can be run, so mend its line: {chosen.message}")
    if not (chosen.fails or dump):
        raise UsageError(
            f"the case {chosen.id} did not fail in {run}: it is {chosen.verdict}. --dump saves its tensors"
        )
    if output:
        files.check_writable(output)
    if source.build not in (None, builds.current()):
        log.warning("the build here, %s, is not the run's, %s", builds.current(), source.build)
    with runner_here(replace(source.options, record=None), devices or source.device_kind) as runner:
        if dump:
            _dump(runner, chosen, dump)
        if chosen.fails:
            _write_script(runner, chosen, limit, output)
        else:
            log.warning("the case did not fail (it is %s), so there is no script", chosen.verdict)


def _dump(runner: "Runner", case: "Result", folder: Path) -> None:
    from apitest.bugs.repro import dump

    paths, trouble = dump.save(runner, case.case, folder, case.details.get("draw", 0))
    print(f"Saved {', '.join(map(str, paths)) or 'nothing'}.", file=sys.stderr)
    if trouble:
        log.warning("the dump ends early: %s", trouble.message.partition("\n")[0])
    if not (paths or case.fails):
        raise typer.Exit(3)


def _write_script(runner: "Runner", case: "Result", limit: float, output: Path | None) -> None:
    from apitest.bugs.repro import reproduce, script_writer

    companion = Path(f"repro-{case.id}.npz")
    with tempfile.TemporaryDirectory(prefix="apitest-repro-") as folder:
        found = reproduce.reproduce(runner, case, limit, Path(folder), companion.name)
        if script := found.script:
            if output:
                with files.replacing(output) as stream:
                    stream.write(script_writer.script(script))
            print(script_writer.report(script) if output else script_writer.script(script), end="")
            if script.arrays:
                companion = output.with_name(companion.name) if output and output.is_file() else companion
                files.check_writable(companion)
                shutil.move(Path(folder, companion.name), companion)
                log.warning("the script needs %s beside it", companion)
            before, after = reproduce.sizes(script)
            print(f"Shrunk from {before:,} to {after:,} input elements in {found.trials:,} trials.", file=sys.stderr)
    if found.doubt:
        log.warning("%s", found.doubt)
        raise typer.Exit(3)
