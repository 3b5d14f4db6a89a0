"""Real commands in real processes that start at once, and a worker that is played by the test."""

import multiprocessing
import os
import signal
import sys

from apitest import admission, cli
from apitest.core.settings import Settings
from apitest.core.units import GIB
from apitest.devices.model import CPU, Sample
from apitest.runs import attendance
from apitest.scheduling import upkeep
from apitest.store import fleet, leases, producers, runs
from apitest.store.fleet import Worker
from apitest.supervisor.checkpoint import Checkpoint
from tests.support.servers import until
from tests.support.stored import BUILD, PASS, WRONG

_FORKS = multiprocessing.get_context("forkserver")
_MODULES = ("runs.producer", "runs.retest", "runs.gates.gate", "reports.summary", "reports.progress", "cases.selecting")
_MODULES += ("runs.dispatch", "reports.status", "store.postgres_link", "cli.starting", "cli.inspecting", "cli.retest")
_LIBRARIES = ("pytest", "sqlalchemy.dialects.sqlite", "sqlalchemy.dialects.postgresql")
_FORKS.set_forkserver_preload([__name__, *_LIBRARIES, *(f"apitest.{name}" for name in _MODULES)])


def _main(arguments, env, folder, log, stdin):
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(env)
    os.dup2(stdin.fileno(), 0)
    for descriptor in (1, 2):
        os.dup2(os.open(log, os.O_WRONLY | os.O_APPEND), descriptor)
    sys.stdin, sys.argv = open(0), ["apitest", *arguments]  # noqa: SIM115
    signal.signal(signal.SIGINT, signal.default_int_handler)
    attendance.HEARTBEAT_SECONDS = 0.1
    cli.main()


class Command:
    def __init__(self, site, arguments, log):
        self.log = log
        log.touch()
        stdin, self._pipe = _FORKS.Pipe(duplex=False)
        self.process = _FORKS.Process(target=_main, args=([*map(str, arguments)], site.env, site.folder, log, stdin))
        self.process.start()
        stdin.close()

    def send(self, data):
        os.write(self._pipe.fileno(), data if isinstance(data, bytes) else f"{data}\n".encode())

    def signal(self, signum):
        os.kill(self.process.pid, signum)

    def end(self, *codes):
        """Closes its stdin, and gives its exit code, which must be among any that are given."""
        self._pipe.close()
        self.process.join(60)
        code = self.process.exitcode
        assert code in (codes or [code]) and "Traceback" not in self.output, f"exit {code}\n{self.output}"
        return code

    @property
    def output(self):
        return self.log.read_text()


class Office:
    """Its worker finds `paddle.exp` wrong, and all else right."""

    def __init__(self, site):
        self.site, self.database, self.commands = site, site.database(), []
        self.settings = Settings(lease_seconds=3600)
        self._worker = Worker("clerk", "cpu.office", "default", BUILD, 1, 0)

    def start(self, *arguments):
        self.commands.append(Command(self.site, arguments, self.site.folder / f"{len(self.commands)}.log"))
        return self.commands[-1]

    def __call__(self, *arguments, code=0):
        command = self.start(*arguments)
        command.end(code)
        return command.output

    def pipe(self, name, *lines):
        """A producer that has read these lines from its stdin, and waits for more."""
        command = self.start("enqueue", "-", "--name", name)
        for line in lines:
            command.send(line)

        def has_read():
            with self.database.read() as conn:
                found = producers.reading(conn, run.id) if (run := runs.find(conn, name)) else []
            ours = (each for each in found if each.process.endswith(f" {command.process.pid}"))
            return any(each.last_line == (lines[-1] if lines else None) for each in ours)

        until(has_read, what="the producer's start")
        return command

    def work(self, batches=1000):
        """Does as a controller and a worker do. Gives the run's id and the line of each case that it judged."""
        judged = []
        for _ in range(batches):
            with self.database.write() as conn:
                fleet.save_samples(conn, [Sample("cpu.office", "office", CPU, 0, "", 64 * GIB, 64 * GIB)])
                fleet.heartbeat(conn, self._worker, 0)
                granted = admission.admit(conn, self.settings, "cpu.office")
                if not (lease := granted and leases.claim(conn, granted[0], self._worker, 3600)):
                    break
                cases = runs.unfinished_cases(conn, lease.run.id, lease.batch.positions)
            checkpoint = Checkpoint(self.database, lease, cases, 3600, lambda: False)
            for case in cases:
                checkpoint.record(case, WRONG if case.api == "paddle.exp" else PASS)
                judged.append((case.run_id, case.line))
            checkpoint.flush(lambda conn, lease=lease: leases.release(conn, lease.id))
        upkeep.tend(self.database, self.settings)
        return judged

    def close(self):
        for command in self.commands:
            command.process.kill()
            command.end()
        self.database.engine.dispose()
