"""The obvious first reads and one garment, started on the rules' guess. A wrong guess costs only those."""

import asyncio
from collections.abc import Sequence

import logfire

from doris_agent.agent import reads, views
from doris_agent.agent.deps import Deps, Source
from doris_agent.catalog.item import Item
from doris_agent.catalog.traits import traits
from doris_agent.rules.guess import Guess
from doris_agent.turn.try_on import FittingRoom

_MOST_SEARCHES = 3


async def read_early(deps: Deps, guess: Guess, sources: Sequence[Source]) -> None:
    """Waits only briefly: a slow read goes on, and a tool can still collect it."""
    deps.turn.guess = guess.preference
    if started := [deps.turn.tasks.start(_read(deps, guess, source)) for source in sources]:
        await asyncio.wait(started, timeout=deps.proxy.clock.guess)


async def _read(deps: Deps, guess: Guess, source: Source) -> None:
    try:
        match source:
            case "catalog":
                await reads.search(deps, *guess.queries[:_MOST_SEARCHES])
            case "wardrobe":
                await reads.wardrobe(deps)
            case "looks":
                await reads.looks(deps)
                deps.turn.found.pictured = guess.looks_meant(deps.turn) or deps.turn.found.pictured
            case "recall":
                await reads.recall(deps, deps.turn.message.text[:300], *guess.days)
    except reads.ReadFailed:
        logfire.warn("the early read of the {source} failed", source=source)
    except Exception:  # noqa: BLE001 - Nobody may be waiting for it, and the turn can do without.
        logfire.exception("the early read of the {source} crashed", source=source)


async def prepare_a_garment(deps: Deps, guess: Guess, fitting_room: FittingRoom) -> None:
    """Of the piece that the stylist will see first."""
    turn = deps.turn
    if not guess.expects_try_on:
        await turn.briefed.wait()
    is_wanted = not turn.briefed.is_set() or (turn.brief.wants_try_on and turn.try_ons_allowed)
    if is_wanted and not fitting_room.has_begun and (item := _likeliest(deps, guess)):
        fitting_room.prepare(item)


def _likeliest(deps: Deps, guess: Guess) -> Item | None:
    turn, wanted = deps.turn, [wish.garment for wish in guess.preference.wanted if wish.piece]
    if guess.pointed:
        return None if turn.refusal(guess.pointed[0]) else guess.pointed[0]
    offered, _ = views.candidates(turn, list(turn.found.searches), guess.preference)
    is_a_substitute = (
        offered and wanted and not any(wish.describes(traits(offered[0])) for wish in wanted)
    )
    return (
        offered[0]
        if offered and not (is_a_substitute or guess.preference.limits.refusal(offered[0]))
        else None
    )
