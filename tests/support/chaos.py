"""Runs the service under seeded, random faults, and holds it to the verdicts of an undisturbed run."""

import random
import signal
import time
from collections import Counter
from contextlib import suppress

import psutil
import sqlalchemy as sa
from celery import Celery

from apitest.runs.state import RunState
from apitest.scheduling import pools
from apitest.store import schema
from apitest.store.database import Unavailable
from tests.support.plugins.fault_kinds import Fault, sound_lines
from tests.support.servers import until

LEASE_SECONDS = 4
RESUME_SECONDS = 30
TARGETS = ("executor", "prefork child", "fork server", "worker", "controller")
FAULTS = (
    *(f"{act} {target}" for act in ("kill", "freeze") for target in TARGETS),
    "terminate worker",
    "flush redis",
    "restart redis",
    "restart postgres",
    "deliver twice",
)


def mixed_lines(slow):
    """Mostly cases that take a moment without using a core, so that faults meet work in progress."""
    odd = [
        fault.line(variant) for fault in (Fault.WRONG, Fault.SEGFAULT, Fault.REFERENCE_SEGFAULT) for variant in (1, 2)
    ]
    lines = [
        *(Fault.SLOW.line(variant) for variant in range(1, slow + 1)),
        *sound_lines(slow // 4),
        *odd,
        "paddle.abs(",
    ]
    random.Random(0).shuffle(lines)
    return lines


def essence(results):
    return {line: (result["verdict"], result["stage"], result["flaky"]) for line, result in results.items()}


class Chaos:
    def __init__(self, site, postgres, redis, seed, lines):
        self.site, self.postgres, self.redis = site, postgres, redis
        self.random = random.Random(seed)
        self.lines = lines
        self.source = site.write(lines)
        self.dealt = Counter()
        self.slowest_resume = 0.0
        self.runs = 0
        site.env["APITEST_LEASE_SECONDS"] = str(LEASE_SECONDS)
        self.database = site.database()
        self.parts = {role: [self.start(role) for _ in range(2)] for role in ("worker", "controller")}

    def start(self, role):
        return self.site.start(role, *(("--devices", "cpu", "--slots", "2") if role == "worker" else ()))

    def rage(self, count, expected):
        """Deals `count` faults, every kind in turn, over as many runs as that takes."""
        deck = []
        while self.dealt.total() < count:
            self.runs += 1
            self.enqueue()
            while self.dealt.total() < count and not self.state().ended:
                deck = deck or self.random.sample(FAULTS, len(FAULTS))
                time.sleep(self.random.uniform(0, 0.5))
                fault = deck.pop()
                if self.deal(fault):
                    self.dealt[fault] += 1
                    self.await_progress(fault)
                    if self.dealt.total() % 50 == 0:
                        print(f"{self.dealt.total()} faults dealt", flush=True)
            until(lambda: self.state().ended, 180, f"the end of the run\n{self.site.logs()}")
            if not self.state().complete:
                # Only a case that was killed three times may be left, and a resume takes it.
                assert all("killed from outside" in cause for cause in self.state().parked)
                self.enqueue("--wait")
            assert essence(self.site.results(self.name)) == expected
            assert self.state().tally.finished == len(expected)

    @property
    def name(self):
        return f"chaos-{self.runs}"

    def enqueue(self, *options):
        done = self.site("enqueue", self.source, "--name", self.name, "--plugin", "faults", *options)
        assert done.returncode in (0, 1), done.stderr

    def read(self, question):
        def attempt():
            with suppress(Unavailable), self.database.read() as conn:
                return [question(conn)]

        return until(attempt)[0]

    def state(self):
        self.revive()
        return self.read(lambda conn: RunState.read(conn, self.name))

    def revive(self):
        """A part that finds a server down as it starts exits with 2, and a process manager would start it again."""
        for role, parts in self.parts.items():
            for place, part in enumerate(parts):
                assert part.poll() in (None, 2), f"a {role} died\n{part.log.read_text()}"
                if part.returncode:
                    parts[place] = self.start(role)

    def await_progress(self, fault):
        began, before = time.monotonic(), self.state().tally.finished

        def moved():
            return (state := self.state()).ended or state.tally.finished > before

        try:
            until(moved, RESUME_SECONDS, f"progress after {fault}")
        except AssertionError as error:
            raise AssertionError(f"{error}\n{self.site.status(self.name)}\n{self.site.logs()}") from None
        self.slowest_resume = max(self.slowest_resume, time.monotonic() - began)

    def deal(self, fault):
        """False if there was nothing to aim at."""
        act, _, target = fault.partition(" ")
        if target in TARGETS:
            with suppress(psutil.NoSuchProcess):
                return self.strike(act, target)
            return False
        if fault == "flush redis":
            self.redis.client.flushall()
        elif fault == "deliver twice":
            return self.deliver_twice()
        else:
            server = self.redis if target == "redis" else self.postgres
            server.stop()
            time.sleep(self.pause())
            server.start()
        return True

    def pause(self):
        """Now and then, longer than a lease."""
        return self.random.uniform(0, 1) if self.random.random() < 0.7 else LEASE_SECONDS + 2

    def strike(self, act, target):
        victims = sorted(self.find(target), key=lambda process: process.pid)
        if not victims:
            return False
        victim = self.random.choice(victims)
        if act == "freeze":
            frozen = [victim, *victim.children(recursive=True)] if self.random.random() < 0.5 else [victim]
            signal_all(frozen, signal.SIGSTOP)
            time.sleep(self.pause())
            signal_all(frozen, signal.SIGCONT)
            return True
        victim.send_signal(signal.SIGKILL if act == "kill" else signal.SIGTERM)
        for place, part in enumerate(self.parts.get(target, [])):
            if part.pid == victim.pid:
                part.wait(60)
                self.parts[target][place] = self.start(target)
        return True

    def find(self, target):
        if target in self.parts:
            return [psutil.Process(part.pid) for part in self.parts[target]]
        children = [child for worker in self.find("worker") for child in worker.children()]
        role = "celery" if target == "prefork child" else "forkserver"
        parents = [child for child in children if child.status() != psutil.STATUS_ZOMBIE and role in child.cmdline()]
        return parents if target == "fork server" else [child for parent in parents for child in parent.children()]

    def deliver_twice(self):
        held = self.read(lambda conn: conn.execute(sa.select(schema.leases)).all())
        with Celery(broker=self.redis.url, set_as_current=False) as app:
            for lease in held * 2:
                app.send_task("apitest.run_batch", (lease.id,), queue=pools.queue(lease.pool, lease.device_id))
        return bool(held)


def signal_all(processes, signum):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.send_signal(signum)
