"""The Celery app: one task that runs a batch, and one that the controller's beat ticks.

Redis holds nothing that matters. A message only names a lease, and whatever is lost is published again.
"""

import logging
import os
import warnings
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cache, cached_property

import msgspec
import redis
from celery import Celery, signals
from celery.exceptions import CPendingDeprecationWarning
from kombu.exceptions import OperationalError

from apitest import admission
from apitest.core import logs
from apitest.core.settings import Settings
from apitest.core.verdicts import Verdict, fails
from apitest.scheduling import pools, upkeep
from apitest.store import leases
from apitest.store.database import Database, Unavailable
from apitest.supervisor.leases import Station, Supervisor

log = logging.getLogger(__name__)

CONTROL_QUEUE = "apitest.control"
TICK_SECONDS = 1.0
# How a worker tells its Celery process which device it serves.
STATION_VARIABLE = "APITEST_STATION"
# How the result of a batch starts if it judged no case.
NO_VERDICT = "no verdict"
_REPUBLISH_SECONDS = 3.0
_LOCK_SECONDS = 5.0
# Finding out why a case died may take each side's limit several times over.
_BACKSTOP_TIMEOUTS, _BACKSTOP_SECONDS = 12, 3600
BROKER_ERRORS = (redis.RedisError, OperationalError)

app = Celery("apitest", set_as_current=True)
app.add_defaults(lambda: {"broker_url": Settings.load().broker()})
app.conf.update(
    # With emulated or late acknowledgements, a Redis restart kills workers and slow batches are delivered twice.
    broker_transport_options={"ack_emulation": False, "socket_timeout": 10, "socket_connect_timeout": 5},
    task_acks_late=False,
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
    task_publish_retry_policy={"max_retries": 1},
    task_ignore_result=True,
    worker_disable_prefetch=True,
    worker_prefetch_multiplier=1,
    worker_send_task_events=True,
    worker_cancel_long_running_tasks_on_connection_loss=False,
    worker_redirect_stdouts=False,
    beat_schedule={
        "admission": {
            "task": "apitest.tick",
            "schedule": TICK_SECONDS,
            "options": {"queue": CONTROL_QUEUE, "expires": 2 * TICK_SECONDS},
        }
    },
)


class _Service:
    """What the tasks of one process share. It is made after the fork, so no connection is inherited."""

    def __init__(self) -> None:
        self.settings = Settings.load()
        self.database = Database(self.settings)
        self.redis = redis.Redis.from_url(self.settings.broker(), socket_timeout=5, socket_connect_timeout=2)

    @cached_property
    def station(self) -> Station:
        return msgspec.json.decode(os.environ[STATION_VARIABLE], type=Station)

    @cached_property
    def supervisor(self) -> Supervisor:
        return Supervisor(self.database, self.settings, self.station)

    def admit(self, device_id: str, patience: float) -> None:
        """One admission pass, under the device's lock; then its grants go to their queues."""
        lock = self.redis.lock(f"apitest:admission:{device_id}", _LOCK_SECONDS, sleep=0.005)
        if not lock.acquire(blocking_timeout=patience):
            return
        try:
            with self.database.write() as conn:
                admission.admit(conn, self.settings, device_id)
                grants = leases.take_for_publishing(conn, _REPUBLISH_SECONDS, device_id)
        finally:
            with suppress(redis.exceptions.LockError):  # Redis was flushed meanwhile
                lock.release()
        publish(grants)


service = cache(_Service)


def publish(grants: list[leases.Grant]) -> None:
    for grant in grants:
        if pools.is_local(grant.pool):
            continue  # `apitest run` finds its grants in the database
        run_batch.apply_async(
            (grant.id,),
            # By name: after a flush, a message sent by exchange and routing key is silently lost.
            queue=pools.queue(grant.pool, grant.device_id),
            shadow=f"{grant.run_name}: {grant.size} {'case' if grant.size == 1 else 'cases'}",
            argsrepr=f"lease {grant.id}",
            time_limit=grant.timeout and _BACKSTOP_TIMEOUTS * grant.timeout + _BACKSTOP_SECONDS,
        )


@contextmanager
def _outages_pass() -> Iterator[None]:
    """A later tick does whatever an outage prevents now."""
    try:
        yield
    except Unavailable as error:
        log.warning("%s; work is paused until it is back", error)
    except BROKER_ERRORS as error:
        log.warning("cannot use Redis (%s); work is paused until it is back", type(error).__name__)


@app.task(name="apitest.run_batch")
def run_batch(lease_id: int) -> str:
    checkpoint = service().supervisor.work(lease_id)
    if checkpoint is None:
        return f"{NO_VERDICT}; its lease was taken or had ended"
    with _outages_pass():
        service().admit(service().station.worker.device_id, patience=1.0)
    return batch_result(checkpoint.stored, checkpoint.size)


def batch_result(stored: Mapping[tuple[str, str | None], int], size: int) -> str:
    """Such as `3 failed: 2 mismatch, 1 crash; 90 pass; 7 left for later`. Flower reads how it starts."""
    failed, others = Counter[str](), Counter[str]()
    for verdict, flaky in sorted(stored, key=lambda key: list(Verdict).index(Verdict(key[0]))):
        name = f"flaky {verdict}" if flaky else verdict
        (failed if fails(verdict, flaky) else others)[name] += stored[verdict, flaky]

    def listed(counts: Counter[str]) -> str:
        return ", ".join(f"{count:,} {name}" for name, count in counts.items())

    parts = [f"{failed.total():,} failed: {listed(failed)}" if failed else "", listed(others) if stored else NO_VERDICT]
    if left := size - sum(stored.values()):
        parts.append(f"{left:,} left for later")
    return "; ".join(filter(None, parts))


@app.task(name="apitest.tick", send_events=False)
def tick() -> None:
    shared = service()
    with _outages_pass():
        upkeep.tend(shared.database, shared.settings)
        with shared.database.write() as conn:
            with_room = leases.devices_with_room(conn, shared.settings.lease_seconds)
            overdue = leases.take_for_publishing(conn, _REPUBLISH_SECONDS)
        publish(overdue)
        for device_id in with_room:
            shared.admit(device_id, patience=0.0)


@signals.setup_logging.connect
def _use_our_logging(**_: object) -> None:
    logs.for_service(Settings.load())
    warnings.simplefilter("ignore", CPendingDeprecationWarning)  # about late acknowledgements, which are off
