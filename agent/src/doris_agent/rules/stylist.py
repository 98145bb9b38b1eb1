"""Basic mode's stylist: picks the kind of answer that a message needs, and gives those that take no shopping."""

from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path

import yaml

from doris_agent.agent import reads
from doris_agent.agent.deps import Deps, TurnState
from doris_agent.agent.reply import Reply
from doris_agent.agent.review import MOST_CARDS
from doris_agent.catalog.dress_codes import DRESS_CODES
from doris_agent.catalog.money import brl
from doris_agent.catalog.traits import named_by, traits
from doris_agent.catalog.wording import describe, named, priced
from doris_agent.memory.facts import most_relevant_first
from doris_agent.rules.guess import Guess, Need, guess_for, is_meant
from doris_agent.rules.reading import Reading
from doris_agent.rules.shopping import Plan, Shopping, saying
from doris_agent.text import joined

_LINES = yaml.safe_load(Path(__file__).with_name("lines.yaml").read_bytes())
_MOST_RECITED = 20


async def answer(deps: Deps, reading: Reading) -> Reply:
    turn, guess = deps.turn, guess_for(deps.turn, reading)
    try:
        plan = await _plan(deps, reading, guess)
    except reads.ReadFailed:
        plan = saying("A consulta falhou e não consegui conferir isso agora. Tenta de novo em instantes?")
    lines = [*_acknowledgements(turn), *plan.lines, *_afterthoughts(turn, reading, plan)]
    if not (lines or turn.screen.text):
        lines = [next((_LINES[key] for key in _LINES if reading.has(key) or reading.of_kind(key)), _LINES["otherwise"])]
    try_on, show, outfit = ([item.id for item in items] for items in (plan.try_on, plan.show, plan.outfit))
    return Reply(try_on=try_on, show=show, outfit=outfit, text=" ".join(lines))


async def _plan(deps: Deps, reading: Reading, guess: Guess) -> Plan:
    turn, shopping = deps.turn, Shopping(deps, reading, guess)
    if reading.has("theirs"):
        return saying("Não tenho acesso aos looks nem ao armário de outra pessoa, só aos seus.")
    if reading.has("favourites"):
        return await _favourites(shopping)
    if reading.has("about_me") and not reading.has("clothes", "forget_all", "forget"):
        return _recital(turn)
    if reading.has("look") and not turn.message.photos:
        return await _opinion(shopping)
    if reading.has("remembers") and not (reading.has("taste", "forget", "forget_all") or reading.of_kind("drop")):
        return await _recalled(shopping)
    if guess.pointed:
        return Plan() if reading.of_kind("bought", "ban", "favourite") else shopping.these(guess.pointed)
    if len(reading.budgets) > 1:
        return saying("Fiquei em dúvida com os valores. Me diz uma peça de cada vez, e até quanto quer pagar nela?")
    brief = turn.brief
    refines = reading.has("refines") or brief.amount or brief.floor or brief.avoid or brief.budget == "lifted"
    if reading.has("clothes") or (refines and guess.need != Need() and not reading.has("off_topic")):
        return await shopping.shop()
    if brief.wants_try_on and turn.conversation.focus and not (reading.has("asks_try_on") or turn.message.photos):
        return shopping.these([turn.conversation.cards[turn.conversation.focus]])  # A model understood more.
    if reading.has("own_clothes"):
        owned = shopping.choices(await reads.wardrobe(deps))[:MOST_CARDS]
        return (
            Plan([f"No armário eu vejo {priced(owned)}."], owned) if owned else saying("Não vejo peças no seu armário.")
        )
    if reading.has("praise") and not (reading.has("negation", "thanks") or turn.brief.memory):
        return _glad(turn)
    return Plan()


def _acknowledgements(turn: TurnState) -> Iterator[str]:
    """Whether it was saved is for the receipts to say."""
    if told := [fact.in_words() for fact in turn.facts if fact.updated_at == turn.message.at and not fact.about]:
        yield f"Entendi: {joined(told)}."
    elif turn.brief.memory:
        yield "Entendi."
    if turn.message.photos:
        yield "No modo básico eu não consigo ver fotos, e uma foto não dá para provar."


