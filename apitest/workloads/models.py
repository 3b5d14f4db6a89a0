"""Gives a round the model that the round before it left, at the least cost, and checked by its hashes."""

import contextlib
import os
import shutil
import time
from pathlib import Path
from threading import Event

from msgspec import Struct

from apitest.core.interruptions import Postponed
from apitest.workloads import delta
from apitest.workloads.bundles import fetch_file
from apitest.workloads.cache import locked
from apitest.workloads.download import digest
from apitest.workloads.errors import Rejected
from apitest.workloads.journal import Journal
from apitest.workloads.script.channel import WEIGHTS

_ABANDONED_SECONDS = 7 * 24 * 3600
_NO_LIMIT = 2**63


class Version(Struct, frozen=True):
    """A model by the sha256 of each of its files. `folder` is a round's output, or None for the spec's own."""

    files: dict[str, str]
    folder: str | None = None


def hashes(folder: Path, cancel: Event) -> dict[str, str]:
    return {path.name: digest(path, cancel) for path in sorted(folder.iterdir())}


class Held:
    """This machine's copy of a run's model. It only saves downloads: any round may find it old or absent."""

    def __init__(self, parent: Path, lineage: str) -> None:
        self.parent = parent
        self.folder = parent / lineage

    def lend(self, target: Path) -> None:
        with locked(self.parent):
            if self.folder.exists():
                shutil.copytree(self.folder, target, copy_function=os.link, dirs_exist_ok=True)

    def keep(self, source: Path) -> None:
        with locked(self.parent):
            for other in self.parent.iterdir():
                if other == self.folder or time.time() - other.stat().st_mtime > _ABANDONED_SECONDS:
                    shutil.rmtree(other)
            shutil.copytree(source, self.folder, copy_function=os.link)

    def drop(self) -> None:
        with locked(self.parent), contextlib.suppress(FileNotFoundError):
            shutil.rmtree(self.folder)


def update(folder: Path, have: dict[str, str], wanted: Version, journal: Journal, cancel: Event) -> str:
    """Brings `folder` to the output of an earlier round. Says how its weights came: held, delta or full."""
    road = "held"
    spare = folder.with_name("download")
    for name in have.keys() - wanted.files.keys():
        (folder / name).unlink()
    for name, sha256 in wanted.files.items():
        if have.get(name) == sha256:
            continue
        if name == WEIGHTS and name in have:
            try:
                fetch_file(f"{wanted.folder}/{delta.DELTA}", spare, None, _NO_LIMIT, cancel)
                delta.apply(folder / name, spare, sha256, cancel)
            except (delta.DeltaMismatch, Postponed) as error:
                journal.log(f"apitest: the delta is not used ({error}); the full model is fetched")
            else:
                road = "delta"
                continue
        try:
            fetch_file(f"{wanted.folder}/{name}", spare, sha256, _NO_LIMIT, cancel)
        except (Rejected, Postponed) as error:
            advice = "it must be as the last round left it, and within every worker's reach"
            raise Postponed(f"{wanted.folder}/{name} cannot be used ({error}): {advice}") from None
        spare.replace(folder / name)
        road = "full" if name == WEIGHTS else road
    return road
