"""`apitest apis`."""

import sys
from typing import Annotated

import typer

from apitest.core.errors import UsageError
from apitest.core.options import Check, Options


def apis(
    pattern: Annotated[str, typer.Argument(metavar="[GLOB]", help="Only these APIs, such as 'paddle.fft.*'.")] = "*",
    uncovered: Annotated[bool, typer.Option("--uncovered", help="Only operators that have no reference.")] = False,
    plugin: Annotated[list[str] | None, typer.Option(metavar="MODULE", help="Also this module's entries.")] = None,
) -> None:
    """List the APIs in the catalog, how each is judged, and the installed Paddle's operators that it lacks."""
    import fnmatch

    from apitest.core import builds
    from apitest.executor.protocol import Action
    from apitest.supervisor import diagnosis
    from apitest.supervisor.here import runner_here

    has_paddle = builds.has(builds.current(), "paddle")
    with runner_here(Options(Check.SMOKE, "paddle" if has_paddle else "torch", plugins=plugin or []), "cpu") as runner:
        listing = diagnosis.outcome_of(runner.act(Action.LIST_APIS))
    if listing.message:
        raise UsageError(f"{listing.message}: see `apitest doctor`")
    rows = [row for row in listing.details["rows"] if fnmatch.fnmatchcase(row["api"], pattern)]
    lacking = [row for row in rows if not row["family"]]
    width = max((len(row["api"]) for row in rows), default=0)
    for row in lacking if uncovered else rows:
        how = f"{row['judged_by']:<16} {row['family']}" if row["family"] else "not covered"
        print(row["api"] if uncovered else f"{row['api']:<{width}} {how}")
    rest = f"{len(lacking):,} of Paddle's operators are not" if has_paddle else "Paddle is not installed"
    print(f"{len(rows) - len(lacking):,} APIs are covered; {rest}", file=sys.stderr)
