"""The options that pick cases: from sources for a run, or from a run's results."""

import re
from typing import TYPE_CHECKING, Annotated

import typer

from apitest.core.errors import UsageError
from apitest.core.verdicts import Verdict

if TYPE_CHECKING:
    from apitest.cases.selecting import Selection
    from apitest.store.results import Filter

Apis = Annotated[list[str] | None, typer.Option(metavar="GLOB", help="Only these APIs. May be repeated.")]
Excluded = Annotated[list[str] | None, typer.Option(metavar="GLOB", help="Not these APIs. May be repeated.")]
Sample = Annotated[int | None, typer.Option(min=1, metavar="N", help="Only N cases, spread evenly over the APIs.")]
Shard = Annotated[str | None, typer.Option(metavar="I/N", help="Only the Ith of N parts, from 1/N to N/N.")]


def filters(
    verdict: Annotated[list[str] | None, typer.Option(metavar="V,...", help="Only these verdicts.")] = None,
    api: Apis = None,
    group: Annotated[str | None, typer.Option(metavar="ID", help="Only this group.")] = None,
    device: Annotated[str | None, typer.Option(metavar="ID", help="Only devices whose id starts so.")] = None,
    flaky: Annotated[bool, typer.Option("--flaky", help="Only cases with a failure that did not come back.")] = False,
    failing: Annotated[bool, typer.Option("--failing", help="Only cases that fail the run.")] = False,
) -> "Filter":
    from apitest.store.results import Filter

    names = [name.strip().lower() for listed in verdict or [] for name in listed.split(",")]
    if unknown := [name for name in names if name not in tuple(Verdict)]:
        raise UsageError(f"--verdict {unknown[0]!r} is none of {', '.join(Verdict)}")
    if group is not None and not re.fullmatch(r"[\da-f]{10}", group := group.strip().lower()):
        raise UsageError(f"--group takes a group's id of 10 hex digits, as `results --groups` shows; not {group!r}")
    return Filter(tuple(names), tuple(api or ()), group, device, flaky, failing)


def selecting(api: Apis = None, exclude: Excluded = None, sample: Sample = None, shard: Shard = None) -> "Selection":
    from apitest.cases.selecting import Selection

    part = None
    if shard is not None:
        match = re.fullmatch(r"\s*(\d{1,9})\s*/\s*(\d{1,9})\s*", shard)
        if not match or not 1 <= int(match[1]) <= int(match[2]):
            raise UsageError(f"--shard takes I/N with I from 1 to N, such as 1/4; not {shard!r}")
        part = int(match[1]), int(match[2])
    return Selection(api or (), exclude or (), sample, part)


def thinning(exclude: Excluded = None, sample: Sample = None, shard: Shard = None) -> "Selection":
    """For a command whose filters have `--api` already."""
    return selecting(None, exclude, sample, shard)
