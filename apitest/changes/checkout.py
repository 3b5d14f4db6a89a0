"""Paddle's checkout, and the paths in it that the user says have changed."""

import os
import re
import subprocess
import sys
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path

from apitest.core import files
from apitest.core.errors import UsageError
from apitest.core.units import MIB, amount

_MOST_LISTED = 16 * MIB
_MARKS = ("paddle/phi", "python/paddle")


class Checkout:
    """Files go by their path from the root, as Git prints it."""

    def __init__(self, root: Path) -> None:
        self.root = root
        # Where a file was deleted: its last content.
        self.deleted: dict[str, bytes] = {}

    def read(self, path: str) -> bytes:
        try:
            with open(f"{self.root}/{path}", "rb", buffering=0) as file:  # noqa: PTH123
                return file.readall()
        except (FileNotFoundError, IsADirectoryError, NotADirectoryError):
            return self.deleted.get(path, b"")
        except OSError as error:
            raise UsageError(f"{self.root / path}: cannot be read: {error.strerror}") from None

    @cached_property
    def native_files(self) -> list[str]:
        return list(dict.fromkeys([*self.files_in("paddle"), *self.deleted]))

    def files_in(self, folder: str) -> list[str]:
        """Without those that Git ignores: a build generates code that calls every operator."""
        if listed := self._git("ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", folder):
            return os.fsdecode(listed).split("\0")[:-1]
        start = len(str(self.root)) + 1
        return [f"{place}/{name}"[start:] for place, _, names in os.walk(self.root / folder) for name in names]

    def earlier(self, path: str) -> list[bytes]:
        """The file before the changes that are not committed, and before the last commit."""
        return [text for commit in ("HEAD", "HEAD^") if (text := self._git("cat-file", "blob", f"{commit}:./{path}"))]

    def recall(self, path: str) -> bool:
        """Looks for a file that is no longer there in the index, and in the history of every branch."""
        for commit in self._last_holders(path):
            if self._git("rev-parse", "--quiet", "--verify", f"{commit}:./{path}"):
                self.deleted[path] = self._git("cat-file", "blob", f"{commit}:./{path}") or b""
                return True
        return False

    def _last_holders(self, path: str) -> Iterator[str]:
        yield from ("", "HEAD", "HEAD^")
        if last := (self._git("rev-list", "-1", "--all", "--full-history", "--", path) or b"").decode().strip():
            yield from (last, f"{last}^", f"{last}^2")

    def _git(self, *arguments: str) -> bytes | None:
        if not (self.root / ".git").exists():
            return None
        try:
            done = subprocess.run(["git", "--literal-pathspecs", *arguments], cwd=self.root, capture_output=True)
        except FileNotFoundError:
            raise UsageError("--changed needs git, which is not installed here") from None
        if refusal := re.search(rb"fatal: (.*(dubious ownership|not a git repository).*)", done.stderr):
            raise UsageError(f"--changed: git cannot read {self.root}: {os.fsdecode(refusal[1])}")
        return None if done.returncode else done.stdout


def changed_files(given: Sequence[str]) -> tuple[Checkout, list[str]]:
    """A relative path counts from the current folder, or else from the checkout's root. A folder is all its files."""
    names = [name for each in dict.fromkeys(given) for name in (_listed() if each == "-" else [each])]
    if not all(name.strip() for name in names):
        raise UsageError("--changed is empty: give the path of a changed file, or - for a list on stdin")
    here = Path.cwd()
    root = _root(here) or _root(Path(os.path.realpath(names[0])))
    if root is None:
        raise UsageError(
            f"--changed {names[0][:200]}: neither this path nor the current folder is in a checkout of Paddle, "
            f"which has {_MARKS[0]}/: run the command there"
        )
    checkout = Checkout(root)
    return checkout, sorted({path for name in dict.fromkeys(names) for path in _found(checkout, here, name)})


def _root(place: Path) -> Path | None:
    """A build's folder within the checkout has the same marks, and no `.git`."""
    folders = (place, *place.parents)
    marked = [each for each in folders if any(os.path.isdir(each / mark) for mark in _MARKS)]  # noqa: PTH112
    return max(marked, key=lambda each: (each / ".git").exists(), default=None)


def _found(checkout: Checkout, here: Path, name: str) -> list[str]:
    places = [Path(os.path.normpath(start / name)) for start in (here, checkout.root)]
    places = [Path(os.path.realpath(place.parent), place.name) for place in places]
    paths = [str(place.relative_to(checkout.root)) for place in places if place.is_relative_to(checkout.root)]
    # Git prints paths from the root wherever it runs, so where both readings exist, both count.
    there = [path for path in dict.fromkeys(paths) if os.path.lexists(checkout.root / path)]
    found = [each for path in there for each in ((checkout.root / path).is_dir() and checkout.files_in(path)) or [path]]
    if found := found or [path for path in dict.fromkeys(paths) if checkout.recall(path)]:
        return [os.path.normpath(path) for path in found]
    is_diff = re.match(r"diff --git |[ACDMRTU?]\d*\s|\s*\S+ +\| ", name)
    raise UsageError(
        f"--changed {name[:200]}: it is neither in the checkout {checkout.root} nor deleted from it"
        + ("; give only paths, as `git diff --name-only` prints them" if is_diff else "")
    )


def _listed() -> Iterable[str]:
    with files.reading("--changed -"):
        if len(data := sys.stdin.buffer.read(_MOST_LISTED + 1)) > _MOST_LISTED:
            raise UsageError(f"--changed -: the list is larger than the limit of {amount(_MOST_LISTED)}")
        lines = re.split(r"[\r\n\0]", data.decode())
    if not (names := [_unquoted(name) for name in map(files.trimmed, lines) if name]):
        # A command before ours in the pipe may have failed, and that must not pass for a harmless change.
        raise UsageError("--changed -: stdin lists no path; see whether the command that writes the list works")
    return names


def _unquoted(name: str) -> str:
    """Git writes an unusual name as C does."""
    if quoted := re.fullmatch(r'"((?:[^\\]|\\["\\abfnrtv]|\\[0-3][0-7]{2})+)"', name):
        return os.fsdecode(quoted[1].encode().decode("unicode_escape").encode("latin-1"))
    return name[1:-1] if re.fullmatch(r"'.+'", name) else name
