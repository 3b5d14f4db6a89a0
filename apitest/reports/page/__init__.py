"""`report --html`: one file that holds every case, in compressed parts that the page unpacks after it has drawn."""

import base64
import gzip
import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import jinja2
import msgspec

from apitest import catalog
from apitest.bugs.groups import Group, Groups
from apitest.cases.sources import passed_over_note
from apitest.core import files
from apitest.core.logs import masked, printable, safe
from apitest.core.results import Result
from apitest.core.verdicts import FAILING, PASSING, Verdict
from apitest.reports import summary
from apitest.runs.gates.gate import Review
from apitest.runs.gates.records import settings_of
from apitest.store import results
from apitest.store.database import Database

_PART_CASES = 50_000
# A group's smallest case keeps all of its message, and its output.
_LONGEST_MESSAGE = 400
_VERDICTS = {verdict.value: index for index, verdict in enumerate(Verdict)}
# A case's kind, in the order in which the page lists them.
_AGAINST, _EXCUSED, _UNCHECKED, _PASSED = range(4)


def write(path: Path, database: Database, review: Review) -> None:
    pages = jinja2.Environment(loader=jinja2.FileSystemLoader(Path(__file__).parent), autoescape=True)
    run, contents = review.state.run, _Contents(review)
    facts = {
        "Build": safe(run.build or "none yet"),
        "Settings": ", ".join(f"{name} {value}" for name, value in settings_of(run.options).items()),
        "Flags": " ".join(f"{name}={masked(value)}" for name, value in run.options.env.items()),
        "Plugins": " ".join(run.options.plugins),
        "Cases": run.selection,
        "Device": run.device_kind,
        "Started": time.strftime("%Y-%m-%d %H:%M UTC", time.gmtime(run.created_at)),
    }
    notes = summary.gate_notes(review) + [review.shortfall] * bool(review.against and review.shortfall)
    if review.passed_over:
        notes.insert(0, passed_over_note(review.passed_over, None))
    page = pages.get_template("page.html").generate(
        name=run.name,
        exit_code=int(review.exit_code),
        conclusion=printable(summary.conclusion(review)),
        notes=[printable(note) for note in notes if note],
        facts={name: printable(value) for name, value in facts.items() if value},
        parts=contents.parts(results.read(database, run)),
        index=contents.index,
    )
    with files.replacing(path) as stream:
        stream.writelines(page)


class _Contents:
    """Cases name their API and group by number. The index, which explains the numbers, is made after the parts."""

    def __init__(self, review: Review) -> None:
        self._review = review
        self._apis: dict[str, int] = {}
        self._slots: dict[tuple[str, str], tuple[int, int]] = {}
        self._groups = Groups()
        self._curves: dict[str, list[Any]] = {}
        self._cases = 0

    def parts(self, judged: Iterator[Result]) -> Iterator[str]:
        while part := self._part(islice(judged, _PART_CASES)):
            yield _packed(part)

    def _part(self, judged: Iterator[Result]) -> dict[str, list[Any]] | None:
        lines, apis, verdicts, kinds, grouped, errors, timings = columns = tuple[list[Any], ...]([] for _ in range(7))
        for row, result in enumerate(judged):
            ruling = self._review.gate.rule(result)
            kind = _PASSED if result.verdict in PASSING else _UNCHECKED
            if ruling:
                kind = _AGAINST if ruling.counts else _EXCUSED
            lines.append(_shown(result.case))
            apis.append(self._apis.setdefault(result.api, len(self._apis)))
            verdicts.append(_VERDICTS[result.verdict])
            kinds.append(kind)
            if result.group:
                why = ruling.why if ruling else ""
                self._groups.add(result, why)
                number, _ = self._slots.setdefault((result.group, why), (len(self._slots), kind))
                grouped.append((row, number, result.id, _shown(result.message[:_LONGEST_MESSAGE])))
            if details := result.details:
                if details.get("error") and details.get("allowance"):
                    errors.append((row, float(f"{details['error']:.3g}"), float(f"{details['allowance']:.3g}")))
                if "timings" in details:
                    timings.append((row, *_timings(details["timings"])))
                for name, points in details.get("curves", {}).items():
                    self._curves.setdefault(printable(name), []).append(points)
        self._cases += len(lines)
        names = ("lines", "apis", "verdicts", "kinds", "grouped", "errors", "timings")
        return dict(zip(names, columns, strict=True)) if lines else None

    def index(self) -> str:
        return _packed(
            {
                "run": self._review.state.run.name,
                "cases": self._cases,
                "verdicts": [(name, _kind(name)) for name in _VERDICTS],
                "families": [_family(api) for api in self._apis],
                "groups": [self._group(group) for group in self._groups.ranked()],
                "curves": list(self._curves.items()),
            }
        )

    def _group(self, group: Group) -> dict[str, Any]:
        case, (number, kind) = group.smallest, self._slots[group.id, group.note]
        texts = {
            "apis": ", ".join(sorted(group.apis)),
            "note": group.note,
            "headline": group.headline,
            "line": case.case,
            "stage": case.stage,
            "message": case.message,
            "output": case.output if case.fails else "",
        }
        facts = {"number": number, "kind": kind, "id": group.id, "case": case.id, "cases": group.cases}
        return facts | {"verdict": _VERDICTS[case.verdict]} | {name: _shown(text) for name, text in texts.items()}


def _kind(verdict: str) -> int:
    return _PASSED if verdict in PASSING else _AGAINST if verdict in FAILING else _UNCHECKED


def _family(api: str) -> str:
    entry = catalog.lookup(api)
    return entry.function.__module__.removeprefix(f"{catalog.__name__}.") if entry else "not in the catalog"


def _timings(sides: dict[str, Any]) -> list[float | None]:
    """The median and the spread of each step of each side."""
    steps = (sides.get(side, {}).get(step) for side in ("subject", "reference") for step in ("forward", "backward"))
    return [float(f"{step[name]:.3g}") if step else None for step in steps for name in ("median", "spread")]


def _shown(text: str) -> str:
    return text if text.isprintable() else printable(text)


def _packed(value: object) -> str:
    """Base64 also keeps users' text out of the page's markup."""
    return base64.b64encode(gzip.compress(msgspec.json.encode(value), 4, mtime=0)).decode()
