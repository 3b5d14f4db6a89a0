"""The tables that outlive runs: bugs, series, and the webhook's calls."""

import sqlalchemy as sa

from apitest.store.columns import Serial, metadata, required

# The list of bugs. It names runs but has no key to them, since it outlives them.
bugs = sa.Table(
    "bugs",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    required("state", sa.Text),
    sa.Column("owner", sa.Text),
    sa.Column("link", sa.Text),
    sa.Column("merged_into", sa.Integer),
    # Which of the title and the severity a person chose. Otherwise they follow from its groups, as the rest does.
    required("chosen", sa.JSON, list),
    required("title", sa.Text, ""),
    required("severity", sa.Integer, 0),
    required("apis", sa.Text, ""),
    required("line", sa.Text, ""),
    sa.Column("smallest_group", sa.Text),
    required("cases", sa.Integer, 0),
    required("failing", sa.Integer, 0),
    required("first_at", sa.Double, 0),
    required("last_at", sa.Double, 0),
    sa.Column("first_build", sa.Text),
    sa.Column("last_build", sa.Text),
    sqlite_autoincrement=True,
)

bug_groups = sa.Table(
    "bug_groups",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    required("bug_id", sa.Integer),
    # The bug that it has if every merge is undone.
    required("own_bug_id", sa.Integer),
    # A new group that has one of these joins its bug.
    required("clues", sa.JSON),
    required("severity", sa.Integer),
    required("apis", sa.JSON),
    # Of its smallest case.
    required("verdict", sa.Text),
    required("title", sa.Text),
    required("message", sa.Text),
    required("line", sa.Text),
    required("size", sa.BigInteger),
    required("options", sa.JSON),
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
    required("line", sa.Text),
    required("failing", sa.Boolean),
    # A failure that comes and goes is not fixed by a pass on this build.
    sa.Column("flaky_on", sa.Text),
    required("judged_at", sa.Double),
)

bug_builds = sa.Table(
    "bug_builds",
    metadata,
    sa.Column("group_id", sa.Text, primary_key=True),
    sa.Column("build", sa.Text, primary_key=True),
    # Empty for runs outside a series.
    sa.Column("series", sa.Text, primary_key=True),
    required("first_at", sa.Double),
    required("last_at", sa.Double),
    required("last_run", sa.Text),
)

bug_events = sa.Table(
    "bug_events",
    metadata,
    sa.Column("id", Serial, primary_key=True),
    required("bug_id", sa.Integer),
    required("at", sa.Double),
    required("kind", sa.Text),
    required("text", sa.Text),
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
    required("settings", sa.JSON),
    required("version", sa.Integer),
)

# A case's accepted result is its row of the highest version. Older rows let an old run keep its exit code.
series_cases = sa.Table(
    "series_cases",
    metadata,
    sa.Column("series", sa.Text, primary_key=True),
    sa.Column("case_id", sa.Text().with_variant(sa.Text(collation="C"), "postgresql"), primary_key=True),
    sa.Column("version", sa.Integer, primary_key=True, autoincrement=False),
    required("verdict", sa.Text),
    required("fails", sa.Boolean),
    sa.Column("group_id", sa.Text),
)

# Calls of the webhook that have not been answered yet.
notices = sa.Table(
    "notices",
    metadata,
    sa.Column("id", Serial, primary_key=True),
    required("body", sa.JSON),
    required("created_at", sa.Double),
    required("due_at", sa.Double),
    sqlite_autoincrement=True,
)
