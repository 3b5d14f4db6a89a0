"""Takes what a script saved, once none of its processes is left, and puts it in the run's output."""

import contextlib
import os
import re
import secrets
import stat
from collections.abc import Collection
from pathlib import Path

import fsspec

from apitest.core.errors import UsageError
from apitest.core.interruptions import Postponed
from apitest.core.units import MIB
from apitest.workloads.errors import Rejected

# Folders of the first release have no lineage in their names.
_FOLDER = re.compile(r"round-\d+-(?:([0-9a-f]{12})-)?[0-9a-f]{8}")


def size_limit(model: Path, memory: int) -> int:
    """Leaves room for float16 weights saved as float32, and for tied weights saved twice."""
    return 3 * model.stat().st_size + 16 * MIB if model.exists() else memory


def take(saved: Path, target: Path, limit: int) -> bool:
    """Moves a result out of the script's folder, and says whether there was one."""
    saved.parent.chmod(0o700)
    if not os.path.lexists(saved):
        return False
    info = saved.lstat()
    if not stat.S_ISREG(info.st_mode) or info.st_nlink != 1:
        raise Rejected(f"{saved.name} must be one regular file, and neither a symbolic nor a hard link")
    if info.st_size > limit:
        raise Rejected(f"{saved.name} has {info.st_size:,} bytes, over this model's limit of {limit:,}")
    saved.replace(target)
    target.chmod(0o644)
    return True


def new_folder(output: str, number: int, lineage: str) -> str:
    """Its name says whose it is, since runs may share an output, and an attempt may never get to store a verdict."""
    return f"{output.rstrip('/')}/round-{number}-{lineage[:12]}-{secrets.token_hex(4)}"


def withdraw(output: str, names: Collection[str], lineages: Collection[str], own: bool) -> set[str]:
    """Removes a run's folders from `output`, and gives their names. If it is the run's `own`, it goes once empty."""
    tags = {lineage[:12] for lineage in lineages}
    removed: set[str] = set()
    try:
        storage, parent = fsspec.url_to_fs(output)
        if not storage.isdir(parent):
            return removed
        for path in storage.ls(parent, detail=False):
            name = path.rstrip("/").rpartition("/")[2]
            if (match := _FOLDER.fullmatch(name)) and (name in names or match[1] in tags):
                storage.rm(path, recursive=True)
                removed.add(name)
    except Exception as error:  # Each kind of storage has errors of its own.
        raise UsageError(f"cannot remove the output in {output} ({_cause(error)})") from None
    if own:
        with contextlib.suppress(OSError):
            Path(output).rmdir()
    return removed


def _cause(error: Exception) -> str:
    return error.strerror if isinstance(error, OSError) and error.strerror else type(error).__name__


def publish(files: list[Path], folder: str) -> None:
    """The folder is this attempt's alone, and counts only once a stored verdict names it."""
    try:
        storage, path = fsspec.url_to_fs(folder)
        storage.makedirs(path, exist_ok=True)
        for file in files:
            storage.put_file(str(file), f"{path}/{file.name}")
            if "://" not in folder:
                with Path(path, file.name).open("rb") as copy:
                    os.fsync(copy.fileno())
    except Exception as error:  # Each kind of storage has errors of its own.
        with contextlib.suppress(Exception):
            storage.rm(path, recursive=True)
        raise Postponed(f"cannot write the round's output to {folder} ({_cause(error)})") from None
