"""Runs whose verdicts are stored without an executor, and the command called in the test's own process."""

import signal
import sys
from types import SimpleNamespace

import sqlalchemy as sa

from apitest import cli
from apitest.cases.sources import to_case
from apitest.core.findings import Finding, FindingKind
from apitest.core.options import Options
from apitest.core.verdicts import Outcome, Verdict
from apitest.runs import producer
from apitest.runs.schedule import Schedule
from apitest.store import runs, schema, verdicts

BUILD = "paddle=3.3.1@0123456789abcdef torch=2.13.0"
PASS = Outcome(Verdict.PASS, "judge")
WRONG = Outcome.of(Verdict.MISMATCH, Finding(FindingKind.VALUES, "output 0", error=0.5, allowance=1e-6))
RAISED = Outcome(Verdict.ERROR, "subject.forward", "ValueError: no")
CRASH = Outcome.of(Verdict.CRASH, Finding(FindingKind.SIGNAL, side="subject", text="SIGSEGV"), "subject.forward")
NO_KERNEL = Outcome(Verdict.UNSUPPORTED, "subject.forward", "the kernel is not registered")


def line(name, size=1):
    return f'paddle.{name}(Tensor([{size}],"float32"), )'


def store(database, name, outcomes, cases=None, series=None, build=BUILD, at=1.0, **options):
    """`outcomes` are by line; a line with None has no verdict yet. Ready `cases` spare the parsing."""
    settings = Options(**options)
    cases = cases or producer.items(map(to_case, outcomes), settings)
    run = producer.produce(database, settings, Schedule(name, series=series), f"local:{name}", cases, build=build)
    device = {"host": "test", "kind": "cpu", "number": 0, "name": "", "total": 0, "free": 0, "sampled_at": 0}
    lease = {"pool": "", "heavy": False, "alone": False, "whole": False, "largest_device": 0, "expires_at": 0}
    with database.write() as conn:
        conn.execute(sa.insert(schema.devices).values(id="cpu.test", **device))
        conn.execute(sa.insert(schema.leases).values(run_id=run.id, device_id="cpu.test", token=-1, **lease))
        rows = runs.unfinished_cases(conn, run.id, [*range(len(outcomes))]) if outcomes else []
        if judged := [(row, outcomes[row.line]) for row in rows if outcomes[row.line]]:
            verdicts.write(conn, SimpleNamespace(run=run, device_id="cpu.test", token=-1), judged, at)
        conn.execute(sa.delete(schema.devices).where(schema.devices.c.id == "cpu.test"))
        runs.update(conn, run.id, state=runs.State.DONE)
    return run


class Desk:
    """Like a site, for commands that run no case: a new process would cost more than they do."""

    def __init__(self, site, monkeypatch, capsys):
        self.folder, self.database = site.folder, site.database()
        self._monkeypatch, self._capsys = monkeypatch, capsys
        monkeypatch.chdir(site.folder)
        monkeypatch.delenv("APITEST_DATABASE_URL", raising=False)
        for name, value in site.env.items():
            if name.startswith("APITEST_"):
                monkeypatch.setenv(name, value)

    def store(self, name, outcomes, **options):
        return store(self.database, name, outcomes, **options)

    def write(self, name, text):
        (self.folder / name).write_bytes(text.encode() if isinstance(text, str) else text)
        return name

    def read(self, name):
        return (self.folder / name).read_text()

    def __call__(self, *arguments, code=0):
        self._monkeypatch.setattr(sys, "argv", ["apitest", *map(str, arguments)])
        handlers = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)}
        try:
            cli.main()
        except SystemExit as end:
            done = self._capsys.readouterr()
            assert end.code == code, f"exit {end.code}\n{done.out}\n{done.err}"
            return done
        finally:
            for number, handler in handlers.items():
                signal.signal(number, handler)
