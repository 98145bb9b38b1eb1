"""The chat request, as far as Doris reads it."""

from typing import Annotated, Any, Literal
from uuid import uuid4

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, StrictBool

from doris_agent.message import Cut, Message, Profile
from doris_agent.text import one_line, printable
from doris_agent.turn.doris import MOST_CHARACTERS

MOST_PICTURES = 4
_CUTS: dict[str, Cut] = {"FEMALE": "feminino", "MALE": "masculino"}


def _cleaned(value: Any) -> Any:
    """Text past the limit is only cut short and made encodable: it will be refused anyway."""
    if not isinstance(value, str):
        return value
    return (
        printable(value) if len(value) <= MOST_CHARACTERS else ascii(value[: MOST_CHARACTERS + 1])
    )


Id = Annotated[str, Field(min_length=1, max_length=200, pattern=r"^[^\p{C}]+$")]
CleanText = Annotated[str, BeforeValidator(_cleaned)]
Label = Annotated[CleanText, AfterValidator(lambda text: one_line(text, 60))]


class TextPart(BaseModel):
    type: Literal["text"]
    text: CleanText


class ImageUrl(BaseModel):
    url: Annotated[
        str, BeforeValidator(lambda url: "" if isinstance(url, str) and not url.isascii() else url)
    ]


class ImagePart(BaseModel):
    type: Literal["image_url"]
    image_url: ImageUrl


def _as_parts(content: Any) -> Any:
    return [{"type": "text", "text": content or ""}] if isinstance(content, str | None) else content


def _few_pictures(parts: list[TextPart | ImagePart]) -> list[TextPart | ImagePart]:
    if sum(isinstance(part, ImagePart) for part in parts) > MOST_PICTURES:
        raise ValueError(f"at most {MOST_PICTURES} pictures")
    return parts


class ChatMessage(BaseModel):
    role: str
    content: Annotated[
        list[Annotated[TextPart | ImagePart, Field(discriminator="type")]],
        Field(max_length=20),
        BeforeValidator(_as_parts),
        AfterValidator(_few_pictures),
    ] = []


class ProfileFields(BaseModel):
    name: Label | None = None
    gender: Label | None = None
    city: Label | None = None


class Metadata(BaseModel):
    conversation_id: Id | None = None
    profile: ProfileFields | None = None


def _ends_with_the_user(messages: list[ChatMessage]) -> list[ChatMessage]:
    if messages[-1].role != "user":
        raise ValueError("the last message must have the role `user`")
    return messages


class ChatRequest(BaseModel):
    messages: Annotated[
        list[ChatMessage], Field(min_length=1, max_length=200), AfterValidator(_ends_with_the_user)
    ]
    user: Id
    stream: StrictBool | None = False
    metadata: Metadata | None = None

    def message(self) -> Message:
        """The last one only: Doris keeps her own history."""
        metadata = self.metadata or Metadata()
        parts, profile = self.messages[-1].content, metadata.profile or ProfileFields()
        return Message(
            user_id=self.user,
            conversation_id=metadata.conversation_id or uuid4().hex,
            text="\n".join(part.text for part in parts if isinstance(part, TextPart)).strip(),
            photos=tuple(part.image_url.url for part in parts if isinstance(part, ImagePart)),
            profile=Profile(
                profile.name or "", profile.city or "", _CUTS.get((profile.gender or "").upper())
            ),
        )
