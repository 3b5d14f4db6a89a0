"""The tables. Times are seconds since 1970 by the database's clock, and sizes are bytes.

The migrations add one rule that cannot be written here: a trigger refuses a verdict unless its token is that
of a current lease on its run.
"""

from typing import Any

import sqlalchemy as sa

metadata = sa.MetaData(
    naming_convention={
        "pk": "%(table_name)s_pkey",
        "fk": "%(table_name)s_%(column_0_name)s_fkey",
        "uq": "%(table_name)s_%(column_0_N_name)s_key",
    }
)

# SQLite counts up only a plain INTEGER, which there has 64 bits.
_Serial = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def _required(name: str, kind: Any, default: Any = None) -> sa.Column[Any]:
    return sa.Column(name, kind, nullable=False, default=default)


def _part_of(name: str, owner: str, **options: Any) -> sa.Column[Any]:
    return sa.Column(name, sa.ForeignKey(owner, ondelete="CASCADE"), nullable=False, **options)


def _where(condition: str) -> dict[str, Any]:
    return {"postgresql_where": sa.text(condition), "sqlite_where": sa.text(condition)}


runs = sa.Table(
    "runs",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("name", sa.Text, nullable=False, unique=True),
    _required("options", sa.JSON),
    _required("pool", sa.Text),
    _required("priority", sa.Integer),
    _required("state", sa.Text),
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
    _required("loaded", sa.Boolean, False),
    _required("cases", sa.Integer, 0),
    _required("next_position", sa.Integer, 0),
    _required("skipped", sa.Integer, 0),
    _required("duplicates", sa.Integer, 0),
    _required("unestimated", sa.Integer, 0),
    _required("outside_kills", sa.Integer, 0),
    _required("created_at", sa.Double),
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
    _required("process", sa.Text),
    # Its sources, but for those that another producer has read since it was last seen.
    _required("owed", sa.JSON),
    # The start of the last case that it read from a pipe.
    sa.Column("last_line", sa.Text),
    _required("seen_at", sa.Double),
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
    _required("id", sa.Text().with_variant(sa.Text(collation="C"), "postgresql")),
    _required("api", sa.Text),
    _required("line", sa.Text),
    sa.Column("problem", sa.Text),
    _required("estimate", sa.BigInteger),
    _required("floor", sa.BigInteger),
    # The id leads, so that stale statistics cannot make the planner walk this index for a run's positions.
    sa.UniqueConstraint("id", "run_id"),
)


def _verdict_columns() -> list[sa.Column[Any]]:
    return [
        _required("verdict", sa.Text),
        _required("stage", sa.Text),
        _required("message", sa.Text),
        _required("seconds", sa.Double),
        sa.Column("flaky", sa.Text),
        _required("fails", sa.Boolean),
        sa.Column("group_id", sa.Text),
        sa.Column("details", sa.Text),
        sa.Column("output", sa.Text),
        _required("device", sa.Text),
        _required("token", sa.BigInteger),
        _required("finished_at", sa.Double),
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
    sa.Column("id", _Serial, primary_key=True),
    _required("run_id", sa.Integer),
    _required("position", sa.Integer),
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
    _required("cases", sa.Integer),
    _required("first_at", sa.Double),
    _required("last_at", sa.Double),
)

devices = sa.Table(
    "devices",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    _required("host", sa.Text),
    _required("kind", sa.Text),
    _required("number", sa.Integer),
    _required("name", sa.Text),
    _required("total", sa.BigInteger),
    _required("free", sa.BigInteger),
    _required("sampled_at", sa.Double),
    _required("state", sa.Text, "ready"),
    sa.Column("note", sa.Text),
    _required("outside_kills", sa.Integer, 0),
    _required("killed_at", sa.Double, 0),
    _required("paused_until", sa.Double, 0),
    # Admission's memory: the lanes in the order that they were last served, and why runs were passed over.
    _required("served", sa.JSON, list),
    _required("waiting", sa.JSON, dict),
    # What is kept free here for a batch that waits on the device `claimed_by`, while its passes renew that.
    sa.Column("claimed_by", sa.Text),
    _required("claim", sa.BigInteger, 0),
    _required("claimed_until", sa.Double, 0),
)

