"""`doctor`."""

from itertools import chain
from typing import Annotated

import typer

from apitest.cli.serving import Python
from apitest.core.logs import safe
from apitest.core.settings import Settings


def doctor(
    python: Python = None,
    servers_only: Annotated[bool, typer.Option("--servers-only", help="Skip the frameworks and devices.")] = False,
) -> None:
    """Check frameworks, devices and servers, and say how to mend what is wrong. Exits with 1 if anything is."""
    from apitest.reports import terminal
    from apitest.service import health

    settings, console = Settings.load(), terminal.console()
    styles = {health.Level.OK: "green", health.Level.NOTE: "yellow", health.Level.WRONG: "bold red"}
    wrong = False
    for finding in chain([] if servers_only else health.machine(settings, python), health.servers(settings)):
        wrong |= finding.level == health.Level.WRONG
        console.print(terminal.text(f"{finding.level:<5}", styles[finding.level]), terminal.text(safe(finding.fact)))
        if finding.remedy:
            console.print(terminal.text(f"      {finding.remedy}"))
    raise typer.Exit(wrong)
