"""Where log records go: a plain line for a person, or a timed line or JSON object for a service."""

import json
import logging
import re
import sys
from collections.abc import Mapping
from contextlib import suppress
from typing import TYPE_CHECKING

from apitest.core import streams

if TYPE_CHECKING:
    from apitest.core.settings import Settings

_REPEAT_SECONDS = 30.0
_PASSWORD = re.compile(r"(://[^/\s:@]*:)\S*@")
_SWITCH = re.compile(r"true|false|-?\d{0,4}(\.\d{1,4})?", re.IGNORECASE)
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Text that cannot steer a terminal: control characters are shown as escapes."""
    return _CONTROLS.sub(lambda match: ascii(match[0])[1:-1], text)


def safe(text: str) -> str:
    return printable(_PASSWORD.sub(r"\1***@", text))


def masked(value: str) -> str:
    """A value of `--env` may be a token, unless it is a switch or a small number."""
    return value if _SWITCH.fullmatch(value) else "***"


def without_values(text: str, env: Mapping[str, str]) -> str:
    """A framework may repeat a value of `--env` in its message or output."""
    for value in sorted(env.values(), key=len, reverse=True):
        if masked(value) != value:
            text = re.sub(rf"(?<![^\W_]){re.escape(value)}(?![^\W_])", "***", text)
    return text


class _Text(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return safe(super().format(record))


class _Json(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        facts = {"time": record.created, "level": record.levelname.lower(), "logger": record.name}
        return json.dumps(facts | {"pid": record.process, "message": safe(super().format(record))})


class _Stderr(logging.Handler):
    """Looks up `sys.stderr` for each record, since a progress bar takes it over while it shows."""

    _last = ("", 0.0)

    def emit(self, record: logging.LogRecord) -> None:
        # An outage is met again every second.
        message, (previous, shown_at) = record.getMessage(), self._last
        if message == previous and record.created - shown_at < _REPEAT_SECONDS:
            return
        self._last = message, record.created
        with suppress(OSError):  # a full disk or a closed pipe must not stop the work
            print(self.format(record), file=sys.stderr, flush=True)


def _install(formatter: logging.Formatter, level: int) -> None:
    handler = _Stderr()
    handler.setFormatter(formatter)
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.getLogger("apitest").setLevel(level)


def for_command() -> None:
    streams.guard()
    _install(_Text("apitest: %(message)s"), logging.WARNING)


def for_service(settings: "Settings") -> None:
    plain = _Text("%(asctime)s %(levelname)s %(name)s[%(process)d]: %(message)s")
    _install(_Json() if settings.log_format == "json" else plain, logging.INFO)
