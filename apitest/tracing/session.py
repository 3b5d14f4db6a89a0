"""Runs the recorder in a process of its own, and gathers what it logged."""

import json
import signal
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum, auto
from pathlib import Path

from apitest import catalog
from apitest.cases.grammar import ParseError, parse
from apitest.cases.printing import case_id

# How a line of the log starts, if it is no config line: a call that has none, a fault, what is running, and the counts.
UNWRITTEN, FOUND, RUNNING, COUNTS = "!?@="
# What was judged is counted under these, and what was not under its API.
CALLS, GRADIENTS = "calls", "gradients"


class Blame(StrEnum):
    # The result is wrong.
    PADDLE = auto()
    # It is a NaN or an infinity, and rightly so.
    MODEL = auto()
    # It is a NaN or an infinity, and could not be judged.
    UNKNOWN = auto()


@dataclass(frozen=True)
class Found:
    blame: str
    api: str
    place: str
    # Of the script's calls, counted from 1.
    number: int
    backward: bool
    message: str
    line: str
    # A file with its inputs, if no line could hold those that it takes.
    inputs: str | None


@dataclass
class Trace:
    status: int
    # By case id, in the order of their first calls.
    lines: dict[str, str] = field(default_factory=dict)
    # Calls, by their API and the reason.
    unwritten: Counter[tuple[str, str]] = field(default_factory=Counter)

    # Of a check: the first fault of each group, what was judged, and the call that was running last, with its place.
    found: list[Found] = field(default_factory=list)
    counts: Counter[str] = field(default_factory=Counter)
    running: tuple[str, str] = ("", "")

    @property
    def ending(self) -> str:
        return f"was killed by signal {-self.status}" if self.status < 0 else f"exited with {self.status}"

    def add(self, line: str) -> None:
        if line.startswith(FOUND):
            self.found.append(Found(**json.loads(line[1:])))
        elif line.startswith(COUNTS):
            self.counts.update(json.loads(line[1:]))
        elif line.startswith(RUNNING):
            self.running = tuple(json.loads(line[1:]))
        else:
            self._add_call(line)

    def _add_call(self, line: str) -> None:
        if line.startswith(UNWRITTEN):
            api, _, why = line.removeprefix(UNWRITTEN).partition(" ")
            self.unwritten[api, why] += 1
            return
        try:
            call = parse(line)
        except ParseError as error:
            self.unwritten[line.partition("(")[0], error.cause] += 1
            return
        if catalog.refusal(call):
            self.unwritten[call.api, "an API that a line may not call"] += 1
        else:
            self.lines.setdefault(case_id(call), line)


def trace(script: Path, arguments: Sequence[str], check: bool = False) -> Trace:
    with tempfile.NamedTemporaryFile("r", encoding="utf-8", prefix="apitest-trace-") as log:
        command = [sys.executable, "-P", "-m", "apitest.tracing.recorder", log.name, "check" if check else "record"]
        command += [str(script), *arguments]
        with subprocess.Popen(command, stdout=2) as child:
            # Either ends the script, and what it called until then is kept. The terminal sends it Ctrl-C itself.
            before = {
                signal.SIGINT: signal.signal(signal.SIGINT, signal.SIG_IGN),
                signal.SIGTERM: signal.signal(signal.SIGTERM, lambda *_: child.terminate()),
            }
            found = Trace(child.wait())
            for number, handler in before.items():
                signal.signal(number, handler)
        for line in log:
            found.add(line.rstrip("\n"))
    return found
