"""Searches a person's past. Turns are embedded when first searched, so other turns pay nothing."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import date

from doris_agent.memory.nearest import Meanings, gist, nearest
from doris_agent.memory.past import PastTurn, Recap
from doris_agent.models.chain import Chain
from doris_agent.models.embeddings import EmbeddingFailed
from doris_agent.store.database import StoreUnavailable
from doris_agent.store.memory import MemoryRepository

_TURNS_FOUND = 4


@dataclass(frozen=True)
class Recall:
    chain: Chain | None = None  # Without one, the search is by words alone.

    async def recaps(
        self, memory: MemoryRepository, query: str, since: date | None, until: date | None
    ) -> list[Recap]:
        """Returns the turns that match best, each with its plan and how that stands."""
        turns, meanings = await self._searched(memory, query, since, until)
        matches = nearest(query, turns, meanings, is_dated=bool(since or until))[:_TURNS_FOUND]
        return await memory.recaps_of(matches) if matches else []

    async def meanings(self, memory: MemoryRepository, query: str) -> Meanings:
        _, meanings = await self._searched(memory, query, None, None)
        return meanings

    async def _searched(
        self, memory: MemoryRepository, query: str, since: date | None, until: date | None
    ) -> tuple[list[PastTurn], Meanings]:
        chain = self.chain
        embeddings = chain.embeddings if chain else None
        model = embeddings.model if embeddings else ""
        stored = await memory.searchable(query, since, until, model)
        if not (chain and embeddings and query and stored.turns):
            return stored.turns, Meanings()

        new = [turn for turn in stored.turns if turn.id not in stored.vectors]
        try:
            embedded = await embeddings.of([query, *map(gist, new)])
        except EmbeddingFailed:
            return stored.turns, Meanings()
        chain.charge(model, embedded.cost)
        of_the_query, *of_the_new = embedded.vectors
        made = dict(zip(new, of_the_new, strict=True))
        with suppress(StoreUnavailable):  # They can be made again.
            await memory.keep_embeddings(model, made)
        by_id = {turn.id: vector for turn, vector in made.items()}
        return stored.turns, Meanings(of_the_query, stored.vectors | by_id)
