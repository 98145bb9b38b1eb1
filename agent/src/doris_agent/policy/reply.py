"""The stylist's answer."""

from typing import Annotated

from pydantic import BeforeValidator, Field

from doris_agent.lenient import Lenient, is_a_placeholder, required


def _as_a_reason(written: object) -> str:
    """Only whether there is a reason matters, so any form of one will do."""
    return "" if is_a_placeholder(str(written)) else str(written)


class ListChange(Lenient, json_schema_extra=required("id", "quantity")):
    id: str = ""
    quantity: int = Field(default=1, description="How many the list is to have. 0 removes it.")
    plan: int = Field(default=0, description="Its number, only if the message is about several.")


class Reply(Lenient, json_schema_extra=required("try_on", "show", "list_changes", "text")):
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
    list_changes: list[ListChange] = Field(
        default=[], description="Only what they ask to change on their shopping list."
    )
    skipped: Annotated[str, BeforeValidator(_as_a_reason)] = Field(
        default="", description="If you leave out a try-on or card that they want: why."
    )
    text: str = Field(default="", description="What Doris says.")

    @property
    def ids(self) -> list[str]:
        """Those of the pieces whose price must be today's."""
        for_the_list = [change.id for change in self.list_changes if change.quantity > 0]
        return [*self.try_on, *self.show, *self.outfit, *for_the_list]
