"""Runs the lines in lines/<family>.txt against the real Paddle.

A line must pass, unless a trailing comment names other verdicts: `# invalid`, `# unsupported`.
`# known: mismatch` marks a fault of Paddle's, and `unsupported` a kernel that it lacks: both may also pass,
in a later Paddle. `# special` runs the line with special inputs. A remark follows in brackets.
"""

import re
from pathlib import Path

import pytest

from apitest.cases.grammar import parse
from apitest.cases.printing import case_id
from apitest.core.options import Options
from apitest.core.verdicts import Verdict
from apitest.executor.checker import Checker

FILES = sorted(Path(__file__).with_name("lines").glob("*.txt"))


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_each_line_gets_the_verdict_that_it_states(path):
    checkers = {inputs: Checker(Options(inputs=inputs), "cpu", lambda stage: None) for inputs in ("normal", "special")}
    lines = [line for line in path.read_text().splitlines() if line.startswith("paddle.")]
    wrong = []
    for line in lines:
        words = set(re.findall(r"\w+", line.partition(" # ")[2].partition("(")[0]))
        allowed = words & set(Verdict)
        if not allowed or words & {"known", "unsupported"}:
            allowed.add("pass")
        call = parse(line)
        outcome = checkers["special" if "special" in words else "normal"].run(call, case_id(call))
        if outcome.verdict not in allowed:
            wrong.append(f"{line}\n  {outcome.verdict}: {outcome.message}")
    assert lines
    assert not wrong, "\n".join(wrong)
