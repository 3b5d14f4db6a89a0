"""The builds that the user names: environments, wheels, and releases, which are installed into a cache."""

import fcntl
import hashlib
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from apitest.core import builds, files
from apitest.core.errors import UsageError
from apitest.supervisor.launcher import interpreter

_VERSION = r"v?(\d+(?:\.\w+)+(?:\+\w+)?)"
_RELEASES = re.compile(rf"(?:(paddlepaddle[\w-]*)==)?{_VERSION}(?:\.\.{_VERSION})?")
# With NumPy 2.4, released Paddles raise wherever they take a one-element tensor as a number.
_CONSTRAINTS = "numpy<2.4\n"
_WHERE_IS_PADDLE = "import importlib.util as u; print(u.find_spec('paddle').origin)"
_TAG_AND_PACKAGES = "print(sys.implementation.cache_tag, *[x for x in sys.path if x.endswith('-packages')], sep='\\n')"


class NoBuild(UsageError):
    """A build cannot be had, or is not what its name says."""


@dataclass(frozen=True)
class Build:
    name: str
    # Another content has another key.
    key: str
    # An environment has its interpreter, and any other build what pip is to install.
    python: str | None = None
    requirement: str = ""
    # That of an environment's Paddle.
    commit: str = ""


def is_range(name: str) -> bool:
    return bool((release := _RELEASES.fullmatch(name.strip())) and release[3])


def named(names: Sequence[str]) -> list[Build]:
    """Installs nothing, but refuses what can be seen to be wrong."""
    found = [build for name in names for build in _expand(name.strip())]
    releases = [build for build in found if _RELEASES.fullmatch(build.requirement)]
    for older, newer in pairwise(releases):
        if _numbers(older.requirement) > _numbers(newer.requirement):
            raise UsageError(f"{older.name} stands before {newer.name}: name the builds from the oldest to the newest")
    return list({build.key: build for build in found}.values())


def _numbers(requirement: str) -> list[int]:
    return [int(number) for number in re.findall(r"(?:==|\.)(\d+)", requirement)[:3]]


def _expand(name: str) -> list[Build]:
    if name.endswith(".whl"):
        try:
            with Path(name).open("rb") as wheel:
                digest = hashlib.file_digest(wheel, "sha256").hexdigest()[:16]
        except OSError as error:
            raise NoBuild(f"{name}: cannot be read: {error.strerror}") from None
        return [Build(name, f"wheel-{digest}", requirement=str(Path(name).absolute()))]
    # os.path, since pathlib raises on a name that is too long to be a file's.
    if os.path.exists(name) or not (release := _RELEASES.fullmatch(name)):  # noqa: PTH110
        return [environment(name)]
    package, prefix = release[1] or "paddlepaddle", f"{release[1]}==" if release[1] else ""
    versions = _between(package, release[2], release[3]) if release[3] else [release[2]]
    return [Build(prefix + each, f"{package}-{each}", requirement=f"{package}=={each}") for each in versions]


def environment(name: str | None) -> Build:
    """With None, the one that apitest runs in."""
    if name is not None and not (os.path.exists(name) or shutil.which(name)):  # noqa: PTH110
        raise NoBuild(f"{name[:200]!r} is no environment, wheel, version or range of versions, such as 3.0.0..3.3.1")
    try:
        program, build = interpreter(name)
    except UsageError as error:
        raise NoBuild(str(error).removeprefix("--python ")) from None
    if not builds.has(build, "paddle"):
        raise NoBuild(f"{name or program} has no Paddle: install the build there, or name its wheel")
    # A rebuilt Paddle may keep its version and commit, but installing it changes this folder.
    stamps = [each.stat().st_mtime_ns for each in Path(program).parent.parent.glob("lib/*/site-packages")]
    version, _, commit = build.split()[0].removeprefix("paddle=").partition("@")
    return Build(name or f"Paddle {version} ({commit[:12]})", f"{program} {build} {stamps}", program, commit=commit)


