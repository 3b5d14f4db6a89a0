"""`apitest up`: the whole service on this machine, until Ctrl-C or SIGTERM."""

import logging
from contextlib import ExitStack

from apitest.core.errors import UsageError
from apitest.core.files import try_lock
from apitest.core.processes import stop_signal
from apitest.core.settings import Settings
from apitest.devices import discovery
from apitest.scheduling import pools
from apitest.service import broker, flower
from apitest.service.children import Child, apitest_command, stop_all
from apitest.store.database import Database
from apitest.supervisor.launcher import interpreter

log = logging.getLogger(__name__)


def serve(settings: Settings, pool: str, python: str | None, devices: str | None, slots: int | None) -> None:
    stop = stop_signal()
    # What a child would refuse is refused here, before anything is started.
    discovery.choose(settings.host_name, devices)
    interpreter(python)
    given = {"--pool": pools.checked(pool), "--python": python, "--devices": devices, "--slots": slots}
    worker_options = [f"{flag}={value}" for flag, value in given.items() if value is not None]
    database = Database.open(settings)
    with ExitStack() as stack:
        servers = []
        if settings.broker_url:
            broker.ping(url := settings.broker_url)
        else:
            _claim_home(settings, stack)
            url, redis = stack.enter_context(broker.own_redis(settings))
            servers.append(redis)
        port = broker.free_port(flower.DEFAULT_PORT)
        parts: list[Child] = []
        stack.callback(stop_all, parts, patience=20)
        for name, *options in (["worker", *worker_options], ["controller"], ["flower", f"--port={port}"]):
            parts.append(Child(f"the {name}", apitest_command(name, *options), {"APITEST_BROKER_URL": url}))
        log.info("the service is starting on %s; add work with `apitest enqueue`, stop it with Ctrl-C", database.label)
        log.info("Flower: http://127.0.0.1:%d", port)
        while not stop.wait(0.5):
            for part in (*servers, *parts):
                part.keep_alive()
        log.info("stopping; unfinished cases are handed back")


def _claim_home(settings: Settings, stack: ExitStack) -> None:
    lock = stack.enter_context((settings.make_home() / "up.lock").open("w"))
    if not try_lock(lock.fileno()):
        raise UsageError(f"`apitest up` already runs for {settings.home_path}; add to it with `apitest worker`")
