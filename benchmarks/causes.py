"""How well groups are joined into bugs.

Usage: python -m benchmarks.causes RESULTS LABELS...
RESULTS is a hunt's `results --format jsonl`. A line of LABELS has six digits of a group's id, `real`, and its cause.
"""

import json
import sys
from collections import defaultdict
from pathlib import Path

from apitest.bugs import causes
from apitest.bugs.groups import Groups
from apitest.core.results import Result


def share_of_one(pairs):
    found = defaultdict(set)
    for key, value in pairs:
        found[key].add(value)
    return f"{sum(len(values) == 1 for values in found.values()) / len(found):.1%} of {len(found)}"


def main(results, *label_files):
    lines = [line.split() for path in label_files for line in path.read_text().splitlines()]
    labels = {words[0]: words[2] for words in lines if words[1] == "real"}
    rows = (json.loads(line) for line in results.read_text().splitlines())
    failing = (row for row in rows if row["fails"] and row.pop("settings") is not None)
    groups = Groups(Result(**row, position=0, size=len(row["case"])) for row in failing).ranked()
    for name, bugs in {"unjoined": [[group] for group in groups], "joined": causes.together(groups)}.items():
        pairs = [(at, labels[each.id[:6]]) for at, bug in enumerate(bugs) for each in bug if each.id[:6] in labels]
        whole = share_of_one((cause, bug) for bug, cause in pairs)
        print(f"{name}: {share_of_one(pairs)} bugs are one cause, and {whole} causes are one bug")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
