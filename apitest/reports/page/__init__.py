"""`report --html`: one file that holds every case, in compressed parts that the page unpacks after it has drawn."""

import base64
import gzip
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any

import msgspec
from markupsafe import Markup

from apitest.bugs.groups import Group, Groups
from apitest.core import files
from apitest.core.results import Result
from apitest.core.verdicts import PASSING, Verdict
from apitest.reports import summary
from apitest.reports.page.views import Conclusion, Kind, RunView, family_of, templates, worst_first
from apitest.reports.page.words import shortened, without_secrets
from apitest.runs.gates.gate import Review
from apitest.store import results
from apitest.store.database import Database

_PART_CASES = 50_000
# A group's smallest case keeps all of its message, and its output.
_LONGEST_MESSAGE = 400
_VERDICTS = {verdict.value: index for index, verdict in enumerate(Verdict)}


def write(path: Path, database: Database, review: Review) -> None:
    pages, view = templates(), RunView(review.state, review.passed_over)
    contents = _Contents(review, view, pages.get_template("parts.html").module)
    notes = summary.gate_notes(review)
    if review.against and review.shortfall:
        notes.insert(0, f"Also, {review.shortfall}.")
    page = pages.get_template("page.html").generate(
        view=view,
        conclusion=_conclusion(review, view),
        notes=[view.words.hidden(note) for note in notes],
        case_parts=contents.parts(results.read(database, view.run)),
        index=contents.index,
    )
    with files.replacing(path) as stream:
        stream.writelines(page)


def _conclusion(review: Review, view: RunView) -> Conclusion:
    sentence = view.words.hidden(summary.conclusion(review))
    if review.against or review.shortfall:
        return Conclusion(sentence, Kind.AGAINST if review.against else Kind.UNCHECKED)
    return view.all_clear(sentence)


class _Contents:
    """Cases name their API and group by number. The index, which explains the numbers, is made after the parts."""

    def __init__(self, review: Review, view: RunView, macros: Any) -> None:
        self._review, self._view, self._macros = review, view, macros
        self._apis: dict[str, int] = {}
        self._slots: dict[tuple[str, str], tuple[int, Kind]] = {}
        self._groups = Groups()
        self._curves: dict[str, list[Any]] = {}
        self._cases = 0
        self._message = lru_cache(4096)(lambda text: shortened(view.words.message(text), _LONGEST_MESSAGE))

    def parts(self, judged: Iterator[Result]) -> Iterator[Markup]:
        while part := self._part(islice(judged, _PART_CASES)):
            yield _packed(part)

    def _part(self, judged: Iterator[Result]) -> dict[str, list[Any]] | None:
        names = ("ids", "lines", "apis", "verdicts", "kinds", "grouped", "errors", "timings")
        columns: dict[str, list[Any]] = {name: [] for name in names}
        ids, lines, apis, verdicts, kinds, grouped, errors, timings = columns.values()
        for row, result in enumerate(judged):
            ruling = self._review.gate.rule(result)
            kind = Kind.PASSED if result.verdict in PASSING else Kind.UNCHECKED
            if ruling:
                kind = Kind.AGAINST if ruling.counts else Kind.EXCUSED
            ids.append(result.id)
            lines.append(without_secrets(result.case))
            apis.append(self._apis.setdefault(result.api, len(self._apis)))
            verdicts.append(_VERDICTS[result.verdict])
            kinds.append(kind)
            if result.group:
                why = ruling.why if ruling else ""
                self._groups.add(result, why)
                number, _ = self._slots.setdefault((result.group, why), (len(self._slots), kind))
                grouped.append((row, number, self._message(result.message)))
            if details := result.details:
                if details.get("error") and details.get("allowance"):
                    errors.append((row, float(f"{details['error']:.3g}"), float(f"{details['allowance']:.3g}")))
                if "timings" in details:
                    timings.append((row, *_timings(details["timings"])))
                for name, points in details.get("curves", {}).items():
                    self._curves.setdefault(without_secrets(name), []).append(points)
        self._cases += len(lines)
        return columns if lines else None

    def index(self) -> Markup:
        view = self._view
        groups = sorted(self._groups.ranked(), key=lambda each: (self._slots[each.id, each.note][1], worst_first(each)))
        return _packed(
            {
                "cases": self._cases,
                "sides": (view.words.subject, view.words.reference),
                "flags": without_secrets(view.commands.flags) if view.commands.possible else None,
                "verdicts": [(name, Kind.of(name), view.words.meaning(name)) for name in _VERDICTS],
                "families": [family_of(api) for api in self._apis],
                "groups": [self._group(group) for group in groups],
                "curves": list(self._curves.items()),
            }
        )

    def _group(self, group: Group) -> dict[str, Any]:
        number, kind = self._slots[group.id, group.note]
        shown = self._view.group(group, kind)
        return {
            "number": number,
            "kind": kind,
            "id": group.id,
            "cases": group.cases,
            "text": without_secrets(f"{shown['headline']} {group.note}"),
            "html": str(self._macros.group(shown, f"#open={group.id}", f"#search={group.id}")),
        }


def _timings(sides: dict[str, Any]) -> list[float | None]:
    """The median and the spread of each step of each side."""
    steps = (sides.get(side, {}).get(step) for side in ("subject", "reference") for step in ("forward", "backward"))
    return [float(f"{step[name]:.3g}") if step else None for step in steps for name in ("median", "spread")]


def _packed(value: object) -> Markup:
    """Base64 also keeps users' text out of the page's markup."""
    return Markup(base64.b64encode(gzip.compress(msgspec.json.encode(value), 4, mtime=0)).decode())
