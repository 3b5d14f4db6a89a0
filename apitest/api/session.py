"""Checks config lines from Python, in an executor that stays warm between calls."""

import atexit
import threading
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import fields
from functools import cache
from typing import Any, Self

import msgspec

from apitest.cases.sources import to_case, trimmed
from apitest.core.errors import UsageError
from apitest.core.options import Options
from apitest.core.results import Result
from apitest.supervisor.here import as_usage_errors, runner_here
from apitest.supervisor.watch import Observer

_SETTINGS = sorted({each.name for each in fields(Options)} - {"workload", "measure_only", "judge", "hunt"})


class Session:
    """`settings` are the options of `apitest run`. Leave its `with` block, or close it, to end its processes."""

    def __init__(self, *, devices: str | None = None, python: str | None = None, **settings: Any) -> None:
        self._settings = settings
        self._lock = threading.Lock()
        self._ending = ExitStack()
        self._runner = self._ending.enter_context(runner_here(_options(settings), devices, python))
        self._runner.observer = self._seen = _BuildSeen()
        self._closed = False
        atexit.register(self.close)

    def check(self, line: str, **settings: Any) -> Result:
        """A crash, a hang or a line that does not parse is a result too. `settings` hold for this call only."""
        options = _options(self._settings | settings)
        case = to_case(trimmed(line).encode(errors="replace").decode())
        with self._lock, as_usage_errors():
            if self._closed:
                raise UsageError("this session is closed")
            self._runner.options = options
            outcome = self._runner.check(case)
        return Result.of(case.id, case.line, case.api, outcome, self._seen.build, self._runner.allocation.devices[0])

    def check_many(self, lines: Iterable[str], **settings: Any) -> Iterator[Result]:
        """In order, each when it is asked for. Blank lines and comments are left out, so a file will do."""
        for line in lines.splitlines() if isinstance(lines, str) else lines:
            if trimmed(line)[:1] not in ("", "#"):
                yield self.check(line, **settings)

    def close(self) -> None:
        atexit.unregister(self.close)
        with self._lock:
            self._closed = True
            self._ending.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class _BuildSeen(Observer):
    build: str | None = None

    def on_ready(self, build: str, plugin_digest: str) -> None:
        self.build = build


def _options(settings: dict[str, Any]) -> Options:
    if unknown := sorted(settings.keys() - _SETTINGS):
        raise UsageError(f"there is no setting {unknown[0]!r}; the settings are {', '.join(_SETTINGS)}")
    try:
        return msgspec.convert(settings, Options)
    except msgspec.ValidationError as error:
        raise UsageError(f"a setting is wrong: {error}".replace("$.", "")) from None


@cache
def _shared(with_paddle: bool) -> Session:
    return Session() if with_paddle else Session(subject="torch")


def check(line: str, **settings: Any) -> Result:
    """Checks one line in a session that lasts as long as this process."""
    options = _options(settings)
    return _shared("paddle" in options.frameworks).check(line, **{"subject": options.subject} | settings)
