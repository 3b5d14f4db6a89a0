"""`apitest flower`: Celery's dashboard, which must never be open to a network without a password."""

from apitest import tasks
from apitest.core.errors import UsageError
from apitest.core.settings import Settings
from apitest.service import broker

DEFAULT_PORT = 5555
_LOOPBACK = ("127.0.0.1", "::1", "localhost")
_COLUMNS = "name,state,args,result,started,runtime,worker"
_LOOK_MILLISECONDS = 2000


def serve(settings: Settings, address: str, port: int) -> None:
    from flower import command, urls
    from flower.app import Flower
    from flower.options import options
    from tornado.ioloop import PeriodicCallback

    if settings.flower_auth:
        if not all(settings.flower_auth.partition(":")):
            raise UsageError("APITEST_FLOWER_AUTH must read USER:PASSWORD")
        options.basic_auth = [settings.flower_auth]
    elif address not in _LOOPBACK:
        raise UsageError(f"Flower on {address} needs a login: set APITEST_FLOWER_AUTH to USER:PASSWORD")
    broker.ping(settings.broker())
    options.address, options.port, options.tasks_columns = address, port, _COLUMNS
    # Workers send events by themselves; told to, the controller would flood the list with its ticks.
    options.enable_events, options.purge_offline_workers = False, 600
    command.extract_settings()
    dashboard = Flower(capp=tasks.app, options=options, **urls.settings)
    try:
        dashboard.start_http_server()
    except OSError as error:
        raise UsageError(f"Flower cannot listen on {address}:{port}: {error.strerror}") from None

    def meet_new_workers() -> None:
        # Flower asks workers for their queues only as it starts, so it would never list a later worker's.
        for name, worker in list(dashboard.events.state.workers.items()):
            if worker.alive and "active_queues" not in dashboard.workers.get(name, {}):
                dashboard.update_workers(name)

    PeriodicCallback(meet_new_workers, _LOOK_MILLISECONDS).start()
    dashboard.start()
