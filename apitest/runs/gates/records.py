"""A run's verdicts from wherever they are kept: the database, a baseline file, or `results --format jsonl`."""

import json
import logging
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from hashlib import blake2b
from itertools import chain
from pathlib import Path
from typing import Annotated, Any

import msgspec

from apitest.cases.sources import api_of
from apitest.core import files
from apitest.core.errors import UsageError
from apitest.core.logs import printable, safe
from apitest.core.options import Options
from apitest.core.results import Result
from apitest.core.verdicts import FAILING, Verdict
from apitest.runs.state import RunState
from apitest.store import results, runs
from apitest.store.database import Database

log = logging.getLogger(__name__)

_VERSION = 1
_HEADER = re.compile(r"apitest\s+baseline\s+(\d{1,9})")
_ROW = re.compile(r"([\da-f]{20})\s+([a-z_]+)(\+flaky)?\s+([\da-f]{10}|-)\s+(.*)")
_FLAKY = "+flaky"
_VERDICTS = frozenset(Verdict)
# These change no judgement, or belong to the build, and builds are what is compared.
_NOT_COMPARED = ("timeout", "record", "dual_gpu", "env", "plugins", "workload", "hunt")

Entries = Iterator[tuple[str, str]]


def settings_of(options: Options) -> dict[str, Any]:
    """The settings that must agree for verdicts to be compared, where they are not the default."""
    defaults = Options(judge=1).to_json()
    chosen = {key: value for key, value in options.to_json().items() if value != defaults[key]}
    if options.thresholds:
        listed = json.dumps(options.thresholds, sort_keys=True)
        chosen["thresholds"] = blake2b(listed.encode(), digest_size=5).hexdigest()
    # A recording's URL may hold a password.
    return {key: safe(v) if isinstance(v, str) else v for key, v in chosen.items() if key not in _NOT_COMPARED}


def differences(ours: dict[str, Any], theirs: dict[str, Any]) -> str:
    defaults = Options().to_json()
    pairs = {
        key: [side.get(key, defaults.get(key)) for side in (ours, theirs)]
        for key in sorted({*ours, *theirs} - {"judge"})
    }
    return "; ".join(f"{key}: {first}, not {second}" for key, (first, second) in pairs.items() if first != second)


def judge_note(old: dict[str, Any], new: dict[str, Any]) -> str | None:
    """What to tell a user whose verdicts come from different versions of the judge."""
    before, now = old.get("judge", 1), new.get("judge", 1)
    if before == now:
        return None
    return (
        f"The judge changed from version {before} to {now}, so verdicts may differ though Paddle does not. "
        "Run the old build again with this apitest, and make that run the baseline."
    )


@dataclass(frozen=True)
class Record:
    """`results` can be read once. `state` is there for a stored run."""

    name: str
    settings: dict[str, Any]
    build: str | None
    results: Iterator[Result]
    state: RunState | None = None

    @classmethod
    def find(cls, database: Database, name: str) -> "Record":
        with database.read() as conn:
            stored = name.isprintable() and runs.find(conn, name)
            state = RunState.read(conn, name) if stored else None
        # os.path, since pathlib raises on a name that is too long to be a file's.
        is_file = os.path.exists(name) and not os.path.isdir(name)  # noqa: PTH110, PTH112
        if state and is_file:
            raise UsageError(f"{name} is both a run and a file: write ./{name} for the file, or rename the file")
        if state:
            return cls.of_run(database, state)
        if not is_file:
            raise UsageError(f"{name[:200]}: there is no such file, and no such run; `apitest runs` lists them")
        return cls.read(Path(name))

    @classmethod
    def of_run(cls, database: Database, state: RunState) -> "Record":
        run = state.run
        if not state.complete:
            log.warning("the run %s is incomplete, so its cases without a verdict count as absent", run.name)
        return cls(run.name, settings_of(run.options), run.build, results.read(database, run), state)

    @classmethod
    def read(cls, path: Path) -> "Record":
        entries = files.entries(path)
        place, first = _next(entries, path, "is empty")
        if first.startswith("{"):
            row = _json_row(place, first)
            rows = _json_rows(chain([(place, first)], entries), row.settings)
            return cls(str(path), row.settings, row.build, _once_each(rows))
        if not (header := _HEADER.fullmatch(first)):
            raise UsageError(f"{place}: this is no baseline; `apitest report RUN --save-baseline FILE` writes one")
        if int(header[1]) != _VERSION:
            raise UsageError(f"{place}: this release reads baselines of version {_VERSION}; upgrade apitest")
        place, text = _field(entries, path, "settings")
        try:
            settings = msgspec.json.decode(text, type=dict[str, Any])
        except (msgspec.DecodeError, RecursionError) as error:
            raise UsageError(f"{place}: the settings are no JSON object: {error}") from None
        build = _field(entries, path, "build")[1]
        return cls(str(path), settings, build or None, _once_each(_text_rows(entries, path)))


