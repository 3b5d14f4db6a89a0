"""A worker's heartbeat goes to the database, but its batches come through Redis. This watches that second way."""

import logging
import threading
import time
from contextlib import suppress

from apitest.core.errors import UsageError
from apitest.core.settings import Settings
from apitest.scheduling.heartbeat import HEARTBEAT_SECONDS
from apitest.service import broker
from apitest.service.children import Child
from apitest.store import fleet, leases
from apitest.store.database import Database
from apitest.store.fleet import Worker

log = logging.getLogger(__name__)

_SILENT_SECONDS = 4 * HEARTBEAT_SECONDS
_PAUSE_SECONDS = 2.5 * HEARTBEAT_SECONDS
# In lease periods. A consumer that is younger may still be starting.
_LEAST_AGE = 6


class Reachability:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._answered = time.monotonic()
        # In a thread, since a silent Redis must not hold up the heartbeat.
        threading.Thread(target=self._ping, args=(settings.broker(),), daemon=True).start()

    def _ping(self, url: str) -> None:
        while True:
            with suppress(UsageError):
                broker.ping(url)
                self._answered = time.monotonic()
            time.sleep(HEARTBEAT_SECONDS)

    def check(self, database: Database, worker: Worker, consumer: Child) -> None:
        """Keeps batches from a worker without Redis, and replaces a consumer that waits on a dead connection."""
        if time.monotonic() - self._answered > _SILENT_SECONDS:
            log.warning("Redis does not answer; batches go to other workers until it does")
            with database.write() as conn:
                fleet.pause_worker(conn, worker.id, _PAUSE_SECONDS, fleet.NO_REDIS)
        elif consumer.age > _LEAST_AGE * self._settings.lease_seconds and self._misses_batches(database, worker):
            log.warning("Redis answers, but %s takes no batches, so it is started again", consumer.name)
            consumer.restart()

    def _misses_batches(self, database: Database, worker: Worker) -> bool:
        with database.read() as conn:
            here = fleet.live_workers(conn, self._settings.lease_seconds, worker.device_id)
            if not any(each.id == worker.id and each.paused and each.note == fleet.UNREACHABLE for each in here):
                return False
            holdings = leases.read_holdings(conn, [worker.device_id])
        return not any(held.at_work and held.run_id and held.pool == worker.pool for held in holdings)
