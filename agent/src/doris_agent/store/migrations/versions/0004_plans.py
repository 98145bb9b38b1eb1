"""Plans, which take over what conversations had settled; and the quantity of a purchase."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.create_table(
        "plan",
        sa.Column("id", sa.String, primary_key=True),
        *(
            sa.Column(name, sa.String, nullable=False)
            for name in ("user_id", "name", "wearer", "day", "state", "claims")
        ),
        sa.Column("is_lasting", sa.Boolean, nullable=False),
        sa.Column("updated_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("version", sa.Integer, nullable=False),
    )
    op.create_index("ix_plan_newest", "plan", ["user_id", "is_lasting", "updated_at"])
    op.add_column("turn", sa.Column("plan_id", sa.String))
    op.add_column(
        "turn", sa.Column("is_kept_apart", sa.Boolean, nullable=False, server_default=sa.false())
    )
    op.create_index("ix_turn_plan", "turn", ["plan_id", "id"])
    op.add_column("fact", sa.Column("quantity", sa.Integer, nullable=False, server_default="1"))
    op.add_column("fact", sa.Column("paid", sa.String))

    op.drop_index("ix_conversation_recent", "conversation")
    op.drop_column("conversation", "last_turn")
    op.drop_column("turn", "ledger")  # Migration 0002 turned it into its conversation's state.
    op.drop_column("fact", "day")
    op.drop_column("fact", "month")
