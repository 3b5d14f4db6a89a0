"""Puts a script's body into a test in the manner of Paddle's own."""

import ast
import re
import textwrap
from itertools import pairwise

from apitest.cases.sources import api_of
from apitest.core.verdicts import Verdict
from apitest.supervisor.shrinking import DEADLY, Fault

_IN_CHILD = "check"
_TYPING = "from typing import Any"
# What a child may take for its imports, beside the case's own limit.
_START_SECONDS = 120

_CONTAINED = """\
    def {test}(self):
        # A child process runs the check, so that a crash or a hang fails only this test.
        child = subprocess.run(
            [sys.executable, __file__, '{name}.{check}'],
            capture_output=True,
            text=True,
            errors='replace',
            timeout={seconds:g},
        )
        self.assertEqual(child.returncode, 0, child.stdout + child.stderr)
        self.assertIn('Ran 1 test', child.stderr)
"""


def _helpers_apart(body: list[str]) -> tuple[list[str], list[str]]:
    """The functions that the body quotes, each of which follows an import for its annotations, and the rest of it."""
    helpers, moved = dict[str, None](), set[int]()
    for block in ast.walk(ast.parse("\n".join(body))):
        for first, second in pairwise(
            block.body if isinstance(block, ast.Module | ast.For | ast.Try | ast.With) else ()
        ):
            if isinstance(second, ast.FunctionDef) and ast.unparse(first) == _TYPING:
                helpers[textwrap.dedent("\n".join(body[first.lineno : second.end_lineno]))] = None
                moved.update(range(first.lineno - 1, second.end_lineno or 0))
    return [row for each in helpers for row in ("", "", each)], [row for at, row in enumerate(body) if at not in moved]


def methods(fault: Fault, body: list[str], erratic: bool) -> list[str]:
    """The one that holds the body, and then the one that contains it in a child process, if it needs that."""
    outcome = fault.outcome
    finding = outcome.finding if outcome.verdict == Verdict.MISMATCH else None
    test = f"test_{finding.kind if finding else outcome.verdict}"
    # What changes how memory is handed out must not reach other tests either.
    contained = erratic or outcome.verdict in (*DEADLY, Verdict.OOM) or any("ctypes." in row for row in body)
    return [_IN_CHILD, test] if contained else [test]


def test(fault: Fault, body: list[str], erratic: bool, timeout: float) -> list[str]:
    api = fault.outcome.details.get("api") or api_of(fault.line)
    words = re.findall(r"[A-Za-z0-9]+", api.rpartition(".")[2])
    name = f"Test{''.join(word[0].upper() + word[1:] for word in words)}Regression"
    holder, *outer = methods(fault, body, erratic)
    helpers, body = _helpers_apart(body)
    if outer:
        quick = "paddle.disable_signal_handler()  # it can hang on a corrupt heap"
        body = [quick, "faulthandler.enable()", *body]
    lines = [*helpers, "", "", f"class {name}(unittest.TestCase):", f"    def {holder}(self):"]
    lines += [f"        {row}".rstrip() for row in body[not body[0] :]]
    for each in outer:
        lines += [
            "",
            *_CONTAINED.format(test=each, name=name, check=holder, seconds=timeout + _START_SECONDS).splitlines(),
        ]
    return [*lines, "", "", "if __name__ == '__main__':", "    unittest.main()"]
