"""Takes what a script saved, once none of its processes is left, and puts it in the run's output."""

import contextlib
import os
import stat
from pathlib import Path

import fsspec

from apitest.core.interruptions import Postponed
from apitest.core.units import MIB
from apitest.workloads.errors import Rejected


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
        cause = error.strerror if isinstance(error, OSError) and error.strerror else type(error).__name__
        raise Postponed(f"cannot write the round's output to {folder} ({cause})") from None
