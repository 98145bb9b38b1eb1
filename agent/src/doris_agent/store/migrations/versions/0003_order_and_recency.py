"""The order of a person's conversations, a plan's month, waiting messages and tombstones."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.add_column("conversation", sa.Column("last_turn", sa.Integer))
    op.execute(
        "UPDATE conversation "
        "SET last_turn = (SELECT max(id) FROM turn WHERE turn.conversation_id = conversation.id)"
    )
    op.create_index("ix_conversation_recent", "conversation", ["user_id", "last_turn"])
    op.add_column("fact", sa.Column("month", sa.String))
    op.create_table(
        "waiting",
        sa.Column("token", sa.String, primary_key=True),
        sa.Column("conversation_id", sa.String, nullable=False, index=True),
        sa.Column("sent_at", sa.Float, nullable=False),
        sa.Column("lapses_at", sa.Float, nullable=False),
    )
    op.create_table(
        "tombstone",
        sa.Column("digest", sa.String, primary_key=True),
        sa.Column("removed_at", sa.Float, nullable=False),
        sa.Column("removed_by", sa.String, nullable=False),
    )
