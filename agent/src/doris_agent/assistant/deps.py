"""What the Agent's tools are given. Identity travels here, never in a tool's arguments."""

from dataclasses import dataclass, field
from datetime import date

from pydantic_ai import ModelMessage, RunUsage

from doris_agent.assistant.errands import Errands
from doris_agent.assistant.fitting import Fitting
from doris_agent.assistant.lookups import Lookups
from doris_agent.assistant.notebook import Notebook
from doris_agent.assistant.pictures import Picture, picture
from doris_agent.assistant.presenter import Presenter
from doris_agent.domain.item import Item
from doris_agent.proxy.client import Proxy


@dataclass(eq=False)
class Deps:
    proxy: Proxy
    notebook: Notebook
    presenter: Presenter
    lookups: Lookups
    fitting: Fitting
    errands: Errands
    today: date
    deadline: float  # On the event loop's clock.
    photos: list[Picture]

    findings: dict[str, object] = field(default_factory=dict)  # What has been looked up, by source.
    look: Item | None = None  # The one under discussion.
    usage: RunUsage = field(default_factory=RunUsage)
    transcript: list[ModelMessage] = field(default_factory=list)
    can_see: bool = True  # Whether the model at work takes pictures.
    has_sent_pictures: bool = False
    has_bounced: bool = False

    async def visible(self, url: str) -> list[Picture]:
        """The picture, if it is one and the model at work can see it."""
        content = await picture(url) if self.can_see else None
        self.has_sent_pictures |= content is not None
        return [content] if content else []
