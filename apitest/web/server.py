"""Puts the pages together, and serves them."""

import logging
import signal
from pathlib import Path

import flask
import waitress
from werkzeug.exceptions import HTTPException

from apitest import catalog
from apitest.core.errors import UsageError
from apitest.core.settings import Settings
from apitest.reports import page
from apitest.store.database import Database, Unavailable
from apitest.web import apis, bugs, guard, runs, series
from apitest.web.shared import Site, render

log = logging.getLogger(__name__)

_LARGEST_REQUEST = 64 * 1024


def make_app(settings: Settings, database: Database) -> flask.Flask:
    app = flask.Flask(__package__)
    app.extensions["site"] = Site(settings, database)
    guard.install(app, settings.web_auth)
    for part in (runs, bugs, series, apis):
        app.register_blueprint(part.pages)

    @app.get('/parts/<any("page.css", "parts.js"):name>')
    def part_of_the_report(name: str) -> flask.Response:
        return flask.send_from_directory(Path(page.__file__).parent, name)

    @app.get("/healthcheck")
    def healthcheck() -> str:
        return "OK"

    @app.errorhandler(UsageError)
    def explain(error: UsageError) -> tuple[str, int]:
        # What an address can get wrong is the name of a thing.
        title, status = ("No database", 503) if isinstance(error, Unavailable) else ("Not found", 404)
        return render("error.html", title=title, message=str(error)), status

    @app.errorhandler(HTTPException)
    def refuse(error: HTTPException) -> tuple[str, int, list[tuple[str, str]]]:
        return render("error.html", title=error.name, message=error.description), error.code or 500, error.get_headers()

    return app


def serve(settings: Settings, address: str, port: int) -> None:
    guard.check(settings.web_auth, address)
    app = make_app(settings, Database.open(settings))
    place = f"[{address}]:{port}" if ":" in address else f"{address}:{port}"
    catalog.entries()  # now, so that no page waits for it
    try:
        server = waitress.create_server(app, listen=place, max_request_body_size=_LARGEST_REQUEST, ident="apitest")
    except (OSError, ValueError) as error:
        raise UsageError(f"the pages cannot listen on {place}: {error}; give another --address or --port") from None
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    # Waitress ends in good order on Ctrl-C.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    log.info("the pages are at http://%s", place)
    server.run()
