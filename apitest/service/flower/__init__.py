"""`apitest flower`: Celery's dashboard, which must never be open to a network without a password."""

import re

from apitest import tasks
from apitest.core.errors import UsageError
from apitest.core.settings import Settings
from apitest.service import broker

DEFAULT_PORT = 5555
_LOOPBACK = ("127.0.0.1", "::1", "localhost")
# Flower puts the newest first only if `received` is a column.
_COLUMNS = "name,state,result,received,runtime,worker"
_LOOK_MILLISECONDS = 2000


def serve(settings: Settings, address: str, port: int) -> None:
    from flower import command, urls
    from flower.app import Flower
    from flower.options import options
    from tornado.ioloop import IOLoop, PeriodicCallback

    from apitest.service.flower import batches, pages

    if settings.flower_auth:
        if not all(settings.flower_auth.partition(":")):
            raise UsageError("APITEST_FLOWER_AUTH must read USER:PASSWORD")
        options.basic_auth = [settings.flower_auth]
    elif address not in _LOOPBACK:
        raise UsageError(f"Flower on {address} needs a login: set APITEST_FLOWER_AUTH to USER:PASSWORD")
    if settings.web_url and not re.fullmatch(r"https?://[^\s/?#]+[^\s?#]*", settings.web_url):
        raise UsageError("APITEST_WEB_URL must be the address of `apitest web`, such as http://HOST:8555")
    broker.ping(settings.broker())
    options.address, options.port, options.tasks_columns = address, port, _COLUMNS
    options.purge_offline_workers = 600
    # Leases decide what runs, so Celery's controls would do nothing, or be undone within seconds.
    options.read_only, options.format_task = True, batches.shown
    command.extract_settings()
    # Workers send events by themselves; told to, the controller would flood the list with its ticks.
    events = batches.BatchEvents(
        tasks.app, IOLoop.current(), enable_events=False, max_tasks_in_memory=options.max_tasks
    )
    dashboard = Flower(capp=tasks.app, options=options, events=events, **urls.settings)
    pages.add_to(dashboard, settings)
    try:
        dashboard.start_http_server()
    except OSError as error:
        raise UsageError(f"Flower cannot listen on {address}:{port}: {error.strerror}") from None

    def look_at_workers() -> None:
        for name, worker in list(dashboard.events.state.workers.items()):
            if not worker.alive:
                worker.active = 0  # or a killed worker's last batches would count as active
            elif "active_queues" not in dashboard.workers.get(name, {}):
                # Flower asks workers for their queues only as it starts, so it would never list a later worker's.
                dashboard.update_workers(name)

    PeriodicCallback(look_at_workers, _LOOK_MILLISECONDS).start()
    dashboard.start()
