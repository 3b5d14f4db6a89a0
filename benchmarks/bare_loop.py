"""The baseline: the same cases, inputs and sides, one plain comparison, and no isolation, queue or store.

python -m benchmarks.bare_loop FILE PART PARTS SECONDS prints the cases a second of one process.
"""

import gc
import sys
import time
from itertools import islice
from pathlib import Path

import torch

from apitest.cases.grammar import parse
from apitest.core.options import Options
from apitest.core.verdicts import Outcome
from apitest.executor.checker import Checker

WARM_UP_SECONDS = 3.0


def main(file: str, part: str, parts: str, seconds: str) -> None:
    sides = Checker(Options(), "cpu", lambda stage: None).sides
    gc.freeze()
    began, counted = time.perf_counter() + WARM_UP_SECONDS, 0
    with Path(file).open() as lines:
        for seed, line in enumerate(islice(lines, int(part), None, int(parts))):
            case = sides.prepare(parse(line), "", seed)
            if not isinstance(case, Outcome):
                ours, theirs = sides.subject.run(case), sides.reference.run(case)
                if not (ours.failure or theirs.failure):
                    compare([*ours.outputs, *ours.gradients.values()], [*theirs.outputs, *theirs.gradients.values()])
            elapsed = time.perf_counter() - began
            counted += elapsed > 0
            if elapsed > float(seconds):
                break
    print(counted / elapsed)


def compare(ours: list[object], theirs: list[object]) -> None:
    for a, b in zip(ours, theirs, strict=False):
        if isinstance(a, torch.Tensor) and isinstance(b, torch.Tensor) and (a.shape, a.dtype) == (b.shape, b.dtype):
            torch.allclose(a, b, 0.01, 0.01, equal_nan=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
