"""A plugin that plants what a GPU and a sanitizer would do, in real executors on the CPU.

The first dimension of `paddle.tan`'s input chooses the fault. A card that is named in the file `broken` fails
every operation of the subject, and the canary. While the file `other_program` exists, one kind of case finds that its
card was filled after its lease was granted.
"""

import os
import sqlite3
import time
from contextlib import closing
from pathlib import Path

import paddle
import torch

_FOLDER = Path(os.environ["FAULTS_FOLDER"])
_ILLEGAL = "CUDA error: an illegal memory access was encountered"
_ABORTED = """terminate called after throwing an instance of 'common::enforce::EnforceNotMet'
  what():  (External) CUDA error(700), an illegal memory access was encountered.
  [Hint: 'cudaErrorIllegalAddress'.] (at /paddle/paddle/phi/core/platform/device/gpu/gpu_info.cc:348)"""
_corrupted = False


def _card_is_broken():
    broken = _FOLDER / "broken"
    return broken.exists() and os.environ.get("XPU_VISIBLE_DEVICES") == broken.read_text()


def _note_the_lease():
    query = "select batches.frugal, leases.alone from batches join leases on batches.lease_id = leases.id"
    with closing(sqlite3.connect(Path(os.environ["APITEST_HOME"], "apitest.db"))) as database:
        last, alone = database.execute(query).fetchone()
    with (_FOLDER / "tries").open("a") as tries:
        print("last try" if last else "early try", "alone" if alone else "shared", sep=", ", file=tries)


def _hold_the_host():
    held = torch.ones(2**28, dtype=torch.uint8)
    while not (_FOLDER / "let-go").exists():
        time.sleep(0.02)
    del held


def _plant(module, name, first):
    real = getattr(module, name)

    def faulty(x, *more):
        global _corrupted
        kind = x.shape[0] - first
        if _card_is_broken() or kind == 1 or (kind == 3 and _corrupted):
            raise RuntimeError(_ILLEGAL)
        _corrupted |= kind == 2
        if kind in (4, 5):
            # The stand-in sanitizer prints this for us: at once, or only when the process ends.
            os.write(int(os.environ["SANITIZER_PIPE"]), b"now" if kind == 4 else b"end")
        if kind == 6:
            print({name: value for name, value in os.environ.items() if "VISIBLE" in name or "CACHING" in name})
        if kind == 7:
            time.sleep(600)
        if kind == 8 and (_FOLDER / "other_program").exists():
            (_FOLDER / "other_program").replace(_FOLDER / "table")
        if kind == 8 and "98300MiB" in (_FOLDER / "table").read_text():
            raise MemoryError("CUDA out of memory")
        if kind == 11 or (kind == 13 and not (_FOLDER / "tries").exists()):
            _note_the_lease()
            raise MemoryError((_FOLDER / "refusal").read_text())
        if kind == 14:
            print(_ABORTED, flush=True)
            os.abort()
        if kind == 12:
            _hold_the_host()
        for _ in range({9: 4, 10: 1000}.get(kind, 0)):
            print("chatter " * 100_000, flush=True)
            time.sleep(0.01)
        if kind == 9:
            os.write(int(os.environ["SANITIZER_PIPE"]), b"now")
            time.sleep(0.3)
            print("chatter " * 100_000, flush=True)
            time.sleep(0.3)
        return real(x, *more)

    setattr(module, name, faulty)


_plant(paddle, "tan", first=200)
_plant(torch, "tan", first=300)
_plant(torch, "mm", first=0)
