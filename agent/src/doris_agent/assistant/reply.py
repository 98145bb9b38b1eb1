"""From the model's words to the person's screen, with the policy in between."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import logfire
from pydantic_ai import ModelResponse, ModelRetry, RunContext, UnexpectedModelBehavior

from doris_agent.assistant import phrases
from doris_agent.assistant.deps import Deps
from doris_agent.assistant.presenter import MOST_CARDS
from doris_agent.domain.item import Card, Item
from doris_agent.domain.reply import Reply
from doris_agent.language.money import brl
from doris_agent.language.tokens import scan
from doris_agent.language.vocabulary import contains
from doris_agent.policy.limits import Refusal
from doris_agent.policy.words import claims, fault, split_sentences, stripped

_MOST_CHARACTERS, _MOST_CHANGES = 3000, 20


def checked(
    deps: Deps, sentences: Sequence[str], items: Sequence[Item], start: int = 0
) -> Iterator[tuple[str, Refusal | None]]:
    """Each sentence from `start` on, with the policy's objection to it, if any."""
    evidence = deps.notebook.evidence([*items, *deps.presenter.items])
    for earlier, sentence in list(pairwise(["", *sentences]))[start:]:
        refused = fault(stripped(sentence, deps.notebook.items), evidence, earlier)
        if refused:
            logfire.info("policy refused a sentence: {rule}", rule=refused.rule)
        yield sentence, refused


def say(deps: Deps, sentence: str) -> None:
    deps.presenter.say(stripped(sentence, deps.notebook.items), on_new_line="\n" in sentence)


def sentences_of(text: str) -> list[str]:
    sentences = split_sentences(text[:_MOST_CHARACTERS])
    return sentences[:-1] if len(text) > _MOST_CHARACTERS else sentences


def say_pitch(deps: Deps, pitch: str, item: Item) -> None:
    """A bad pitch is replaced and not sent back, so the try-on does not wait for it."""
    sentences = sentences_of(pitch)
    is_silent = not (pitch.strip() or deps.presenter.text)
    if is_silent or any(refused for _, refused in checked(deps, sentences, [item])):
        sentences = [phrases.plainly([item])]
    for sentence in sentences:
        say(deps, sentence)


def from_prose(ctx: RunContext[Deps], text: str) -> Reply:
    """For a host that cannot be made to call `reply`: cards only for products given by name and price."""
    response = _last_response(ctx)
    if response.finish_reason != "stop" or (response.provider_details or {}).get("finish_reason") is None:
        raise UnexpectedModelBehavior("the answer was cut short")
    places = {
        item.id: text.index(brl(item.price))
        for item in ctx.deps.notebook.items.values()
        if item.price and brl(item.price) in text and contains(text, item.name) and not ctx.deps.notebook.refusal(item)
    }
    return Reply(show=sorted(places, key=places.__getitem__), text=text)


async def deliver(ctx: RunContext[Deps], reply: Reply) -> Reply:
    """A faulty reply goes back to the model once. After that, only its sound parts get through."""
    deps, notebook = ctx.deps, ctx.deps.notebook
    notebook.waive(reply.waiver)
    refusals = {item_id: notebook.refusal_of_id(item_id) for item_id in reply.show[:MOST_CARDS]}
    items = [notebook.items[item_id] for item_id, refused in refusals.items() if not refused]
    objections = dict(checked(deps, sentences_of(reply.text), items))
    unsaved = notebook.remember(reply.memory[:_MOST_CHANGES])
    faults = [
        *(f"{item_id[:40]!r} may not be shown ({why})." for item_id, why in refusals.items() if why),
        *(f"You may not say {sentence.strip()!r} ({why})." for sentence, why in objections.items() if why),
        *(f"Memory {fact.value[:40]!r} was not saved: quote the whole clause that states it." for fact in unsaved),
        *_omissions(ctx, reply),
    ]
    if faults and not deps.has_bounced:
        deps.has_bounced, read = True, deps.presenter.text
        progress = f"The person has already read, so do not repeat: {read!r}" if read else "They have read none of it."
        raise ModelRetry(" ".join([*faults, progress]))

    # Text written around a refused card would speak of something that is not there.
    sound = [] if any(refusals.values()) else [sentence for sentence, why in objections.items() if not why]
    await _present(deps, sound, items, is_cut=len(sound) < len(objections))
    if unsaved and claims(scan(deps.presenter.text), "noted"):
        deps.presenter.say(phrases.NOT_CHANGED)
    return reply


async def _present(deps: Deps, sentences: list[str], items: list[Item], *, is_cut: bool) -> None:
    presenter = deps.presenter
    for sentence in sentences:
        say(deps, sentence)
    unshown = [item for item in items if item not in presenter.items]
    if unshown and (is_cut or not presenter.text):
        presenter.say(phrases.plainly(unshown))
    if not presenter.text:
        presenter.say(phrases.AT_A_LOSS)
    for item in unshown:
        await presenter.show(Card(item=item))


def _omissions(ctx: RunContext[Deps], reply: Reply) -> list[str]:
    if len(_last_response(ctx).tool_calls) > 1:
        return ["Call `reply` alone, after you have read the other tools' results."]
    if ctx.deps.fitting.is_due:
        return ["A try-on looks due: call `try_on`. If it is not what they want, send your reply again."]
    return [] if reply.text.strip() or ctx.deps.presenter.text else ["The text is empty."]


def _last_response(ctx: RunContext[Deps]) -> ModelResponse:
    return next(message for message in reversed(ctx.messages) if isinstance(message, ModelResponse))
