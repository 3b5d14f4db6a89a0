"""`--changed`, which `run`, `enqueue` and `fuzz` share."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

import typer

from apitest.cli.gating import Gate
from apitest.cli.shared import connect
from apitest.core import builds, files
from apitest.core.errors import UsageError
from apitest.core.options import Options
from apitest.runs.schedule import Schedule

if TYPE_CHECKING:
    from apitest.cases.selecting import Selection
    from apitest.changes.choosing import Choice

log = logging.getLogger(__name__)

_NO_TESTS = '<?xml version="1.0" encoding="UTF-8"?>\n<testsuites name="apitest" tests="0" failures="0" errors="0"/>\n'

Changed = Annotated[
    list[str] | None,
    typer.Option(
        metavar="PATH",
        help="Only the APIs that reach this file of Paddle's checkout; - for a list on stdin. May be repeated.",
    ),
]
LearnFrom = Annotated[
    str | None,
    typer.Option("--python", metavar="VENV", help="For --changed: an environment with the workers' Paddle."),
]


def narrowed(
    selection: "Selection",
    changed: list[str] | None,
    sources: Sequence[str],
    options: Options,
    schedule: Schedule,
    gate: Gate,
    python: str | None,
    devices: str | None = None,
    slots: int | None = None,
    pool: str | None = None,
) -> tuple["Selection", "Choice | None"]:
    """Says what it chose. It ends the command if the change reaches no operator. `pool` is for the service."""
    if not changed:
        if python is not None and pool is not None:
            raise UsageError(
                "the workers run the cases, so --python goes only with --changed here: see `worker --python`"
            )
        return selection, None
    if "-" in changed and "-" in sources:
        raise UsageError("stdin cannot hold both the cases and the changed paths: put one of them in a file")
    from apitest.changes import asking, checkout, choosing, explaining
    from apitest.supervisor.launcher import environment

    found, paths = checkout.changed_files(changed)
    program, build = environment(python, {"paddle"} if python is not None else ())
    if why := _not_the_build(build, schedule.expect_build, pool):
        choice = choosing.everything(paths, why)
    else:
        choice = asking.choose(
            found, paths, asking.Build(program, build, devices, slots, not pool), options, selection.apis
        )
    for sentence in explaining.sentences(choice):
        log.warning("%s", sentence)
    if not choice.reasons:
        for path in gate.junit or []:  # a CI server fails if the file is missing
            with files.replacing(path) as stream:
                stream.write(_NO_TESTS)
        raise typer.Exit(0)
    if pool and choice.left_out and not schedule.expect_build:
        log.warning("that holds for %s; give --expect-build, so that no other build takes the run", build.split()[0])
    return replace(selection, unreached=choice.left_out), choice


def _not_the_build(build: str, expected: str | None, pool: str | None) -> str | None:
    """Why the build here cannot speak for the one that the run will test."""
    if not builds.has(build, "paddle"):
        return "there is no Paddle here to learn from; name an environment with --python"
    if pool is not None and expected is None:
        from apitest.store import fleet

        settings, database = connect()
        with database.read() as conn:
            offered = {part.build for part in fleet.capacities(conn, settings.lease_seconds) if part.pool == pool}
        expected = next((each for each in sorted(offered) if each.split()[0] != build.split()[0]), None)
    if not builds.matches(expected, build):
        return f"the run is for {expected}, and the build here is {build.split()[0]}; name the right one with --python"
    return None
