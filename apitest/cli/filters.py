"""The options that pick some of a run's results."""

from typing import TYPE_CHECKING, Annotated

import typer

from apitest.errors import UsageError
from apitest.verdicts import Verdict

if TYPE_CHECKING:
    from apitest.store.results import Filter


def filters(
    verdict: Annotated[list[str] | None, typer.Option(metavar="V,...", help="Only these verdicts.")] = None,
    api: Annotated[list[str] | None, typer.Option(metavar="GLOB", help="Only these APIs. May be repeated.")] = None,
    group: Annotated[str | None, typer.Option(metavar="ID", help="Only this group.")] = None,
    device: Annotated[str | None, typer.Option(metavar="ID", help="Only devices whose id starts so.")] = None,
    flaky: Annotated[bool, typer.Option("--flaky", help="Only cases with a death that did not come back.")] = False,
    failing: Annotated[bool, typer.Option("--failing", help="Only cases that fail the run.")] = False,
) -> "Filter":
    from apitest.store.results import Filter

    names = [name.strip().lower() for listed in verdict or [] for name in listed.split(",")]
    if unknown := [name for name in names if name not in tuple(Verdict)]:
        raise UsageError(f"--verdict {unknown[0]!r} is none of {', '.join(Verdict)}")
    return Filter(names, api or [], group, device, flaky, failing)
