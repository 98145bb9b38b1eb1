"""The first reads and one garment, started on the rules' guess. A wrong guess costs only those."""

from dataclasses import replace

import logfire

from doris_agent.agent.agent import Deps
from doris_agent.agent.lookups import LookupFailed
from doris_agent.catalog.item import Item
from doris_agent.catalog.limits import Limits
from doris_agent.catalog.money import Budget
from doris_agent.catalog.traits import traits
from doris_agent.policy.found import Source
from doris_agent.policy.rack import Rack
from doris_agent.rules.guess import Guess
from doris_agent.turn.fitting_room import FittingRoom


async def read_early(deps: Deps, guess: Guess, source: Source) -> None:
    lookups = deps.lookups
    try:
        match source:
            case "catalog":
                await lookups.search_on_a_guess(*guess.searches)
                limits = _likely_limits(deps.situation.limits, guess)
                await lookups.widen(guess.searches, limits)
            case "wardrobe":
                await lookups.wardrobe()
            case "looks":
                await lookups.looks()
            case "recall":
                await lookups.recall(deps.memory, deps.situation.message.text[:300], *guess.days)
    except LookupFailed:
        logfire.warn("the early read of the {source} failed", source=source)
    except Exception:  # noqa: BLE001 - Nobody may be waiting for it, and the turn can do without.
        logfire.exception("the early read of the {source} crashed", source=source)


async def prepare_a_garment(deps: Deps, guess: Guess, fitting_room: FittingRoom) -> None:
    """Starts the garment for the likeliest pick, so that it is ready when the stylist chooses."""
    if not guess.expects_try_on:
        await deps.decision.wait()
    situation = deps.situation
    if decision := deps.decision.so_far:
        if not (decision.brief.wants_try_on and decision.try_ons_allowed):
            return
        situation = decision.after
    item = _likeliest(Rack(situation, deps.lookups.found), guess)
    if item and not fitting_room.has_begun:
        fitting_room.prepare(item, situation)


def _likely_limits(before: Limits, guess: Guess) -> Limits:
    """The limits as this message seems to leave them. They only decide how widely to search."""
    guessed = guess.preference.limits
    budget = before.budget if guessed.budget == Budget() else guessed.budget
    return replace(before, budget=budget, exclusions=before.exclusions + guessed.exclusions)


def _likeliest(rack: Rack, guess: Guess) -> Item | None:
    """The card pointed at, or else the candidate that the stylist will see first."""
    if guess.pointed:
        return None if rack.refusal(guess.pointed[0]) else guess.pointed[0]
    offered = rack.candidates(list(rack.found.searches), guess.preference).offered
    if not offered or guess.preference.limits.refusal(offered[0]):
        return None
    wanted = [wish.garment for wish in guess.preference.wanted if wish.piece]
    is_a_substitute = wanted and not any(wish.describes(traits(offered[0])) for wish in wanted)
    return None if is_a_substitute else offered[0]
