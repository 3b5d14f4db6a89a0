"""A row for each command that adds cases to a run, and what keeps expiring leases from passing for progress."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "producers",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("run_id", sa.Integer(), nullable=False),
        sa.Column("process", sa.Text(), nullable=False),
        sa.Column("owed", sa.JSON(), nullable=False),
        sa.Column("last_line", sa.Text(), nullable=True),
        sa.Column("seen_at", sa.Double(), nullable=False),
        sa.Column("missed_at", sa.Double(), nullable=True),
        sa.Column("problem", sa.Text(), nullable=True),
        sa.Column("account", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(["run_id"], ["runs.id"], name=op.f("producers_run_id_fkey"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name=op.f("producers_pkey")),
    )
    op.create_index("producers_by_run", "producers", ["run_id"], unique=False)
    op.add_column("runs", sa.Column("losses", sa.JSON(), nullable=True))
    op.add_column("leases", sa.Column("graced", sa.Boolean(), nullable=False, server_default=sa.false()))
