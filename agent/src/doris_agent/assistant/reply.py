"""From the model's words to the person's screen, with the policy in between."""

from collections.abc import Sequence

import logfire
from pydantic_ai import ModelResponse, ModelRetry, RunContext, UnexpectedModelBehavior

from doris_agent.assistant import phrases
from doris_agent.assistant.deps import Deps
from doris_agent.assistant.presenter import MOST_CARDS
from doris_agent.domain.item import Card, Item
from doris_agent.domain.reply import Reply
from doris_agent.language.money import brl
from doris_agent.language.vocabulary import contains
from doris_agent.policy.limits import Refusal
from doris_agent.policy.quotes import grounded
from doris_agent.policy.words import fault, split_sentences, stripped

_MOST_CHARACTERS, _MOST_CHANGES = 3000, 20


def objection(deps: Deps, sentence: str, items: Sequence[Item]) -> Refusal | None:
    evidence = deps.notebook.evidence([*items, *deps.presenter.items])
    refused = fault(stripped(sentence, deps.notebook.items), evidence)
    if refused:
        logfire.info("policy refused a sentence: {rule}", rule=refused.rule)
    return refused


def say(deps: Deps, sentence: str) -> None:
    deps.presenter.say(stripped(sentence, deps.notebook.items), on_new_line="\n" in sentence)


def sentences_of(text: str) -> list[str]:
    sentences = split_sentences(text[:_MOST_CHARACTERS])
    return sentences[:-1] if len(text) > _MOST_CHARACTERS else sentences


def say_pitch(deps: Deps, pitch: str, item: Item) -> None:
    """A bad pitch is replaced and not sent back, so the try-on does not wait for it."""
    sentences = sentences_of(pitch)
    if any(objection(deps, sentence, [item]) for sentence in sentences) or not (pitch.strip() or deps.presenter.text):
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
    objections = {sentence: objection(deps, sentence, items) for sentence in sentences_of(reply.text)}
    faults = [
        *(f"{item_id[:40]!r} may not be shown ({why})." for item_id, why in refusals.items() if why),
        *(f"You may not say {sentence.strip()!r} ({why})." for sentence, why in objections.items() if why),
        *_remember(deps, reply),
        *_omissions(ctx, reply),
    ]
    if faults and not deps.has_bounced:
        deps.has_bounced = True
        read = f"The person has already read, so do not repeat: {deps.presenter.text!r}" if deps.presenter.text else ""
        raise ModelRetry(" ".join([*faults, read or "The person has read none of it."]))

    # Text written around a refused card would speak of something that is not there.
    sound = [] if any(refusals.values()) else [sentence for sentence, why in objections.items() if not why]
    for sentence in sound:
        say(deps, sentence)
    unshown = [item for item in items if item not in deps.presenter.items]
    if unshown and (len(sound) < len(objections) or not deps.presenter.text):
        deps.presenter.say(phrases.plainly(unshown))
    if not deps.presenter.text:
        deps.presenter.say(phrases.AT_A_LOSS)
    for item in unshown:
        await deps.presenter.show(Card(item=item))
    return reply


def _remember(deps: Deps, reply: Reply) -> list[str]:
    notebook, faults = deps.notebook, []
    for proposed in reply.memory[:_MOST_CHANGES]:
        if fact := grounded(proposed, notebook.message.text, notebook.items.get(notebook.ledger.focus or "")):
            notebook.changes.append(fact)
        elif proposed.subject not in {known.subject for known in [*notebook.facts, *notebook.changes]}:
            faults.append(f"Memory {proposed.value[:40]!r} was not saved: its quote must be their own words for it.")
    return faults


def _omissions(ctx: RunContext[Deps], reply: Reply) -> list[str]:
    if len(_last_response(ctx).tool_calls) > 1:
        return ["Call `reply` alone, after you have read the other tools' results."]
    if ctx.deps.fitting.is_due:
        return ["A try-on looks due: call `try_on`. If it is not what they want, send your reply again."]
    return [] if reply.text.strip() or ctx.deps.presenter.text else ["The text is empty."]


def _last_response(ctx: RunContext[Deps]) -> ModelResponse:
    return next(message for message in reversed(ctx.messages) if isinstance(message, ModelResponse))
