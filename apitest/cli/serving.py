"""The commands that make up the service."""

from typing import Annotated

import typer

from apitest.cli.shared import Devices, Pool, Slots
from apitest.core import logs
from apitest.core.settings import Settings
from apitest.runs.schedule import DEFAULT_POOL

Python = Annotated[
    str | None, typer.Option(metavar="VENV", help="Run cases with this environment's Paddle and Torch. [default: ours]")
]


def _service_settings() -> Settings:
    settings = Settings.load()
    logs.for_service(settings)
    return settings


def up(pool: Pool = DEFAULT_POOL, python: Python = None, devices: Devices = None, slots: Slots = None) -> None:
    """Start the whole service on this machine: Redis, the controller, workers, the live pages and Flower."""
    from apitest.service import up

    up.serve(_service_settings(), pool, python, devices, slots)


def worker(
    pool: Pool = DEFAULT_POOL,
    python: Python = None,
    devices: Devices = None,
    slots: Slots = None,
    exit_when_idle: Annotated[
        bool, typer.Option("--exit-when-idle", help="Stop once the pool has had no run for 10 s.")
    ] = False,
) -> None:
    """Serve a pool with this machine's devices."""
    from apitest.service import worker

    worker.serve(_service_settings(), pool, python, devices, slots, exit_when_idle)


def controller(
    metrics: Annotated[
        str | None, typer.Option(metavar="[HOST:]PORT", help="Serve Prometheus metrics, on loopback unless told.")
    ] = None,
) -> None:
    """Admit work to devices, and expire leases."""
    from apitest.service import controller

    controller.serve(_service_settings(), metrics)


def flower(
    address: Annotated[str, typer.Option(help="Where to listen. Beyond loopback it needs a login.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=1, max=65535, metavar="N", help="The port to listen on.")] = 5555,
) -> None:
    """Serve Celery's dashboard. APITEST_FLOWER_AUTH=USER:PASSWORD sets its login."""
    from apitest.service import flower

    flower.serve(_service_settings(), address, port)


def migrate() -> None:
    """Bring the database's schema up to this release's."""
    from apitest.runs import recording
    from apitest.store.database import Database
    from apitest.store.migrate import VERSIONS

    database = Database(settings := Settings.load())
    before = database.migrate()
    recording.catch_up(database, settings)
    print(f"{database.label} {'already has' if before == VERSIONS[-1] else 'now has'} schema {VERSIONS[-1]}")
