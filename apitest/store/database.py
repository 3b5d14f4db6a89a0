"""Opens the database, and carries transactions through its outages."""

import logging
import time
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

import sqlalchemy as sa

from apitest.core.errors import UsageError
from apitest.core.settings import Settings
from apitest.store import migrate, sqlite_file

log = logging.getLogger(__name__)

T = TypeVar("T")

_RETRY_SECONDS = 0.5
_SHORT_OUTAGE_SECONDS = 30.0
# A process that is frozen inside a transaction would hold its locks against the whole fleet.
# These are LOCAL, since behind PgBouncer each transaction may be on a connection that others use too.
_POSTGRES_TRANSACTION = (
    "SET LOCAL idle_in_transaction_session_timeout = '10s'; SET LOCAL jit = off; SET LOCAL application_name = apitest"
)
_IDLE_IN_TRANSACTION = "25P03"
# That limit misses a process that froze in the middle of sending a statement or of reading its answer.
_END_FROZEN_SESSIONS = sa.text(
    "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = current_database() "
    "AND usename = current_user AND application_name = 'apitest' AND state = 'active' "
    "AND wait_event IN ('ClientRead', 'ClientWrite') AND query_start < now() - :seconds * interval '1 s'"
)
_POSTGRES_LINK = {"connect_timeout": 5, "keepalives_idle": 10, "keepalives_interval": 5, "tcp_user_timeout": 30_000}


class Unavailable(UsageError):
    """The database is down, full or locked. Nothing was written, or else all of the transaction was."""


class Database:
    def __init__(self, settings: Settings) -> None:
        url = _url(settings)
        self.label = url._replace(
            drivername=url.get_backend_name(), password=None, query=sa.util.immutabledict()
        ).render_as_string()
        self._password = str(url.password or url.query.get("password", ""))
        self._home = settings.home_path
        self._file = Path(url.database or "") if url.get_backend_name() == "sqlite" else None
        # The id of each run that this process has started or opened, since its name may pass to another.
        self.followed: dict[str, int] = {}
        if self._file:
            sqlite_file.create(self._file)
            arguments = {"timeout": sqlite_file.BUSY_SECONDS, "isolation_level": None}
            self.engine = sa.create_engine(url, connect_args=arguments, max_overflow=-1)
            sa.event.listen(self.engine, "connect", sqlite_file.prepare)
            weakref.finalize(self, sqlite_file.close, self.engine)
        else:
            from apitest.store import postgres_link

            link = {name: value for name, value in _POSTGRES_LINK.items() if name not in url.query}
            # A prepared statement keeps the plan made for a table that was still small.
            self.engine = sa.create_engine(url, connect_args={**link, "prepare_threshold": None})
            postgres_link.limit_silence(self.engine, max(settings.stall_seconds, settings.lease_seconds))

    @classmethod
    def open(cls, settings: Settings) -> "Database":
        """The database at this release's schema. An empty one is set up; any other version is refused."""
        database = cls(settings)
        with database.read() as conn:
            version = migrate.version(conn)
        if version is None:
            database.migrate()
        else:
            migrate.require_current(version)
        return database

    def migrate(self) -> str | None:
        """Brings the schema up to this release's, and returns the version that it had."""
        with self.write() as conn:
            before = migrate.upgrade(conn)
        if self._file and before != migrate.VERSIONS[-1]:
            sqlite_file.make_private(self._file, self._home)
        return before

    def settle(self) -> None:
        """After this, a copy of SQLite's one file has all that is stored. It also happens when a command ends."""
        if self._file:
            sqlite_file.settle(self.engine)

    def end_frozen_sessions(self, seconds: float) -> None:
        """Frees the locks of any apitest process that has kept Postgres waiting for so long."""
        if not self._file:
            with self.read() as conn:
                conn.execute(_END_FROZEN_SESSIONS, {"seconds": seconds})

    @contextmanager
    def read(self) -> Iterator[sa.Connection]:
        with self._reporting(), self.engine.connect() as conn:
            if not self._file:
                conn.exec_driver_sql(_POSTGRES_TRANSACTION)
            yield conn

    @contextmanager
    def write(self) -> Iterator[sa.Connection]:
        with self._reporting(), self.engine.begin() as conn:
            # SQLite has no row locks: taking the write lock first stands in for them.
            conn.exec_driver_sql("BEGIN IMMEDIATE" if self._file else _POSTGRES_TRANSACTION)
            yield conn

    def patiently(self, work: Callable[[sa.Connection], T], give_up: Callable[[], bool] = lambda: False) -> T:
        """Does `work` in a transaction, again and again while the database is unavailable."""
        failures = 0
        while True:
            try:
                with self.write() as conn:
                    result = work(conn)
            except Unavailable as error:
                failures += 1
                if failures > 1 and give_up():
                    raise
                if failures == 2:  # one failure alone is a deadlock or a stale connection
                    log.warning("%s; work is paused until it is back, and no verdict is lost", error)
                time.sleep(_RETRY_SECONDS * (failures > 1))
            else:
                if failures > 1:
                    log.warning("the database is back; work goes on")
                return result

    def persistently(self, work: Callable[[sa.Connection], T]) -> T:
        """For a command that someone waits for: it outlasts a short outage, and reports a long one."""
        deadline = time.monotonic() + _SHORT_OUTAGE_SECONDS
        return self.patiently(work, lambda: time.monotonic() > deadline)

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except sa.exc.DBAPIError as error:
            passing = error.connection_invalidated or isinstance(error, sa.exc.OperationalError)
            passing |= getattr(error.orig, "sqlstate", None) == _IDLE_IN_TRANSACTION
            if not passing and type(error) is not sa.exc.DatabaseError:
                raise
            cause = str(error.orig).partition("\n")[0]
            if self._password:
                cause = cause.replace(self._password, "***")
            raise (Unavailable if passing else UsageError)(f"cannot use the database {self.label}: {cause}") from None


def _url(settings: Settings) -> sa.URL:
    if not settings.database_url:
        return sa.URL.create("sqlite", database=str(settings.make_home() / "apitest.db"))
    try:
        url = sa.make_url(settings.database_url)
    except (sa.exc.ArgumentError, ValueError):
        url = sa.URL.create("unreadable")
    if url.get_backend_name() == "sqlite" and url.database:
        return url
    # With a bare @ in the password, its tail would be taken for the host, and printed.
    if url.get_backend_name() in ("postgres", "postgresql") and "@" not in f"{url.host}{url.database}":
        return url.set(drivername="postgresql+psycopg")
    raise UsageError(
        "APITEST_DATABASE_URL must read postgresql://USER:PASSWORD@HOST/NAME (with the password "
        "percent-encoded) or sqlite:///FILE"
    )
