"""One call of the engine: a new run of the cases that the log folder lacks, and its exit code."""

import logging
import re
import time
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from pathlib import Path

from apitest.cases.sources import Case, Sources, to_case, trimmed
from apitest.compat import dump, judging, placing
from apitest.compat.flags import Flags
from apitest.compat.following import Follower, Stop, say
from apitest.compat.limits import Limits
from apitest.core import files
from apitest.core.errors import UsageError
from apitest.core.logs import printable
from apitest.core.settings import Settings
from apitest.core.verdicts import Verdict
from apitest.devices import discovery
from apitest.reports import log_folder
from apitest.reports.log_folder import LogFolder
from apitest.reports.log_folder.classes import BASIC, CURRENT, MEANINGS, OF_VERDICT, TORCH_ERROR, class_of
from apitest.runs import dispatch, producer
from apitest.runs.schedule import Schedule, new_name
from apitest.runs.state import RunState
from apitest.store import results, runs
from apitest.store.database import Database
from apitest.supervisor.watch import stacks_log

log = logging.getLogger(__name__)

# The classes of a single case that would have ended engineV4's own process.
_FATAL = {TORCH_ERROR, *map(OF_VERDICT.get, (Verdict.OOM, Verdict.DEVICE_ERROR, Verdict.CRASH, Verdict.TIMEOUT))}
_ONE_LINE = re.compile(r"[^\r\n\ud800-\udfff]+")
_STACKS = "init_timeout.log"


class _Input:
    """What the flags name to run. It is checked before the log folder is touched."""

    def __init__(self, flags: Flags) -> None:
        self.sources = Sources(flags.api_config_file + flags.api_config_file_pattern)
        self._line = trimmed(flags.api_config or "")
        self._retested = _retested(flags) if flags.retest else None
        if flags.api_config and not _ONE_LINE.fullmatch(self._line):
            raise UsageError("--api_config takes one line of UTF-8 text; put several in an --api_config_file")

    def cases(self, folder: LogFolder) -> Iterator[Case]:
        if self._line:
            yield to_case(self._line)
            return
        stale = {case.id: case for case in folder.stale()}
        if self._retested:
            named: Iterator[Case] = map(to_case, folder.lines_of(self._retested))
        else:
            named = folder.unfinished(self.sources.texts())
        for case in named:
            stale.pop(case.id, None)
            yield case
        yield from stale.values()


def _retested(flags: Flags) -> set[str]:
    names = [name.strip().lower() for name in flags.retest.split(",") if name.strip()]
    if unknown := [name for name in names or [flags.retest] if name not in MEANINGS]:
        raise UsageError(f"--retest: there is no class {unknown[0]!r}; the classes are {', '.join(CURRENT)}")
    if not flags.log_dir:
        raise UsageError("--retest needs the --log_dir of an earlier run")
    kept = (log_folder.CHECKPOINT, *map(log_folder.class_file, MEANINGS))
    if not any(Path(flags.log_dir, name).exists() for name in kept):
        raise UsageError(f"--retest: {flags.log_dir} is no log folder: it has no checkpoint.txt and no class file")
    return {MEANINGS[name] for name in names}


def run(flags: Flags) -> int:
    given, settings = _Input(flags), Settings.load()
    place = placing.choose(flags, discovery.sample_all(settings.host_name)[1:])
    options = judging.options(flags, place)
    limits = Limits.read(options.timeout)
    for note in judging.without_effect(flags, place, options):
        log.warning("%s", note)
    path = Path(flags.log_dir) if flags.log_dir else _new_folder()
    dump_folder = Path(flags.dump_dir or path / "dump")
    if flags.use_dump:
        files.check_writable(dump_folder / dump.ABOUT)
    schedule = Schedule(new_name())

    with log_folder.opened(path, flags.basic_classes) as folder, ExitStack() as ending:
        if limits.save_stacks:
            _save_stacks(path / _STACKS, ending)

        def load(database: Database, pool: str) -> runs.Run:
            cases = producer.items(given.cases(folder), options)
            loaded = producer.produce(database, options, schedule, pool, cases)
            with database.write() as conn:
                runs.update(conn, loaded.id, skipped=given.sources.skipped)
            return loaded

        follower = Follower(folder, limits, flags.show_runtime_status, single=bool(flags.api_config))
        database = dispatch.run_here(
            limits.applied_to(settings), options, schedule, load, follower.follow, place.devices, place.slots
        )
        state = RunState.load(database, schedule.name)
        refused = state.run.state == runs.State.REFUSED
        if state.tally.finished or not refused:
            follower.finish(database, schedule.name)
        if refused:
            raise UsageError(f"--{flags.mode} cannot work here: {state.run.note}")
    if flags.show_runtime_status:
        say(printable("".join(f"{line}\n" for line in _summary(state, folder))))
    if not state.complete:
        stop = follower.stop or _stop_of(state)
        log.error("cases are left without a class, since %s; --log_dir=%s resumes", stop.why, path)
        return stop.exit_code
    if not flags.api_config:
        return 0
    (result,) = results.read(database, state.run)
    if flags.use_dump:
        dump.write(dump_folder, result, options, place.devices)
    return int(class_of(result) in _FATAL)


def _new_folder() -> Path:
    """Two calls within a second must not take each other's folder for their own."""
    stem = time.strftime("logs/test_log_%Y%m%d_%H%M%S")
    path, number = Path(stem), 1
    with files.writing(path):
        path.parent.mkdir(exist_ok=True)
        while True:
            with suppress(FileExistsError):
                path.mkdir()
                return path
            number += 1
            path = Path(f"{stem}_{number}")


def _save_stacks(path: Path, ending: ExitStack) -> None:
    handler = logging.FileHandler(path, encoding="utf-8", delay=True)
    stacks_log.setLevel(logging.INFO)
    stacks_log.propagate = False
    stacks_log.addHandler(handler)
    ending.callback(stacks_log.removeHandler, handler)


def _stop_of(state: RunState) -> Stop:
    """Where the core ended the run: it stops one that has no device or slot left."""
    if state.run.state == runs.State.STOPPED:
        return Stop(state.run.note or "it was stopped", 2)
    return Stop(next(iter(state.parked), f"the run was {state.run.state}").partition("\n")[0], 1)


def _summary(state: RunState, folder: LogFolder) -> Iterator[str]:
    run, counts = state.run, folder.counts()
    asides = f"{run.duplicates:,} duplicates merged, {run.skipped:,} lines skipped as no call"
    yield f"Ran {state.tally.finished:,} of {run.cases:,} cases ({asides}). {folder.path} now holds:"
    yield from (f"{number:>10,}  {name}" for name, number in counts.items())
    if overlooked := [name for name in counts if name in BASIC]:
        yield f"Some of PaddleAPITest's scripts overlook {' and '.join(overlooked)}; --basic_classes avoids that."
    if state.tally.failing:
        yield f"See the failures by cause: apitest report {run.name}"
