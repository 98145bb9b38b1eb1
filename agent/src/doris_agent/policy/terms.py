"""The terms that a person sets for one conversation. Each stays until a brief changes it."""

from collections.abc import Sequence

from doris_agent.catalog.item import Item
from doris_agent.catalog.traits import named_by, traits
from doris_agent.lenient import is_a_placeholder
from doris_agent.memory.changes import Pieces, abridged
from doris_agent.memory.conversation import (
    MOST_AVOIDED,
    MOST_CARDS_KEPT,
    MOST_FIGURES,
    MOST_NOTES,
    Conversation,
    both_ends,
)
from doris_agent.memory.facts import Fact
from doris_agent.memory.in_force import tastes_of
from doris_agent.memory.past import PastConversation
from doris_agent.memory.people import person_named
from doris_agent.memory.revision import Revision
from doris_agent.message import Message
from doris_agent.policy.brief import Brief
from doris_agent.policy.budget import figures_in, next_budget
from doris_agent.text import excerpt, fold

_NOTE_CHARACTERS = 200


def with_the_terms_of(
    brief: Brief, conversation: Conversation, revision: Revision, message: Message, pieces: Pieces
) -> Conversation:
    conversation = _with_budget(conversation, brief, revision, message)
    conversation = _with_wearer(conversation, brief, revision, message)
    conversation = _with_avoided(conversation, brief, revision)
    conversation = _with_verdicts(conversation, brief, pieces)
    conversation = _with_try_on_rule(conversation, brief, revision)
    return _with_notes(conversation, brief, revision)


def without_outdated_bans(earlier: PastConversation, facts: Sequence[Fact]) -> Conversation:
    """Facts outrank old talk: what they have said since that they like is no longer avoided."""
    ended_at = earlier.turns[-1].at
    likes = [fact for fact in tastes_of(facts, earlier.state.wearer) if fact.stance == "like"]
    liked_since = [like.value for like in likes if like.updated_at and like.updated_at > ended_at]
    avoid = [words for words in earlier.state.avoid if not _is_covered(words, liked_since)]
    return earlier.state.but(avoid=tuple(avoid))


def _with_budget(
    before: Conversation, brief: Brief, revision: Revision, message: Message
) -> Conversation:
    budget = next_budget(brief, before, revision, message.text)
    ceiling = [budget.ceiling] if budget and budget.ceiling else []
    figures = both_ends([*before.figures, *ceiling, *figures_in(message.text)], MOST_FIGURES)
    after = before.but(budget=budget, figures=figures)
    if budget != before.budget:
        after = after.but(budget_set_by=excerpt(message.text, 200) if budget else "", freed=())
    if brief.budget == "usual":  # A new purchase.
        after = after.but(outfit=(), outfit_without_cards=())
    return after


def _with_wearer(
    before: Conversation, brief: Brief, revision: Revision, message: Message
) -> Conversation:
    after = before
    if not is_a_placeholder(brief.wearer):
        wearer = person_named(brief.wearer, revision.facts, message)
        if fold(wearer) != fold(before.wearer):
            after = before.but(wearer=wearer, cut=None, in_another_cut=())
    return after if brief.cut == "same" else after.but(cut=brief.cut)


def _with_avoided(before: Conversation, brief: Brief, revision: Revision) -> Conversation:
    """Drops what is now allowed or liked, and leaves out what a remembered dislike already says."""
    changed = tastes_of([*revision.forgotten, *revision.added], before.wearer)
    let_back_in = [*brief.allowed, *(taste.value for taste in changed), *revision.withdrawn_avoid]
    kept = [words for words in before.avoid if not _is_covered(words, let_back_in)]
    tastes = tastes_of(revision.facts, before.wearer)
    disliked = {taste.value for taste in tastes if taste.stance == "dislike"}
    avoid = [words for words in (*kept, *brief.avoid) if words and words not in disliked]
    return before.but(avoid=both_ends(avoid, MOST_AVOIDED))


def _with_verdicts(before: Conversation, brief: Brief, pieces: Pieces) -> Conversation:
    """Applies what they say of single pieces: those turned down, and those insisted on."""
    numbered = dict(enumerate(pieces.numbered, 1))
    rejected = [numbered[number].id for number in brief.turned_down if number in numbered]
    insisted = [item.id for entry in brief.insists_on for item in pieces_meant(entry, pieces)]

    asked_for = [*brief.allowed, *brief.insists_on]
    wanted_back = {key for key, item in before.cards.items() if is_one_of(item, asked_for)}
    still_down = [key for key in before.turned_down if key not in {*insisted, *wanted_back}]
    return before.but(
        turned_down=both_ends([*still_down, *rejected], MOST_CARDS_KEPT),
        freed=both_ends([*before.freed, *insisted], MOST_CARDS_KEPT),
        outfit=tuple(item_id for item_id in before.outfit if item_id not in rejected),
    )


def _with_try_on_rule(before: Conversation, brief: Brief, revision: Revision) -> Conversation:
    was_forgotten = any(fact.kind == "try_on_rule" for fact in revision.forgotten)
    if was_forgotten or brief.try_on_rule == "lifted":
        return before.but(try_on_only_when_asked=False)
    if brief.try_on_rule == "only_when_asked":
        return before.but(try_on_only_when_asked=True)
    return before


def _with_notes(before: Conversation, brief: Brief, revision: Revision) -> Conversation:
    kept = [note for note in before.notes if note not in revision.withdrawn_notes]
    new = [abridged(note, _NOTE_CHARACTERS) for note in brief.notes]
    return before.but(notes=both_ends(filter(None, [*kept, *new]), MOST_NOTES))


def pieces_meant(entry: str, pieces: Pieces) -> list[Item]:
    """The piece with that number, or those that the words describe."""
    if entry.isdecimal():
        return [item for number, item in enumerate(pieces.numbered, 1) if str(number) == entry]
    return [item for item in pieces.numbered if is_one_of(item, [entry])]


def is_one_of(item: Item, phrases: Sequence[str]) -> bool:
    """Whether one of the phrases names a kind of piece, and describes this one."""
    garments = [named_by(words).garment for words in phrases]
    return any(garment.piece and garment.describes(traits(item)) for garment in garments)


def _is_covered(words: str, by: Sequence[str]) -> bool:
    return words in by or any(named_by(other).describes(named_by(words)) for other in by)
