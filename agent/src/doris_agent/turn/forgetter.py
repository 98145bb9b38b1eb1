"""Forgets a subject: a model lists the entries that hold it, and code deletes them or nothing.

memory/archive.py works out what goes with those entries, store/erasure.py deletes it, and
policy/forgetting.py says what is left of the message's own decision.
"""

import asyncio
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

import logfire

from doris_agent.agent import runs
from doris_agent.agent.agent import Deps
from doris_agent.agent.recall import Recall
from doris_agent.memory.archive import Archive, Forgetting, Subject
from doris_agent.memory.nearest import Meanings
from doris_agent.models.chain import Chain, NoModelAnswered
from doris_agent.policy.decision import Decision
from doris_agent.policy.forgetting import decide_after_forgetting, revision_without
from doris_agent.store.database import StoreUnavailable
from doris_agent.store.erasure import ChangedMeanwhile, Version
from doris_agent.turn import phrases, receipts
from doris_agent.turn.presenter import Presenter
from doris_agent.turn.remembering import Remembering
from doris_agent.turn.services import Services
from doris_agent.turn.storage import TurnStorage

_TRIES = 3  # Another turn may write while the model reads.


@dataclass(frozen=True)
class _Verdict:
    """What the model made of the person's history."""

    to_delete: Forgetting | None  # None if no entry holds the subject.
    read_at: Version
    read_all: bool


class _NotDone(Exception):
    """Nothing was deleted."""


@dataclass
class Forgetter:
    services: Services
    chain: Chain
    recall: Recall
    storage: TurnStorage
    remembering: Remembering
    presenter: Presenter
    receipt: str = ""  # Set once a subject is gone. It is all that this turn may then store.

    async def forget(self, subject: Subject, decision: Decision, deps: Deps) -> Decision | None:
        """Returns the decision that holds afterwards, or None if nothing could be done."""
        if not self.chain.may_answer:
            self.presenter.say(phrases.CANNOT_FORGET)
            return None
        try:
            with self.presenter.step("forget"):
                deleted = await self._find_and_delete(subject, deps)
        except (_NotDone, NoModelAnswered, StoreUnavailable) as why:
            logfire.warn("a subject was not forgotten: {why}", why=str(why))
            self.presenter.say(phrases.NOT_FORGOTTEN)
            return None
        if deleted is None:
            self.presenter.give_receipts([phrases.NOTHING_TO_FORGET])
            return decision

        self.presenter.give_receipts([phrases.FORGOTTEN])
        self.presenter.say(self.receipt)
        await self.remembering.save_facts(revision_without(subject, deleted, decision.revision))
        return decide_after_forgetting(subject, decision, await self.storage.load())

    async def _find_and_delete(self, subject: Subject, deps: Deps) -> Forgetting | None:
        """Returns what went, or None if no entry holds the subject."""
        for _ in range(_TRIES):
            verdict = await self._judge(subject, deps)
            with suppress(ChangedMeanwhile):
                if verdict.to_delete:
                    await self._delete(verdict.to_delete, verdict)
                return verdict.to_delete
        raise _NotDone("other turns kept writing")

    async def _judge(self, subject: Subject, deps: Deps) -> _Verdict:
        """Has a model read what is stored, in pages side by side."""
        version = await self.storage.eraser.version()
        turns = await self.storage.eraser.traced_turns()
        archive = Archive.of(await deps.memory.facts(), turns, deps.situation.message)
        meanings = Meanings()
        if archive.is_too_long:
            meanings = await self.recall.meanings(deps.memory, subject.words)
        pages = archive.pages(subject, meanings)
        listed = await asyncio.gather(
            *(self._listed(subject, archive, page, deps) for page in pages), return_exceptions=True
        )
        numbers: set[int] = set()
        for answer in listed:
            if isinstance(answer, BaseException):
                raise answer
            numbers |= answer
        forgetting = archive.forgetting(subject, numbers) if numbers else None
        return _Verdict(forgetting, version, read_all=not archive.is_too_long)

    async def _listed(
        self, subject: Subject, archive: Archive, page: list[int], deps: Deps
    ) -> set[int]:
        lines = [archive.lines[number] for number in page]
        run = partial(runs.forget, deps, self.services.instructions.forgetter, subject, lines)
        return set(await self.chain.forget(run)).intersection(page)

    async def _delete(self, to_delete: Forgetting, verdict: _Verdict) -> None:
        # Set first: were the turn cut off now, the deletion would go on, and no word may follow it.
        self.receipt = receipts.for_forgetting(to_delete, read_all=verdict.read_all)
        try:
            was_done = await asyncio.shield(self.storage.forget(to_delete, verdict.read_at))
            if not was_done:
                raise _NotDone("the database could not be written")
        except (ChangedMeanwhile, _NotDone):
            self.receipt = ""
            raise
