"""Opens the database, and carries transactions through its outages."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import sqlalchemy as sa

from apitest.core.errors import UsageError
from apitest.core.settings import Settings
from apitest.store import migrate

log = logging.getLogger(__name__)

T = TypeVar("T")

_RETRY_SECONDS = 0.5
# A process that is frozen inside a transaction would hold its locks against the whole fleet.
_POSTGRES_SESSION = "SET idle_in_transaction_session_timeout = '10s'; SET jit = off"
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
        if url.get_backend_name() == "sqlite":
            self.engine = sa.create_engine(url, connect_args={"timeout": 30, "isolation_level": None}, max_overflow=-1)
            sa.event.listen(self.engine, "connect", _prepare_sqlite)
        else:
            link = {name: value for name, value in _POSTGRES_LINK.items() if name not in url.query}
            # A prepared statement keeps the plan made for a table that was still small.
            self.engine = sa.create_engine(url, connect_args={**link, "prepare_threshold": None})
            sa.event.listen(self.engine, "connect", _prepare_postgres)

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
            return migrate.upgrade(conn)

    @contextmanager
    def read(self) -> Iterator[sa.Connection]:
        with self._reporting(), self.engine.connect() as conn:
            yield conn

    @contextmanager
    def write(self) -> Iterator[sa.Connection]:
        with self._reporting(), self.engine.begin() as conn:
            if conn.dialect.name == "sqlite":
                # SQLite has no row locks: taking the write lock first stands in for them.
                conn.exec_driver_sql("BEGIN IMMEDIATE")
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

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except sa.exc.DBAPIError as error:
            passing = error.connection_invalidated or isinstance(error, sa.exc.OperationalError)
            if not passing and type(error) is not sa.exc.DatabaseError:
                raise
            cause = str(error.orig).partition("\n")[0]
            if self._password:
                cause = cause.replace(self._password, "***")
            raise (Unavailable if passing else UsageError)(f"cannot use the database {self.label}: {cause}") from None


def _url(settings: Settings) -> sa.URL:
    if not settings.database_url:
        try:
            settings.home_path.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise UsageError(f"cannot make {settings.home_path}: {error.strerror}; set APITEST_HOME") from None
        return sa.URL.create("sqlite", database=str(settings.home_path / "apitest.db"))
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


def _prepare_sqlite(driver: Any, _: Any) -> None:
    driver.execute("PRAGMA foreign_keys = ON")
    driver.execute("PRAGMA journal_mode = WAL")


def _prepare_postgres(driver: Any, _: Any) -> None:
    driver.execute(_POSTGRES_SESSION)
    driver.commit()
