from pydantic import Field

from doris_agent.lenient import Lenient, required


class Reply(Lenient, json_schema_extra=required("try_on", "show", "text")):
    """The stylist's answer. The ids come before the text, so that work can start while it is being written."""

    try_on: list[str] = Field(
        default=[], description="Ids to try on the avatar. Each gets its own card too."
    )
    show: list[str] = Field(
        default=[], description="Ids of other products, owned pieces or looks, in card order."
    )
    outfit: list[str] = Field(
        default=[], description="Under a total budget: every piece of the look, kept ones too."
    )
    text: str = Field(default="", description="What Doris says.")
