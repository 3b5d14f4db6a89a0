"""`apitest flower`: Celery's dashboard, which must never be open to a network without a password."""

import os
import sys
from typing import NoReturn

from apitest import tasks
from apitest.errors import UsageError
from apitest.service import broker
from apitest.settings import Settings

DEFAULT_PORT = 5555
_LOOPBACK = ("127.0.0.1", "::1", "localhost")
_COLUMNS = "name,state,args,result,started,runtime,worker"


def serve(settings: Settings, address: str, port: int) -> NoReturn:
    env = dict(os.environ, APITEST_BROKER_URL=settings.broker())
    if settings.flower_auth:
        user, _, password = settings.flower_auth.partition(":")
        # Flower splits the setting at commas, into several logins.
        if not (user and password) or "," in settings.flower_auth:
            raise UsageError("APITEST_FLOWER_AUTH must read USER:PASSWORD, with no comma")
        env["FLOWER_BASIC_AUTH"] = settings.flower_auth
    elif address not in _LOOPBACK:
        raise UsageError(f"Flower on {address} needs a login: set APITEST_FLOWER_AUTH to USER:PASSWORD")
    broker.ping(settings.broker())
    command = [sys.executable, "-P", "-m", "celery", "--quiet", "--app", tasks.__name__, "flower"]
    options = [f"--address={address}", f"--port={port}", f"--tasks_columns={_COLUMNS}", "--logging=warning"]
    os.execve(command[0], [*command, *options, "--enable_events=false", "--purge_offline_workers=600"], env)
