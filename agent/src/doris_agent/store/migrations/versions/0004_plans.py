"""Drops a turn's ledger, which migration 0002 turned into its conversation's state."""

from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.drop_column("turn", "ledger")
