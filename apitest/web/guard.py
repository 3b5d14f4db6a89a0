"""Who may read the pages and change bugs. A user's browser also runs the pages of other sites, which may do neither."""

import hmac
from urllib.parse import urlsplit

import flask
from flask import request
from werkzeug.datastructures import WWWAuthenticate
from werkzeug.exceptions import BadRequest, Forbidden, Unauthorized

from apitest.core.errors import UsageError

_LOOPBACK = ("127.0.0.1", "::1", "localhost")
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; form-action 'self'; frame-ancestors 'none'; "
    "base-uri 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


def check(login: str | None, address: str) -> None:
    if login and not all(login.partition(":")):
        raise UsageError("APITEST_WEB_AUTH must read USER:PASSWORD")
    if not login and address not in _LOOPBACK:
        raise UsageError(f"the pages on {address} need a login: set APITEST_WEB_AUTH to USER:PASSWORD")


def install(app: flask.Flask, login: str | None) -> None:
    @app.before_request
    def admit() -> None:
        if not login:
            _require_loopback_name()
        elif request.endpoint != "healthcheck":
            _require_login(login)
        if request.method not in ("GET", "HEAD") and not _from_our_page():
            raise Forbidden("Only these pages' own forms may change a bug. A program can call `apitest bugs set`.")
        if "\0" in "".join((request.path, *request.args.values())):
            raise BadRequest("The address holds a NUL character.")

    @app.after_request
    def restrict(response: flask.Response) -> flask.Response:
        response.headers.update(_HEADERS)
        return response


def _require_loopback_name() -> None:
    # Another site can point its own name at 127.0.0.1, and the browser would then let it read our answers.
    if urlsplit(f"//{request.host}").hostname not in _LOOPBACK:
        raise Forbidden("Open these pages at 127.0.0.1 or localhost. For another name, set APITEST_WEB_AUTH.")


def _require_login(login: str) -> None:
    given = request.authorization
    if not (given and hmac.compare_digest(f"{given.username}:{given.password}".encode(), login.encode())):
        asked = WWWAuthenticate("basic", {"realm": "apitest", "charset": "UTF-8"})
        raise Unauthorized("Log in with the user and password of APITEST_WEB_AUTH.", www_authenticate=asked)


def _from_our_page() -> bool:
    """No page can set these headers. Browsers send the first only over HTTPS or to loopback."""
    if site := request.headers.get("Sec-Fetch-Site"):
        return site == "same-origin"
    return request.origin in (f"http://{request.host}", f"https://{request.host}")
