"""Forgets a subject: a model lists the entries that hold it, and code deletes those or nothing.

memory/archive.py says what an entry is, memory/forgetting.py what goes with one, and
store/subjects.py deletes it.
"""

import asyncio
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

import logfire

from doris_agent.agent import runs
from doris_agent.agent.agent import Deps
from doris_agent.agent.recall import Recall
from doris_agent.memory import pages
from doris_agent.memory.archive import ANSWER_GONE, Archive, Entry
from doris_agent.memory.forgetting import Forgetting
from doris_agent.memory.pages import Page
from doris_agent.models.chain import Chain, NoModelAnswered
from doris_agent.policy import unsaid
from doris_agent.policy.decision import Decision
from doris_agent.store.database import StoreUnavailable
from doris_agent.store.erasure import Erased
from doris_agent.store.subjects import ChangedMeanwhile
from doris_agent.turn import phrases
from doris_agent.turn.presenter import Presenter
from doris_agent.turn.storage import TurnStorage

_PAGES_AT_ONCE = 8
_MOST_ROUNDS = 5
_TRIES = 5  # Another turn may write while the model reads. It then reads only what is new.


class _NotDone(Exception):
    """Nothing was deleted."""


@dataclass
class Forgetter:
    instructions: str
    chain: Chain
    storage: TurnStorage
    presenter: Presenter
    is_asked: bool = False  # If so, this turn may store none of its words.
    receipt: str = ANSWER_GONE  # What is stored as its answer.
    _is_blanked: bool = False
    _considered: set[Entry] = field(default_factory=set)
    _listed: set[Entry] = field(default_factory=set)
    _has_read_all: bool = True

    async def blank_the_request(self) -> None:
        if not self._is_blanked:
            self._is_blanked = await self.storage.blank_the_request()

    async def forget(self, decision: Decision, deps: Deps) -> Decision | None:
        """Returns the decision that holds afterwards, or None if nothing could be done."""
        if not self.chain.may_answer:
            self._tell(phrases.CANNOT_FORGET)
            return None
        try:
            with self.presenter.step("forget"):
                return await self._find_and_delete(unsaid.unquoted(decision), deps)
        except (_NotDone, NoModelAnswered, StoreUnavailable) as why:
            logfire.warn("a subject was not forgotten: {why}", why=str(why))
            self._tell(phrases.NOT_FORGOTTEN)
            return None

    async def finish(self) -> None:
        """However the turn ends, the request leaves the database and its files."""
        if self.is_asked:
            await self.blank_the_request()
            await self.storage.subjects.finish_the_scrub()

    async def _find_and_delete(self, decision: Decision, deps: Deps) -> Decision:
        if not self._is_blanked:
            raise _NotDone("the database cannot be written")
        if not decision.subject_to_forget:
            raise _NotDone("the reader's quote is not in the message")
        pending = unsaid.yet_to_be_stored(decision)
        for _ in range(_TRIES):
            reading = await self.storage.subjects.read()
            archive = reading.archive + pending
            await self._read_what_is_new(archive, pending, decision.subject_to_forget, deps)
            if not self._listed:
                self._say_that_nothing_was_found()
                return decision
            forgetting = Forgetting(archive, self._listed)
            with suppress(ChangedMeanwhile):
                erased = await self.storage.forget(reading, forgetting)
                if erased is None:
                    raise _NotDone("the deletion could not be written")
                self._say_what_went(erased, self._listed)
                return await asyncio.to_thread(unsaid.after_forgetting, decision, forgetting)
        raise _NotDone("other turns kept writing")

    async def _read_what_is_new(
        self, archive: Archive, pending: Archive, subject: str, deps: Deps
    ) -> None:
        """Of a long history it reads the likeliest pages, and more while those have the subject."""
        entries = await asyncio.to_thread(archive.entries)
        new = [entry for entry in entries if entry not in self._considered]
        self._considered.update(new)
        unread = pages.paged(new)
        if len(unread) > _PAGES_AT_ONCE:
            meanings = await Recall(self.chain).meanings(deps.memory, subject)
            first = set(pending.entries())
            unread = await asyncio.to_thread(pages.likeliest_first, new, first, subject, meanings)

        for _ in range(_MOST_ROUNDS):
            listed = await self._listed_on_each(unread[:_PAGES_AT_ONCE], subject, deps)
            self._listed.update(*listed)
            unread = unread[_PAGES_AT_ONCE:]
            if not (unread and self._is_worth_reading(unread, listed[-1])):
                break
        if unread:
            self._has_read_all = False

    def _is_worth_reading(self, unread: Sequence[Page], on_the_last_page: Sequence[Entry]) -> bool:
        clock = self.chain.clock
        is_the_last_round = len(unread) <= _PAGES_AT_ONCE
        return clock.left > clock.seconds / 2 and (is_the_last_round or bool(on_the_last_page))

    async def _listed_on_each(
        self, to_read: Sequence[Page], subject: str, deps: Deps
    ) -> list[list[Entry]]:
        """The runs go side by side, and stop if one fails."""
        readings = [asyncio.create_task(self._listed_on(page, subject, deps)) for page in to_read]
        try:
            return await asyncio.gather(*readings)
        finally:
            for each in readings:
                each.cancel()
            await asyncio.gather(*readings, return_exceptions=True)

    async def _listed_on(self, page: Page, subject: str, deps: Deps) -> list[Entry]:
        lines = pages.lines(page, deps.conversation_id)
        run = partial(runs.forget, deps, self.instructions, subject, lines)
        numbers = set(await self.chain.forget(run))
        return [entry for number, entry in enumerate(page, 1) if number in numbers]

    def _say_that_nothing_was_found(self) -> None:
        self.presenter.give_receipts([phrases.NOTHING_TO_FORGET])
        if not self._has_read_all:
            self._tell(phrases.READ_ONLY_PART)

    def _say_what_went(self, erased: Erased, gone: Collection[Entry]) -> None:
        self.presenter.give_receipts([phrases.FORGOTTEN])
        told = [phrases.forgotten(gone)]
        if not self._has_read_all:
            told.append(phrases.READ_ONLY_PART)
        if erased.lingers_because:
            told.append(phrases.STILL_IN_THE_FILES)
        self._tell(" ".join(told))

    def _tell(self, text: str) -> None:
        self.receipt = text
        self.presenter.say_apart(text)
