"""The tables. Times are seconds since 1970 by the database's clock, and sizes are bytes.

The migrations add one rule that cannot be written here: a trigger refuses a verdict unless its token is that
of a current lease on its run.
"""

from typing import Any

import sqlalchemy as sa

from apitest.store import bug_schema  # noqa: F401  (so that `metadata` has every table)
from apitest.store.columns import Serial, metadata, required


def _part_of(name: str, owner: str, **options: Any) -> sa.Column[Any]:
    return sa.Column(name, sa.ForeignKey(owner, ondelete="CASCADE"), nullable=False, **options)


def _where(condition: str) -> dict[str, Any]:
    return {"postgresql_where": sa.text(condition), "sqlite_where": sa.text(condition)}


runs = sa.Table(
    "runs",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("name", sa.Text, nullable=False, unique=True),
    required("options", sa.JSON),
    required("pool", sa.Text),
    required("priority", sa.Integer),
    required("state", sa.Text),
    sa.Column("note", sa.Text),
    # Pinned by the first batch.
    sa.Column("build", sa.Text),
    sa.Column("device_kind", sa.Text),
    sa.Column("plugin_digest", sa.Text),
    sa.Column("expect_build", sa.Text),
    # A workload's signed URLs. They are secrets and expire, so they are no part of its options.
    sa.Column("links", sa.JSON),
    # The flags that chose its cases, and what it is held to by commands that name no baseline of their own.
    sa.Column("selection", sa.Text),
    sa.Column("gate", sa.JSON),
    # Whether every producer has read its sources. An open run has a note only if the rest will not be read.
    required("loaded", sa.Boolean, False),
    required("cases", sa.Integer, 0),
    required("next_position", sa.Integer, 0),
    required("skipped", sa.Integer, 0),
    required("duplicates", sa.Integer, 0),
    required("unestimated", sa.Integer, 0),
    required("outside_kills", sa.Integer, 0),
    required("created_at", sa.Double),
    sa.Column("deadline_at", sa.Double),
    sa.Column("blocked_since", sa.Double),
    # When claimed leases expired with no verdict between: the first time, and the last two.
    sa.Column("losses", sa.JSON),
    # Its series, and the version of that series' accepted state that it is held to once it has counted there.
    sa.Column("series", sa.Text),
    sa.Column("series_version", sa.Integer),
    # The time of the last verdict that the list of bugs has seen. It is 0 for a run from before there was a list.
    sa.Column("recorded_at", sa.Double),
    sa.Index("runs_by_state", "state"),
    sqlite_autoincrement=True,
)

# One row for each command that adds cases to a run.
producers = sa.Table(
    "producers",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    _part_of("run_id", "runs.id"),
    required("process", sa.Text),
    # Its sources, but for those that another producer has read since it was last seen.
    required("owed", sa.JSON),
    # The start of the last case that it read from a pipe.
    sa.Column("last_line", sa.Text),
    required("seen_at", sa.Double),
    sa.Column("missed_at", sa.Double),
    # It has a problem if it ended early, and an account if it read all.
    sa.Column("problem", sa.Text),
    sa.Column("account", sa.Text),
    sa.Index("producers_by_run", "run_id"),
)

# `cases` and `verdicts` have no foreign keys: in Postgres each row would lock, and so rewrite, its parent.
cases = sa.Table(
    "cases",
    metadata,
    sa.Column("run_id", sa.Integer, primary_key=True),
    sa.Column("position", sa.Integer, primary_key=True),
    required("id", sa.Text().with_variant(sa.Text(collation="C"), "postgresql")),
    required("api", sa.Text),
    required("line", sa.Text),
    sa.Column("problem", sa.Text),
    required("estimate", sa.BigInteger),
    required("floor", sa.BigInteger),
    # The id leads, so that stale statistics cannot make the planner walk this index for a run's positions.
    sa.UniqueConstraint("id", "run_id"),
)


def _verdict_columns() -> list[sa.Column[Any]]:
    return [
        required("verdict", sa.Text),
        required("stage", sa.Text),
        required("message", sa.Text),
        required("seconds", sa.Double),
        sa.Column("flaky", sa.Text),
        required("fails", sa.Boolean),
        sa.Column("group_id", sa.Text),
        sa.Column("details", sa.Text),
        sa.Column("output", sa.Text),
        required("device", sa.Text),
        required("token", sa.BigInteger),
        required("finished_at", sa.Double),
    ]


# The primary key is the terminal constraint: one current verdict for a run and case.
verdicts = sa.Table(
    "verdicts",
    metadata,
    sa.Column("run_id", sa.Integer, primary_key=True),
    sa.Column("position", sa.Integer, primary_key=True),
    *_verdict_columns(),
    sa.Index("verdicts_failing", "run_id", "finished_at", **_where("fails = true")),
)

# Verdicts that a retest replaced.
history = sa.Table(
    "history",
    metadata,
    sa.Column("id", Serial, primary_key=True),
    required("run_id", sa.Integer),
    required("position", sa.Integer),
    *_verdict_columns(),
    sa.Index("history_by_case", "run_id", "position"),
)

