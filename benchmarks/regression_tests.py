"""Writes regression tests, and runs them with only Paddle and NumPy: python -m benchmarks.regression_tests FOLDER

First for groups of every severity, from the lines of findings/, on the newest release. Then for faults of the oldest
release that the newest has fixed, from the catalog's test lines: those must fail on the one, and pass on the other.
"""

import argparse
import random
import subprocess
import sys
import tempfile
import venv
from collections import Counter
from collections.abc import Iterator
from itertools import islice, zip_longest
from pathlib import Path

from apitest.bugs.bisect import builds
from apitest.bugs.choosing import Target
from apitest.bugs.repro import reproduce, script_writer
from apitest.cases.grammar import parse
from apitest.cases.sources import Sources, to_case
from apitest.core.options import Options
from apitest.generate.shrink import elements
from apitest.supervisor import shrinking
from apitest.supervisor.here import runner_here
from apitest.supervisor.launcher import interpreter
from apitest.supervisor.runner import Runner
from benchmarks.bisecting import RELEASES, cache_at
from scripts import findings

OLD, NEW = RELEASES.split("..")
OPTIONS = Options(timeout=20)
_LARGEST = 20_000
_NOT_ITS_FAULT = ("NameError", "SyntaxError", "ModuleNotFoundError", "IndentationError")


def bare(python: str, folder: Path) -> Path:
    """The same release, without the Torch that it borrows. Paddle imports setuptools, but does not ask for it."""
    venv.create(folder, symlinks=True)
    (packages,), (theirs,) = (home.glob("lib/*/site-packages") for home in (folder, Path(python).parents[1]))
    for each in theirs.iterdir():
        if each.suffix != ".pth":
            (packages / each.name).symlink_to(each)
    subprocess.run(
        [sys.executable, "-m", "pip", "--python", folder / "bin/python", "install", "-q", "setuptools"], check=True
    )
    absent = "import importlib.util as u; assert not (u.find_spec('torch') or u.find_spec('apitest'))"
    subprocess.run([folder / "bin/python", "-I", "-c", absent], check=True)
    return folder / "bin/python"


def run(python: Path, test: Path) -> str:
    """`fails` only if unittest itself lived to say so, and not for a slip in the file."""
    done = subprocess.run([python, test], env={}, capture_output=True, text=True, errors="replace")
    test.with_suffix(f".{python.parents[1].name}.log").write_text(done.stdout + done.stderr)
    if "Ran 1 test" not in done.stderr or any(name in done.stderr for name in _NOT_ITS_FAULT):
        return "is broken"
    return {0: "passes", 1: "fails"}.get(done.returncode, "is broken")


def write(runner: Runner, python: str, line: str, test: Path, budget: float) -> bool:
    found = reproduce.reproduce(
        runner, Target(line, OPTIONS), budget, test.with_suffix(".npz"), interpreter(python)[1], True
    )
    if found.script:
        test.write_text(script_writer.script(found.script))
    if found.doubt:
        print(f"{test.name}: {found.doubt}", flush=True)
    return bool(found.script)


def of_every_severity(runner: Runner) -> Iterator[findings.Finding]:
    """In a seeded order, with the severities taking turns. Each is of another group."""
    usable = [x for x in map(findings.read, findings.paths()) if x.lines and not (x.options or x.only)]
    random.Random(0).shuffle(usable)
    groups = set()
    for turn in zip_longest(*([x for x in usable if x.severity == name] for name in findings.SEVERITIES)):
        for each in (x for x in turn if x and elements(parse(x.lines[0])) < _LARGEST):
            if (fault := shrinking.meet(runner, each.lines[0], [])).is_bug and fault.group not in groups:
                groups.add(fault.group)
                yield each


def fixed_since(old: Runner, new: Runner) -> Iterator[str]:
    lines = [*Sources(["tests/catalog/lines"]).texts()]
    random.Random(0).shuffle(lines)
    groups = set()
    for line in lines:
        fault = shrinking.meet(old, line, [])
        if fault.is_bug and fault.group not in groups and new.check(to_case(line)).verdict in ("pass", "invalid"):
            groups.add(fault.group)
            yield line


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=lambda name: Path(name).resolve())
    parser.add_argument("--cache", type=Path, default=builds.default_cache())
    parser.add_argument("--groups", type=int, default=30)
    parser.add_argument("--fixed", type=int, default=15)
    parser.add_argument("--budget", type=float, default=5)
    given = parser.parse_args()
    given.folder.mkdir(parents=True, exist_ok=True)
    old, new = (cache_at(given.cache).python(build) for build in builds.named([OLD, NEW]))
    with (
        tempfile.TemporaryDirectory() as scratch,
        runner_here(OPTIONS, "cpu", old) as on_old,
        runner_here(OPTIONS, "cpu", new) as on_new,
    ):
        bare_old, bare_new = bare(old, Path(scratch, OLD)), bare(new, Path(scratch, NEW))
        shown, mended = Counter[str](), 0
        for each in islice(of_every_severity(on_new), given.groups):
            test = given.folder / f"test_{each.path.stem}.py"
            end = run(bare_new, test) if write(on_new, new, each.lines[0], test, given.budget) else "was not written"
            shown[each.severity] += end == "fails"
            print(f"{each.severity:14}{test.name} {end}", flush=True)
        print(f"{shown.total()} of {given.groups} fail on {NEW}: {dict(shown)}", flush=True)
        for number, line in enumerate(islice(fixed_since(on_old, on_new), given.fixed)):
            test = given.folder / f"test_fixed_{number}.py"
            ends = write(on_old, old, line, test, given.budget) and [run(bare_old, test), run(bare_new, test)]
            mended += ends == ["fails", "passes"]
            print(f"{test.name} {ends} {line[:80]}", flush=True)
        print(f"{mended} of {given.fixed} fail on {OLD} and pass on {NEW}")


if __name__ == "__main__":
    main()
