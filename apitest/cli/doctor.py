"""`prepare` and `doctor`."""

from collections.abc import Iterable
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from apitest.cli.serving import Python
from apitest.cli.shared import Devices
from apitest.core.errors import UsageError
from apitest.core.logs import safe
from apitest.core.settings import Settings

if TYPE_CHECKING:
    from apitest.service.health import Finding


def prepare(
    folder: Annotated[Path, typer.Argument(metavar="FOLDER", help="Where to make the environment.")],
    python: Annotated[str, typer.Option(metavar="VENV", help="The environment, or interpreter, that has Paddle.")],
    torch: Annotated[
        str | None, typer.Option(metavar="VERSION", help="By default, one that suits Paddle's CUDA.")
    ] = None,
    index_url: Annotated[str | None, typer.Option(metavar="URL", help="The index that Torch comes from.")] = None,
) -> None:
    """Make an environment that has your Paddle and Torch, for --python. Paddle's own environment is not changed."""
    from apitest.core import builds
    from apitest.service import preparing
    from apitest.supervisor.launcher import program_and_build

    program, build = program_and_build(python)
    if not builds.has(build, "paddle"):
        raise UsageError(f"--python {python} has no Paddle: name the environment of the build under test")
    preparing.prepare(folder, program, builds.cuda_of(program), torch, index_url)
    print(safe(f"{folder} is ready. Try it with: apitest doctor --self-test --python {folder}"))


def doctor(
    python: Python = None,
    servers_only: Annotated[bool, typer.Option("--servers-only", help="Skip the frameworks and devices.")] = False,
    self_test: Annotated[
        bool, typer.Option("--self-test", help="In place of the servers, try what apitest assumes of the frameworks.")
    ] = False,
    subject: Annotated[str, typer.Option(metavar="SIDE", help="The self-test's subject.")] = "paddle",
    reference: Annotated[str, typer.Option(metavar="SIDE", help="The self-test's reference.")] = "torch",
    devices: Devices = None,
) -> None:
    """Check frameworks, devices and servers, and say how to mend what is wrong. Exits with 1 if anything is."""
    from apitest.service import health
    from apitest.service import self_test as claims

    if servers_only and self_test:
        raise UsageError("--self-test looks at no server: give it or --servers-only")
    settings = Settings.load()
    if not self_test:
        wrong = _show(chain([] if servers_only else health.machine(settings, python), health.servers(settings)))
    elif not (wrong := _show(chain([health.versions()], health.machine(settings, python, subject, reference)))):
        wrong = _show(claims.findings(subject, reference, devices, python))
    raise typer.Exit(wrong)


def _show(findings: Iterable["Finding"]) -> bool:
    """Whether anything is wrong."""
    from apitest.reports import terminal
    from apitest.service.health import Level

    styles, console = {Level.OK: "green", Level.NOTE: "yellow", Level.WRONG: "bold red"}, terminal.console()
    wrong = False
    for finding in findings:
        wrong |= finding.level == Level.WRONG
        console.print(terminal.text(f"{finding.level:<5}", styles[finding.level]), terminal.text(safe(finding.fact)))
        for line in finding.remedy.splitlines():
            console.print(terminal.text(f"      {safe(line)}"))
    return wrong