# One row for each device that a worker process serves.
workers = sa.Table(
    "workers",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    _part_of("device_id", "devices.id"),
    _required("pool", sa.Text),
    _required("build", sa.Text),
    _required("slots", sa.Integer),
    _required("pid", sa.Integer),
    _required("pid_namespace", sa.BigInteger),
    _required("seen_at", sa.Double),
    _required("stopping", sa.Boolean, False),
    _required("paused_until", sa.Double, 0),
    sa.Column("note", sa.Text),
    _required("restarts", sa.Integer, 0),
)

# A lease without a token is granted; with one, claimed. An expired lease is deleted.
leases = sa.Table(
    "leases",
    metadata,
    sa.Column("id", _Serial, primary_key=True),
    sa.Column("run_id", sa.ForeignKey("runs.id", ondelete="CASCADE")),
    _part_of("device_id", "devices.id"),
    _required("pool", sa.Text),
    _required("heavy", sa.Boolean),
    _required("alone", sa.Boolean),
    # Whether it holds all that its device can give, so that running out of memory is final.
    _required("whole", sa.Boolean),
    _required("largest_device", sa.BigInteger),
    sa.Column("token", sa.BigInteger, unique=True),
    sa.Column("worker_id", sa.ForeignKey("workers.id", ondelete="CASCADE")),
    _required("expires_at", sa.Double),
    sa.Column("published_at", sa.Double),
    _required("writes", sa.Integer, 0),
    sa.Column("progress", sa.Text),
    # Why its slot is out of use. Such a lease has no run, and lasts as long as its worker.
    sa.Column("retired", sa.Text),
    # Whether an outage has extended it since its last renewal.
    _required("graced", sa.Boolean, False),
    sqlite_autoincrement=True,
)

holdings = sa.Table(
    "holdings",
    metadata,
    _part_of("lease_id", "leases.id", primary_key=True),
    _part_of("device_id", "devices.id", primary_key=True),
    _required("promised", sa.BigInteger),
    # The least in use since the last renewal, and the most since the claim.
    _required("taken", sa.BigInteger, 0),
    _required("peak", sa.BigInteger, 0),
)

# The work that is left, oldest first. A batch is deleted when all its cases have a verdict.
batches = sa.Table(
    "batches",
    metadata,
    sa.Column("id", _Serial, primary_key=True),
    _part_of("run_id", "runs.id"),
    _required("positions", sa.JSON),
    _required("size", sa.Integer),
    _required("estimate", sa.BigInteger),
    _required("floor", sa.BigInteger),
    _required("heavy", sa.Boolean),
    _required("alone", sa.Boolean),
    sa.Column("frugal", sa.Boolean, key="last_try", nullable=False),
    _required("slow", sa.Boolean),
    _required("demoted", sa.Boolean),
    _required("kills", sa.Integer),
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
    _required("ratio", sa.Double),
)

# One row: when leases were last checked. A long gap means an outage, and earns every lease a grace period.
reaper = sa.Table(
    "reaper",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True, autoincrement=False),
    _required("seen_at", sa.Double),
)

# The list of bugs. It names runs but has no key to them, since it outlives them.
bugs = sa.Table(
    "bugs",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    _required("state", sa.Text),
    sa.Column("owner", sa.Text),
    sa.Column("link", sa.Text),
    sa.Column("merged_into", sa.Integer),
    # Which of the title and the severity a person chose. Otherwise they follow from its groups, as the rest does.
    _required("chosen", sa.JSON, list),
    _required("title", sa.Text, ""),
    _required("severity", sa.Integer, 0),
    _required("apis", sa.Text, ""),
    _required("line", sa.Text, ""),
    sa.Column("smallest_group", sa.Text),
    _required("cases", sa.Integer, 0),
    _required("failing", sa.Integer, 0),
    _required("first_at", sa.Double, 0),
    _required("last_at", sa.Double, 0),
    sa.Column("first_build", sa.Text),
    sa.Column("last_build", sa.Text),
    sqlite_autoincrement=True,
)

