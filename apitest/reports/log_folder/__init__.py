"""PaddleAPITest's log folder, whoever began it.

At every moment its lists are whole, and each line that we put in the checkpoint is in exactly one class.
"""

import csv
import io
import os
import shutil
import sys
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain
from pathlib import Path

from apitest.cases.sources import Case, to_case
from apitest.core import files
from apitest.core.errors import UsageError
from apitest.core.options import Options
from apitest.core.results import Result
from apitest.core.verdicts import Verdict
from apitest.reports.listing import cell
from apitest.reports.log_folder import entries
from apitest.reports.log_folder.change import Change, settle
from apitest.reports.log_folder.classes import MEANINGS, OF_VERDICT, class_of
from apitest.store.database import Database
from apitest.store.results import read
from apitest.store.runs import Run

CHECKPOINT = "checkpoint.txt"
LOG = "log_inorder.log"
_LINES_PER_WRITE = 10_000


def class_file(name: str) -> str:
    return f"api_config_{name}.txt"


@contextmanager
def opened(path: Path) -> Iterator["LogFolder"]:
    """The folder, made if need be, and kept from any other process that would write it."""
    with ExitStack() as ending:
        with files.writing(path):
            path.mkdir(parents=True, exist_ok=True)
            lock = os.open(path, os.O_RDONLY)
            ending.callback(os.close, lock)
            if not files.try_lock(lock):
                raise UsageError(f"{path}: another process is writing this log folder; name another")
            settle(path)
        files.check_writable(path / LOG)
        yield LogFolder(path)


def write(path: Path, database: Database, run: Run) -> None:
    with opened(path) as folder:
        folder.add(read(database, run), run.options)
        folder.save()


class LogFolder:
    """A line keeps its place until a new result for its case is saved, so no kill can lose one."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._has_checkpoint = (path / CHECKPOINT).exists()
        self._checkpoint = self._read(CHECKPOINT)
        self._classes = {name: self._read(class_file(name)) for name in MEANINGS}
        # Cases go by id, so that a line is known again in any spelling.
        self._ids = dict.fromkeys(chain(self._checkpoint, *self._classes.values()), "")
        for line in self._ids:
            self._ids[line] = to_case(line).id
        self._known = set(self._ids.values())
        self._finished = {self._ids[line] for line in self._checkpoint}
        self._new: dict[str, tuple[str, str]] = {}
        self._tables: defaultdict[str, io.StringIO] = defaultdict(io.StringIO)
        self._outdated: set[str] = set()
        self._untidy: set[str] = set()
        for name, lines in self._classes.items():
            if (tidy := sorted(dict.fromkeys(lines))) != lines:
                self._classes[name] = tidy
                self._untidy.add(name)

    def _read(self, name: str) -> list[str]:
        path = self.path / name
        return [text for _, text in files.entries(path)] if path.exists() else []

    def counts(self) -> Counter[str]:
        return Counter({name: len(lines) for name, lines in self._classes.items() if lines})

    def lines_of(self, classes: Collection[str]) -> list[str]:
        """The lines of current classes, under their older names too."""
        return [line for name, lines in self._classes.items() if MEANINGS[name] in classes for line in lines]

    def unfinished(self, texts: Iterable[str]) -> Iterator[Case]:
        for text in texts:
            if self._ids.get(text) not in self._finished:
                case = to_case(text)
                # A line beyond the limit of length was cut before it was listed.
                if self._ids.get(case.line.rstrip(), case.id) not in self._finished:
                    yield case

    def stale(self) -> list[Case]:
        """The cases in a class but not in the checkpoint. What a kill left of half a line goes at the next save."""
        found = []
        for name, lines in self._classes.items() if self._has_checkpoint else ():
            for case in (to_case(line) for line in lines if self._ids[line] not in self._finished):
                if case.call or MEANINGS[name] == OF_VERDICT[Verdict.BAD_CONFIG]:
                    found.append(case)
                else:
                    self._outdated.add(case.id)
        return found

    def add(self, results: Iterable[Result], options: Options) -> None:
        """Logs the results at once. The other files get them at the next save."""
        with files.writing(self.path / LOG), (self.path / LOG).open("a", encoding="utf-8") as log:
            for result in results:
                log.write(entries.block(result, options))
                line = result.case.rstrip()
                id_ = self._ids.get(line, result.id)
                self._new[id_] = line, class_of(result)
                for table, row in entries.rows(result, options):
                    csv.writer(self._tables[table], lineterminator="\n").writerow(row)

    def save(self) -> None:
        """It writes each changed file anew, so a caller with many lines should save seldom."""
        # A first, empty checkpoint would make every line that the folder has stale.
        first = not (self._has_checkpoint or self._ids)
        if not (self._new or self._outdated or self._untidy or first):
            return
        replaced = self._outdated | self._known.intersection(self._new)
        gone = {line for line, id_ in self._ids.items() if id_ in replaced} if replaced else set()
        with files.writing(self.path):
            (self.path / LOG).touch()
            change = Change(self.path)
            if gone and len(kept := _without(self._checkpoint, gone)) < len(self._checkpoint):
                # While a line moves from one class to another, it is stale.
                self._checkpoint = kept
                _write_lines(change, CHECKPOINT, kept)
            self._draft_classes(change, gone)
            for table in entries.HEADINGS:
                self._draft_table(change, table, gone)
            self._checkpoint += [line for line, _ in self._new.values()]
            if self._new or first:
                _write_lines(change, CHECKPOINT, self._checkpoint)
                self._has_checkpoint = True
            change.commit()
        self._ids.update((line, id_) for id_, (line, _) in self._new.items())
        self._known.update(self._new)
        for settled in (self._new, self._tables, self._outdated, self._untidy):
            settled.clear()

    def _draft_classes(self, change: Change, gone: set[str]) -> None:
        added = defaultdict(list)
        for line, name in self._new.values():
            added[name].append(line)
        for name, before in self._classes.items():
            kept = _without(before, gone)
            if not (added[name] or len(kept) < len(before) or name in self._untidy):
                continue
            self._classes[name] = lines = sorted(kept + added[name])
            if lines:
                _write_lines(change, class_file(name), lines)
            else:
                change.remove(class_file(name))

    def _draft_table(self, change: Change, name: str, gone: set[str]) -> None:
        path = self.path / name
        exists = path.exists() and path.stat().st_size > 0
        if name not in self._tables and not (gone and exists):
            return
        with change.replace(name) as table:
            writer = csv.writer(table, lineterminator="\n")
            if exists:
                with path.open(encoding="utf-8", errors="surrogateescape", newline="") as old:
                    if gone or not _ends_its_line(path):
                        csv.field_size_limit(sys.maxsize)
                        dropped = {cell(line) for line in gone}
                        writer.writerows(row for row in csv.reader(old) if dropped.isdisjoint(row[1:2]))
                    else:
                        shutil.copyfileobj(old, table)
            else:
                writer.writerow(entries.HEADINGS[name])
            table.write(self._tables[name].getvalue())


def _without(lines: list[str], gone: set[str]) -> list[str]:
    return [line for line in lines if line not in gone] if gone else lines


def _write_lines(change: Change, name: str, lines: list[str]) -> None:
    with change.replace(name) as stream:
        for start in range(0, len(lines), _LINES_PER_WRITE):
            stream.write("\n".join(lines[start : start + _LINES_PER_WRITE]) + "\n")


def _ends_its_line(path: Path) -> bool:
    with path.open("rb") as stream:
        stream.seek(-1, os.SEEK_END)
        return stream.read() == b"\n"
