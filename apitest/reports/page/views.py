"""A run, a group and a case as `parts.html` shows them, in the report and on the live pages alike."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup, escape

from apitest import catalog
from apitest.bugs.groups import Group
from apitest.bugs.severity import MEANING
from apitest.cases.sources import is_case, passed_over_note
from apitest.core.logs import masked
from apitest.core.results import Result
from apitest.core.verdicts import FAILING, PASSING, Verdict
from apitest.reports.listing import counted
from apitest.reports.page import words
from apitest.reports.page.commands import Commands
from apitest.runs.gates.records import settings_of
from apitest.runs.state import RunState


class Kind(IntEnum):
    """What a case means for its run, in the order in which pages list them. Each has a colour."""

    AGAINST = 0
    EXCUSED = 1
    UNCHECKED = 2
    PASSED = 3

    @classmethod
    def of(cls, verdict: str) -> "Kind":
        return cls.PASSED if verdict in PASSING else cls.AGAINST if verdict in FAILING else cls.UNCHECKED


def templates(*folders: Path) -> jinja2.Environment:
    loader = jinja2.FileSystemLoader([*folders, Path(__file__).parent])
    pages = jinja2.Environment(loader=loader, autoescape=True, undefined=jinja2.StrictUndefined, finalize=_fit)
    pages.filters |= {"number": "{:,}".format, "counted": counted, "moment": words.moment, "shortened": words.shortened}
    pages.filters["prose"] = _prose
    pages.globals |= {"kind_of": Kind.of, "severities": {str(each): text for each, text in MEANING.items()}}
    return pages


def _fit(value: Any) -> Any:
    """All that a template prints comes through here. Markup, a subclass of str, has come through already."""
    return words.without_secrets(value) if type(value) is str else "" if value is None else value


def _prose(text: str) -> Markup:
    """Our messages put commands between backquotes."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(words.without_secrets(text)))))


def family_of(api: str) -> str:
    entry = catalog.lookup(api)
    return entry.function.__module__.removeprefix(f"{catalog.__name__}.") if entry else "not in the catalog"


def worst_first(group: Group) -> tuple[int, int, int, str]:
    """By severity, then by the error's power of ten, then by size."""
    error = group.smallest.details.get("error") or 1
    return group.severity, -math.floor(math.log10(min(1, error))), -group.cases, group.id


@dataclass(frozen=True)
class Conclusion:
    text: str
    kind: Kind


class RunView:
    def __init__(self, state: RunState, passed_over: Sequence[str] = ()) -> None:
        self.state, self.run, self._passed_over = state, state.run, passed_over
        self.words = words.Words(state.run.options)
        self.commands = Commands(state.run.options, state.run.device_kind)

    @property
    def facts(self) -> dict[str, str]:
        run, options = self.run, self.run.options
        settings = {name: value for name, value in settings_of(options).items() if name not in ("check", "judge")}
        compared = options.check in ("accuracy", "performance") and options.workload is None
        facts = {
            "Check": f"{options.check} of {self.words.subject}" + f" against {self.words.reference}" * compared,
            "Build": run.build or "none yet",
            "Settings": ", ".join(f"{name} {value}" for name, value in settings.items()),
            "Flags": " ".join(f"{name}={masked(value)}" for name, value in options.env.items()),
            "Plugins": " ".join(options.plugins),
            "Selection": run.selection,
            "Device": run.device_kind,
            "Started": words.moment(run.created_at),
        }
        return {name: value for name, value in facts.items() if value}

    @property
    def verdicts(self) -> list[tuple[str, int]]:
        counts = self.state.tally.by_verdict
        return [(name.value, counts[name]) for name in sorted(Verdict, key=Kind.of) if counts[name]]

    @property
    def left_out(self) -> list[str]:
        """All that the run was given and has not checked, a sentence each."""
        run, tally = self.run, self.state.tally
        unfinished, unchecked = run.cases - tally.finished, tally.finished - tally.checked
        notes = {
            f"{counted(run.skipped, 'line')} skipped as no call: blank, a comment, or mistyped.": run.skipped,
            passed_over_note(self._passed_over, None): self._passed_over,
            f"{counted(unfinished, 'case')} without a verdict.": unfinished > 0 and self.state.ended,
            **{f"{counted(n, 'case')} left unfinished: {cause}": n for cause, n in self.state.parked.items()},
            f"{counted(unchecked, 'case')} could not be checked. The verdicts say why.": unchecked,
            f"{counted(run.duplicates, 'duplicate')} merged with the same call.": run.duplicates,
        }
        return [self.words.hidden(note) for note, applies in notes.items() if applies]

    def all_clear(self, sentence: str) -> Conclusion:
        """For a run that is green. It is shown as green only if nothing that was given went unread."""
        unread = {"line": self.run.skipped, "file": len(self._passed_over)}
        gaps = " and ".join(counted(count, noun) for noun, count in unread.items() if count)
        text = f"{sentence.removesuffix('.')} in {counted(self.state.tally.checked, 'checked case')}"
        if not gaps:
            return Conclusion(f"{text}.", Kind.PASSED)
        return Conclusion(
            f"{text}, but {gaps} {'was' if sum(unread.values()) == 1 else 'were'} skipped.", Kind.UNCHECKED
        )

    def case(self, result: Result, line: str | None = None) -> dict[str, Any]:
        line = line or result.case
        return {
            "id": result.id,
            "line": line,
            "verdict": result.verdict,
            "flaky": result.flaky,
            "meaning": self.words.meaning(result.verdict),
            "stage": self.words.stage(result.stage),
            "message": self.words.message(result.message),
            "output": self.words.hidden(result.output) if result.fails else "",
            "commands": self.commands.of(line, result.fails and is_case(line) and result.verdict != Verdict.BAD_CONFIG),
            "caveats": self.commands.caveats,
        }

    def group(self, group: Group, kind: Kind) -> dict[str, Any]:
        return {
            "id": group.id,
            "kind": int(kind),
            "cases": group.cases,
            "apis": ", ".join(sorted(group.apis)),
            "note": group.note,
            "severity": str(group.severity),
            "headline": self.words.message(group.headline),
            "error": group.smallest.details.get("error") if group.smallest.fails else None,
            "smallest": self.case(group.smallest, group.line),
        }
