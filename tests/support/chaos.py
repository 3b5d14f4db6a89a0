"""Runs the service under seeded, random faults, and holds it to the verdicts of an undisturbed run.

Each host has a name of its own, and reaches Redis and PgBouncer through links of its own.
"""

import random
import signal
import subprocess
import time
from collections import Counter
from contextlib import suppress

import psutil
import sqlalchemy as sa
from celery import Celery

from apitest.runs.state import RunState
from apitest.scheduling import pools
from apitest.store import producers, runs, schema
from apitest.store.database import Unavailable
from tests.support.links import DOWN, UP, Link
from tests.support.plugins.fault_kinds import Fault, sound_lines
from tests.support.servers import PgBouncer, at_port, until

LEASE_SECONDS = 4
STALL_SECONDS = 45
PRODUCERS = 3
TARGETS = ("executor", "prefork child", "fork server", "worker", "controller", "producer")
FAULTS = (
    *(f"{act} {target}" for act in ("kill", "freeze") for target in TARGETS),
    *(f"{act} link to {server}" for act in ("cut", "mute", "deafen", "slow") for server in ("redis", "database")),
    "terminate worker",
    "flush redis",
    "restart redis",
    "restart postgres",
    "restart pgbouncer",
    "deliver twice",
)


def mixed_lines(slow):
    """Mostly cases that take a moment without using a core, so that faults meet work in progress."""
    odd = [
        fault.line(variant) for fault in (Fault.WRONG, Fault.SEGFAULT, Fault.REFERENCE_SEGFAULT) for variant in (1, 2)
    ]
    lines = [
        # Near a pole of tan, the verdict depends on whether an executor meets the case first.
        *(Fault.SLOW.line(variant).replace('32"', '32",values=0.5') for variant in range(1, slow + 1)),
        *sound_lines(slow // 4),
        *odd,
        "paddle.abs(",
    ]
    random.Random(0).shuffle(lines)
    return lines


def essence(results):
    return {line: (result["verdict"], result["stage"], result["flaky"]) for line, result in results.items()}


class Host:
    def __init__(self, name, database_url, broker_url):
        self.links = {"database": Link(database_url), "redis": Link(broker_url)}
        urls = {"APITEST_DATABASE_URL": self.links["database"].url, "APITEST_BROKER_URL": self.links["redis"].url}
        self.env = urls | {"APITEST_HOST_NAME": name}


class Chaos:
    def __init__(self, site, postgres, redis, seed, lines, workers=3, controllers=2):
        self.site, self.lines = site, lines
        self.servers = {"postgres": postgres, "redis": redis, "pgbouncer": PgBouncer(postgres, connections=5)}
        self.random = random.Random(seed)
        self.dealt, self.endings = Counter(), Counter()
        self.slowest_resume = 0.0
        self.runs = 0
        site.env |= {"APITEST_LEASE_SECONDS": str(LEASE_SECONDS), "APITEST_STALL_SECONDS": str(STALL_SECONDS)}
        self.database = site.database()
        pooled = at_port(site.env["APITEST_DATABASE_URL"], self.servers["pgbouncer"].port)
        self.hosts = [Host(f"host-{number}", pooled, redis.url) for number in range(workers)]
        counts = {"worker": workers, "controller": controllers}
        self.parts = {role: [self.start(role, place) for place in range(count)] for role, count in counts.items()}
        self.parts["producer"] = []

    def close(self):
        try:
            self.site.close()
        finally:
            for host in self.hosts:
                for link in host.links.values():
                    link.close()
            self.servers["pgbouncer"].stop()

    def start(self, role, place):
        options = ("--devices", "cpu", "--slots", "1") if role == "worker" else ()
        return self.site.start(role, *options, env=self.hosts[place].env)

    def rage(self, count, expected):
        """Deals `count` faults, every kind in turn, over as many runs as that takes."""
        deck = []
        while self.dealt.total() < count:
            self.begin()
            while self.dealt.total() < count and self.has_work():
                deck = deck or self.random.sample(FAULTS, len(FAULTS))
                time.sleep(self.random.uniform(0, 0.3))
                if self.deal(fault := deck.pop()):
                    self.dealt[fault] += 1
                    self.await_progress(fault)
            self.conclude(expected)

    @property
    def name(self):
        return f"chaos-{self.runs}"

    def begin(self):
        """Most lines come from a file. Each of the others is with a producer that reads a pipe until the end."""
        self.runs += 1
        self.parts["producer"], self.lost = [], []
        self.site("enqueue", self.site.write(self.lines[PRODUCERS:]), *self.options, code=0)
        for place in range(PRODUCERS):
            self.parts["producer"].append(self.produce(place))

    @property
    def options(self):
        return "--name", self.name, "--plugin", "faults"

    def produce(self, place):
        def joined():
            self.revive()
            found = self.read(lambda conn: producers.reading(conn, runs.named(conn, self.name).id))
            return any(each.process.endswith(f" {producer.pid}") and each.last_line for each in found)

        env = self.hosts[place % len(self.hosts)].env
        producer = self.site.start("enqueue", "-", *self.options, env=env, stdin=subprocess.PIPE)
        producer.line = self.lines[place]
        producer.stdin.write(f"{producer.line}\n".encode())
        producer.stdin.flush()
        until(lambda: producer.poll() is not None or joined(), what="a producer's start")
        # It may meet PgBouncer before that has found Postgres again.
        return producer if producer.returncode is None else self.produce(place)

    def has_work(self):
        state = self.state()
        return not state.ended and state.tally.finished + sum(state.parked.values()) < state.run.cases

    def conclude(self, expected):
        """The run is complete, or else says why not, and then the same commands complete it."""
        for producer in self.parts["producer"]:
            producer.stdin.close()
        for producer in self.parts["producer"]:
            assert producer.wait(60) == 0, producer.log.read_text()
        until(lambda: self.state().ended, 180, f"the end of the run\n{self.site.logs()}")
        state = self.state()
        # Only a case that was killed three times may be parked.
        assert state.run.state != "stopped" and all("killed from outside" in cause for cause in state.parked), state
        assert state.complete == (not self.lost and not state.parked), state
        assert ("the command that read <stdin> was killed" in (state.run.note or "")) == bool(self.lost), state
        self.endings[
            "complete" if state.complete else "a producer was killed" if self.lost else "a case was killed"
        ] += 1
        earlier = self.site.results(self.name)
        if not state.complete:
            lines = "\n".join(self.lines[:PRODUCERS])
            self.site("enqueue", "-", *self.options, "--wait", stdin=lines, code=1)
        results = self.site.results(self.name)
        assert earlier.items() <= results.items(), "a stored verdict has changed"
        found = essence(results)
        wrong = [(line, was, results.get(line)) for line, was in expected.items() if found.get(line) != was]
        assert not wrong, f"{self.name} differs from the undisturbed run: {wrong}\n{self.state()}"
        print(f"{self.name} is right, after {self.dealt.total()} faults", flush=True)
        assert self.state().complete and self.state().tally.finished == len(expected)

    def outlast(self, server, direction, cause):
        """A fault that stays. On one host, the others finish the run. On all, it ends with its cause, and resumes.

        Gives the seconds that it took to end.
        """
        lines = sound_lines(100)
        self.runs += 1
        self.hosts[-1].links[server].silence(direction)
        self.site("enqueue", self.site.write(lines), *self.options, "--wait", code=0)
        for host in self.hosts:
            host.links[server].silence(direction)
        time.sleep(2 * LEASE_SECONDS)
        self.runs += 1
        began = time.monotonic()
        done = self.site("enqueue", self.site.write(lines), *self.options, "--wait", code=3)
        seconds = time.monotonic() - began
        assert cause in self.state().run.note and cause in done.stderr, done.stderr
        for host in self.hosts:
            host.links[server].heal()
        self.site("enqueue", self.site.write(lines), *self.options, "--wait", code=0)
        return seconds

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
        for role in ("worker", "controller"):
            for place, part in enumerate(self.parts[role]):
                assert part.poll() in (None, 2), f"a {role} died\n{part.log.read_text()}"
                if part.returncode:
                    self.parts[role][place] = self.start(role, place)

    def await_progress(self, fault):
        began, before = time.monotonic(), self.state().tally.finished
        try:
            until(
                lambda: self.state().tally.finished > before or not self.has_work(),
                STALL_SECONDS,
                f"progress after {fault}",
            )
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
        if target.startswith("link"):
            self.disturb(act, self.random.choice(self.hosts).links[target.split()[-1]])
        elif fault == "flush redis":
            self.servers["redis"].client.flushall()
        elif fault == "deliver twice":
            return self.deliver_twice()
        else:
            self.servers[target].stop()
            time.sleep(self.pause())
            self.servers[target].start()
        return True

    def pause(self):
        """Now and then, longer than a lease."""
        return self.random.uniform(0, 1) if self.random.random() < 0.8 else LEASE_SECONDS + 2

    def disturb(self, act, link):
        if act == "cut":
            link.cut()
        elif act == "slow":
            link.slow(self.random.uniform(0.05, 0.5))
        else:
            link.silence(UP if act == "mute" else DOWN)
        time.sleep(self.pause())
        # What was held back arrives late, or never: then a commit may be done, and its answer lost.
        if self.random.random() < 0.5:
            link.cut()
        link.heal()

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
                if target != "producer":
                    self.parts[target][place] = self.start(target, place)
                elif self.random.random() < 0.5 or len(self.parts[target]) == 1:
                    self.parts[target][place] = self.produce(self.lines.index(part.line))
                else:
                    self.lost.append(self.parts[target].pop(place))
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
        with Celery(broker=self.servers["redis"].url, set_as_current=False) as app:
            for lease in held * 2:
                app.send_task("apitest.run_batch", (lease.id,), queue=pools.queue(lease.pool, lease.device_id))
        return bool(held)


def signal_all(processes, signum):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.send_signal(signum)
