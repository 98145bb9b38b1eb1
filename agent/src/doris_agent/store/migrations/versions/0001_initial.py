"""Conversations, turns and facts."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "conversation",
        sa.Column("id", sa.String, primary_key=True),
        sa.Column("user_id", sa.String, nullable=False, index=True),
        sa.Column("busy_until", sa.Float, nullable=False),
    )
    op.create_table(
        "turn",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("conversation_id", sa.String, nullable=False, index=True),
        sa.Column("user_id", sa.String, nullable=False, index=True),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        *(
            sa.Column(name, sa.String, nullable=False)
            for name in ("message", "answer", "cards", "ledger", "transcript")
        ),
        sa.Column("embedding", sa.LargeBinary),
        sa.Column("embedding_model", sa.String),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "fact",
        sa.Column("user_id", sa.String, primary_key=True),
        sa.Column("subject", sa.String, primary_key=True),
        *(
            sa.Column(name, sa.String, nullable=False)
            for name in ("kind", "value", "stance", "quote")
        ),
        sa.Column("updated_at", sa.DateTime(timezone=True), nullable=False),
    )
