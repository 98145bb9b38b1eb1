"""Answers when no model can: picks the kind of answer that a message needs, and rounds it off."""

from collections import defaultdict

from doris_agent.agent.agent import Deps
from doris_agent.agent.lookups import LookupFailed
from doris_agent.catalog.item import Item, total_price
from doris_agent.catalog.money import brl
from doris_agent.catalog.wording import named, priced
from doris_agent.policy.decision import Decision
from doris_agent.policy.reply import Reply
from doris_agent.policy.situation import Situation
from doris_agent.rules.basic.lines import LINES, TALK, stock_line
from doris_agent.rules.basic.opinions import opinion
from doris_agent.rules.basic.picks import Picks
from doris_agent.rules.basic.recollections import favourites, recalled, recital
from doris_agent.rules.basic.shopping import shop, show_these
from doris_agent.rules.need import Need
from doris_agent.rules.parse import Parse
from doris_agent.text import joined


async def answer(decision: Decision, deps: Deps, parsed: Parse, said: str) -> Reply:
    """`said` is on the screen already: a receipt, or the words of a model that failed part-way."""
    picks = Picks(decision, deps, parsed, said)
    try:
        main = await _from_the_past(picks) or await _about_pieces(picks)
    except LookupFailed:
        main = LINES["outage"]
    afterwords = [*_mentions(picks), *_details(picks, main), _question(picks, main)]
    parts = [*_acknowledgements(decision), main, *afterwords]
    text = " ".join(filter(None, parts))
    if not (text or said):
        text = stock_line(decision, parsed)
    return Reply(
        try_on=[item.id for item in picks.tried],
        show=[item.id for item in picks.shown],
        outfit=_outfit(picks),
        text=text,
    )


def _outfit(picks: Picks) -> list[str]:
    """The rules cannot tell what new cards replace, so under a total they start the outfit anew."""
    ids = [item.id for item in picks.shown if item.kind != "look"]
    are_all_in_it = set(ids) <= {item.id for item in picks.situation.plan.outfit}
    return ids if picks.situation.limits.budget.is_total and not are_all_in_it else []


async def _from_the_past(picks: Picks) -> str:
    """Answers about what is remembered or saved. It returns nothing for any other message."""
    parsed = picks.parsed
    is_forgetting = parsed.has("forget", "forget_all")
    if parsed.has("theirs"):
        return LINES["theirs"]
    if _is_about_the_plans(picks):
        return "" if picks.decision.withdrawals.plans else LINES["no_plans"]
    if parsed.has("favourites"):
        return await favourites(picks)
    if parsed.has("about_me") and not (is_forgetting or parsed.has("clothes")):
        return recital(picks.situation)
    if parsed.has("look") and not picks.situation.message.photos:
        return await opinion(picks)
    if parsed.has("remembers") and not (is_forgetting or parsed.has("taste")):
        return await recalled(picks)
    return ""


def _is_about_the_plans(picks: Picks) -> bool:
    """In "a segunda da lista", the list is the cards."""
    parsed = picks.parsed
    if parsed.has("plans"):
        return not (picks.guess.pointed and parsed.line.first("place"))
    is_a_sum = parsed.has("sums") and not (parsed.budgets or parsed.pieces)
    return is_a_sum and bool(picks.situation.plan.listed)


async def _about_pieces(picks: Picks) -> str:
    parsed = picks.parsed
    if picks.guess.pointed:
        was_only_a_fact = parsed.of_kind("bought", "ban", "favourite")
        return "" if was_only_a_fact else show_these(picks, picks.guess.pointed)
    if _counts_past_the_list(picks):
        return TALK["asks_try_on"]
    if len(parsed.budgets) > 1:
        return LINES["several_budgets"]
    if parsed.has("clothes") or _refines_the_search(picks):
        return await shop(picks)
    if piece := _try_on_that_a_model_understood(picks):
        return show_these(picks, [piece])
    if parsed.has("own_clothes"):
        owned = picks.show(picks.choices(await picks.owned()))
        return f"No armário eu vejo {priced(owned)}." if owned else LINES["empty_wardrobe"]
    is_praise = parsed.has("praise") and not parsed.has("negation")
    if is_praise and not picks.decision.brief.memory:
        return _glad(picks.situation)
    return ""


