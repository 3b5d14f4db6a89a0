"""Bisects real faults over Paddle's releases, and a planted one with git: python -m benchmarks.bisecting [CACHE]

Each answer is held to a run of the line on every release. The releases take 6 GB in the cache.
"""

import argparse
import re
import shlex
import subprocess
from pathlib import Path

from apitest.bugs.bisect import builds
from apitest.cases.sources import to_case
from apitest.core.options import Options
from apitest.core.results import Result
from apitest.supervisor.here import runner_here
from benchmarks.kit import installation

RELEASES = "3.0.0..3.3.1"
FIXED = [
    'paddle.cumsum(Tensor([3, 4],"int32"), 0)',
    'paddle.round(Tensor([4, 7],"float32"), )',
    'paddle.view(Tensor([2, 4],"float64"), "float32", )',
    'paddle.trapezoid(Tensor([3, 5],"float32"), Tensor([5],"float32"))',
    'paddle.linalg.matrix_norm(Tensor([2, 3, 4],"float32"), -2)',
]
BROKEN = [
    'paddle.nn.functional.prelu(Tensor([2, 3],"float32",stop_gradient=True), Tensor([1],"float32"), )',
    'paddle.max(Tensor([2, 2, 2, 2, 2],"float64"), axis=list[2,3,])',
    'paddle.nn.functional.hardshrink(Tensor([3],"float32",values=[-0.5,0.5,2.0]), )',
    'paddle.linalg.norm(Tensor([3, 4],"float32"), None, list[0,1,])',
    'paddle.nn.functional.embedding(Tensor([2],"int64"), Tensor([0, 4],"float32"), 3)',
]
_PLANT = "import ctypes, paddle\nreal = paddle.exp\npaddle.exp = lambda x: {}\n"
_SOUND, _CRASHES, _WRONG = (_PLANT.format(each) for each in ("real(x)", "ctypes.string_at(0)", "real(x) * 1.01"))
# Another fault and a build that does not import stand where git looks first.
_HISTORY = [_SOUND] * 6 + [_CRASHES] * 2 + ["import no_such_library\n"] + [_SOUND] * 2 + [_WRONG] * 5


def cache_at(folder: Path) -> builds.Cache:
    return builds.Cache(folder, print)


def on_every_release(cache: Path, lines: list[str]) -> dict[str, list[Result]]:
    found = {}
    for build in builds.named([RELEASES]):
        with runner_here(Options(), "cpu", cache_at(cache).python(build)) as runner:
            cases = map(to_case, lines)
            found[build.name] = [Result.of(x.id, x.line, x.api, runner.check(x), None, "cpu") for x in cases]
    return found


def over_releases(cache: Path) -> None:
    lines = FIXED + BROKEN
    truth, agreed = on_every_release(cache, lines), 0
    with installation() as site:
        for at, line in enumerate(lines):
            seen = {release: found[at] for release, found in truth.items()}
            group = [*seen.values()][0 if line in FIXED else -1].group
            marks = "".join("?" if x.fails and x.group != group else "F" if x.fails else "." for x in seen.values())
            done = site("bisect", line, RELEASES, "--cache", cache, "--devices", "cpu", timeout=1800)
            expected = [*seen][marks.rindex("F") + 1 if line in FIXED else marks.index("F")]
            right = (
                done.returncode == 0
                and f"{'is fixed' if line in FIXED else 'first fails'} in {expected}," in done.stdout
            )
            agreed += right
            tried = {*re.findall(r"^(3\.\d\.\d) ", done.stderr, re.MULTILINE)}
            print(f"{marks}  {line[:60]}: {done.stdout.strip()} ({len(tried)} tried)", flush=True)
            if not right:
                print(f"but running every release gives {expected}\n{done.stderr}", flush=True)
    print(f"{agreed} of {len(lines)} answers agree with running all {len(truth)} releases", flush=True)


def with_git() -> None:
    with installation() as site:
        env = site.env | {"PYTHONDONTWRITEBYTECODE": "1"}

        def shell(command: str) -> str:
            return subprocess.run(
                command, shell=True, cwd=site.folder, env=env, stdout=subprocess.PIPE, text=True
            ).stdout

        shell("git init -q && git config user.name benchmark && git config user.email benchmark@localhost")
        for number, text in enumerate(_HISTORY):
            site.write([f"{text}# {number}"], "kernel.py")
            shell(f"git add kernel.py && git commit -qm 'commit {number}'")
        line = 'paddle.exp(Tensor([9],"float32"))'
        command = shlex.join(site.command("bisect", line, "--plugin", "kernel", "--devices", "cpu"))
        print(shell(f"{command}; git bisect start HEAD HEAD~{len(_HISTORY) - 1} && git bisect run {command}"))
        found = shell("git log -1 --format=%s refs/bisect/bad").strip()
        print(f"git blames {found}; the fault was planted in commit {_HISTORY.index(_WRONG)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cache", nargs="?", type=Path, default=builds.default_cache())
    over_releases(parser.parse_args().cache.absolute())
    with_git()
