"""Basic mode's word on a saved look. It goes by the description, and says that it does."""

from doris_agent.catalog.dress_codes import DRESS_CODES
from doris_agent.catalog.item import Item
from doris_agent.catalog.traits import Traits, named_by, traits
from doris_agent.catalog.wording import describe
from doris_agent.policy.looks import looks_to_picture
from doris_agent.rules.basic.lines import LINES
from doris_agent.rules.basic.picks import Picks
from doris_agent.rules.basic.shopping import shop


async def opinion(picks: Picks) -> str:
    await picks.lookups.looks()
    saved = list(picks.lookups.found.looks or ())
    named = picks.guess.looks_meant(saved)
    looks = named or _by_default(picks, saved)

    also_shops = picks.parsed.has("clothes") and picks.parsed.has("seek", "browse") and not named
    shopping = await shop(picks) if also_shops else ""
    picks.show_first(looks)
    return f"{_comment_on(looks)} {shopping}".strip()


def _by_default(picks: Picks, saved: list[Item]) -> list[Item]:
    parsed = picks.parsed
    if parsed.has("older"):
        return []
    if parsed.has("verdict") and parsed.has("compares"):
        return looks_to_picture(picks.rack, list(picks.situation.conversation.try_ons))
    return saved[:1]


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
