"""`apitest controller`: Celery's beat, and a worker of its own for the ticks. Running two is harmless."""

import logging
import os
import threading
import time
import warnings
from contextlib import suppress

from celery.beat import Scheduler
from celery.exceptions import SecurityWarning

from apitest import tasks
from apitest.core.settings import Settings
from apitest.scheduling import upkeep
from apitest.service import broker, metrics, recorder
from apitest.store import leases
from apitest.store.database import Database, Unavailable

log = logging.getLogger(__name__)


def serve(settings: Settings, metrics_address: str | None) -> None:
    database = Database.open(settings)
    broker.ping(settings.broker())
    if metrics_address:
        metrics.serve(database, settings, metrics_address)
    warnings.simplefilter("ignore", SecurityWarning)
    threading.Thread(target=_beat, daemon=True).start()
    threading.Thread(target=_stand_in, args=(database, settings), daemon=True).start()
    threading.Thread(target=recorder.serve, args=(database, settings), daemon=True).start()
    log.info("admitting work every %g s", tasks.TICK_SECONDS)
    tasks.app.Worker(
        hostname=f"controller@{settings.host_name}.{os.getpid()}",
        queues=[tasks.CONTROL_QUEUE],
        pool_cls="solo",
        concurrency=1,
        quiet=True,
        without_mingle=True,
        without_gossip=True,
    ).start()


def _stand_in(database: Database, settings: Settings) -> None:
    """Ticks come through Redis. While none does, runs must still end at their deadlines and stall limits."""
    while True:
        time.sleep(2 * tasks.TICK_SECONDS)
        with suppress(Unavailable):
            with database.read() as conn:
                silence = leases.seconds_since_expiry_check(conn)
            if silence > 2 * tasks.TICK_SECONDS:
                upkeep.review_all(database, settings)


def _beat() -> None:
    """In a thread: Celery's embedded beat is a process, which a SIGKILL of the controller would leave behind."""
    while True:
        try:
            scheduler = Scheduler(tasks.app)
            while True:
                time.sleep(max(0, scheduler.tick()))
        except tasks.BROKER_ERRORS:
            time.sleep(tasks.TICK_SECONDS)
