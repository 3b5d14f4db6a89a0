"""Prometheus metrics, read from the database at each scrape so that any controller gives the same."""

from collections import Counter
from collections.abc import Iterator, Mapping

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


def _gauge(name: str, about: str, labels: list[str], values: Mapping[tuple[str, ...], float]) -> GaugeMetricFamily:
    family = GaugeMetricFamily(f"apitest_{name}", about, labels=labels)
    for key, value in sorted(values.items()):
        family.add_metric(key, value)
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
        yield _gauge("database_up", "Whether the database answered.", [], {(): bool(families)})
        yield from families

    def _read(self) -> Iterator[GaugeMetricFamily]:
        with self._database.read() as conn:
            totals, waiting = verdicts.totals_by_pool(conn), batches.waiting_by_pool(conn)
            devices, holdings = fleet.read_devices(conn), leases.read_holdings(conn)
            workers = fleet.live_workers(conn, self._settings.lease_seconds)
        cases: Counter[tuple[str, ...]] = Counter()
        for pool, verdict, count in totals:
            cases[pool.partition(":")[0], verdict] += count
        leased: Counter[tuple[str, ...]] = Counter({(name,): 0 for name in devices})
        for holding in holdings:
            leased[holding.device_id,] += holding.promised
        slots: Counter[tuple[str, ...]] = Counter()
        restarts: Counter[tuple[str, ...]] = Counter()
        for worker in workers:
            slots[worker.pool, worker.device_id] += worker.slots
            restarts[worker.pool, worker.device_id] += worker.restarts
        yield _gauge("cases", "Verdicts in all stored runs.", ["pool", "verdict"], cases)
        yield _gauge("queue_depth", "Batches that wait for a lease.", ["pool"], {(p,): n for p, n in waiting.items()})
        yield _gauge("leased_bytes", "Memory promised to leases.", ["device"], leased)
        yield _gauge(
            "free_bytes", "Free memory, as last sampled.", ["device"], {(d.id,): d.free for d in devices.values()}
        )
        yield _gauge("slots", "Slots of live workers.", ["pool", "device"], slots)
        yield _gauge("executor_restarts", "Executors that live workers have replaced.", ["pool", "device"], restarts)
