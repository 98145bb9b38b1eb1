"""Basic mode's word on a saved look. It goes by the description, and says that it does."""

from doris_agent.catalog.dress_codes import DRESS_CODES
from doris_agent.catalog.item import Item
from doris_agent.catalog.traits import Traits, named_by, traits
from doris_agent.catalog.wording import describe
from doris_agent.policy.looks import looks_of, looks_to_picture
from doris_agent.policy.situation import Situation
from doris_agent.rules.basic.lines import LINES
from doris_agent.rules.basic.picks import Picks
from doris_agent.rules.basic.shopping import shop


async def opinion(picks: Picks) -> str:
    if _asks_about_a_failed_try_on(picks):
        return LINES["failed_try_on"]
    await picks.lookups.looks()
    saved = list(picks.lookups.found.looks or ())
    named = picks.guess.looks_meant(saved)
    looks = named or _by_default(picks, saved)

    also_shops = picks.parsed.has("clothes") and picks.parsed.has("seek", "browse") and not named
    shopping = await shop(picks) if also_shops else ""
    picks.show_first(looks)
    is_untried = not looks and picks.parsed.has("verdict")
    comment = LINES["no_try_on"] if is_untried else _comment_on(looks)
    return f"{comment} {shopping}".strip()


def _asks_about_a_failed_try_on(picks: Picks) -> bool:
    parsed = picks.parsed
    conversation = picks.situation.conversation
    piece = conversation.in_focus
    if not (piece and conversation.try_on_failed and parsed.has("verdict")):
        return False
    return not parsed.has("compares") and all(wish.among([piece]) for wish in parsed.wishes)


def _by_default(picks: Picks, saved: list[Item]) -> list[Item]:
    parsed = picks.parsed
    conversation = picks.situation.conversation
    if parsed.has("older"):
        return []
    if not parsed.has("verdict"):
        return saved[:1]
    if parsed.has("compares"):
        return looks_to_picture(picks.rack, list(conversation.try_ons))
    if parsed.pieces and not parsed.has("seek", "browse"):  # No look has the piece that they name.
        return []
    return looks_of(picks.rack, _just_worn(picks.situation)) if conversation.cards else saved[:1]


def _just_worn(situation: Situation) -> list[str]:
    """The try-ons and looks among the last cards; or else the piece in focus, if it was tried."""
    last_cards = next((turn.cards for turn in reversed(situation.past) if turn.cards), ())
    worn = [card.item.id for card in last_cards if card.tryon_id or card.item.kind == "look"]
    conversation = situation.conversation
    return worn or [item_id for item_id in conversation.try_ons if item_id == conversation.focus]


def _comment_on(looks: list[Item]) -> str:
    if not looks:
        return LINES["no_such_look"]
    if len(looks) > 1:
        return LINES["cannot_compare"]
    worn = traits(looks[0])
    look = f"o seu look com {describe(worn)}" if worn.piece else "o seu look"
    return f"Aqui está {look}. {LINES['by_the_description']} {_tip_for(worn)}"


def _tip_for(worn: Traits) -> str:
    tips: dict[str, str] = DRESS_CODES["tips"]
    fitting = (tip for words, tip in tips.items() if named_by(words).describes(worn))
    return next(fitting, tips["tudo"])
