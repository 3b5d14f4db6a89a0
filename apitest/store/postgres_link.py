"""A connection to Postgres that gives up on silence. TCP cannot tell: a proxy answers it for a server that is gone."""

import math
import time
from collections.abc import Generator
from typing import Any

import psycopg
import sqlalchemy as sa


class _Connection(psycopg.Connection[Any]):
    patience = math.inf

    def wait(self, gen: Any, *arguments: Any, **more: Any) -> Any:
        return super().wait(self._in_time(gen), *arguments, **more)

    def _in_time(self, steps: Generator[Any, Any, Any]) -> Generator[Any, Any, Any]:
        """psycopg steps through an exchange several times a second, with whether the socket was ready."""
        heard, ready = time.monotonic(), None
        while True:
            try:
                wanted = steps.send(ready)
            except StopIteration as end:
                return end.value
            if ready := (yield wanted):
                heard = time.monotonic()
            elif time.monotonic() - heard > self.patience:
                self.pgconn.finish()
                raise psycopg.OperationalError(f"it gave no answer in {self.patience:g} s")


def limit_silence(engine: sa.Engine, seconds: float) -> None:
    @sa.event.listens_for(engine, "do_connect")
    def connect(_dialect: Any, _record: Any, arguments: Any, named: Any) -> _Connection:
        connection = _Connection.connect(*arguments, **named)
        connection.patience = seconds
        return connection
