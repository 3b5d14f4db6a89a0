"""Brings a spec's model, in whatever form it comes, to one form: `model.safetensors` and its settings files."""

import re
import shutil
from collections.abc import Callable
from pathlib import Path, PurePosixPath
from threading import Event

import fsspec

from apitest.core.interruptions import Postponed
from apitest.core.units import MIB
from apitest.workloads import download
from apitest.workloads.errors import Rejected
from apitest.workloads.script.channel import WEIGHTS
from apitest.workloads.spec import public
from apitest.workloads.unpack import decoded, extract
from apitest.workloads.weights import is_safetensors, merge

MAX_SETTINGS = 64 * MIB
# In the order of preference. Whatever else a bundle holds is left behind, code above all.
_WEIGHT_SUFFIXES = (".safetensors", ".bin", ".pt", ".pth", ".pdparams")
_SETTINGS_SUFFIXES = (".json", ".txt", ".model", ".jinja", ".tiktoken")
_USUAL = (WEIGHTS, "pytorch_model.bin")
_PART = re.compile(r"-\d+-of-(\d+)\.")
_PICKLED = (b"PK", b"\x80")


def fetch_file(location: str, path: Path, sha256: str | None, limit: int, cancel: Event) -> None:
    def allow(size: int) -> None:
        if size > limit:
            raise Rejected(f"it is larger than the limit of {limit:,} bytes")

    with path.open("w+b") as file:
        download.fetch(location, file, cancel, allow)
        download.verify(file, sha256, cancel)


class Bundle:
    def __init__(self, folder: Path, staging: Path, limit: int, cancel: Event) -> None:
        self.folder = folder
        self.staging = staging
        self.limit = limit
        self.cancel = cancel

    def fetch(self, location: str, sha256: str | None, convert: Callable[[list[Path]], None]) -> None:
        """Fills the folder. Pickles are left to `convert`, since they are never opened outside the sandbox."""
        self.staging.mkdir()
        parts = self._parts(location, sha256)
        if not all(map(is_safetensors, parts)):
            for part in parts:
                with part.open("rb") as file:
                    if not file.read(2).startswith(_PICKLED):
                        raise Rejected("it is not whole safetensors, tensor-only weights or an archive of them")
            convert(parts)
        elif len(parts) > 1:
            merge(parts, self.folder / WEIGHTS)
        elif parts:
            parts[0].replace(self.folder / WEIGHTS)
        shutil.rmtree(self.staging)

    def _parts(self, location: str, sha256: str | None) -> list[Path]:
        if (names := _listing(location)) is not None:
            return self._gather(location, names, sha256)
        file, unpacked = self._plain(location, "model", sha256), self.staging / "unpacked"
        unpacked.mkdir()
        if is_safetensors(file) or not extract(file, unpacked, self.limit, self.cancel):
            return [file]
        file.unlink()
        # Archives are mostly made of the folder, rather than of its files; macOS adds a folder of its own.
        while len(inner := [path for path in unpacked.iterdir() if not _is_litter(path.name)]) == 1:
            if not inner[0].is_dir():
                break
            unpacked = inner[0]
        return self._gather(str(unpacked), [path.name for path in inner if path.is_file()], None)

    def _gather(self, location: str, names: list[str], sha256: str | None) -> list[Path]:
        names = [name for name in names if not _is_litter(name)]
        weights = _choose(names)
        if not weights and "config.json" not in names:
            raise Rejected(f"it holds no config.json and no weights ({', '.join(_WEIGHT_SUFFIXES)})")
        if sha256 and len(weights) != 1:
            raise Rejected("a folder's sha256 is that of its one file of weights, which this folder lacks")
        for name in names:
            if name.endswith(_SETTINGS_SUFFIXES) and not name.endswith(".index.json"):
                fetch_file(f"{location}/{name}", self.folder / name, None, MAX_SETTINGS, self.cancel)
        return [self._plain(f"{location}/{name}", f"part-{at}", sha256) for at, name in enumerate(weights)]

    def _plain(self, location: str, name: str, sha256: str | None) -> Path:
        packed, plain = self.staging / "download", self.staging / name
        fetch_file(location, packed, sha256, self.limit, self.cancel)
        with packed.open("rb") as source, plain.open("wb") as file:
            file.writelines(decoded(source, self.limit, self.cancel))
        packed.unlink()
        return plain


def _is_litter(name: str) -> bool:
    return name.startswith((".", "__MACOSX"))


def _listing(location: str) -> list[str] | None:
    """The names of the files in a folder, or None if it is no folder."""
    if download.is_http(location):
        return None
    try:
        storage, path = fsspec.url_to_fs(location)
        if not storage.isdir(path):
            return None
        found = [entry["name"] for entry in storage.ls(path, detail=True)]
        return sorted(PurePosixPath(name).name for name in found if storage.isfile(name))
    except Exception as error:  # Each kind of storage has errors of its own.
        raise Postponed(f"cannot read {public(location)} ({type(error).__name__})") from None


def _choose(names: list[str]) -> list[str]:
    for suffix in _WEIGHT_SUFFIXES:
        found = [name for name in names if name.removesuffix(".zst").endswith(suffix)]
        if usual := [name for name in found if name.removesuffix(".zst") in _USUAL]:
            return usual[:1]
        if parts := {name: int(match[1]) for name in found if (match := _PART.search(name))}:
            if set(parts.values()) != {len(parts)}:
                raise Rejected(f"its weights are in {max(parts.values())} parts, and it holds {len(parts)}")
            return list(parts)
        if len(found) > 1:
            raise Rejected(f"it holds several models ({', '.join(found[:5])}): name the file itself")
        if found:
            return found
    return []