def _counts_past_the_list(picks: Picks) -> bool:
    """After two dresses, "prova o quarto vestido" gets a question, and not some other dress."""
    parsed = picks.parsed
    has_a_place = parsed.has("asks_try_on") and parsed.line.first("place")
    is_a_new_request = parsed.occasions or parsed.budgets or not picks.situation.conversation.cards
    return bool(has_a_place) and not is_a_new_request


def _refines_the_search(picks: Picks) -> bool:
    if picks.guess.need == Need() or picks.parsed.has("off_topic"):
        return False
    brief = picks.decision.brief
    changes_a_limit = brief.amount or brief.floor or brief.avoid or brief.budget == "lifted"
    return bool(changes_a_limit) or picks.parsed.has("refines")


def _try_on_that_a_model_understood(picks: Picks) -> Item | None:
    names_something_else = picks.parsed.has("asks_try_on") or picks.situation.message.photos
    if names_something_else or not picks.decision.brief.wants_try_on:
        return None
    return picks.situation.conversation.in_focus


def _glad(situation: Situation) -> str:
    piece = situation.conversation.in_focus
    if piece and piece.kind != "look" and piece.id not in situation.conversation.try_ons:
        return f"Que bom que você gostou! Quer provar {named(piece)}?"
    buying = " Para comprar, é pelo link do card." if piece and piece.price else ""
    return f"Que bom que você gostou!{buying} Me diz outra peça que eu procuro para você."


def _acknowledgements(decision: Decision) -> list[str]:
    """Says what was understood. Whether it was saved is for the receipts to say."""
    parts = []
    if decision.brief.memory:
        told = [fact.in_words() for fact in decision.revision.added]
        parts.append(f"Entendi: {joined(told)}." if told else "Entendi.")
    if decision.after.message.photos:
        parts.append(LINES["cannot_see"])
    return parts


def _mentions(picks: Picks) -> list[str]:
    """Names the dislikes in the person's words, so that none of the shop's text is repeated."""
    pieces: dict[str, list[str]] = defaultdict(list)
    for item in picks.shown:
        if dislikes := picks.dislikes_mentioned(item):
            pieces[joined(dislikes)].append(f"d{named(item)}")
    return [
        f"A descrição {joined(names)} menciona {dislikes}, que você evita: vale conferir."
        for dislikes, names in pieces.items()
    ]


def _details(picks: Picks, main: str) -> list[str]:
    """The total, the link and the word on shipping, where they were asked for."""
    parsed = picks.parsed
    products = [item for item in picks.shown if item.price]
    asks_for_the_total = parsed.has("price") and parsed.has("total", "all")
    wants_the_total = asks_for_the_total or picks.situation.limits.budget.is_total
    parts = []
    if wants_the_total and 1 < len(products) < 5:
        parts.append(f"No total, dá {brl(total_price(products))}.")
    if parsed.has("link") and products and products[0].url:
        parts.append(f"O link é {products[0].url}.")
    if parsed.has("logistics") and main:
        parts.append(TALK["logistics"])
    return parts


def _question(picks: Picks, main: str) -> str:
    """The one question that ends the answer, which a "sim" can then reply to."""
    if picks.situation.message.photos and not main:
        return LINES["describe_it"]

    ceiling = picks.doubtful_ceiling
    is_about_shopping = main or picks.parsed.is_only("amount")
    if ceiling and is_about_shopping:
        return f"Não tenho certeza se você me deu um limite de preço. É até {brl(ceiling)}?"

    tried = picks.situation.try_ons
    pieces = [item for item in picks.shown if item.kind != "look" and item.id not in tried]
    if picks.tried or picks.situation.plan.wearer or not pieces:
        return ""
    return f"Quer provar {named(pieces[0])}?" if len(picks.shown) > 1 else "Quer provar?"
