"""The Agent's runs: the reader's and the stylist's in every turn, and a third to forget a subject.

The first two run at the same time, and each reads the message for itself, so a limit is broken
only if both get it wrong. Each attempt is a fresh run, which sees no other host's tool calls.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from pydantic_ai import ModelMessage, ModelResponse, UnexpectedModelBehavior, UserContent

from doris_agent.agent.agent import Deps, Forget, agent, stylist_tools
from doris_agent.agent.context import reader_prompt, stylist_prompt
from doris_agent.agent.context.fences import fenced_lines
from doris_agent.agent.context.stylist_prompt import Hint
from doris_agent.agent.pictures import Gallery
from doris_agent.models.attempt import Attempt
from doris_agent.policy.brief import Brief
from doris_agent.policy.rack import Rack
from doris_agent.policy.reply import Reply
from doris_agent.text import unfenced

Output = TypeVar("Output", Brief, Reply, Forget)
_NAMES_IN_TRACES = {"brief": "reader", "reply": "stylist", "forget": "forgetting"}


@dataclass(frozen=True)
class Styled:
    """A reply, and how it came about."""

    reply: Reply
    transcript: Sequence[ModelResponse] = ()
    listings_seen: frozenset[str] = frozenset()  # The products whose pictures the stylist had.


@dataclass(frozen=True)
class Follower:
    """Whoever passes the stylist's reply on to the person while it is being written."""

    follow: Callable[[object], None] = lambda event: None
    has_said: Callable[[], str] = lambda: ""


async def read(deps: Deps, instructions: str, attempt: Attempt) -> Brief:
    """It has no tools and sees no shop text, so a poisoned catalog cannot steer it."""
    deps = replace(deps, ends_with="brief")
    prompt = reader_prompt.prompt(deps.situation)
    brief, _ = await _run(Brief, prompt, deps, instructions, attempt, retries={"output": 1})
    return brief


async def style(
    deps: Deps, instructions: str, hint: Hint, follower: Follower, attempt: Attempt
) -> Styled:
    gallery = Gallery(attempt.sight)
    deps = replace(deps, ends_with="reply", gallery=gallery)
    # A run that starts after the brief is in, such as a fallback, may as well know of it.
    decision = deps.decision.so_far
    rack = Rack(decision.after if decision else deps.situation, deps.lookups.found)
    found = stylist_prompt.prefetched(rack, hint)
    photos = {f"their photo {n}": photo for n, photo in enumerate(deps.situation.photos, 1)}
    pictures = {
        **gallery.of_photos(photos),
        **await gallery.of_looks(found.looks_to_picture),
        **gallery.of_listings(found.listings_to_picture),
    }
    prompt = stylist_prompt.prompt(rack, found, list(pictures), follower.has_said())
    reply, messages = await _run(
        Reply,
        [prompt, *pictures.values()],
        deps,
        instructions,
        attempt,
        follower.follow,
        message_history=stylist_prompt.history(rack.situation),
        toolsets=[stylist_tools],
    )
    transcript = [message for message in messages if isinstance(message, ModelResponse)]
    return Styled(reply, transcript, frozenset(gallery.listings_seen))


async def forget(
    deps: Deps, instructions: str, subject: str, lines: Sequence[str], attempt: Attempt
) -> list[int]:
    """Returns the numbers of the lines that hold the subject."""
    deps = replace(deps, ends_with="forget")
    # On one line, so that no part of the message can pass for an entry.
    message = " ".join(deps.situation.message.text.split())
    asked = unfenced(f"Their message: {message}\nThe subject seems to be: {subject}")
    prompt = f"{fenced_lines('stored', lines)}\nToday: {deps.situation.message.day}\n{asked}"
    listed, _ = await _run(Forget, prompt, deps, instructions, attempt)
    return listed.entries


async def _run(
    output: type[Output],
    prompt: str | Sequence[UserContent],
    deps: Deps,
    instructions: str,
    attempt: Attempt,
    follow: Callable[[object], None] = lambda event: None,
    **options: Any,
) -> tuple[Output, list[ModelMessage]]:
    with agent.override(name=_NAMES_IN_TRACES[deps.ends_with]):
        async with agent.run_stream_events(
            prompt,
            instructions=instructions,
            deps=deps,
            conversation_id=deps.conversation_id,
            model=attempt.host.model,
            model_settings=attempt.settings,
            capabilities=attempt.capabilities,
            usage=attempt.usage,
            usage_limits=attempt.limits,
            **options,
        ) as events:
            async for event in events:
                follow(event)
    if events.result is None or not isinstance(events.result.output, output):
        raise UnexpectedModelBehavior("the run ended without its answer")
    return events.result.output, events.new_messages()
