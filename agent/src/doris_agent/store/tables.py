"""The schema. Any change needs a migration: released databases must keep opening."""

from datetime import datetime

from sqlmodel import DateTime, Field, SQLModel


class ConversationRow(SQLModel, table=True):
    __tablename__ = "conversation"

    id: str = Field(primary_key=True)
    user_id: str = Field(index=True)
    busy_until: float  # Unix time at which the running turn's lease lapses.


class TurnRow(SQLModel, table=True):
    __tablename__ = "turn"
    __table_args__ = ({"sqlite_autoincrement": True},)  # An erased turn's id must not pass to another.

    id: int | None = Field(default=None, primary_key=True)
    conversation_id: str = Field(index=True)
    user_id: str = Field(index=True)
    created_at: datetime = Field(sa_type=DateTime(timezone=True))
    message: str
    answer: str = ""
    cards: str = "[]"  # JSON, as are the next two.
    ledger: str = "{}"
    transcript: str = "[]"
    embedding: bytes | None = None  # float32, made when recall first needs it.
    embedding_model: str | None = None


class FactRow(SQLModel, table=True):
    __tablename__ = "fact"

    user_id: str = Field(primary_key=True)
    subject: str = Field(primary_key=True)
    kind: str
    value: str
    stance: str
    quote: str
    updated_at: datetime = Field(sa_type=DateTime(timezone=True))
