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
Shard = Annotated[
    list[str] | None, typer.Option(metavar="I/N", help="Only the Ith of N parts, from 1/N to N/N. May be repeated.")
]


def filters(
    verdict: Annotated[list[str] | None, typer.Option(metavar="V,...", help="Only these verdicts.")] = None,
    api: Apis = None,
    group: Annotated[list[str] | None, typer.Option(metavar="ID", help="Only this group. May be repeated.")] = None,
    device: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="Only devices whose id starts so. May be repeated.")
    ] = None,
    flaky: Annotated[bool, typer.Option("--flaky", help="Only cases with a failure that did not come back.")] = False,
    failing: Annotated[bool, typer.Option("--failing", help="Only cases that fail the run.")] = False,
) -> "Filter":
    from apitest.store.results import Filter

    names = [name.strip().lower() for listed in verdict or [] for name in listed.split(",")]
    if unknown := [name for name in names if name not in tuple(Verdict)]:
        raise UsageError(f"--verdict {unknown[0]!r} is none of {', '.join(Verdict)}")
    groups = [id_.strip().lower() for listed in group or [] for id_ in listed.split(",")]
    if wrong := [id_ for id_ in groups if not re.fullmatch(r"[\da-f]{10}", id_)]:
        raise UsageError(f"--group takes a group's id of 10 hex digits, as `results --groups` shows; not {wrong[0]!r}")
    return Filter(tuple(names), tuple(api or ()), ",".join(groups) or None, tuple(device or ()), flaky, failing)


def selecting(api: Apis = None, exclude: Excluded = None, sample: Sample = None, shard: Shard = None) -> "Selection":
    from apitest.cases.selecting import Selection

    return Selection(api or (), exclude or (), sample, sorted(set(map(_shard, shard or []))))


def _shard(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"\s*(\d{1,9})\s*/\s*(\d{1,9})\s*", text)
    if not match or not 1 <= int(match[1]) <= int(match[2]):
        raise UsageError(f"--shard takes I/N with I from 1 to N, such as 1/4; not {text!r}")
    return int(match[1]), int(match[2])


def thinning(exclude: Excluded = None, sample: Sample = None, shard: Shard = None) -> "Selection":
    """For a command whose filters have `--api` already."""
    return selecting(None, exclude, sample, shard)
