"""The stylist's answer."""

from typing import Annotated

from pydantic import BeforeValidator, Field

from doris_agent.lenient import Lenient, is_a_placeholder, required


def _as_a_reason(written: object) -> str:
    """Only whether there is a reason matters, so any form of one will do."""
    return "" if is_a_placeholder(str(written)) else str(written)


class Reply(Lenient, json_schema_extra=required("try_on", "show", "text")):
    # The ids come before the text, so that work can start while it is being written.
    try_on: list[str] = Field(
        default=[], description="Ids to try on the avatar. Each gets its own card too."
    )
    show: list[str] = Field(
        default=[], description="Ids of other products, owned pieces or looks, in card order."
    )
    outfit: list[str] = Field(
        default=[], description="If pieces form a set (a look, a capsule): all of it as it now is."
    )
    skipped: Annotated[str, BeforeValidator(_as_a_reason)] = Field(
        default="", description="If you leave out a try-on or card that they want: why."
    )
    text: str = Field(default="", description="What Doris says.")

    @property
    def ids(self) -> list[str]:
        return [*self.try_on, *self.show, *self.outfit]
