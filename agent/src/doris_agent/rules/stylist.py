"""Basic mode's stylist: picks the kind of answer that a message needs, and gives those that take no shopping."""

from collections.abc import Iterator

from doris_agent.agent.lookups import LookupFailed, Lookups
from doris_agent.catalog.dress_codes import DRESS_CODES
from doris_agent.catalog.item import total_price
from doris_agent.catalog.money import brl
from doris_agent.catalog.traits import named_by, traits
from doris_agent.catalog.wording import describe, named, priced
from doris_agent.memory.relevance import most_relevant_first
from doris_agent.policy.decision import Decision
from doris_agent.policy.looks import looks_to_picture
from doris_agent.policy.reply import Reply
from doris_agent.policy.situation import Situation
from doris_agent.rules.guess import Need
from doris_agent.rules.reading import Reading
from doris_agent.rules.shopping import LINES, Shopping
from doris_agent.text import joined

_MOST_RECITED = 20


async def answer(decision: Decision, lookups: Lookups, reading: Reading, said: str) -> Reply:
    shopping = Shopping(decision, lookups, reading, said)
    try:
        main = await _main_part(shopping)
    except LookupFailed:
        main = LINES["outage"]
    text = " ".join(
        filter(None, [*_acknowledgements(decision), main, *_afterthoughts(shopping, main)])
    )
    if not (text or said):
        fitting = (
            line for key, line in LINES["talk"].items() if reading.has(key) or reading.of_kind(key)
        )
        text = next(fitting, LINES["not_understood"])
    return Reply(
        try_on=[item.id for item in shopping.tried],
        show=[item.id for item in shopping.shown],
        text=text,
    )


async def _main_part(shopping: Shopping) -> str:
    situation, reading, guess, brief = (
        shopping.situation,
        shopping.reading,
        shopping.guess,
        shopping.decision.brief,
    )
    if reading.has("theirs"):
        return "Não tenho acesso aos looks nem ao armário de outra pessoa, só aos seus."
    if reading.has("favourites"):
        return await _favourites(shopping)
    if reading.has("about_me") and not reading.has("clothes", "forget_all", "forget"):
        return _recital(situation)
    if reading.has("look") and not situation.message.photos:
        return await _opinion(shopping)
    if reading.has("remembers") and not reading.has("taste", "forget", "forget_all"):
        return await _recalled(shopping)
    if guess.pointed:
        return (
            "" if reading.of_kind("bought", "ban", "favourite") else shopping.these(guess.pointed)
        )
    if len(reading.budgets) > 1:
        return "Fiquei em dúvida com os valores. Me diz uma peça de cada vez, e até quanto quer pagar nela?"
    refines = (
        reading.has("refines")
        or brief.amount
        or brief.floor
        or brief.avoid
        or brief.budget == "lifted"
    )
    if reading.has("clothes") or (
        refines and guess.need != Need() and not reading.has("off_topic")
    ):
        return await shopping.shop()
    if (
        brief.wants_try_on
        and situation.conversation.focus
        and not (reading.has("asks_try_on") or situation.message.photos)
    ):
        return shopping.these(
            [shopping.rack.known[situation.conversation.focus]]
        )  # A model understood more.
    if reading.has("own_clothes"):
        owned = shopping.show(shopping.choices(await shopping.owned()))
        return f"No armário eu vejo {priced(owned)}." if owned else "Não vejo peças no seu armário."
    return (
        _glad(situation)
        if reading.has("praise") and not (reading.has("negation") or brief.memory)
        else ""
    )


def _acknowledgements(decision: Decision) -> Iterator[str]:
    """Whether it was saved is for the receipts to say."""
    situation = decision.after
    if decision.brief.memory:
        told = [fact.in_words() for fact in decision.revision.added]
        yield f"Entendi: {joined(told)}." if told else "Entendi."
    if situation.message.photos:
        yield "No modo básico eu não consigo ver fotos, e uma foto não dá para provar."


def _afterthoughts(shopping: Shopping, main: str) -> Iterator[str]:
    situation, reading, pieces = (
        shopping.situation,
        shopping.reading,
        [item for item in shopping.shown if item.kind != "look"],
    )
    prices, is_settled = (
        [item.price for item in pieces if item.price],
        shopping.decision.brief.amount or shopping.decision.brief.memory,
    )
    if 1 < len(prices) < 5 and (
        situation.limits.budget.is_total or (reading.has("price") and reading.has("total", "all"))
    ):
        yield f"No total, dá {brl(total_price(pieces))}."
    if reading.has("link") and pieces and pieces[0].url:
        yield f"O link é {pieces[0].url}."
    if reading.has("logistics") and main:
        yield LINES["talk"]["logistics"]
    if situation.message.photos and not main:
        yield "Me descreve a peça que eu procuro uma parecida?"
    elif reading.maybe_ceiling and (main or reading.is_only("amount")) and not is_settled:
        yield f"Não tenho certeza se você me deu um limite de preço. É até {brl(reading.maybe_ceiling)}?"
    elif pieces and not (shopping.tried or situation.conversation.wearer):
        yield f"Quer provar {named(pieces[0])}?" if len(pieces) > 1 else "Quer provar?"


