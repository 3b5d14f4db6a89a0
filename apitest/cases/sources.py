"""Turns files, folders, globs, stdin and single lines into a stream of cases."""

import bz2
import glob
import gzip
import io
import logging
import lzma
import os
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any, NamedTuple

from apitest.cases.grammar import MAX_LINE, ParseError, parse
from apitest.cases.model import Call, steps_of
from apitest.cases.printing import case_id, text_id
from apitest.core import files
from apitest.core.errors import UsageError
from apitest.core.files import trimmed as trimmed
from apitest.core.logs import printable

log = logging.getLogger(__name__)

_PREFIX = "paddle."
_OPENERS: dict[str, Callable[..., IO[Any]]] = {".xz": lzma.open, ".gz": gzip.open, ".bz2": bz2.open}
_CONFIG_FILE = re.compile(r"[^.].*\.txt(\.xz|\.gz|\.bz2)?", re.IGNORECASE | re.DOTALL)
_STDIN = "<stdin>"
_FILES_NAMED = 10
# So much of a line is enough to know it again.
_MARK_LENGTH = 1000
_BURIED_CALL = re.compile(r"(?!#|//).*?\bpaddle\.[\w.]+\(", re.IGNORECASE)
_DEFINITION = re.compile(r"\w+(\s*,\s*\w+)*\s*=\s*(Tensor\s*\(|paddle\.)")
_API = re.compile(r"[\w.]{1,200}")
_STEP = re.compile(r"[;=]\s*(paddle\.[\w.]{1,200})")


class Line(NamedTuple):
    origin: str
    number: int
    text: str


class Case(NamedTuple):
    """A line that starts like a call. It has either a `call`, or a `problem` that makes it `bad_config`."""

    id: str
    api: str
    line: str
    call: Call | None
    problem: ParseError | None = None


def is_case(text: str) -> bool:
    return text.startswith(_PREFIX) or bool(_DEFINITION.match(text))


def apis_of(text: str) -> list[str]:
    """That of each step. Only a line that is more than one function's call is parsed for it."""
    first = _first_api(text)
    if ";" in text or not first.rpartition(".")[2].islower():
        with suppress(ParseError):
            return [step.api for step in steps_of(parse(text))]
    return [first]


def api_of(text: str) -> str:
    return apis_of(text)[-1]


def _first_api(text: str) -> str:
    if not text.startswith(_PREFIX) and (later := _STEP.search(text)):
        return later[1]
    named = _API.match(text)
    return named[0] if named else ""


def to_case(text: str) -> Case:
    try:
        call = parse(text)
    except ParseError as problem:
        return Case(text_id(text), _first_api(text), text[:MAX_LINE], None, problem)
    return Case(case_id(call), call.api, text, call)


@dataclass
class Sources:
    """What the user named. A missing file is refused at once, before anything is read or stored."""

    names: Sequence[str]
    skipped: int = 0
    # The start of the last case that came through a pipe. Such marks are taken out of `sought` when they come.
    last_piped: str | None = None
    sought: set[str] = field(default_factory=set)

    def __post_init__(self) -> None:
        others: list[Path] = []
        self._inputs = [found for name in self.names for found in _expand(name, others)]
        # A place is the same text from any working folder.
        self.places = list(dict.fromkeys(map(_place, self.names)))
        self.files = [_place(found) for found in self._inputs if isinstance(found, Path)]
        self.pipes = {_place(found) for found in self._inputs if _is_pipe(found)}
        read = set(self.files)
        self.passed_over = {place: printable(str(path)) for path in others if (place := _place(path)) not in read}
        if self.passed_over:
            log.warning("%s", passed_over_note(list(self.passed_over.values())))

    def cases(self) -> Iterator[Case]:
        return map(to_case, self.texts())

    def texts(self) -> Iterator[str]:
        return (trimmed(line.text) for line in self.calls())

    def calls(self) -> Iterator[Line]:
        """The lines that start like a call, untrimmed. The others are counted in `skipped`."""
        for source in self._inputs:
            warned, piped = False, _is_pipe(source)
            for line in _lines(source):
                text = trimmed(line.text)
                if is_case(text):
                    if piped:
                        self.last_piped = text[:_MARK_LENGTH]
                        self.sought.discard(self.last_piped)
                    yield line
                    continue
                self.skipped += 1
                if not warned and _BURIED_CALL.match(text[:200]):
                    warned = True
                    log.warning(
                        "%s:%d: skipped, as is any line like it: a call must start its line with `%s`, "
                        "with no quotes or other text before it",
                        *(line.origin, line.number, _PREFIX),
                    )


