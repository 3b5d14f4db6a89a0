"""One slot's executor, kept from batch to batch and replaced when it is dead, spent or wrong for the run."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass

from apitest.devices.model import CPU, kind_of, uuid_of
from apitest.isolation import watch
from apitest.isolation.process import ExecutorProcess
from apitest.isolation.protocol import Job, Launch
from apitest.isolation.watch import Death, Listener
from apitest.settings import GIB
from apitest.store.fleet import Worker
from apitest.store.leases import Lease
from apitest.store.runs import StoredCase
from apitest.verdicts import Role

# How many of the cases before an unexplained death are replayed.
_REMEMBERED = 200
# An executor that has grown by this much while idle is leaking, and is replaced.
_LEAK = {CPU: GIB // 2, "gpu": 4 * GIB}


@dataclass(frozen=True)
class Station:
    """Where a supervisor works: for which worker, and with which fork server and interpreter."""

    worker: Worker
    fork_server: str
    python: str


def launch_for(lease: Lease) -> Launch:
    options = lease.run.options
    gpus = sorted((name for name in lease.promised if kind_of(name) != CPU), key=lambda name: name != lease.device_id)
    env = options.env | {"CUDA_VISIBLE_DEVICES": ",".join(map(uuid_of, gpus))}
    return Launch(kind_of(lease.device_id), env, options.sanitizer, options.plugins, sorted(options.frameworks))


class Slot:
    def __init__(self, station: Station, start_seconds: float) -> None:
        self._station = station
        self._start_seconds = start_seconds
        self._process: ExecutorProcess | None = None
        self._run_id: int | None = None
        # The latest cases of this run that the executor has finished.
        self.history: deque[StoredCase] = deque(maxlen=_REMEMBERED)
        self.starts = 0

    def run(
        self, lease: Lease, cases: Sequence[StoredCase], listener: Listener, seconds: float, only: Role | None = None
    ) -> Death | None:
        launch, options = launch_for(lease), lease.run.options
        if self._process and not (self._process.usable and self._process.alive and self._process.launch == launch):
            self.close()
        if self._run_id != lease.run.id:
            self._run_id = lease.run.id
            self.history.clear()
        if self._process is None:
            self.history.clear()
            self.starts += 1
            self._process = ExecutorProcess(self._station.fork_server, launch, self._start_seconds)
        job = Job(options.to_json(), [[case.id, case.line] for case in cases], lease.memory, seconds, only)
        return watch.run(self._process, job, options.timeout, listener)

    def tidy(self) -> None:
        """Ends an executor that should not outlive its lease."""
        process = self._process
        if process and (not process.usable or process.growth() > _LEAK[process.launch.device]):
            self.close()

    def close(self) -> None:
        process, self._process = self._process, None
        if process:
            process.close()
