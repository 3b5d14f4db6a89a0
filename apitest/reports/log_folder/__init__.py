"""PaddleAPITest's log folder, whoever began it.

At every moment its lists are whole, and each line that we put in the checkpoint is in exactly one class, and has
its block in the log.
"""

import csv
import io
import os
import shutil
import sys
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from itertools import chain
from pathlib import Path

from apitest.cases.sources import Case, to_case
from apitest.core import files
from apitest.core.errors import UsageError
from apitest.core.logs import printable
from apitest.core.options import Options
from apitest.core.results import Result
from apitest.core.verdicts import Verdict
from apitest.reports.listing import cell
from apitest.reports.log_folder import comparisons, entries, log
from apitest.reports.log_folder.change import Change, settle
from apitest.reports.log_folder.classes import BASIC, MEANINGS, OF_VERDICT, class_of
from apitest.store import fleet
from apitest.store.database import Database
from apitest.store.results import read
from apitest.store.runs import Run

CHECKPOINT = "checkpoint.txt"
# While this file is there, the folder has only the classes that every version knows.
_ONLY_BASIC = ".apitest-basic-classes"
_LINES_PER_WRITE = 10_000


def class_file(name: str) -> str:
    return f"api_config_{name}.txt"


@contextmanager
def opened(path: Path, basic: bool | None = None) -> Iterator["LogFolder"]:
    """The folder, made if need be, and kept from any other process that would write it.

    With `basic` it has only the basic classes from now on, and with None it stays as it is.
    """
    with ExitStack() as ending:
        with files.writing(path):
            path.mkdir(parents=True, exist_ok=True)
            lock = os.open(path, os.O_RDONLY)
            ending.callback(os.close, lock)
            if not files.try_lock(lock):
                raise UsageError(f"{path}: another process is writing this log folder; name another")
            settle(path)
            if basic:
                (path / _ONLY_BASIC).touch()
            elif basic is not None:
                (path / _ONLY_BASIC).unlink(missing_ok=True)
        files.check_writable(path / log.NAME)
        yield LogFolder(path)


def write(path: Path, database: Database, run: Run) -> None:
    with opened(path) as folder:
        folder.add(read(database, run), run.options, gpu_numbers(database))
        folder.save()


def gpu_numbers(database: Database) -> dict[str, int]:
    with database.read() as conn:
        return {id_: device.number for id_, device in fleet.read_devices(conn).items()}


class LogFolder:
    """A line keeps its place until a new result for its case is saved, so no kill can lose one."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._has_checkpoint = (path / CHECKPOINT).exists()
        self._checkpoint = self._read(CHECKPOINT)
        self._renamed = BASIC if (path / _ONLY_BASIC).exists() else {}
        self._log = log.Log(path)
        # The lines of every class file, by its path within the folder. Each comparison has such files too.
        compared = (str(each.relative_to(path)) for each in path.glob(f"{comparisons.FOLDER}/*/{class_file('*')}"))
        self._lists = {file: self._read(file) for file in (*map(class_file, MEANINGS), *compared)}
        # Cases go by id, so that a line is known again in any spelling.
        self._ids = dict.fromkeys(chain(self._checkpoint, *self._lists.values()), "")
        for line in self._ids:
            self._ids[line] = to_case(line).id
        self._known = set(self._ids.values())
        self._finished = {self._ids[line] for line in self._checkpoint}
        # By id: the line, and the class files that it goes to.
        self._new: dict[str, tuple[str, list[str]]] = {}
        self._tables: defaultdict[str, io.StringIO] = defaultdict(io.StringIO)
        self._outdated: set[str] = set()
        self._untidy: set[str] = set()
        self._tidy()
        # An earlier release wrote no blocks, and a log may have been removed.
        logged = self._log.read()
        self._unlogged = {
            line: name for name, lines in self._classes.items() for line in lines if log.id_of(line) not in logged
        }

    def _tidy(self) -> None:
        for old, new in self._renamed.items():
            for file in [file for file, lines in self._lists.items() if lines and file.endswith(class_file(old))]:
                target = file.removesuffix(class_file(old)) + class_file(new)
                self._lists |= {target: self._lists.get(target, []) + self._lists[file], file: []}
                self._untidy |= {file, target}
        for file, lines in self._lists.items():
            if (tidy := sorted(dict.fromkeys(lines))) != lines:
                self._lists[file] = tidy
                self._untidy.add(file)

    @property
    def _classes(self) -> dict[str, list[str]]:
        return {name: self._lists[class_file(name)] for name in MEANINGS}

    def _called(self, class_: str) -> str:
        return self._renamed.get(class_, class_)

    def class_of(self, result: Result) -> str:
        return self._called(class_of(result))

    def _read(self, name: str) -> list[str]:
        path = self.path / name
        return [text for _, text in files.entries(path)] if path.exists() else []

    def counts(self) -> Counter[str]:
        return Counter({name: len(lines) for name, lines in self._classes.items() if lines})

    def lines_of(self, classes: Collection[str]) -> list[str]:
        """The lines of current classes, under their older names too."""
        wanted = {*map(self._called, classes)}
        return [line for name, lines in self._classes.items() if MEANINGS[name] in wanted for line in lines]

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

    def add(self, results: Iterable[Result], options: Options, gpus: Mapping[str, int] = {}) -> None:
        """Logs the results at once. The other files get them at the next save. `gpus` has each device's number."""
        self._log.append(self._entered(result, options, gpus.get(result.device, 0)) for result in results)

    def _entered(self, result: Result, options: Options, gpu: int) -> str:
        """Its block of the log."""
        line, class_ = result.case.rstrip(), self.class_of(result)
        compared = comparisons.classes_of(result).items()
        homes = [f"{comparisons.FOLDER}/{dimension}/{class_file(self._called(name))}" for dimension, name in compared]
        self._new[self._ids.get(line, result.id)] = line, [class_file(class_), *homes]
        for table, row in entries.rows(result, options):
            csv.writer(self._tables[table], lineterminator="\n").writerow(row)
        return log.block(line, class_, entries.account(result, class_, options), result.build, gpu, result.seconds)

    def save(self) -> None:
        """It writes each changed file anew, so a caller with many lines should save seldom."""
        # A first, empty checkpoint would make every line that the folder has stale.
        first = not (self._has_checkpoint or self._ids)
        if not (self._new or self._outdated or self._untidy or self._unlogged or first):
            return
        replaced = self._outdated | self._known.intersection(self._new)
        gone = {line for line, id_ in self._ids.items() if id_ in replaced} if replaced else set()
        self._log.append(
            log.block(line, name, f"[{name}] {printable(line)}\n    The log has no output of this case.\n")
            for line, name in self._unlogged.items()
            if line not in gone
        )
        with files.writing(self.path):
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
        for settled in (self._new, self._tables, self._outdated, self._untidy, self._unlogged):
            settled.clear()

    def _draft_classes(self, change: Change, gone: set[str]) -> None:
        added = defaultdict(list)
        for line, homes in self._new.values():
            for file in homes:
                added[file].append(line)
        for file in [*self._lists | added]:
            kept = _without(before := self._lists.get(file, []), gone)
            if not (added[file] or len(kept) < len(before) or file in self._untidy):
                continue
            self._lists[file] = lines = sorted(kept + added[file])
            if lines:
                _write_lines(change, file, lines)
            else:
                change.remove(file)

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
