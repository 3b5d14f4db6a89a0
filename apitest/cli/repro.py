"""`repro`."""

import logging
import shutil
import sys
import tempfile
from enum import StrEnum, auto
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from apitest.cli import run_options, targets
from apitest.cli.shared import Devices, seconds, takes
from apitest.core import files
from apitest.core.errors import UsageError
from apitest.core.options import Options

if TYPE_CHECKING:
    from apitest.bugs.choosing import Target
    from apitest.bugs.repro.confirming import Reproduction
    from apitest.supervisor.runner import Runner

log = logging.getLogger(__name__)


class Format(StrEnum):
    SCRIPT = auto()
    UNITTEST = auto()


@takes(given=run_options.judging)
def repro(
    context: typer.Context,
    run: Annotated[str, typer.Argument(metavar="RUN|LINE", help="The run's name; or alone, a line or a group's id.")],
    case: Annotated[
        str | None, typer.Argument(metavar="CASE", help="A case's id or the start of it, its line, or a group's id.")
    ] = None,
    *,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="Write the script here, and print the bug report."),
    ] = None,
    form: Annotated[
        Format, typer.Option("--format", help="unittest is a test for Paddle's own suite, without Torch.")
    ] = Format.SCRIPT,
    budget: Annotated[str, typer.Option(metavar="TIME", help="How long to shrink; 0 keeps the case as it is.")] = "60s",
    dump: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Save the tensors of the case, unshrunk, as .npz files.")
    ] = None,
    given: Options,
    devices: Devices = None,
    python: Annotated[
        str | None, typer.Option(metavar="VENV", help="Use the Paddle and Torch of this environment.")
    ] = None,
) -> None:
    """Shrink a failing case, and print a script that shows its fault with only Paddle, Torch and NumPy.

    It runs here, with RUN's settings but for those that are given. Exits with 0 if the script was seen to show the
    fault, and with 3 if it was not, or if the case does not fail here.
    """
    from apitest.bugs.repro import reproduce
    from apitest.cases.sources import to_case
    from apitest.supervisor.here import runner_here
    from apitest.supervisor.launcher import interpreter

    limit = seconds("--budget", budget)
    name, within = (run, None) if case is None else (case, run)
    target = targets.target(context, name, within, given, devices)
    if not (target.may_fail or dump):
        raise UsageError(f"{target.acquittal}. --dump saves its tensors")
    if form == Format.UNITTEST and not target.options.subject.startswith("paddle"):
        raise UsageError(f"a regression test is for Paddle, and the subject is {target.options.subject}")
    if output:
        files.check_writable(output)
    build = interpreter(python)[1]
    if target.stored and target.stored.build not in (None, build):
        log.warning("the build here, %s, is not the run's, %s", build, target.stored.build)
    with (
        runner_here(target.options, target.devices, python) as runner,
        tempfile.TemporaryDirectory(prefix="apitest-repro-") as folder,
    ):
        saved = bool(dump and _dump(runner, target, dump))
        if not target.may_fail:
            log.warning("%s, so there is no script", target.acquittal)
            raise typer.Exit(0 if saved else 3)
        companion = Path(folder, f"repro-{to_case(target.line).id}.npz")
        found = reproduce.reproduce(runner, target, limit, companion, build, form == Format.UNITTEST)
        _deliver(found, companion, output)
    if found.doubt:
        log.warning("%s", found.doubt)
        # Of a line, the user may have wanted only the dump.
        raise typer.Exit(0 if saved and not (target.stored or found.fails) else 3)


def _dump(runner: "Runner", target: "Target", folder: Path) -> list[Path]:
    from apitest.bugs.repro import dump

    paths, trouble = dump.save(
        runner, target.line, folder, target.stored.details.get("draw", 0) if target.stored else 0
    )
    print(f"Saved {', '.join(map(str, paths)) or 'nothing'}.", file=sys.stderr)
    if trouble:
        log.warning("the dump ends early: %s", trouble.message.partition("\n")[0])
    return paths


def _deliver(found: "Reproduction", companion: Path, output: Path | None) -> None:
    from apitest.bugs.repro import reproduce, script_writer

    if not (script := found.script):
        return
    if output:
        with files.replacing(output) as stream:
            stream.write(script_writer.script(script))
    print(script_writer.report(script) if output else script_writer.script(script), end="")
    if script.arrays:
        beside = output.with_name(companion.name) if output and output.is_file() else Path(companion.name)
        files.check_writable(beside)
        shutil.move(companion, beside)
        log.warning("the script needs %s beside it", beside)
    before, after = reproduce.sizes(script)
    print(f"Shrunk from {before:,} to {after:,} input elements in {found.trials:,} trials.", file=sys.stderr)
