"""The schema. Any change needs a migration: released databases must keep opening."""

from datetime import date, datetime

from sqlmodel import DateTime, Field, SQLModel


class ConversationRow(SQLModel, table=True):
    __tablename__ = "conversation"

    id: str = Field(primary_key=True)
    user_id: str = Field(index=True)
    busy_until: float  # Unix time at which the running turn's lease lapses.
    lease: str | None = None  # That turn's token.
    state: str | None = None  # A `Conversation`, as JSON.


class TurnRow(SQLModel, table=True):
    __tablename__ = "turn"
    __table_args__ = (
        {"sqlite_autoincrement": True},
    )  # An erased turn's id must not pass to another.

    id: int | None = Field(default=None, primary_key=True)
    conversation_id: str = Field(index=True)
    user_id: str = Field(index=True)
    created_at: datetime = Field(sa_type=DateTime(timezone=True), index=True)
    message: str
    answer: str = ""
    cards: str = "[]"  # JSON, as are the next two.
    ledger: str = "{}"  # The state that 1.0.0 kept with each turn. Only exported.
    transcript: str = "[]"  # What the stylist answered, tool calls included.
    embedding: bytes | None = None  # float32, made when recall first needs it.
    embedding_model: str | None = None

    # Unknown for a turn of 1.0.0, or one that was killed.
    brief: str | None = None  # JSON, as are the next two.
    displaced_facts: str | None = None  # Those that it replaced or forgot.
    incidents: str | None = None  # Pairs of a kind and a name.
    outcome: str | None = None
    first_word_seconds: float | None = None
    seconds: float | None = None


class FactRow(SQLModel, table=True):
    __tablename__ = "fact"

    user_id: str = Field(primary_key=True)
    subject: str = Field(primary_key=True)
    kind: str
    value: str
    stance: str
    quote: str
    updated_at: datetime = Field(sa_type=DateTime(timezone=True))
    about: str | None = None
    day: date | None = None
    items: str | None = None  # JSON.


class SpendingRow(SQLModel, table=True):
    """A day's cost of one model or of one person. It is kept apart from turns, so erasure does not reset it."""

    __tablename__ = "spending"

    day: date = Field(primary_key=True)
    payer: str = Field(
        primary_key=True
    )  # A hash of the day and the person; empty in a model's row.
    model: str = Field(primary_key=True)  # Empty in a person's row.
    dollars: float