def passed_over_note(names: Sequence[str], limit: int | None = _FILES_NAMED) -> str:
    shown = names[:limit]
    more = f" and {len(names) - len(shown):,} more" * (len(shown) < len(names))
    return (
        f"Passed over {len(names):,} {'file' if len(names) == 1 else 'files'}: {', '.join(shown)}{more}. "
        "A folder gives only its own *.txt files, packed or not. "
        "To include others, name them, or give a glob such as 'FOLDER/**/*.txt'."
    )


def _is_line(name: str) -> bool:
    return is_case(trimmed(name)) and "(" in name


def _is_pipe(source: Path | str) -> bool:
    """Or anything else whose name does not say what it holds."""
    if isinstance(source, str):
        return source == "-"
    return not source.is_file() or str(source).startswith(("/dev/stdin", "/dev/fd/", "/proc/self/"))


def _place(source: Path | str) -> str:
    if source in ("-", "/dev/stdin", Path("/dev/stdin")):
        return _STDIN
    # Links are not followed: that of a pipe leads to another name each time.
    return printable(source if isinstance(source, str) and _is_line(source) else os.path.abspath(source))  # noqa: PTH100


def _expand(name: str, others: list[Path]) -> Sequence[Path | str]:
    """The files of a folder that are not read are added to `others`."""
    if name == "-" or _is_line(name):
        return [name]
    # os.path, since pathlib raises on a name that is too long to be a file's.
    if os.path.isdir(name):  # noqa: PTH112
        return _folder(Path(name), others)
    if os.path.exists(name):  # noqa: PTH110
        return [Path(name)]
    if matches := sorted(glob.glob(name, recursive=True)):  # noqa: PTH207
        return [found for match in matches for found in _expand(match, others)]
    raise UsageError(f"{name[:200]}: no such file or folder, and it is no config line")


def _folder(folder: Path, others: list[Path]) -> list[Path]:
    with files.reading(folder):
        entries = sorted(folder.iterdir())
        found = [path for path in entries if _CONFIG_FILE.fullmatch(path.name) and not path.is_dir()]
        others += _files_under(entries)
    if not found:
        raise UsageError(f"{folder}: this folder has no *.txt file; to read its subfolders, name '{folder}/**/*.txt'")
    return found


def _files_under(paths: list[Path]) -> Iterator[Path]:
    """A link to a folder, or a folder that cannot be listed, counts as one file."""
    for path in paths:
        if os.path.islink(path) or not os.path.isdir(path) or not os.access(path, os.R_OK):  # noqa: PTH112, PTH114
            yield path
        elif not (path / "apitest.db").exists():  # our own home
            yield from _files_under(sorted(path.iterdir()))


def _lines(source: Path | str) -> Iterator[Line]:
    origin = str(source) if isinstance(source, Path) else _STDIN if source == "-" else "<argument>"
    with files.reading(origin):
        if isinstance(source, Path):
            stream = _OPENERS.get(source.suffix.lower(), open)(source, "rt", encoding="utf-8-sig")
        elif source == "-":
            stream = open(sys.stdin.fileno(), encoding="utf-8-sig", closefd=False)  # noqa: SIM115
        else:
            stream = io.StringIO(os.fsencode(source).decode(), newline=None)
        with stream:
            yield from _bounded_lines(origin, stream)


def _bounded_lines(origin: str, stream: IO[str]) -> Iterator[Line]:
    limit = 2 * MAX_LINE
    for number, text in enumerate(iter(lambda: stream.readline(limit), ""), 1):
        files.refuse_nul(origin, number, text)
        rest = text
        while len(rest) == limit and not rest.endswith("\n"):
            rest = stream.readline(limit)
        yield Line(origin, number, text)