bug_groups = sa.Table(
    "bug_groups",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    _required("bug_id", sa.Integer),
    # The bug that it has if every merge is undone.
    _required("own_bug_id", sa.Integer),
    # A new group that has one of these joins its bug.
    _required("clues", sa.JSON),
    _required("severity", sa.Integer),
    _required("apis", sa.JSON),
    # Of its smallest case.
    _required("verdict", sa.Text),
    _required("title", sa.Text),
    _required("message", sa.Text),
    _required("line", sa.Text),
    _required("size", sa.BigInteger),
    _required("options", sa.JSON),
    sa.Column("device_kind", sa.Text),
    sa.Index("bug_groups_by_bug", "bug_id"),
)

# Each case that has shown a group, and whether it has passed since in the same scope.
bug_cases = sa.Table(
    "bug_cases",
    metadata,
    sa.Column("group_id", sa.Text, primary_key=True),
    # A hash of the settings and the kind of device, and then the series.
    sa.Column("scope", sa.Text, primary_key=True),
    sa.Column("case_id", sa.Text().with_variant(sa.Text(collation="C"), "postgresql"), primary_key=True),
    _required("line", sa.Text),
    _required("failing", sa.Boolean),
    # A failure that comes and goes is not fixed by a pass on this build.
    sa.Column("flaky_on", sa.Text),
    _required("judged_at", sa.Double),
)

bug_builds = sa.Table(
    "bug_builds",
    metadata,
    sa.Column("group_id", sa.Text, primary_key=True),
    sa.Column("build", sa.Text, primary_key=True),
    # Empty for runs outside a series.
    sa.Column("series", sa.Text, primary_key=True),
    _required("first_at", sa.Double),
    _required("last_at", sa.Double),
    _required("last_run", sa.Text),
)

bug_events = sa.Table(
    "bug_events",
    metadata,
    sa.Column("id", _Serial, primary_key=True),
    _required("bug_id", sa.Integer),
    _required("at", sa.Double),
    _required("kind", sa.Text),
    _required("text", sa.Text),
    sa.Column("run_id", sa.Integer),
    sa.Column("run", sa.Text),
    sa.Column("build", sa.Text),
    sa.Column("who", sa.Text),
    sa.Index("bug_events_by_bug", "bug_id"),
    sa.Index("bug_events_by_run", "run_id"),
)

# Its version is 0 until a complete run has given it an accepted state.
series = sa.Table(
    "series",
    metadata,
    sa.Column("name", sa.Text, primary_key=True),
    _required("settings", sa.JSON),
    _required("version", sa.Integer),
)

# A case's accepted result is its row of the highest version. Older rows let an old run keep its exit code.
series_cases = sa.Table(
    "series_cases",
    metadata,
    sa.Column("series", sa.Text, primary_key=True),
    sa.Column("case_id", sa.Text().with_variant(sa.Text(collation="C"), "postgresql"), primary_key=True),
    sa.Column("version", sa.Integer, primary_key=True, autoincrement=False),
    _required("verdict", sa.Text),
    _required("fails", sa.Boolean),
    sa.Column("group_id", sa.Text),
)

# Calls of the webhook that have not been answered yet.
notices = sa.Table(
    "notices",
    metadata,
    sa.Column("id", _Serial, primary_key=True),
    _required("body", sa.JSON),
    _required("created_at", sa.Double),
    _required("due_at", sa.Double),
    sqlite_autoincrement=True,
)
