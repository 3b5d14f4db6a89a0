"""`bisect`."""

import logging
import re
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from apitest.cli import run_options, targets
from apitest.cli.command import Command
from apitest.cli.shared import Devices, takes
from apitest.core import logs
from apitest.core.errors import UsageError
from apitest.core.options import Options
from apitest.core.settings import Settings

if TYPE_CHECKING:
    from apitest.bugs.bisect.bisection import Bisection
    from apitest.bugs.bisect.builds import Build
    from apitest.bugs.bisect.failures import Sight

log = logging.getLogger(__name__)

# To `git bisect run`: skip this commit, and stop.
_SKIP, _STOP = 125, 128


class GitCommand(Command):
    """Git takes most exit codes for "bad", so while it bisects, a mistake or a fault of ours must stop it."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        with _stopping_git():
            return super().parse_args(ctx, args)

    def invoke(self, ctx: Any) -> Any:
        with _stopping_git():
            return super().invoke(ctx)


SETUP = {"cls": GitCommand}


@contextmanager
def _stopping_git() -> Iterator[None]:
    try:
        yield
    except typer.Exit:
        raise
    except Exception as error:
        if not _git_is_bisecting():
            raise
        said = getattr(error, "format_message", error.__str__)()
        log.error("%s", said, exc_info=not (isinstance(error, UsageError) or hasattr(error, "format_message")))
        raise typer.Exit(_STOP) from None


def _git(*arguments: str) -> str:
    with suppress(OSError):
        return subprocess.run(["git", *arguments], capture_output=True, text=True, errors="replace").stdout.strip()
    return ""


def _git_is_bisecting() -> bool:
    return bool(_git("bisect", "log"))


@takes(given=run_options.judging)
def bisect(
    context: typer.Context,
    name: Annotated[str, typer.Argument(metavar="LINE|BUG", help="A config line, a bug's number or a group's id.")],
    builds: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="BUILD",
            help="Oldest first: virtual environments, wheels, versions, or a range such as 3.0.0..3.3.1.",
        ),
    ] = None,
    *,
    run: Annotated[
        str | None,
        typer.Option("--run", metavar="RUN", help="Take the case from this run. [default: the latest that has BUG]"),
    ] = None,
    group: Annotated[str | None, typer.Option(metavar="ID", help="The failure of LINE to look for.")] = None,
    fixed: Annotated[
        bool, typer.Option("--fixed", help="Look for the fix: to git, a build that fails is old.")
    ] = False,
    repeat: Annotated[
        int | None,
        typer.Option(min=1, max=10_000, metavar="N", help="Tries before a build passes. [default: 20; more if flaky]"),
    ] = None,
    cache: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Where wheels and versions are installed. [default: ~/.cache/apitest/builds]"),
    ] = None,
    forget: Annotated[bool, typer.Option("--forget", help="Drop what earlier calls learned of this line.")] = False,
    given: Options,
    devices: Devices = None,
) -> None:
    """Find the first build at which a line or a bug fails, or is fixed.

    Exits with 0 if it found the build, 3 if builds that cannot say leave several, and 2 if the ends do not differ.

    With one BUILD, or with none for the Paddle here, it is the command of `git bisect run`: it exits with 1 if the
    build has the failure, 0 if it passes, and 125 if it cannot say.
    """
    from apitest.bugs.bisect import bisection, journal
    from apitest.bugs.bisect import builds as making
    from apitest.bugs.bisect.failures import Sight
    from apitest.cases.sources import to_case

    target = targets.target(context, name, run, given, devices)
    if group is not None and not re.fullmatch(r"[0-9a-f]{10}", group := group.strip().lower()):
        raise UsageError(f"--group takes a group's id, which has 10 hexadecimal digits; not {group[:200]!r}")
    failure = Sight(group) if group else None
    if target.stored and not group:
        failure = replace(Sight.of(target.fault()), group=target.stored.group or "")

    path = journal.path_of(Settings.load().home_path, to_case(target.line).id, target.options.to_json(), target.devices)
    opener = bisection.opener(target, making.Cache(cache or making.default_cache(), _say))
    known = journal.Journal() if forget else journal.read(path)
    job = bisection.Bisection(known, path, opener, _say, repeat, bool(failure and failure.flaky))
    try:
        if builds and (len(builds) > 1 or making.is_range(builds[0])):
            raise typer.Exit(_across(job, making.named(builds), failure, fixed))
        raise typer.Exit(_step(job, builds[0] if builds else None, failure, fixed))
    except KeyboardInterrupt:
        log.warning("interrupted; the same command goes on from here")
        raise typer.Exit(130) from None


def _say(text: str) -> None:
    print(logs.safe(text), file=sys.stderr, flush=True)


def _across(job: "Bisection", builds: list["Build"], failure: "Sight | None", fixed: bool) -> int:
    from apitest.bugs.bisect.failures import State

    if _git_is_bisecting():  # as when a glob also finds the wheel of the step before
        raise UsageError(f"git is bisecting here, so give one build and not {len(builds)}, or run `git bisect reset`")
    if len(builds) < 2:
        raise UsageError(f"the ends do not differ: both are {builds[0].name}")
    change = job.across(builds, failure, fixed)
    if change is None:
        first, last = (f"{end.name} {job.told(end)}" for end in (builds[0], builds[-1]))
        job.finish(builds)
        raise UsageError(f"the ends do not differ: {first}, and {last}")
    job.finish(builds)
    names = [builds[at].name for at in change.candidates(len(builds))]
    what = "first fails" if change.to is State.FAILS else "is fixed"
    exact = len(names) == 1 and None not in (change.before, change.after)
    if change.before is None:
        answer = f"It fails from {names[-1]} on, and no build before that can say."
    elif change.after is None:
        answer = f"It fails up to {builds[change.before].name}, and no build after that can say."
    else:
        answer = f"It {what} in {' or '.join(names)}, after {builds[change.before].name}."
    print(logs.printable(answer))
    return 0 if exact else 3


def _step(job: "Bisection", name: str | None, failure: "Sight | None", fixed: bool) -> int:
    from apitest.bugs.bisect import builds
    from apitest.bugs.bisect.failures import State

    held = failure or job.journal.failure
    try:
        (build,) = [builds.environment(None)] if name is None else builds.named([name])
        _warn_if_stale(build)
        tally = job.step(build, failure)
    except builds.NoBuild as error:
        print(logs.safe(f"This build cannot say: {error}"))
        return _SKIP
    failure = job.journal.failure
    if failure:
        _say(f"Looking for {failure}" + ", in later calls too" * (not held))
    print(logs.safe(f"{build.name} {tally.told(failure)}"))
    if (state := tally.state(failure)) is not State.UNKNOWN:
        return int((state is State.FAILS) != fixed)
    if other := tally.first_bug:
        _say(f"To look for that failure instead, give --group {other.group}.")
    return _SKIP


def _warn_if_stale(build: "Build") -> None:
    if build.commit and _git_is_bisecting():
        made = _git("rev-parse", "--verify", "--quiet", f"{build.commit}^{{commit}}")
        if made not in ("", _git("rev-parse", "HEAD")):
            log.warning("this Paddle was built from %s, which is not checked out: build it in each step", made[:12])
