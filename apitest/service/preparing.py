"""Makes an environment for executors: a user's Paddle, seen where it is, with Torch beside it.

The GPU wheels of both pin NVIDIA's libraries, and to different versions, so pip cannot install them together. Here
Torch gets only the libraries that Paddle's environment lacks, and uses Paddle's for the rest.
"""

import json
import os
import shutil
import subprocess
import sys
from collections.abc import Iterable, Iterator
from importlib import metadata
from pathlib import Path

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from apitest.core.errors import UsageError

# From each CUDA version on: the newest Torch that asks for no newer libraries than Paddle's wheels pin.
_TORCH = (((0,), ">=2.6"), ((11,), "==2.6.0"), ((12, 8), "==2.8.0"), ((13,), "==2.11.0"))
# Paddle imports setuptools without asking for it.
_FOR_EXECUTORS = ("fsspec", "mpmath", "numpy", "safetensors", "setuptools")
# Only `torch.compile` needs it.
_LEFT_OUT = {"triton"}
_FACTS = """
import json, platform, sys
print(json.dumps([platform.python_version(), [each for each in sys.path if each.endswith("-packages")]]))
"""


def command_for(python: str, cuda: tuple[int, ...]) -> str:
    """What a user types to get such an environment."""
    return f"apitest prepare FOLDER --python {python}" + " --index-url URL" * _needs_index(cuda)


def _needs_index(cuda: tuple[int, ...]) -> bool:
    """The default index has no Torch for CUDA 11."""
    return cuda[:1] == (11,)


def prepare(folder: Path, python: str, cuda: tuple[int, ...], torch: str | None, index_url: str | None) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise UsageError(f"{folder} exists already: name a new folder, or remove that one")
    if _needs_index(cuda) and not index_url:
        raise UsageError("this Paddle is built for CUDA 11, so give --index-url: PyTorch's index for CUDA 11.8")
    default = [versions for least, versions in _TORCH if (cuda or (0,)) >= least][-1]
    try:
        wanted = Requirement(f"torch=={torch}" if torch else f"torch{default}")
    except InvalidRequirement:
        raise UsageError(f"--torch {torch} is no version: write one such as 2.6.0") from None
    try:
        _run(python, "-m", "venv", "--without-pip", str(folder.absolute()))
        _Environment(folder, python).fill(wanted, index_url)
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise


class _Environment:
    def __init__(self, folder: Path, python: str) -> None:
        self._folder = folder.absolute()
        (self._own,) = self._folder.glob("lib/python*/site-packages")
        version, self._theirs = json.loads(_run(python, "-c", _FACTS, capture=True))
        self._markers = {"python_full_version": version, "python_version": version.rpartition(".")[0]}

    def fill(self, torch: Requirement, index_url: str | None) -> None:
        self._install([torch], *["--index-url", index_url] if index_url else [])
        needs, seen = [*self._needs_of(torch), *map(Requirement, _FOR_EXECUTORS)], set[Requirement]()
        while needs := [each for each in dict.fromkeys(needs) if each not in seen and each.name not in _LEFT_OUT]:
            seen.update(needs)
            self._install([each for each in needs if self._lacks(each)])
            needs = [further for each in needs for further in self._needs_of(each)]
        self._link_libraries()
        lines = (f"import site; site.addsitedir({each!r})\n" for each in self._theirs)
        (self._own / "paddle-under-test.pth").write_text("".join(lines), encoding="utf-8")

    def _link_libraries(self) -> None:
        """Torch looks for them beside itself."""
        for package in metadata.distributions(path=self._theirs):
            for file in package.files or () if _is_cuda(package.name or "") else ():
                link = self._own / file
                if file.match("lib/lib*.so*") and not link.exists():
                    link.parent.mkdir(parents=True, exist_ok=True)
                    link.symlink_to(str(file.locate()))

    def _found(self, name: str) -> metadata.Distribution | None:
        return next(iter(metadata.distributions(name=name, path=[str(self._own), *self._theirs])), None)

    def _needs_of(self, requirement: Requirement) -> Iterator[Requirement]:
        found = self._found(requirement.name)
        for each in map(Requirement, (found and found.requires) or ()):
            extras = ("", *requirement.extras)
            if not each.marker or any(each.marker.evaluate(self._markers | {"extra": extra}) for extra in extras):
                each.marker = None
                yield each

    def _lacks(self, requirement: Requirement) -> bool:
        if (found := self._found(requirement.name)) is None:
            return True
        if not _is_cuda(requirement.name):
            return not requirement.specifier.contains(found.version, prereleases=True)
        # A library of another major version has another file name, so a process can load both.
        pins = {each.version.partition(".")[0] for each in requirement.specifier if each.operator == "=="}
        return bool(pins - {found.version.partition(".")[0]})

    def _install(self, requirements: Iterable[Requirement], *options: str) -> None:
        if names := [str(each) for each in requirements]:
            pip = (sys.executable, "-m", "pip", "--disable-pip-version-check", "--python", str(self._folder))
            _run(*pip, "install", "--no-deps", *options, *names, what=", ".join(names))


def _is_cuda(package: str) -> bool:
    return canonicalize_name(package).startswith(("nvidia-", "cuda-"))


def _run(*command: str, capture: bool = False, what: str = "") -> str:
    # With PYTHONPATH, a package could seem to be there that a worker does not have.
    env = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    done = subprocess.run(command, env=env, stdout=subprocess.PIPE if capture else sys.__stderr__, text=True)
    if done.returncode:
        cause = f"pip could not install {what}" if what else f"{command[0]} could not make an environment"
        raise UsageError(f"{cause}; its own message stands above")
    return done.stdout
