"""Starts a script, and tells the supervisor how it ended. The argument is the round's folder."""

import errno
import json
import os
import resource
import runpy
import sys
import traceback
from pathlib import Path

from apitest.core.framework_messages import DEVICE_FAULT, OUT_OF_MEMORY
from apitest.workloads.script.channel import Channel
from apitest.workloads.script.job import Job, Shards, started


def _cause(error: BaseException) -> str:
    if isinstance(error, MemoryError) or (isinstance(error, RuntimeError) and OUT_OF_MEMORY.search(str(error))):
        return "memory"
    if isinstance(error, OSError) and error.errno == errno.EFBIG:
        return "disk"
    return "device" if DEVICE_FAULT.search(str(error)) else "exception"


def _run(job: Job, script: Path) -> None:
    if job.device == "cuda":
        import torch

        total = torch.cuda.get_device_properties(0).total_memory
        torch.cuda.set_per_process_memory_fraction(min(1.0, job.memory / total))
    sys.argv = [str(script)]
    sys.path.insert(0, str(script.parent))
    runpy.run_path(str(script), run_name="__main__")


def main(root: Path) -> None:
    order = json.loads((root / "job.json").read_text())
    channel, fields, script = Channel(order["channel"], order["stop"], root), order["job"], root / order["script"]
    job = Job(
        shards=Shards(channel, fields.pop("shard_count")),
        folder=root / "work",
        _channel=channel,
        _model=fields.pop("model"),
        _images=fields.pop("images"),
        **fields,
    )
    started.append(job)
    os.chdir(job.folder)
    for name, most in order["backstops"].items():
        limit = getattr(resource, name)
        soft, hard = (most if old < 0 else min(old, most) for old in resource.getrlimit(limit))
        resource.setrlimit(limit, (soft, hard))
    channel.start()
    cause, message = "exit", ""
    try:
        _run(job, script)
    except SystemExit as error:
        if error.code:
            message = f"status {error.code}" if isinstance(error.code, int) else str(error.code)
        raise
    except BaseException as error:
        frames = traceback.extract_tb(error.__traceback__)
        own = [frame for frame in frames if Path(frame.filename).is_relative_to(script.parent)]
        where = f" at {Path(own[-1].filename).name}:{own[-1].lineno}" if own else ""
        cause, message = _cause(error), f"{type(error).__name__}{where}: {error}"
        traceback.print_exc()
    finally:
        if os.getpid() == channel.owner:
            channel.end(cause, message[:2000])
    if cause != "exit":
        os._exit(1)  # A thread that the script left would keep it alive until its time is up.


if __name__ == "__main__":
    main(Path(sys.argv[1]))