# Kept in step with `verdicts`, so that a run's status costs the same at any size.
tallies = sa.Table(
    "tallies",
    metadata,
    _part_of("run_id", "runs.id", primary_key=True),
    sa.Column("verdict", sa.Text, primary_key=True),
    sa.Column("flaky", sa.Text, primary_key=True),
    required("cases", sa.Integer),
    required("first_at", sa.Double),
    required("last_at", sa.Double),
)

devices = sa.Table(
    "devices",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    required("host", sa.Text),
    required("kind", sa.Text),
    required("number", sa.Integer),
    required("name", sa.Text),
    required("total", sa.BigInteger),
    required("free", sa.BigInteger),
    required("sampled_at", sa.Double),
    required("state", sa.Text, "ready"),
    sa.Column("note", sa.Text),
    required("outside_kills", sa.Integer, 0),
    required("killed_at", sa.Double, 0),
    required("paused_until", sa.Double, 0),
    # Admission's memory: the lanes in the order that they were last served, and why runs were passed over.
    required("served", sa.JSON, list),
    required("waiting", sa.JSON, dict),
    # What is kept free here for a batch that waits on the device `claimed_by`, while its passes renew that.
    sa.Column("claimed_by", sa.Text),
    required("claim", sa.BigInteger, 0),
    required("claimed_until", sa.Double, 0),
)

# One row for each device that a worker process serves.
workers = sa.Table(
    "workers",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    _part_of("device_id", "devices.id"),
    required("pool", sa.Text),
    required("build", sa.Text),
    required("slots", sa.Integer),
    required("pid", sa.Integer),
    required("pid_namespace", sa.BigInteger),
    required("seen_at", sa.Double),
    required("stopping", sa.Boolean, False),
    required("paused_until", sa.Double, 0),
    sa.Column("note", sa.Text),
    required("restarts", sa.Integer, 0),
)

# A lease without a token is granted; with one, claimed. An expired lease is deleted.
leases = sa.Table(
    "leases",
    metadata,
    sa.Column("id", Serial, primary_key=True),
    sa.Column("run_id", sa.ForeignKey("runs.id", ondelete="CASCADE")),
    _part_of("device_id", "devices.id"),
    required("pool", sa.Text),
    required("heavy", sa.Boolean),
    required("alone", sa.Boolean),
    # Whether it holds all that its device can give, so that running out of memory is final.
    required("whole", sa.Boolean),
    required("largest_device", sa.BigInteger),
    sa.Column("token", sa.BigInteger, unique=True),
    sa.Column("worker_id", sa.ForeignKey("workers.id", ondelete="CASCADE")),
    required("expires_at", sa.Double),
    sa.Column("published_at", sa.Double),
    required("writes", sa.Integer, 0),
    sa.Column("progress", sa.Text),
    # Why its slot is out of use. Such a lease has no run, and lasts as long as its worker.
    sa.Column("retired", sa.Text),
    # Whether an outage has extended it since its last renewal.
    required("graced", sa.Boolean, False),
    sqlite_autoincrement=True,
)

holdings = sa.Table(
    "holdings",
    metadata,
    _part_of("lease_id", "leases.id", primary_key=True),
    _part_of("device_id", "devices.id", primary_key=True),
    required("promised", sa.BigInteger),
    # The least in use since the last renewal, and the most since the claim.
    required("taken", sa.BigInteger, 0),
    required("peak", sa.BigInteger, 0),
)

# The work that is left, oldest first. A batch is deleted when all its cases have a verdict.
batches = sa.Table(
    "batches",
    metadata,
    sa.Column("id", Serial, primary_key=True),
    _part_of("run_id", "runs.id"),
    required("positions", sa.JSON),
    required("size", sa.Integer),
    required("estimate", sa.BigInteger),
    required("floor", sa.BigInteger),
    required("heavy", sa.Boolean),
    required("alone", sa.Boolean),
    sa.Column("frugal", sa.Boolean, key="last_try", nullable=False),
    required("slow", sa.Boolean),
    required("demoted", sa.Boolean),
    required("kills", sa.Integer),
    # Why it is left unfinished until the run is resumed.
    sa.Column("parked", sa.Text),
    sa.Column("lease_id", sa.ForeignKey("leases.id", ondelete="SET NULL"), unique=True),
    sa.Index("batches_in_order", "run_id", "heavy", "last_try", "id"),
    sa.Index("batches_by_need", "run_id", "heavy", "estimate"),
    sa.Index("batches_parked", "run_id", **_where("parked IS NOT NULL")),
    sqlite_autoincrement=True,
)

# The worst measured peak over its estimate, by the settings, the API and the size of the cases.
peaks = sa.Table(
    "peaks",
    metadata,
    sa.Column("course", sa.Text, key="settings", primary_key=True),
    sa.Column("api", sa.Text, primary_key=True),
    sa.Column("band", sa.Integer, primary_key=True, autoincrement=False),
    required("ratio", sa.Double),
)

# One row: when leases were last checked. A long gap means an outage, and earns every lease a grace period.
reaper = sa.Table(
    "reaper",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True, autoincrement=False),
    required("seen_at", sa.Double),
)
