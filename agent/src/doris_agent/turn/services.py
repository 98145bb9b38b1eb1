"""What all of a process's turns share."""

from dataclasses import dataclass

import httpx
from pydantic_ai import UsageLimits

from doris_agent.agent.instructions import Instructions
from doris_agent.models.caps import SpendingCaps
from doris_agent.models.hosts import Hosts
from doris_agent.rules.router import Router
from doris_agent.settings import Settings
from doris_agent.store.history import History
from doris_agent.store.leases import Leases


@dataclass(frozen=True)
class Services:
    settings: Settings
    instructions: Instructions
    router: Router
    hosts: Hosts
    proxy_http: httpx.AsyncClient
    history: History
    leases: Leases
    caps: SpendingCaps

    @property
    def stylist_limits(self) -> UsageLimits:
        return UsageLimits(
            request_limit=self.settings.doris_turn_model_calls,
            cost_limit=self.settings.doris_turn_cost,
        )
