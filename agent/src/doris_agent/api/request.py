"""The chat request, as far as Doris reads it."""

from typing import Annotated, Any, Literal
from unicodedata import combining, normalize
from uuid import uuid4

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, StrictBool

from doris_agent.message import Cut, Message, Profile
from doris_agent.text import one_line, printable
from doris_agent.turn.doris import MOST_CHARACTERS

MOST_PICTURES = 4
_MOST_ACCENTS = 30
_CUTS: dict[str, Cut] = {"FEMALE": "feminino", "MALE": "masculino"}


def _cleaned(text: str) -> str:
    """Makes a message safe to keep. One that is too long is not worth the work."""
    if len(text) > MOST_CHARACTERS:  # It will be refused, so it need only be long and encodable.
        return ascii(text[: MOST_CHARACTERS + 1])
    return printable(_without_towers(text))


def _without_towers(text: str) -> str:
    """Caps the accents on one letter, since normalizing a stack of them takes quadratic time."""
    kept = []
    stacked = 0
    for character in text:
        if combining(normalize("NFKD", character)[0]):
            stacked += 1
        elif character.isprintable() or character.isspace():  # Others are cleaned away.
            stacked = 0
        if stacked <= _MOST_ACCENTS:
            kept.append(character)
    return "".join(kept)


def _blank_unless_ascii(url: Any) -> Any:
    """Turns a URL that cannot be one into a broken picture, so that the text is still answered."""
    if isinstance(url, str) and not url.isascii():
        return ""
    return url


Id = Annotated[str, Field(min_length=1, max_length=200, pattern=r"^[^\p{C}]+$")]
Label = Annotated[str, AfterValidator(lambda text: one_line(text, 60))]


class TextPart(BaseModel):
    type: Literal["text"]
    text: str


class ImageUrl(BaseModel):
    url: Annotated[str, BeforeValidator(_blank_unless_ascii)]


class ImagePart(BaseModel):
    type: Literal["image_url"]
    image_url: ImageUrl


def _as_parts(content: Any) -> Any:
    """Reads a plain string, or none, as one text part."""
    if isinstance(content, str | None):
        return [{"type": "text", "text": content or ""}]
    return content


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

    def profile(self) -> Profile:
        gender = (self.gender or "").upper()
        return Profile(self.name or "", self.city or "", _CUTS.get(gender))


class Metadata(BaseModel):
    conversation_id: Id | None = None
    profile: ProfileFields | None = None


def _only_the_last(messages: Any) -> Any:
    """Blanks the earlier messages unread, in their places, so an error names the right one."""
    if not isinstance(messages, list):
        return messages
    return [ChatMessage(role="unread")] * (len(messages) - 1) + messages[-1:]


def _ends_with_the_user(messages: list[ChatMessage]) -> list[ChatMessage]:
    if messages[-1].role != "user":
        raise ValueError("the last message must have the role `user`")
    return messages


class ChatRequest(BaseModel):
    messages: Annotated[
        list[ChatMessage],
        Field(min_length=1, max_length=200),
        BeforeValidator(_only_the_last),
        AfterValidator(_ends_with_the_user),
    ]
    user: Id
    stream: StrictBool | None = False
    metadata: Metadata | None = None

    def message(self) -> Message:
        """Returns the last message alone, since Doris keeps her own history."""
        metadata = self.metadata or Metadata()
        person = metadata.profile or ProfileFields()
        parts = self.messages[-1].content
        texts = [part.text for part in parts if isinstance(part, TextPart)]
        photos = [part.image_url.url for part in parts if isinstance(part, ImagePart)]
        return Message(
            user_id=self.user,
            conversation_id=metadata.conversation_id or uuid4().hex,
            text=_cleaned("\n".join(texts)),
            photos=tuple(photos),
            profile=person.profile(),
        )
