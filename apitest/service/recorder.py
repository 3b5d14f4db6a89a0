"""The controller's thread that records ended runs and calls the webhook. Either may take long, so no tick does it."""

import logging
import time

from apitest.core.settings import Settings
from apitest.runs import recording, webhook
from apitest.store.database import Database, Unavailable

log = logging.getLogger(__name__)

_LOOK_SECONDS, _RETRY_SECONDS = 2.0, 60.0


def serve(database: Database, settings: Settings) -> None:
    next_call = 0.0
    while True:
        time.sleep(_LOOK_SECONDS)
        try:
            recording.catch_up(database, settings)
        except Unavailable:
            continue
        except Exception:
            log.exception("a run's bugs could not be filed; this is tried again in %g s", _RETRY_SECONDS)
            time.sleep(_RETRY_SECONDS)
        if time.monotonic() >= next_call and not webhook.deliver(database, settings):
            next_call = time.monotonic() + _RETRY_SECONDS
