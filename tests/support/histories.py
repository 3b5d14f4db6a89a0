"""Seeded histories of commands on two runs, held after every step to what a green exit promises."""

import random
import signal
from collections import Counter
from dataclasses import dataclass, field

from apitest.runs.state import RunState
from apitest.store import results, runs
from tests.support.servers import until
from tests.support.stored import line

EXCUSED, FAILING = line("exp", 1), line("exp", 2)
FILES = {
    "a.txt": [line("abs", 1), line("abs", 2)],
    "b.txt": [line("abs", 2), line("abs", 3), EXCUSED],
    "c.txt": [line("abs", 4), FAILING],
}
# The first line of each is in no other, since that is how pipes are told apart.
PIPES = [[line("sin", 1), line("abs", 1)], [line("sin", 2), EXCUSED, line("sin", 3)], [line("sin", 4), FAILING]]
MENDED = [line("cos")]
GATE = ("--known", "known.txt")


@dataclass
class Life:
    """One run, from its creation to its deletion."""

    id: int
    given: set = field(default_factory=set)
    # The pipes, and the file, that were left unread.
    unread: list = field(default_factory=list)
    # How it stood when `wait` was last asked.
    asked: tuple = ()


class History:
    def __init__(self, office, seed):
        self.office, self.random = office, random.Random(seed)
        self.lives, self.pipes, self.waiters, self.steps = {}, [], [], []
        self.judged, self.verdicts, self.seen = set(), {}, Counter()
        for name, lines in (FILES | {"known.txt": [f"{EXCUSED} # accepted"]}).items():
            office.site.write(lines, name)

    def play(self, steps):
        weights = {self.enqueue: 4, self.open_pipe: 3, self.end_pipe: 5, self.work: 4, self.drain: 4, self.resume: 2}
        weights |= {self.unreadable: 1, self.cancel: 1, self.retest: 1.5, self.delete: 2}
        for _ in range(steps):
            (step,), name = self.random.choices(list(weights), list(weights.values())), self.random.choice("xxy")
            self.steps.append(f"{step.__name__} {name}")
            step(name)
            self.check()
        return self.seen

    def state(self, name):
        with self.office.database.read() as conn:
            return runs.find(conn, name) and RunState.read(conn, name)

    def give(self, name, lines):
        run = self.state(name).run
        if name not in self.lives or self.lives[name].id != run.id:
            self.lives[name] = Life(run.id)
        self.lives[name].given.update(lines)
        return self.lives[name]

    def enqueue(self, name):
        (file,) = self.random.choices(list(FILES), [6, 6, 1])
        command = self.office.start("enqueue", file, "--name", name, "--wait", *GATE)
        until(lambda: name in command.output.splitlines(), what="the producer's end")
        life = self.give(name, FILES[file])
        self.waiters.append((command, life.id, set(life.given)))

    def open_pipe(self, name):
        (lines,) = self.random.choices(PIPES, [6, 6, 1])
        self.pipes.append((self.office.pipe(name, lines[0]), lines, self.give(name, lines)))

    def end_pipe(self, _):
        if not self.pipes:
            return
        command, lines, life = self.pipes.pop(self.random.randrange(len(self.pipes)))
        ending = self.random.choice([None, None, b"\xff\n", signal.SIGKILL, signal.SIGINT])
        if isinstance(ending, signal.Signals):
            command.signal(ending)
            command.process.join(60)
        else:
            command.send(ending or "\n".join(lines[1:]))
        if command.end():
            life.unread.append(lines)
            self.seen["a producer ended early"] += 1

    def unreadable(self, name):
        before = self.state(name)
        (self.office.site.folder / "d.txt").write_bytes(f"{MENDED[0]}\n".encode() + b"\xff")
        self.office("enqueue", "d.txt", "--name", name, code=2)
        if before and not before.ended:
            self.give(name, MENDED).unread.append(MENDED)

    def resume(self, name):
        for lines in self.lives[name].unread if name in self.lives else []:
            if lines is MENDED:
                self.office("enqueue", self.office.site.write(MENDED, "d.txt"), "--name", name)
            else:
                self.office.pipe(name, *lines).end(0)
            self.give(name, lines)
            self.seen["a resume"] += 1
        if name in self.lives:
            self.lives[name].unread = []

    def work(self, _):
        self.judged.update(self.office.work(self.random.choice([1, 100, 100])))

    def drain(self, name):
        """Only a run that has ended can be green, so this brings that about."""
        while self.pipes:
            self.end_pipe(name)
        self.judged.update(self.office.work())

    def cancel(self, name):
        self.office.start("cancel", name).end(0, 2)

    def retest(self, name):
        self.office.start("retest", name, "--api", "*.abs", "--no-wait", *GATE).end(0, 2, 3)

    def delete(self, name):
        if self.office.start("delete", name).end(0, 2) == 0:
            self.verdicts.pop(self.lives.pop(name).id, None)
            self.seen["a delete"] += 1

    def check(self):
        now = {}
        for name in "xy":
            if not (state := self.state(name)):
                self.lives.pop(name, None)
                continue
            current = {each.case: each for each in results.read(self.office.database, state.run)}
            replaced = list(results.read(self.office.database, state.run, replaced=True))
            assert {each.api for each in replaced} <= {"paddle.abs"}, self.steps
            now[state.run.id] = Counter((each.case, each.verdict) for each in (*current.values(), *replaced))
            # A run that has not ended keeps `wait` waiting.
            if state.ended and (state, len(self.lives[name].given)) != self.lives[name].asked:
                self.lives[name].asked = state, len(self.lives[name].given)
                code = self.office.start("wait", name, *GATE).end(0, 1, 3)
                self.seen[f"exit {code}"] += 1
                assert code or (self.lives[name].given <= current.keys() and FAILING not in current), self.steps
        assert all(before <= now.get(run_id, Counter()) for run_id, before in self.verdicts.items()), self.steps
        self.verdicts = now
        for command, run_id, given in self.waiters:
            if command.process.exitcode == 0:
                assert FAILING not in given and {(run_id, each) for each in given} <= self.judged, self.steps