def save(path: Path, record: Record) -> None:
    """One case a line, in the order of the lines, so that a new baseline differs only where verdicts do."""
    rows = sorted(
        f"{printable(each.case)}\0{each.id} {each.verdict}{_FLAKY * (each.flaky and each.fails)} {each.group or '-'}"
        for each in record.results
    )
    if not rows:
        raise UsageError(f"the run {record.name} has no verdict, so it cannot be a baseline")
    if record.state and len(rows) < record.state.run.cases:
        raise UsageError(f"the run {record.name} is being retested, so no baseline is written: wait for its end")
    if dropped := len(_cases_in(path) - {row.partition("\0")[2][:20] for row in rows}):
        log.warning("%s had %d cases that the run %s lacks, and now guards them no longer", path, dropped, record.name)
    with files.replacing(path) as stream:
        stream.write(f"apitest baseline {_VERSION}\nsettings {json.dumps(record.settings, sort_keys=True)}\n")
        stream.write(f"build {safe(record.build or '')}\n# case id, verdict, group, line\n")
        stream.writelines(f"{facts} {line}\n" for line, facts in (row.split("\0") for row in rows))
        stream.write("end\n")


def _cases_in(path: Path) -> set[str]:
    with suppress(UsageError):  # it is no baseline
        if path.is_file():
            return {result.id for result in Record.read(path).results}
    return set()


def _next(entries: Entries, path: Path, lack: str) -> tuple[str, str]:
    if entry := next(entries, None):
        return entry
    raise UsageError(f"{path}: this baseline {lack}; `apitest report RUN --save-baseline FILE` writes one")


def _field(entries: Entries, path: Path, name: str) -> tuple[str, str]:
    place, text = _next(entries, path, f"ends before its `{name}` line")
    if text.split()[0] != name:
        raise UsageError(f"{place}: a baseline has its `{name}` line here, not {text[:60]!r}")
    return place, text.removeprefix(name).strip()


def _text_rows(entries: Entries, path: Path) -> Iterator[tuple[str, Result]]:
    for place, text in entries:
        if text == "end":
            break
        if not (row := _ROW.fullmatch(text)):
            raise UsageError(f"{place}: expected a case's id, verdict, group (or -) and line; found {text[:60]!r}")
        id_, verdict, flaky, group, line = row.groups()
        fails = bool(flaky) or verdict in FAILING
        group = None if group == "-" else group
        yield place, Result(id_, line, api_of(line), verdict, "", "", 0, bool(flaky), fails, group, None, "", {}, "", 0)
    else:
        # Without its passes, a baseline would no longer notice that they went unchecked.
        raise UsageError(f"{path}: this baseline is cut short, since its last line is not `end`")
    for place, _ in entries:
        raise UsageError(f"{place}: nothing may follow a baseline's `end` line")


class _JsonRow(msgspec.Struct):
    id: Annotated[str, msgspec.Meta(pattern=r"^[\da-f]{20}$")]
    case: str
    api: str
    verdict: str
    flaky: bool
    fails: bool
    group: str | None
    settings: dict[str, Any]
    build: str | None = None
    stage: str = ""
    message: str = ""
    output: str = ""


def _json_row(place: str, text: str) -> _JsonRow:
    try:
        return msgspec.json.decode(text, type=_JsonRow)
    except (msgspec.DecodeError, RecursionError) as error:
        raise UsageError(f"{place}: this is no row of `apitest results --format jsonl`: {error}") from None


def _json_rows(entries: Entries, settings: dict[str, Any]) -> Iterator[tuple[str, Result]]:
    for place, text in entries:
        row = _json_row(place, text)
        if differing := differences(row.settings, settings):
            raise UsageError(f"{place}: this case was judged under other settings than the first ({differing})")
        fails = row.verdict in FAILING or (row.flaky and row.fails)
        judged = (row.verdict, row.stage, row.message, 0, row.flaky, fails, row.group, row.build, "")
        yield place, Result(row.id, row.case, row.api, *judged, {}, row.output, 0)


def _once_each(rows: Iterable[tuple[str, Result]]) -> Iterator[Result]:
    """A merge of two versions of a file can leave a case in it twice."""
    seen: dict[str, int] = {}
    for place, result in rows:
        if result.verdict not in _VERDICTS:
            raise UsageError(f"{place}: {result.verdict[:40]!r} is none of {', '.join(Verdict)}")
        if result.fails and not result.group:
            raise UsageError(f"{place}: a failing case needs the id of its group")
        facts = hash((result.verdict, result.group))
        if result.id not in seen:
            seen[result.id] = facts
            yield result
        elif seen[result.id] != facts:
            raise UsageError(f"{place}: the case {result.id} stands above with another result; keep one of the two")
