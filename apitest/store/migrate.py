"""Keeps the database's schema and the code's in step."""

from pathlib import Path

import sqlalchemy as sa

from apitest.core.errors import UsageError

MIGRATIONS = Path(__file__).parent.parent / "migrations"
# Read from the files' names, since importing Alembic would double the time of every command.
VERSIONS = sorted(path.name.partition("_")[0] for path in (MIGRATIONS / "versions").glob("[0-9]*.py"))
VERSION_TABLE = "alembic_version"
_ADVISORY_LOCK = 0x61706974


def version(conn: sa.Connection) -> str | None:
    if not sa.inspect(conn).has_table(VERSION_TABLE):
        return None
    return conn.exec_driver_sql(f"SELECT version_num FROM {VERSION_TABLE}").scalar()


def require_current(found: str) -> None:
    _refuse_newer(found)
    if found != VERSIONS[-1]:
        raise UsageError(f"the database has the older schema {found}: back it up, then run `apitest migrate`")


def upgrade(conn: sa.Connection) -> str | None:
    from alembic import command, config

    if conn.dialect.name == "postgresql":
        conn.execute(sa.select(sa.func.pg_advisory_xact_lock(_ADVISORY_LOCK)))
    found = version(conn)
    if found is not None:
        _refuse_newer(found)
    settings = config.Config(attributes={"connection": conn})
    settings.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    command.upgrade(settings, "head")
    return found


def _refuse_newer(found: str) -> None:
    if found not in VERSIONS:
        raise UsageError(
            f"the database's schema {found} is newer than this apitest knows ({VERSIONS[-1]}): upgrade apitest"
        )
