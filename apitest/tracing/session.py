"""Runs the recorder in a process of its own, and gathers what it logged."""

import signal
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from apitest import catalog
from apitest.cases.grammar import ParseError, parse
from apitest.cases.printing import case_id

UNWRITTEN = "!"


@dataclass
class Trace:
    status: int
    # By case id, in the order of their first calls.
    lines: dict[str, str] = field(default_factory=dict)
    # Calls, by their API and the reason.
    unwritten: Counter[tuple[str, str]] = field(default_factory=Counter)

    def add(self, line: str) -> None:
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


def trace(script: Path, arguments: Sequence[str]) -> Trace:
    with tempfile.NamedTemporaryFile("r", encoding="utf-8", prefix="apitest-trace-") as log:
        command = [sys.executable, "-P", "-m", "apitest.tracing.recorder", log.name, str(script), *arguments]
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
