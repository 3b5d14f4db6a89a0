"""`apitest web`."""

from typing import Annotated

import typer

from apitest.core import logs
from apitest.core.settings import WEB_PORT, Settings


def web(
    address: Annotated[str, typer.Option(help="Where to listen. Beyond loopback it needs a login.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=1, max=65535, metavar="N", help="The port to listen on.")] = WEB_PORT,
) -> None:
    """Serve live pages of the runs, devices, bugs, series and APIs. APITEST_WEB_AUTH=USER:PASSWORD sets their login."""
    from apitest.web import server

    settings = Settings.load()
    logs.for_service(settings)
    server.serve(settings, address, port)
