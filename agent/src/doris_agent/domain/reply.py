from pydantic import BaseModel, Field

from doris_agent.domain.fact import Fact


class Reply(BaseModel):
    """Answer the person and end the turn. Call it alone, never beside another tool."""

    show: list[str] = Field(description="Ids of products, owned pieces or looks, in card order. May be [].")
    text: str = Field(description="What Doris says, in plain Brazilian Portuguese.")
    memory: list[Fact] = Field(default=[], description="Only what `already_saved` lacks or got wrong.")
    waiver: str = Field(default="", description="As in search_catalog.")