def _between(package: str, first: str, last: str) -> list[str]:
    listed = re.search(
        r"Available versions: (.*)", _pip(f"list the releases of {package}", "index", "versions", package)
    )
    versions = listed[1].split(", ")[::-1] if listed else []
    for end in first, last:
        if end not in versions:
            raise UsageError(f"pip finds no {package} {end} for this Python; it finds {', '.join(versions)}")
    if versions.index(first) > versions.index(last):
        raise UsageError(f"{first}..{last}: name the older version first")
    return versions[versions.index(first) : versions.index(last) + 1]


def _pip(purpose: str, *arguments: str | Path) -> str:
    # What PYTHONPATH offers would count as installed.
    env = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    command = [sys.executable, "-m", "pip", "--no-input", *arguments]
    done = subprocess.run(command, env=env, capture_output=True, text=True, errors="replace")
    if done.returncode < 0:
        raise UsageError(f"pip was ended by signal {-done.returncode} while it was to {purpose}")
    if done.returncode:
        said = done.stderr.strip().splitlines()
        errors = [row.removeprefix("ERROR: ") for row in said if row.startswith("ERROR")] or said[-1:]
        raise NoBuild(f"pip cannot {purpose}: {'; '.join(errors)[-600:]}")
    return done.stdout


def default_cache() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache", "apitest", "builds").expanduser()


@dataclass(frozen=True)
class Cache:
    """Each build in it is an environment that holds Paddle and what that needs, and borrows our Torch."""

    folder: Path
    say: Callable[[str], None]

    def python(self, build: Build) -> str:
        """The build's interpreter. It is installed first, if need be."""
        if build.python:
            return build.python
        lender = interpreter(None)[0]
        tag, *lent = _ask(lender, _TAG_AND_PACKAGES)
        home = self.folder.absolute() / tag / build.key
        with files.writing(self.folder):
            home.parent.mkdir(parents=True, exist_ok=True)
            with Path(f"{home}.lock").open("w") as lock:
                fcntl.flock(lock, fcntl.LOCK_EX)
                if not home.exists():
                    self._install(build, home, lender)
                # These folders come after the environment's own, so its Paddle hides ours.
                with files.replacing(_packages(home) / "borrowed.pth") as stream:
                    stream.writelines(f"{folder}\n" for folder in lent)
        python = str(home / "bin" / "python")
        (found,) = _ask(python, _WHERE_IS_PADDLE)
        if not Path(found).resolve().is_relative_to(home.resolve()):
            raise UsageError(f"the Paddle at {found} would run in place of {build.name}: take it out of PYTHONPATH")
        return python

    def _install(self, build: Build, home: Path, lender: str) -> None:
        """An environment takes its name only when it is whole."""
        self.say(f"Installing {build.name} into {home}")
        draft = Path(f"{home}.part")
        try:
            _ask(lender, f"import venv; venv.create({str(draft)!r}, clear=True, symlinks=True)")
            (constraints := draft / "constraints.txt").write_text(_CONSTRAINTS)
            options = ("--no-compile", "--only-binary", ":all:", "--constraint", constraints)
            _pip(f"install {build.name}", "--python", draft / "bin/python", "install", *options, build.requirement)
            if not (_packages(draft) / "paddle").is_dir():
                raise NoBuild(f"{build.name} holds no Paddle")
            draft.rename(home)
        finally:
            shutil.rmtree(draft, ignore_errors=True)


def _packages(home: Path) -> Path:
    return next(home.glob("lib/*/site-packages"))


def _ask(python: str, code: str) -> list[str]:
    # Not from the working folder, which may be Paddle's checkout.
    command = [python, "-c", f"import sys; del sys.path[0]; {code}"]
    try:
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    except (OSError, subprocess.CalledProcessError) as error:
        cause = (getattr(error, "stderr", "") or str(error)).strip().splitlines()[-1]
        raise UsageError(f"{python} does not work: {cause}. If it is in the cache, remove its folder") from None
