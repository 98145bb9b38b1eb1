"""The schema. Any change needs a migration: released databases must keep opening."""

from datetime import date, datetime

from sqlmodel import DateTime, Field, Index, SQLModel


class ConversationRow(SQLModel, table=True):
    __tablename__ = "conversation"
    __table_args__ = (Index("ix_conversation_recent", "user_id", "last_turn"),)

    id: str = Field(primary_key=True)
    user_id: str = Field(index=True)
    busy_until: float  # Unix time at which the running turn's lease lapses.
    lease: str | None = None  # That turn's token.
    state: str | None = None  # A `Conversation`, as JSON.
    last_turn: int | None = None  # That turn's id, which puts a person's conversations in order.


class TurnEnding(SQLModel):
    """The columns that are written when a turn ends."""

    answer: str = ""
    cards: str = "[]"  # JSON.
    transcript: str = "[]"  # What the stylist answered, tool calls included, as JSON.

    # These are unknown for a turn that was killed, or stored before they were kept.
    brief: str | None = None  # JSON.
    displaced_facts: str | None = None  # Those that it replaced or forgot, as JSON.
    incidents: str | None = None  # Pairs of a kind and a name, as JSON.
    outcome: str | None = None  # The model that answered, or else how the turn ended.
    first_word_seconds: float | None = None
    seconds: float | None = None


class TurnRow(TurnEnding, table=True):
    __tablename__ = "turn"
    # An erased turn's id must not pass to another.
    __table_args__ = ({"sqlite_autoincrement": True},)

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
    day: date | None = None
    month: str | None = None
    items: str | None = None  # JSON.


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
