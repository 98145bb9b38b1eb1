from dataclasses import dataclass

from doris_agent.domain.item import Cut


@dataclass(frozen=True)
class Profile:
    name: str = ""
    city: str = ""
    cut: Cut | None = None


@dataclass(frozen=True)
class Message:
    """What a person just sent."""

    user_id: str
    conversation_id: str
    text: str
    photos: tuple[str, ...] = ()
    profile: Profile = Profile()
