"""Memory, cache and waiting time with 10 and with 100 shards: `python benchmarks/workload_shards.py`."""

import contextlib
import subprocess
import tempfile
import time

import numpy as np
import psutil
import zstandard
from workload_kit import Apitest, FlakyServer

from apitest.workloads.cache import locked

MIB = 2**20
SHARD, BOUND, DOWNLOAD_SECONDS, COMPUTE_SECONDS = 8 * MIB, 16 * MIB, 0.3, 0.6
# The pause stands for a GPU's work, during which the host is free.
SCRIPT = """
import time, zlib
from apitest.workloads.script import current_job
job = current_job()
for index, shard in enumerate(job.shards):
    job.report(index, checksum=zlib.crc32(shard))
    time.sleep(job.parameters["seconds"])
"""


def measure(apitest, server, count):
    shards = [server.add(f"{number}.zst", server.files["data"]) for number in range(count)]
    (apitest.folder / "read.py").write_text(SCRIPT)
    settings = {"script": "read.py", "task": "inference", "shards": shards, "cache": f"{BOUND}B", "memory": "256MiB"}
    spec = apitest.spec(settings | {"parameters": {"seconds": COMPUTE_SECONDS}})
    command = apitest.start("workload", spec, "--name", count, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    cache, cached, service = apitest.home / "workloads/cache", 0, 0
    while command.poll() is None:
        with locked(cache):
            cached = max(cached, sum(path.stat().st_size for path in cache.iterdir()))
        with contextlib.suppress(psutil.Error):
            top = psutil.Process(command.pid)
            service = max(service, sum(each.memory_info().rss for each in (top, *top.children(recursive=True))))
        time.sleep(0.05)
    (result,) = apitest.results(count)
    details = result["details"]
    print(
        f"{count} shards: {result['verdict']}; script {details['peak_memory'] / MIB:.0f} MiB, all processes "
        f"{service / MIB:.0f} MiB; cache {cached / MIB:.1f} of {BOUND // MIB} MiB; waited "
        f"{details['waited_seconds'] / details['script_seconds']:.1%} of {details['script_seconds']:.1f} s"
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, FlakyServer() as running:
        running.add("data", zstandard.compress(np.random.default_rng(0).integers(0, 16, SHARD, "uint8").tobytes()))
        running.delay = DOWNLOAD_SECONDS
        for shard_count in (10, 100):
            measure(Apitest(folder), running, shard_count)
