"""Prints a seeded random choice of the distinct cases whose estimated memory is small.

python benchmarks/small_lines.py corpus/all.txt.xz > lines.txt
"""

import argparse
import random
import sys

from apitest.cases.sources import Sources, to_case
from apitest.core.options import Options
from apitest.core.units import MIB
from apitest.scheduling import estimates


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source")
    parser.add_argument("--count", type=int, default=100_000)
    parser.add_argument("--mib", type=float, default=16, help="the largest estimate")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    texts = list(Sources([arguments.source]).texts())
    random.Random(arguments.seed).shuffle(texts)
    chosen: dict[str, str] = {}
    options, drawn = Options(), 0
    for case in map(to_case, texts):
        drawn += 1
        if case.call and estimates.estimate(case.call, options).peak <= arguments.mib * MIB:
            chosen[case.id] = case.line
        if len(chosen) == arguments.count:
            break
    print(*sorted(chosen.values()), sep="\n")
    print(f"{len(chosen):,} of the first {drawn:,} lines drawn from {len(texts):,}", file=sys.stderr)


if __name__ == "__main__":
    main()
