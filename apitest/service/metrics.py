"""Prometheus metrics, read from the database at each scrape so that any controller gives the same."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from prometheus_client import CollectorRegistry, start_http_server
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from apitest.core.errors import UsageError
from apitest.core.settings import Settings
from apitest.store import batches, fleet, leases, verdicts
from apitest.store.database import Database, Unavailable


def serve(database: Database, settings: Settings, address: str) -> None:
    host, _, port = address.rpartition(":")
    registry = CollectorRegistry()
    registry.register(_Fleet(database, settings))
    try:
        start_http_server(int(port), host or "127.0.0.1", registry)
    except (ValueError, OverflowError, OSError) as error:
        raise UsageError(f"--metrics {address}: cannot listen there ({error}); give PORT or HOST:PORT") from None


def _gauge(name: str, about: str, labels: list[str], rows: Iterable[Sequence[Any]]) -> GaugeMetricFamily:
    """Each row holds the labels' values and then a number. Rows with the same labels add up."""
    totals: Counter[tuple[str, ...]] = Counter()
    for *key, number in rows:
        totals[tuple(key)] += number
    family = GaugeMetricFamily(f"apitest_{name}", about, labels=labels)
    for values, total in sorted(totals.items()):
        family.add_metric(values, total)
    return family


class _Fleet(Collector):
    def __init__(self, database: Database, settings: Settings) -> None:
        self._database = database
        self._settings = settings

    def collect(self) -> Iterator[GaugeMetricFamily]:
        try:
            families = list(self._read())
        except Unavailable:
            families = []
        yield _gauge("database_up", "Whether the database answered.", [], [(bool(families),)])
        yield from families

    def _read(self) -> Iterator[GaugeMetricFamily]:
        with self._database.read() as conn:
            totals, waiting = verdicts.totals_by_pool(conn), batches.waiting_by_pool(conn)
            devices, holdings = fleet.read_devices(conn), leases.read_holdings(conn)
            workers = fleet.live_workers(conn, self._settings.lease_seconds)
        cases = [(pool.partition(":")[0], verdict, count) for pool, verdict, count in totals]
        leased = [(name, 0) for name in devices] + [(held.device_id, held.promised) for held in holdings]
        free = [(device.id, device.free) for device in devices.values()]
        slots = [(worker.pool, worker.device_id, worker.slots) for worker in workers]
        restarts = [(worker.pool, worker.device_id, worker.restarts) for worker in workers]
        yield _gauge("cases", "Verdicts in all stored runs.", ["pool", "verdict"], cases)
        yield _gauge("queue_depth", "Batches that wait for a lease.", ["pool"], waiting.items())
        yield _gauge("leased_bytes", "Memory promised to leases.", ["device"], leased)
        yield _gauge("free_bytes", "Free memory, as last sampled.", ["device"], free)
        yield _gauge("slots", "Slots of live workers.", ["pool", "device"], slots)
        yield _gauge("executor_restarts", "Executors that live workers have replaced.", ["pool", "device"], restarts)
