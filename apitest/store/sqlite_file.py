"""SQLite's file: only its owner can read it, and it holds a finished run by itself, without the write-ahead log."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import sqlalchemy as sa

BUSY_SECONDS = 30
_SETTLE_SECONDS = 3


def create(path: Path) -> None:
    # Exclusively, since to close a file that exists would drop the locks that this process has on it.
    with suppress(OSError):  # SQLite will say what is wrong
        path.touch(0o600, exist_ok=False)


def make_private(path: Path, home: Path) -> None:
    """For a new or migrated database. A home that holds other things may be shared on purpose, and is left alone."""
    with suppress(OSError):  # it is another user's
        parts = {path.with_name(path.name + ending) for ending in ("", "-wal", "-shm")}
        for part in filter(Path.exists, parts):
            part.chmod(0o600)
        if path.parent == home and (home.name == ".apitest" or set(home.iterdir()) <= parts):
            home.chmod(0o700)


def prepare(driver: Any, _: Any) -> None:
    driver.execute("PRAGMA foreign_keys = ON")
    driver.execute("PRAGMA journal_mode = WAL")


def settle(engine: sa.Engine) -> None:
    """Copies the log into the file. If a long reader prevents that, a later call does it."""
    with suppress(sa.exc.DBAPIError), engine.connect() as conn:
        conn.exec_driver_sql(f"PRAGMA busy_timeout = {_SETTLE_SECONDS * 1000}")
        try:
            # Only the second kind waits for others, and it keeps writers out meanwhile.
            busy, logged, copied = conn.exec_driver_sql("PRAGMA wal_checkpoint(PASSIVE)").one()
            if busy or copied < logged:
                conn.exec_driver_sql("PRAGMA wal_checkpoint(FULL)").one()
        finally:
            conn.exec_driver_sql(f"PRAGMA busy_timeout = {BUSY_SECONDS * 1000}")


def close(engine: sa.Engine) -> None:
    if engine.pool.checkedin():  # type: ignore[attr-defined]
        settle(engine)
    engine.dispose()
