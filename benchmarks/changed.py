"""Measures `--changed` in a stand-in for Paddle's checkout: python -m benchmarks.changed [FILE...]

What it chooses is compared with the kernels that other lines launch: those of the files, and `--cases` of a hunt.
The map is kept in APITEST_HOME, so only the first time pays for learning it.
"""

import argparse
import os
import random
import statistics
import sys
import tempfile
from collections import defaultdict
from dataclasses import replace
from itertools import count, islice
from pathlib import Path

from apitest import catalog
from apitest.cases.model import TensorSpec
from apitest.cases.printing import print_call
from apitest.cases.sources import Sources, to_case
from apitest.changes import asking
from apitest.changes.checkout import Checkout
from apitest.changes.choosing import Chooser
from apitest.core import builds
from apitest.core.options import Check, Options
from apitest.core.verdicts import Outcome
from apitest.generate.feedback import Intent
from apitest.generate.fuzz import Fuzzer
from apitest.supervisor.here import runner_here
from benchmarks.kit import timed
from tests.support import checkouts

_FILES, _LARGEST = 10_000, 200_000


def fill(root: Path) -> None:
    """Files of 8 KB that include real headers, and register kernels that no build has."""
    headers = sorted(path.stem for path in (root / checkouts.KERNELS).glob("*_kernel.h"))
    body, chance = "out->data<T>()[index] = x.data<T>()[index] * static_cast<T>(2);\n  " * 120, random.Random(0)
    for number in range(_FILES - sum(path.is_file() for path in root.rglob("*"))):
        name = f"Filler{number}Kernel"
        parts = " ".join(chance.sample(headers, 4)), checkouts.function(name, body), checkouts.plain(f"f{number}", name)
        checkouts.write(root, {f"{checkouts.KERNELS}gpu/filler_{number}.cu": checkouts.source(*parts)})


def other_calls(names: list[str], apis: list[str], cases: int):
    given = [case.call for case in Sources(names).cases() if case.call and not catalog.refusal(case.call)]
    fuzzer = Fuzzer(apis, {}, seed=2)
    made = (call for _ in count() for call, how in fuzzer.round() if how.intent is not Intent.BROKEN)
    for call in (*given, *islice(made, cases)):
        if sum(tensor.numel for tensor in call.tensors()) < _LARGEST:
            # An offset is made with an operator, which is not the API's.
            yield call.changed(lambda tensor, _: replace(tensor, offset=0), TensorSpec)


def launchers(calls) -> dict[str, set[str]]:
    found, total = defaultdict(set), 0
    with runner_here(Options(Check.SMOKE, timeout=5, hunt=True), "cpu") as runner:
        for call in calls:
            end = runner.attempt([to_case(print_call(call))], fresh=False)
            total += 1
            for kernel, *_ in end.details.get("kernels", ()) if isinstance(end, Outcome) else ():
                found[kernel].add(call.api)
    print(f"{total:,} other lines launch {len(found)} kernels", flush=True)
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*")
    parser.add_argument("--cases", type=int, default=10_000)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        checkouts.make(root, headers=True)
        fill(root)
        checkouts.commit(root)

        def choose(*paths: str):
            return asking.choose(
                Checkout(root), paths, asking.Build(sys.executable, builds.current(), "cpu"), Options(), []
            )

        seconds, cpu = cost(lambda: choose(next(iter(checkouts.FILES))))
        print(f"the first choice took {seconds:.0f} s, and {cpu:.0f} s of CPU", flush=True)
        choice = choose(*checkouts.FILES)
        launched = launchers(other_calls(given.files, choice.learned.apis, given.cases))
        compare(choice, {path: kernels for path, (kernels, _) in checkouts.FILES.items()}, launched, each=True)
        header = f"{checkouts.KERNELS}funcs/pooling.h"
        times = [cost(lambda path=path: choose(path)) for path in (*checkouts.FILES, header)]
        for name, column in zip(("s", "s of CPU"), zip(*times, strict=True), strict=True):
            print(f"a choice takes {statistics.median(column):.2f} {name}, and at most {max(column):.2f}")
        print("Each kernel that was launched, in a file of its own:")
        alone = {f"{checkouts.KERNELS}alone/{kernel}.cc": kernel for kernel in launched}
        checkouts.write(root, {path: checkouts.plain(kernel, "Any") for path, kernel in alone.items()})
        chooser = Chooser(Checkout(root), lambda: choice.learned, "cpu", 1)
        choice.reasons = [reason for path in alone for reason in chooser.choose([path]).reasons]
        compare(choice, {path: {kernel} for path, kernel in alone.items()}, launched, each=False)


def cost(work) -> tuple[float, float]:
    """The seconds that pass, and those of the CPU."""
    before = sum(os.times()[:4])
    return timed(work), sum(os.times()[:4]) - before


def compare(choice, kernels: dict[str, set[str]], launched: dict[str, set[str]], each: bool) -> None:
    """`kernels` are by file."""
    everything, sizes, pairs, missed = {*choice.learned.apis}, [], 0, 0
    for reason in choice.reasons:
        chosen = everything if reason.doubt else reason.apis | reason.by_signs | choice.unseen
        seen = {api for kernel in kernels[reason.path] for api in launched.get(kernel, ())} & everything
        sizes.append(len(chosen))
        pairs, missed = pairs + len(seen), missed + len(seen - chosen)
        if each or seen - chosen:
            print(f"  {reason.path}: {len(chosen)} chosen, {len(seen)} launch it; missed: {sorted(seen - chosen)}")
    print(f"{len(sizes)} files: {missed} of {pairs:,} pairs of file and API missed", end="; ")
    print(f"the median file chooses {statistics.median(sizes):g} of {len(everything):,} APIs", end="; ")
    print(f"{sum(size < len(everything) / 20 for size in sizes)} files choose under 5%", flush=True)


if __name__ == "__main__":
    main()
