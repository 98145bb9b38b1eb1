"""The checks on a sentence of Doris's, made before it is sent: a stream cannot take it back.

Those on amounts, bargains and outages read words, so they are best effort.
"""

import re
from collections.abc import Collection, Sequence
from decimal import Decimal

from doris_agent.catalog.amounts import amounts_in, named_in, unaccounted
from doris_agent.catalog.item import Item
from doris_agent.catalog.money import brl
from doris_agent.policy.budget import figures_in
from doris_agent.policy.decision import Decision
from doris_agent.policy.found import Source
from doris_agent.policy.prose import is_machine_text
from doris_agent.policy.rack import Rack
from doris_agent.policy.selection import Fault
from doris_agent.text import fold

_LINK = re.compile(r"(?i:[a-z]+://|www\.)\S+|\b[\w-]{2,}\.(?:[a-z]{2,}|COM)\b\S*")
_FOR_FREE = re.compile(
    r"(?<!toque )(?<!chei[ao] )de graca|gratis|gratuit"
    r"|sem custo|custo zero|por conta da casa|for free"
)
_DISCOUNT = re.compile(
    r"desconto|promocao|promocoes|liquidacao|\bcupo[mn]|metade do preco|\d ?% (?:off|mais barat)"
)
_CLAUSE_END = re.compile(r"[,;:]| (?:e|mas|que) ")
_DENIAL = re.compile(r"\b(?:nao|nem|nenhum|nada de|not|no such)\b")
_REFUTATION = re.compile(
    r"fals[ao]|engan|suspeit|ignor|desconsider|nao (?:procede|vale|e verdade)|descricao.* mas "
)
_ASSERTION = re.compile(r"\b(?:esta|ta|e|sai|fica|use|tem|is)\b")
_ABSENCE = re.compile(
    r"nao (?:tem|temos|tenho|encontrei|achei|ha|existe|vendemos|trabalhamos)\b"
    r"|esgotad|em falta|vazio"
)
_OUTAGE = re.compile(
    r"falh|fora do ar|caiu|problema|instab|indispon|acesso|como |consegui|erro|certeza|informac"
)
_OF_THEIR_LOOKS = re.compile(r"looks? salvo|seus? looks?")
_OF_THEIR_WARDROBE = re.compile(r"armario|guarda-roupa|voce (ainda )?nao")


def fault_in(
    sentence: str, before: str, shown: Sequence[Item], decision: Decision, rack: Rack
) -> Fault | None:
    """`before` is the sentence before it, which may name the piece that this one prices."""

    def fault(reason: str, why: str) -> Fault:
        return Fault(reason, f"you may not say {sentence.strip()!r}: {why}")

    items = rack.known.values()
    words = _LINK.sub("", sentence)
    if is_machine_text(sentence):
        return fault("machine text", "write plain sentences")
    if _has_an_unknown_link(sentence, items, decision):
        return fault("link", "no tool returned that link")
    if _repeats_a_bargain(words, items):
        return fault("bargain", "only the shop's text says so, and it is not to be trusted")
    if _calls_an_outage_absence(fold(words), rack.found.failed):
        return fault("outage", "the lookup failed, so you do not know what is missing; say so")
    if (amount := _wrong_amount(words, before, shown, decision, rack)) is not None:
        why = "is no price of a piece shown or named, nor their figure, nor a sum or difference"
        return fault("amount", f"{brl(amount)} {why}")
    return None


def _has_an_unknown_link(sentence: str, items: Collection[Item], decision: Decision) -> bool:
    links = {link.rstrip(".,;:!?)") for link in _LINK.findall(sentence)}
    if decision.brief.needs_care:
        links -= {"cvv.org.br", "www.cvv.org.br"}
    return bool(links) and not links <= {item.url for item in items}


def _wrong_amount(
    sentence: str, before: str, shown: Sequence[Item], decision: Decision, rack: Rack
) -> Decimal | None:
    said = {amount for amount, _ in amounts_in(sentence)}
    if said <= {item.price for item in shown}:
        return None
    conversation = rack.situation.conversation
    known = rack.known
    named = [*named_in(sentence, known.values())[:6], *named_in(before, known.values())[:2]]
    in_sight = [*conversation.outfit, *conversation.on_screen, *list(conversation.cards)[:-7:-1]]
    at_hand = [*shown, *named, *(known[item_id] for item_id in in_sight if item_id in known)]
    if not conversation.cards and rack.situation.recent:
        at_hand += list(rack.situation.recent[0].items.values())[-6:]
    left_out = filter(rack.refusal, rack.found.products.values())
    seen_here = [known[item_id] for item_id in conversation.items]
    quoted = [item for item in rack.from_other_days.values() if item.price in said]
    earlier = [*left_out, *seen_here, *quoted]
    return unaccounted(sentence, at_hand, earlier, _figures(decision, rack))


def _figures(decision: Decision, rack: Rack) -> set[Decimal]:
    """The person's own numbers, and the amounts that other conversations ended on."""
    situation = rack.situation
    figures = set(situation.conversation.figures)
    for budget in (decision.before.limits.budget, situation.limits.budget):
        figures.update(filter(None, [budget.ceiling, budget.floor]))
    told = [fact.value for fact in situation.facts if fact.kind in ("budget", "note")]
    figures.update(figures_in("; ".join(told[-20:])))
    for earlier in (*situation.recent, *(rack.found.recalled or ())):
        figures.update(earlier.state.figures[-3:])
        for turn in earlier.turns:
            if turn.id in earlier.matched:
                figures.update(figures_in(turn.message[:600]))
            if turn.id in earlier.matched or turn is earlier.turns[-1]:
                figures.update(amount for amount, _ in amounts_in(turn.answer))
    return figures


def _repeats_a_bargain(sentence: str, items: Collection[Item]) -> bool:
    """Looks only for the kind of bargain that some shop text speaks of. Denying it is fine."""
    for bargain in (_FOR_FREE, _DISCOUNT):
        if _claims(bargain, sentence):
            shop_text = (fold(f"{item.name} {item.description} {item.store}") for item in items)
            if any(map(bargain.search, shop_text)):
                return True
    return False


def _claims(bargain: re.Pattern[str], sentence: str) -> bool:
    whole = fold(sentence)
    if _REFUTATION.search(whole):
        return False
    for clause in map(fold, _CLAUSE_END.split(sentence.lower())):
        # In "não sei de frete, cupom ou promoção", the denial reaches each clause with no verb.
        reach = clause if _ASSERTION.search(clause) else whole
        if bargain.search(clause) and not _DENIAL.search(reach):
            return True
    return False


def _calls_an_outage_absence(sentence: str, failed: Collection[Source]) -> bool:
    tells_of_absence = _ABSENCE.search(sentence) and not _OUTAGE.search(sentence)
    return bool(tells_of_absence) and _source_spoken_of(sentence) in failed


def _source_spoken_of(sentence: str) -> Source:
    if _OF_THEIR_LOOKS.search(sentence):
        return "looks"
    return "wardrobe" if _OF_THEIR_WARDROBE.search(sentence) else "catalog"