def _glad(situation: Situation) -> str:
    piece = situation.conversation.cards.get(situation.conversation.focus or "")
    if piece and piece.kind != "look" and piece.id not in situation.conversation.try_ons:
        return f"Que bom que você gostou! Quer provar {named(piece)}?"
    buying = " Para comprar, é pelo link do card." if piece and piece.price else ""
    return f"Que bom que você gostou!{buying} Me diz outra peça que eu procuro para você."


def _recital(situation: Situation) -> str:
    if not situation.is_memory_readable:
        return "Minha memória está fora do ar, então não consigo conferir isso agora."
    order = most_relevant_first(
        situation.facts,
        situation.message.text[:300],
        situation.conversation.wearer,
        situation.message.day,
    )
    lines = [f"{situation.facts[position].in_words()[:150]}." for position in order[:_MOST_RECITED]]
    lines += (
        [f"Tenho mais {len(order) - len(lines)} anotações além dessas."]
        if len(order) > len(lines)
        else []
    )
    return (
        "\n".join(["O que sei de você:", *lines])
        if lines
        else "Ainda não sei seus gostos nem seu tamanho."
    )


async def _favourites(shopping: Shopping) -> str:
    situation = shopping.situation
    saved = list(
        dict.fromkeys(
            item.id
            for fact in reversed(situation.facts)
            if fact.kind == "note"
            for item in fact.items
        )
    )
    more = f" São os mais recentes dos {len(saved)} que você guardou." if len(saved) > 3 else ""
    return (
        await _as_they_are_today(shopping, saved[:3]) + more
        if saved
        else "Você ainda não guardou favoritos."
    )


async def _recalled(shopping: Shopping) -> str:
    lookups = shopping.lookups
    query = shopping.situation.message.text[:300]
    found = lookups.found.recalled or await lookups.recall(query, *shopping.guess.days)
    found = found or await lookups.recall(query)  # People misremember the day.
    turns = [past for each in found for past in reversed(each.turns) if past.id in each.matched]
    cards = sorted(
        (card for past in turns for card in past.pieces), key=lambda card: not card.tryon_id
    )
    items = [card.item for card in cards if card.item.kind != "look"]
    if not (meant := shopping.reading.wishes[0].among(items) if shopping.reading.wishes else items):
        return "Não achei isso nas nossas conversas. Me diz a peça que eu procuro no catálogo?"
    return await _as_they_are_today(shopping, [meant[0].id])


async def _as_they_are_today(shopping: Shopping, ids: list[str]) -> str:
    await shopping.lookups.check(shopping.rack.to_check(ids))
    rack = shopping.rack
    gone = [rack.saved[item_id] for item_id in ids if item_id not in rack.items]
    still = [rack.items[item_id] for item_id in ids if item_id in rack.items]
    sorry = [f"Não achei mais {named(item)} na loja." for item in gone]
    return " ".join([*sorry, shopping.these(still)] if still else sorry)


async def _opinion(shopping: Shopping) -> str:
    reading = shopping.reading
    await shopping.lookups.looks()
    saved = list(shopping.lookups.found.looks or ())
    meant = shopping.guess.looks_meant(saved)
    compares = reading.has("verdict") and reading.has("compares")
    tried = list(shopping.situation.conversation.try_ons)
    usual = looks_to_picture(shopping.rack, tried) if compares else saved[:1]
    more = (
        await shopping.shop()
        if reading.has("clothes") and reading.has("seek", "browse") and not meant
        else ""
    )
    if not (looks := meant or ([] if reading.has("older") else usual)):
        return f"Não achei esse look entre os seus salvos. {more}"
    shopping.shown[:0], worn = looks, traits(looks[0])
    if len(looks) > 1:
        return f"Aqui estão os looks. No modo básico eu não vejo as fotos, então a escolha fica com você. {more}"
    tip = next(
        tip
        for words, tip in DRESS_CODES["tips"].items()
        if words == "tudo" or named_by(words).describes(worn)
    )
    opening = (
        f"Aqui está o seu look com {describe(worn)}." if worn.piece else "Aqui está o seu look."
    )
    return f"{opening} No modo básico eu não vejo a foto, então vou pela descrição. {tip} {more}"
