"""The folder of one attempt at a round. It is locked while in use, so that an abandoned one can be told."""

import contextlib
import os
import subprocess
import tempfile
from pathlib import Path

from apitest.core.files import try_lock
from apitest.workloads.cache import locked


def remove(folder: Path) -> bool:
    """Whether the folder is gone. A script may have nested it deeper than Python can walk, or locked it."""
    for command in (["chmod", "-R", "u+rwX"], ["rm", "-rf", "--one-file-system"]):
        subprocess.run([*command, "--", folder], stderr=subprocess.DEVNULL, check=False)
    return not os.path.lexists(folder)


class Scratch:
    def __init__(self, parent: Path) -> None:
        with locked(parent):
            for other in parent.iterdir():
                with contextlib.suppress(FileNotFoundError):
                    descriptor = os.open(other, os.O_RDONLY)
                    if try_lock(descriptor):
                        remove(other)
                    os.close(descriptor)
            self.path = Path(tempfile.mkdtemp(dir=parent))
            self.lock = os.open(self.path, os.O_RDONLY)
            try_lock(self.lock)

    def close(self) -> bool:
        """Whether the folder is gone."""
        with locked(self.path.parent):
            os.close(self.lock)
            return remove(self.path)
