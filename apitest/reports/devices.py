"""What `apitest devices` shows of each device."""

from dataclasses import dataclass

import sqlalchemy as sa

from apitest.core.settings import Settings
from apitest.core.units import amount
from apitest.store import fleet, leases


@dataclass(frozen=True)
class Row:
    """The fields are those of `devices --json`. Sizes are bytes."""

    id: str
    host: str
    name: str
    state: str
    note: str | None
    total: int
    free: int
    leased: int
    slots: int
    busy: int
    retired: int
    pools: list[str]


def read(conn: sa.Connection, settings: Settings) -> list[Row]:
    workers, holdings = fleet.live_workers(conn, settings.lease_seconds), leases.read_holdings(conn)
    rows = []
    for device in sorted(fleet.read_devices(conn).values(), key=lambda each: (each.host, each.kind, each.number)):
        serving = [worker for worker in workers if worker.device_id == device.id]
        held = [holding for holding in holdings if holding.device_id == device.id]
        retired = [holding.retired for holding in held if holding.leads and holding.retired]
        rows.append(
            Row(
                device.id,
                device.host,
                device.name,
                device.state,
                device.note or next(iter(retired), None),
                device.total,
                device.free,
                leased=sum(holding.promised for holding in held),
                slots=sum(worker.slots for worker in serving),
                busy=sum(holding.leads for holding in held) - len(retired),
                retired=len(retired),
                pools=sorted({worker.pool for worker in serving}),
            )
        )
    return rows


def show(rows: list[Row]) -> None:
    from apitest.reports import terminal

    def cells(row: Row) -> tuple[str, ...]:
        slots = f"{row.busy} of {row.slots} busy" if row.slots else "no worker"
        slots += f", {row.retired} retired" * bool(row.retired)
        sizes = map(amount, (row.total, row.free, row.leased))
        return row.id, row.host, row.name, row.state, *sizes, slots, " ".join(row.pools), row.note or ""

    headings = ("device", "host", "name", "state", "total>", "free>", "leased>", "slots", "pools", "note")
    terminal.console().print(terminal.table(headings, map(cells, rows)))
