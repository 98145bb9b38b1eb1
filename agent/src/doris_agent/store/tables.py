"""The schema. Any change needs a migration: released databases must keep opening."""

from datetime import date, datetime

from sqlmodel import DateTime, Field, Index, SQLModel


class ConversationRow(SQLModel, table=True):
    __tablename__ = "conversation"

    id: str = Field(primary_key=True)
    user_id: str = Field(index=True)
    busy_until: float  # Unix time at which the running turn's lease lapses.
    lease: str | None = None  # That turn's token.
    state: str | None = None  # A `Conversation`, as JSON.


class PlanRow(SQLModel, table=True):
    __tablename__ = "plan"
    __table_args__ = (Index("ix_plan_newest", "user_id", "is_lasting", "updated_at"),)

    id: str = Field(primary_key=True)
    user_id: str
    # What it takes to choose a plan without reading its state.
    name: str = ""
    wearer: str = ""
    day: str = ""
    is_lasting: bool = False
    updated_at: datetime = Field(sa_type=DateTime(timezone=True))
    state: str = "{}"  # The rest of a `Plan`, as JSON.
    started_in: str | None = None  # A conversation's id. It may be that no turn points at it.
    # By talk that is no longer stored, so erasing the conversations that are left spares it.
    was_used_elsewhere: bool = False
    version: int = 0  # Counts its writes, so that none is made over one that was not read.
    claims: str = "{}"  # When its parts were last changed, by their hashes, as JSON.


class TurnResult(SQLModel):
    """The columns that are written when a turn ends."""

    answer: str = ""
    cards: str = "[]"  # JSON.
    transcript: str = "[]"  # What the stylist answered, tool calls included, as JSON.

    plan_id: str | None = None  # Its conversation points at the plan of its last turn.
    is_kept_apart: bool = False  # It, or an earlier turn of its conversation, needed care.

    # These are unknown for a turn that was killed, or stored before they were kept.
    brief: str | None = None  # JSON.
    displaced_facts: str | None = None  # Those that it replaced or forgot, as JSON.
    incidents: str | None = None  # Pairs of a kind and a name, as JSON.
    outcome: str | None = None  # The model that answered, or else how the turn ended.
    first_word_seconds: float | None = None
    seconds: float | None = None


class TurnRow(TurnResult, table=True):
    __tablename__ = "turn"
    # An erased turn's id must not pass to another.
    __table_args__ = (Index("ix_turn_plan", "plan_id", "id"), {"sqlite_autoincrement": True})

    id: int | None = Field(default=None, primary_key=True)
    conversation_id: str = Field(index=True)
    user_id: str = Field(index=True)
    created_at: datetime = Field(sa_type=DateTime(timezone=True), index=True)
    message: str
    embedding: bytes | None = None  # float32, made when recall first needs it.
    embedding_model: str | None = None


class FactRow(SQLModel, table=True):
    __tablename__ = "fact"

    user_id: str = Field(primary_key=True)
    key: str = Field(primary_key=True, sa_column_kwargs={"name": "subject"})  # `Fact.key`.
    kind: str
    value: str
    stance: str
    quote: str
    updated_at: datetime = Field(sa_type=DateTime(timezone=True))
    about: str | None = None
    items: str | None = None  # JSON.
    quantity: int = 1
    paid: str | None = None  # In reais, as text, since SQLite has no exact decimals.
    plan_id: str | None = None


class WaitingRow(SQLModel, table=True):
    """A message's place in the line for its conversation. It holds none of its words."""

    __tablename__ = "waiting"

    token: str = Field(primary_key=True)
    conversation_id: str = Field(index=True)
    sent_at: float  # Unix time, as is the next.
    lapses_at: float


class TombstoneRow(SQLModel, table=True):
    """Marks for a few minutes that something was removed, so that no older message restores it."""

    __tablename__ = "tombstone"

    digest: str = Field(primary_key=True)  # A hash of the person and of what was removed.
    removed_at: float  # Unix time.
    removed_by: str  # The token of the turn that did it, if one did.


class SpendingRow(SQLModel, table=True):
    """A day's cost of one model or one person. It is kept apart, so erasure does not reset it."""

    __tablename__ = "spending"

    day: date = Field(primary_key=True)
    # A hash of the day and the person; empty in a model's row.
    payer: str = Field(primary_key=True)
    model: str = Field(primary_key=True)  # Empty in a person's row.
    dollars: float
