"""Runs the lines in lines/<family>.txt against the real Paddle.

A line must pass, unless a trailing comment names other verdicts: `# invalid`, `# unsupported`.
`# known: mismatch` marks a fault of Paddle's, and `unsupported` a kernel that it lacks: both may also pass,
in a later Paddle. `# special` runs the line with special inputs. A remark follows in brackets.
"""

import re
from pathlib import Path

import pytest

import apitest
from apitest.cases.sources import is_case
from apitest.core.verdicts import Verdict

FILES = sorted(Path(__file__).with_name("lines").glob("*.txt"))


@pytest.fixture(scope="module")
def session():
    """In an executor, since a line that shows a fault may corrupt its process."""
    with apitest.Session(devices="cpu", timeout=60) as opened:
        yield opened


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_each_line_gets_the_verdict_that_it_states(path, session):
    lines = [line for line in path.read_text().splitlines() if is_case(line)]
    wrong = []
    for line in lines:
        words = set(re.findall(r"\w+", line.partition(" # ")[2].partition("(")[0]))
        allowed = words & set(Verdict)
        if not allowed or words & {"known", "unsupported"}:
            allowed.add("pass")
        outcome = session.check(line, inputs="special" if "special" in words else "normal")
        if outcome.verdict not in allowed:
            wrong.append(f"{line}\n  {outcome.verdict}: {outcome.message}")
    assert lines
    assert not wrong, "\n".join(wrong)
