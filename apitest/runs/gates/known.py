"""The file of known failures: on each line a group's id, a case's id or a config line, and then a reason."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from apitest.cases.grammar import ParseError, parse
from apitest.cases.printing import case_id
from apitest.cases.sources import is_case
from apitest.core import files
from apitest.core.errors import UsageError
from apitest.core.results import Result

_GROUP_ID_LENGTH = 10
_BY_ID = re.compile(r"([\da-f]{20}|[\da-f]{10})(?:[\s#:,;]+(.*))?", re.IGNORECASE)
_END_OF_CALL = re.compile(r"\)\s*(#|$)")
# A line's own text may hold `) #`, but not without end.
_ENDS_TRIED = 20


@dataclass(frozen=True)
class Entry:
    id: str
    reason: str
    place: str

    @property
    def is_group(self) -> bool:
        return len(self.id) == _GROUP_ID_LENGTH


class Known:
    def __init__(self, paths: Sequence[Path]) -> None:
        self.paths = list(dict.fromkeys(paths))
        self.entries: dict[str, Entry] = {}
        for place, text in chain.from_iterable(map(files.entries, self.paths)):
            id_, reason = _split(place, text)
            if not reason:
                raise UsageError(f"{place}: this entry has no reason; end the line with `# why it is accepted`")
            self.entries.setdefault(id_, Entry(id_, reason, place))

    def about(self, result: Result) -> list[Entry]:
        """The case's own entry first, then its group's."""
        return [self.entries[id_] for id_ in (result.id, result.group) if id_ and id_ in self.entries]


def _split(place: str, text: str) -> tuple[str, str]:
    if by_id := _BY_ID.fullmatch(text):
        return by_id[1].lower(), by_id[2] or ""
    if not is_case(text):
        raise UsageError(
            f"{place}: expected a group's id (10 hex digits), a case's id (20) or a config line, "
            f"and then `# a reason`; found {text[:60]!r}"
        )
    ends = [end.start() + 1 for end in _END_OF_CALL.finditer(text)][:_ENDS_TRIED]
    for end in ends or [len(text)]:
        try:
            return case_id(parse(text[:end])), text[end:].lstrip("# \t")
        except ParseError as error:
            problem = error
    raise UsageError(f"{place}: {problem}; write a config line, and then `# a reason`")
