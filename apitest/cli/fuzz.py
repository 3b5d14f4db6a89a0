"""`fuzz`."""

import logging
import threading
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from hashlib import blake2b
from typing import TYPE_CHECKING, Annotated

import typer

from apitest.cases.grammar import MAX_STEPS
from apitest.cli import filters, gating, run_options
from apitest.cli.changed import Changed, narrowed
from apitest.cli.gating import Gate
from apitest.cli.serving import Python
from apitest.cli.shared import Devices, Pool, Slots, connect, seconds, takes
from apitest.core.errors import UsageError
from apitest.core.options import Check, Options
from apitest.core.settings import Settings
from apitest.runs.schedule import DEFAULT_POOL, Limit, Schedule

if TYPE_CHECKING:
    from apitest.cases.selecting import Selection
    from apitest.changes.choosing import Choice
    from apitest.generate.fuzz import Source
    from apitest.store.database import Database
    from apitest.store.runs import Run

log = logging.getLogger(__name__)

# Generated cases take milliseconds, unless they are compiled, repeated or run under a sanitizer.
_TIMEOUT, _LONG_TIMEOUT = 10.0, 120.0


@takes(schedule=run_options.scheduling, options=run_options.judging, gate=Gate)
def fuzz(
    context: typer.Context,
    sources: Annotated[
        list[str] | None,
        typer.Argument(metavar="[SOURCE]...", help="More examples to vary. Without --api, only their APIs are hunted."),
    ] = None,
    api: filters.Apis = None,
    exclude: filters.Excluded = None,
    changed: Changed = None,
    cases: Annotated[int | None, typer.Option(min=1, metavar="N", help="Stop when the run has so many cases.")] = None,
    budget: Annotated[
        str | None, typer.Option(metavar="TIME", help="Stop after this long, such as 90s or 2h. [default: 1m]")
    ] = None,
    steps: Annotated[
        int, typer.Option(min=1, max=MAX_STEPS, metavar="N", help="Make programs of up to so many steps.")
    ] = 1,
    enqueue: Annotated[
        bool, typer.Option("--enqueue", help="Have the service run the cases, and follow them.")
    ] = False,
    *,
    schedule: Schedule,
    options: Options,
    gate: Gate,
    pool: Pool = DEFAULT_POOL,
    python: Python = None,
    devices: Devices = None,
    slots: Slots = None,
) -> None:
    """Generate calls that nobody recorded, run them, and shrink each new failure. --timeout is 10 by default."""
    from apitest.cases.selecting import Selection
    from apitest.reports import reach
    from apitest.runs import dispatch, producer

    if enqueue and (devices or slots):
        raise UsageError("--devices and --slots are the workers' to choose: leave them out with --enqueue")
    if pool != DEFAULT_POOL and not enqueue:
        raise UsageError("--pool goes with --enqueue")
    length, options = _length(cases, budget), replace(options, hunt=True, steps=steps)
    if (source := context.get_parameter_source("timeout")) and source.name == "DEFAULT":
        slow = options.sanitizer or options.check == Check.PERFORMANCE or options.makes_graphs
        options = replace(options, timeout=_LONG_TIMEOUT if slow else _TIMEOUT)
    sources, wanted = sources or [], Selection(api or (), exclude or ())
    wanted, choice = narrowed(
        wanted, changed, sources, options, schedule, gate, python, devices, slots, pool if enqueue else None
    )
    limit = Limit(cases=cases) if cases else Limit(ends_at=time.monotonic() + length)
    fuzzer, selection = _fuzzer(sources, wanted, choice, options)

    def load(database: "Database", pool: str) -> "Run":
        held_to = gate.open(database, schedule.name, options).to_json()
        return producer.start(database, options, schedule, pool, selection=selection, gate=held_to)[0]

    follow = _feeding(fuzzer, limit)
    if enqueue:
        settings, database = connect()
        dispatch.submit(database, settings, schedule.name, pool, load)
        print(schedule.name, flush=True)
        dispatch.wait_for(database, settings, schedule.name, follow)
    else:
        database = dispatch.run_here(Settings.load(), options, schedule, load, follow, devices, slots, python)
    gating.conclude(database, schedule.name, gate, stderr=enqueue, notes=reach.sentences(fuzzer))


def _length(cases: int | None, budget: str | None) -> float:
    if cases and budget is not None:
        raise UsageError("--cases and --budget both say when to stop: give one of them")
    if not (length := seconds("--budget", "1m" if budget is None else budget)):
        raise UsageError("--budget must be longer than 0")
    return length


def _fuzzer(
    sources: list[str], selection: "Selection", choice: "Choice | None", options: Options
) -> tuple["Source", str]:
    """With the words that say what it hunts in, which a resume must repeat."""
    from apitest import catalog
    from apitest.cases.sources import Sources
    from apitest.generate import targets
    from apitest.generate.chains import ChainFuzzer
    from apitest.generate.fuzz import Fuzzer

    for plugin in options.plugins:
        catalog.load_plugin(plugin)
    examples = targets.examples_in(Sources(sources).cases())
    wanted, excluded = selection.apis, selection.excluded
    apis = targets.chosen(wanted, excluded, examples if sources else None)
    if not (apis := [api for api in apis if api not in selection.unreached]):
        log.warning("nothing is tested, since --api, --exclude or the sources leave no API that reaches the change")
        raise typer.Exit(3)
    words = f"fuzz {selection}".strip()
    if options.steps > 1:
        if sources and wanted:
            raise UsageError("with --steps, sources only choose the APIs: give them or --api, not both")
        others = targets.chosen([], excluded, None) if wanted or sources or selection.unreached else []
        if not (chains := ChainFuzzer(apis, others, options.seed, options.steps)).can_begin:
            raise UsageError("none of these APIs can be a generated step: hunt them without --steps")
        return chains, words + f", in {len(apis):,} APIs" * bool(sources)
    if ids := sorted(id_ for each in examples.values() for id_ in each):
        words += f", with {len(ids):,} examples ({_digest(ids)})"
    if shares := choice.shares(apis) if choice else {}:
        words += f", for a change ({_digest(map(str, shares.items()))})"
    calls = {api: list(each.values()) for api, each in examples.items()}
    return Fuzzer(apis, calls, options.seed, shares=shares), words


def _digest(texts: Iterable[str]) -> str:
    return blake2b("".join(texts).encode(), digest_size=4).hexdigest()


def _feeding(fuzzer: "Source", limit: Limit) -> Callable[["Database", Settings, str, Callable[[float], bool]], None]:
    from apitest.reports import progress
    from apitest.runs.hunt import Hunt
    from apitest.store import runs

    def follow(database: "Database", settings: Settings, name: str, pause: Callable[[float], bool]) -> None:
        with database.read() as conn:
            run = runs.named(conn, name)
        stop = threading.Event()
        with ThreadPoolExecutor(1) as thread:
            feeding = thread.submit(Hunt(database, run, fuzzer, limit, lambda wait: not stop.wait(wait)).feed)
            try:
                progress.follow(
                    database,
                    settings,
                    name,
                    lambda wait: pause(wait) and not (feeding.done() and feeding.exception()),
                    limit,
                )
            finally:
                stop.set()
        feeding.result()

    return follow
