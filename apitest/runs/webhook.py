"""Tells APITEST_WEBHOOK_URL of new, fixed and returned bugs, and of runs that end incomplete."""

import logging
import secrets
from typing import Any

import sqlalchemy as sa

from apitest.bugs import ledger
from apitest.bugs.ledger import NEWS, EventKind
from apitest.core.errors import UsageError
from apitest.core.logs import safe
from apitest.core.settings import Settings
from apitest.store import notices
from apitest.store.database import Database
from apitest.store.runs import Run

log = logging.getLogger(__name__)
# It would log the URL, which is a secret.
logging.getLogger("httpx").setLevel(logging.WARNING)

_TRIES, _PAUSE_SECONDS = 3, 0.5
# The receiver will never take this body, so it must not hold up the later ones.
_BODY_REFUSED = (400, 413, 422)


def message(conn: sa.Connection, run: Run, changes: dict[int, EventKind], incomplete: str | None) -> dict[str, Any]:
    """Chat programs read markup in `text`, so it holds no title, line or link."""
    found = ledger.by_ids(conn, changes)
    listed = {str(kind): [found[id_].to_json() for id_ in changes if changes[id_] == kind] for kind in NEWS}
    text = f"The run {run.name} ended{' incomplete' * bool(incomplete)}. {ledger.in_words(changes)}".strip()
    about = {"run": run.name, "series": run.series, "build": run.build and safe(run.build)}
    return {"id": secrets.token_hex(8), "text": text, **about, "incomplete": incomplete and safe(incomplete), **listed}


def deliver(database: Database, settings: Settings) -> bool:
    """Makes the calls that wait. False if one failed, which is then kept for a later try. It raises nothing."""
    longest = _TRIES * (settings.webhook_seconds + _TRIES * _PAUSE_SECONDS)
    try:
        while settings.webhook_url:
            with database.read() as conn:
                if not notices.waiting(conn):
                    break
            with database.write() as conn:
                claimed = notices.claim(conn, 2 * longest)
            if not claimed:
                break
            problem = _send(settings.webhook_url, claimed[1], settings.webhook_seconds)
            with database.write() as conn:
                (notices.release if problem else notices.remove)(conn, claimed[0])
            if problem:
                log.warning("the call to APITEST_WEBHOOK_URL failed (%s), and is kept for a later try", problem)
                return False
    except UsageError as error:
        log.warning("APITEST_WEBHOOK_URL will be called later: %s", error)
        return False
    return True


def _send(url: str, body: dict[str, Any], seconds: float) -> str | None:
    """Returns what went wrong, in words that do not hold the URL."""
    import asyncio

    import httpx
    import tenacity

    async def post() -> int:
        # One limit for the whole call, since a server may answer a byte at a time.
        async with httpx.AsyncClient(timeout=None) as client, asyncio.timeout(seconds):
            return (await client.post(url.strip(), json=body)).status_code

    def attempt() -> str | None:
        try:
            status = asyncio.run(post())
        except Exception as error:  # a malformed URL or proxy raises many kinds
            return f"no answer in {seconds:g} s" if isinstance(error, TimeoutError) else type(error).__name__
        if status in _BODY_REFUSED:
            log.warning("APITEST_WEBHOOK_URL refused the news of the run %s with status %d", body["run"], status)
        return None if status // 100 == 2 or status in _BODY_REFUSED else f"status {status}"

    return tenacity.Retrying(
        stop=tenacity.stop_after_attempt(_TRIES),
        wait=tenacity.wait_exponential(_PAUSE_SECONDS),
        retry=tenacity.retry_if_result(bool),
        retry_error_callback=lambda last: last.outcome and last.outcome.result(),
    )(attempt)
