"""A plugin that can leave a run with a frugal batch. Stored runs hold this file's hash, so never edit it."""

import time
from pathlib import Path

from apitest.catalog.kit import reference

TRIES = Path("tries")


@reference("paddle.neg")
def neg(x):
    """While a file named `tries` exists: runs out of memory twice, and then waits to be interrupted."""
    if TRIES.exists():
        TRIES.write_text(TRIES.read_text() + "x")
        if len(TRIES.read_text()) <= 2:
            raise MemoryError
        time.sleep(600)
    return -x
