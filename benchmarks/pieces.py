"""Judges small lines as if they were big, and lists those whose verdict is not the usual one.

    python -m benchmarks.pieces FILE [SUBJECT] [LINES_FOR_EACH_API] [INPUTS]

Each line is cut into about five pieces, so this tries the search for a cut on every family at little cost.
"""

import sys
import warnings
from collections import Counter
from pathlib import Path
from unittest import mock

from apitest.cases.sources import to_case
from apitest.catalog import most_elements
from apitest.core.options import Options
from apitest.executor.big import search
from apitest.executor.checker import Checker


def main(file, subject="paddle", each="1", inputs="normal"):
    warnings.simplefilter("ignore")
    checker, seen, tally = (
        Checker(Options(subject=subject, inputs=inputs), "cpu", lambda stage: None),
        Counter(),
        Counter(),
    )
    for case in map(to_case, Path(file).read_text().splitlines()):
        if not (case.call and 100 <= most_elements(case.call) <= 50_000) or seen[case.api] >= int(each):
            continue
        seen[case.api] += 1
        usual = checker.run(case.call, case.id)
        with mock.patch.object(search, "PIECE", most_elements(case.call) // 5):
            big, pieces = checker.run(case.call, case.id), checker.draws(case.call, case.id).big().pieces
        tally["cut" if len(pieces) > 1 else "whole", "same" if big.verdict == usual.verdict else "differs"] += 1
        if big.verdict != usual.verdict:
            print(
                f"{usual.verdict} -> {big.verdict} in {len(pieces)}: {case.line}\n    {big.message!r:.300}", flush=True
            )
    print(dict(tally))


if __name__ == "__main__":
    main(*sys.argv[1:])