def _afterthoughts(turn: TurnState, reading: Reading, plan: Plan) -> Iterator[str]:
    pieces, prices = [item for item in plan.show if item.kind != "look"], [i.price for i in plan.show if i.price]
    brief, asks_the_total = turn.brief, reading.has("price") and reading.has("total", "several")
    if 1 < len(prices) < 5 and (asks_the_total or (plan.outfit and turn.limits.budget.is_total)):
        yield f"No total, dá {brl(sum(prices, Decimal(0)))}."
    if reading.has("link") and pieces and pieces[0].url:
        yield f"O link é {pieces[0].url}."
    if reading.has("logistics") and plan.lines:
        yield _LINES["logistics"]
    if turn.message.photos and not plan.lines:
        yield "Me descreve a peça que eu procuro uma parecida?"
    elif reading.maybe_ceiling and (plan.lines or reading.is_only("amount")) and not (brief.amount or brief.memory):
        yield f"Não tenho certeza se você me deu um limite de preço. É até {brl(reading.maybe_ceiling)}?"
    elif pieces and not (plan.try_on or turn.conversation.wearer):
        yield f"Quer provar {named(pieces[0])}?" if len(pieces) > 1 else "Quer provar?"


def _glad(turn: TurnState) -> Plan:
    piece = turn.items.get(turn.conversation.focus or "")
    if piece and piece.kind != "look" and piece.id not in turn.conversation.try_ons:
        return saying(f"Que bom que você gostou! Quer provar {named(piece)}?")
    buying = ["Para comprar, é pelo link do card."] if piece and piece.price else []
    return saying("Que bom que você gostou!", *buying, "Me diz outra peça que eu procuro para você.")


def _recital(turn: TurnState) -> Plan:
    if not turn.is_memory_readable:
        return saying("Minha memória está fora do ar, então não consigo conferir isso agora.")
    if not turn.facts:
        return saying("Ainda não sei seus gostos nem seu tamanho. Me conta?")
    order = most_relevant_first(turn.facts, turn.message.text[:300], turn.conversation.wearer, turn.message.day)
    facts = [f"\n{turn.facts[position].in_words()[:150]}." for position in order[:_MOST_RECITED]]
    more = [f"\nTenho mais {len(order) - _MOST_RECITED} anotações além dessas."] if order[_MOST_RECITED:] else []
    return saying("O que sei de você:", *facts, *more)


async def _favourites(shopping: Shopping) -> Plan:
    turn = shopping.turn
    saved = list(dict.fromkeys(item.id for fact in reversed(turn.facts) if fact.kind == "note" for item in fact.items))
    await reads.check_saved(shopping.deps, saved[:3])
    items = [turn.items[i] for i in saved[:3] if turn.found.checked.get(i, True) and i in turn.items]
    if not items:
        return saying(
            "Seus favoritos já saíram da loja." if saved else "Você ainda não me pediu para guardar favoritos."
        )
    return shopping.these(items) + saying(*[f"Você guardou {len(saved)} ao todo."] * (len(saved) > len(items)))


async def _opinion(shopping: Shopping) -> Plan:
    turn, reading = shopping.turn, shopping.reading
    saved = await reads.looks(shopping.deps)
    meant = shopping.guess.looks_meant(turn)
    usual = turn.found.pictured if reading.has("verdict") and reading.has("compares") else saved[:1]
    if not (looks := meant or ([] if reading.has("older") else usual)):
        return saying("Não achei esse look entre os seus salvos. Me diz uma peça para criarmos um?")
    worn = traits(looks[0])
    tip = next(tip for words, tip in DRESS_CODES["tips"].items() if words == "tudo" or named_by(words).describes(worn))
    lines = [f"Aqui está o seu look{f' com {describe(worn)}' if worn.piece else ''}."]
    plan = Plan([*lines, "No modo básico eu não vejo a foto, então vou pela descrição.", tip], looks)
    if len(looks) > 1:
        plan.lines = ["Aqui estão os looks. No modo básico eu não vejo as fotos, então a escolha fica com você."]
    wants_more = reading.has("seek", "browse") and reading.has("clothes") and not meant
    return plan + await shopping.shop() if wants_more else plan


async def _recalled(shopping: Shopping) -> Plan:
    deps, turn, wishes = shopping.deps, shopping.turn, shopping.reading.wishes[:1]
    query = turn.message.text[:300]
    turns = (
        turn.found.recalled or await reads.recall(deps, query, *shopping.guess.days) or await reads.recall(deps, query)
    )
    cards = sorted((card for past in turns for card in past.pieces), key=lambda card: not card.tryon_id)
    meant = [card.item for card in cards if card.item.kind != "look" and all(is_meant(w, card.item) for w in wishes)]
    if not meant:
        return saying("Não achei isso nas nossas conversas. Me diz a peça que eu procuro no catálogo?")
    await reads.check_saved(deps, [meant[0].id])
    if turn.found.checked.get(meant[0].id, True) is None:
        return saying(f"Era {named(meant[0])}, que já saiu da loja.")
    return shopping.these([turn.items[meant[0].id]])
