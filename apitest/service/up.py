"""`apitest up`: the whole service on this machine, until Ctrl-C or SIGTERM."""

import logging
from contextlib import ExitStack

from apitest.core.errors import UsageError
from apitest.core.files import try_lock
from apitest.core.processes import stop_signal
from apitest.core.settings import WEB_PORT, Settings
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
    for name, login in (("WEB", settings.web_auth), ("FLOWER", settings.flower_auth)):
        if login and not all(login.partition(":")):
            raise UsageError(f"APITEST_{name}_AUTH must read USER:PASSWORD")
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
        port, web_port = broker.free_port(flower.DEFAULT_PORT), broker.free_port(WEB_PORT)
        pages = f"http://127.0.0.1:{web_port}"
        env = {"APITEST_BROKER_URL": url, "APITEST_WEB_URL": settings.web_url or pages}
        commands = {
            "the worker": ["worker", *worker_options],
            "the controller": ["controller"],
            "the web server": ["web", f"--port={web_port}"],
            "Flower": ["flower", f"--port={port}"],
        }
        parts: list[Child] = []
        stack.callback(stop_all, parts, patience=20)
        for name, arguments in commands.items():
            parts.append(Child(name, apitest_command(*arguments), env))
        log.info("the service is starting on %s; add work with `apitest enqueue`, stop it with Ctrl-C", database.label)
        log.info("Runs, devices and bugs: %s", pages)
        log.info("Flower: http://127.0.0.1:%d", port)
        while not stop.wait(0.5):
            for part in (*servers, *parts):
                part.keep_alive()
        log.info("stopping; unfinished cases are handed back")


def _claim_home(settings: Settings, stack: ExitStack) -> None:
    lock = stack.enter_context((settings.make_home() / "up.lock").open("w"))
    if not try_lock(lock.fileno()):
        raise UsageError(f"`apitest up` already runs for {settings.home_path}; add to it with `apitest worker`")
