"""`apitest controller`: Celery's beat, and a worker of its own for the ticks. Running two is harmless."""

import logging
import os
import threading
import time
import warnings

from celery.beat import Scheduler
from celery.exceptions import SecurityWarning

from apitest import tasks
from apitest.core.settings import Settings
from apitest.service import broker, metrics
from apitest.store.database import Database

log = logging.getLogger(__name__)


def serve(settings: Settings, metrics_address: str | None) -> None:
    database = Database.open(settings)
    broker.ping(settings.broker())
    if metrics_address:
        metrics.serve(database, settings, metrics_address)
    warnings.simplefilter("ignore", SecurityWarning)
    threading.Thread(target=_beat, daemon=True).start()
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


def _beat() -> None:
    """In a thread: Celery's embedded beat is a process, which a SIGKILL of the controller would leave behind."""
    while True:
        try:
            scheduler = Scheduler(tasks.app)
            while True:
                time.sleep(max(0, scheduler.tick()))
        except tasks.BROKER_ERRORS:
            time.sleep(tasks.TICK_SECONDS)
