"""The list of bugs, the accepted state of each series, and the webhook's calls."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

_SERIAL = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
_CASE_ID = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")


def _table(name: str, key: list[str], required: dict[str, Any], optional: dict[str, Any], **options: Any) -> None:
    op.create_table(
        name,
        *(sa.Column(column, kind, nullable=False) for column, kind in required.items()),
        *(sa.Column(column, kind, nullable=True) for column, kind in optional.items()),
        sa.PrimaryKeyConstraint(*key, name=op.f(f"{name}_pkey")),
        **options,
    )


def upgrade() -> None:
    text, integer, time, json, flag = sa.Text, sa.Integer, sa.Double, sa.JSON, sa.Boolean
    _table(
        "bugs",
        ["id"],
        {"id": integer, "state": text, "chosen": json, "title": text, "severity": integer, "apis": text, "line": text}
        | {"cases": integer, "failing": integer, "first_at": time, "last_at": time},
        {"merged_into": integer, "owner": text, "link": text, "smallest_group": text}
        | {"first_build": text, "last_build": text},
        sqlite_autoincrement=True,
    )
    _table(
        "bug_groups",
        ["id"],
        {"id": text, "bug_id": integer, "own_bug_id": integer, "clues": json, "severity": integer, "apis": json}
        | {"verdict": text, "title": text, "message": text, "line": text, "size": sa.BigInteger(), "options": json},
        {"device_kind": text},
    )
    _table(
        "bug_cases",
        ["group_id", "scope", "case_id"],
        {"group_id": text, "scope": text, "case_id": _CASE_ID, "line": text, "failing": flag, "judged_at": time},
        {"flaky_on": text},
    )
    _table(
        "bug_builds",
        ["group_id", "build", "series"],
        {"group_id": text, "build": text, "series": text, "first_at": time, "last_at": time, "last_run": text},
        {},
    )
    _table(
        "bug_events",
        ["id"],
        {"id": _SERIAL, "bug_id": integer, "at": time, "kind": text, "text": text},
        {"run_id": integer, "run": text, "build": text, "who": text},
    )
    _table("series", ["name"], {"name": text, "settings": json, "version": integer}, {})
    _table(
        "series_cases",
        ["series", "case_id", "version"],
        {"series": text, "case_id": _CASE_ID, "version": integer, "verdict": text, "fails": flag},
        {"group_id": text},
    )
    notices = {"id": _SERIAL, "body": json, "created_at": time, "due_at": time}
    _table("notices", ["id"], notices, {}, sqlite_autoincrement=True)
    op.create_index("bug_groups_by_bug", "bug_groups", ["bug_id"])
    op.create_index("bug_events_by_bug", "bug_events", ["bug_id"])
    op.create_index("bug_events_by_run", "bug_events", ["run_id"])
    op.add_column("runs", sa.Column("series", text))
    op.add_column("runs", sa.Column("series_version", integer))
    op.add_column("runs", sa.Column("recorded_at", time))
    op.execute("UPDATE runs SET recorded_at = 0 WHERE state <> 'open'")
