"""What a person just sent, and when."""

from dataclasses import dataclass, field
from datetime import UTC, date, datetime, timedelta, timezone
from typing import Literal

Cut = Literal["feminino", "masculino", "unissex", "infantil"]
BRASILIA = timezone(timedelta(hours=-3))


def now() -> datetime:
    return datetime.now(UTC)


def day_of(moment: datetime) -> date:
    """As the shopper's calendar has it."""
    return moment.astimezone(BRASILIA).date()


@dataclass(frozen=True)
class Profile:
    name: str = ""
    city: str = ""
    cut: Cut | None = None


@dataclass(frozen=True)
class Message:
    user_id: str
    conversation_id: str
    text: str
    photos: tuple[str, ...] = ()
    profile: Profile = Profile()
    at: datetime = field(default_factory=now)

    @property
    def day(self) -> date:
        return day_of(self.at)
