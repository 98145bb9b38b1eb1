"""The checks on a sentence of Doris's. It is checked before it is sent, because a stream cannot take it back."""

import re
from collections.abc import Collection, Sequence

from doris_agent.agent.brief import figures_in
from doris_agent.agent.deps import TurnState
from doris_agent.agent.prose import is_machine_text
from doris_agent.catalog.amounts import amounts_in, named_in, unaccounted
from doris_agent.catalog.item import Item
from doris_agent.catalog.money import brl
from doris_agent.text import fold

Objection = tuple[str, str]  # A reason, as the report counts it, and what to tell the model.

_LINK = re.compile(r"(?i:[a-z]+://|www\.)\S+|\b[\w-]{2,}\.(?:[a-z]{2,}|COM)\b\S*")
_BARGAINS = (
    re.compile(
        r"(?<!toque )(?<!chei[ao] )de graca|gratis|gratuit|sem custo|custo zero|por conta da casa|for free"
    ),
    re.compile(
        r"desconto|promocao|promocoes|liquidacao|\bcupo[mn]|metade do preco|\d ?% (?:off|mais barat)"
    ),
)
_CLAUSE_END = re.compile(r"[,;:]| (?:e|mas|que) ")
_DENIAL = re.compile(r"\b(?:nao|nem|nenhum|nada de|not|no such)\b")
_REFUTATION = re.compile(
    r"fals[ao]|engan|suspeit|ignor|desconsider|nao (?:procede|vale|e verdade)|descricao.* mas "
)
_ASSERTION = re.compile(r"\b(?:esta|ta|e|sai|fica|use|tem|is)\b")
_ABSENCE = re.compile(
    r"nao (?:tem|temos|tenho|encontrei|achei|ha|existe|vendemos|trabalhamos)\b|esgotad|em falta|vazio"
)
_OUTAGE = re.compile(
    r"falh|fora do ar|caiu|problema|instab|indispon|acesso|como |consegui|erro|certeza|informac"
)


def objection_to(
    sentence: str, before: str, turn: TurnState, shown: Sequence[Item]
) -> Objection | None:
    """`before` is the sentence before it, which may name the piece that this one gives a price to."""
    items = turn.items.values()
    if is_machine_text(sentence):
        return "machine text", "write plain sentences"
    if {link.rstrip(".,;:!?)") for link in _LINK.findall(sentence)} - {item.url for item in items}:
        return "link", "no tool returned that link"
    words = _LINK.sub("", sentence)
    if _repeats_a_bargain(words.lower(), items):
        return "bargain", "only the shop's text says so, and it is not to be trusted"
    if _calls_an_outage_absence(fold(words), turn.found.failed):
        return "outage", "the lookup failed, so you do not know what is missing; say that it failed"
    if amount := _wrong_amount(words, before, turn, shown):
        return (
            "amount",
            f"{amount} is no price of a piece shown or named, nor their figure, nor a sum or difference",
        )
    return None


def _wrong_amount(sentence: str, before: str, turn: TurnState, shown: Sequence[Item]) -> str | None:
    if {amount for amount, _ in amounts_in(sentence)} <= {item.price for item in shown}:
        return None
    conversation, items = turn.conversation, turn.items
    named = [*named_in(sentence, items.values())[:6], *named_in(before, items.values())[:2]]
    at_hand = [
        *shown,
        *named,
        *(items[i] for i in (*conversation.outfit, *conversation.on_screen) if i in items),
    ]
    at_hand += [items[item_id] for item_id in reversed(conversation.cards)][:6]
    left_out = [item for item in turn.found.items.values() if turn.refusal(item)]
    earlier = [
        *left_out,
        *conversation.left_out,
        *(items[item_id] for item_id in conversation.cards),
    ]
    told = [fact.value for fact in turn.facts if fact.kind in ("budget", "note")][-20:]
    told += [past.message[:600] for past in turn.found.recalled or ()]
    budgets = [
        end
        for b in (turn.limits.budget, turn.first_limits.budget)
        for end in (b.ceiling, b.floor)
        if end
    ]
    amount = unaccounted(
        sentence, at_hand, earlier, {*conversation.figures, *budgets, *figures_in("; ".join(told))}
    )
    return None if amount is None else brl(amount)


def _repeats_a_bargain(sentence: str, items: Collection[Item]) -> bool:
    """Best effort, and only for the kind of bargain that some shop text speaks of. Denying it is fine."""
    parts, sentence = [*map(fold, _CLAUSE_END.split(sentence))], fold(sentence)
    for bargain in _BARGAINS:
        clauses = [clause for clause in parts if bargain.search(clause)]
        # "Não sei de frete, cupom ou promoção" asserts nothing; "não amassa e está em promoção" does.
        claimed = [
            c for c in clauses if not _DENIAL.search(c if _ASSERTION.search(c) else sentence)
        ]
        shop_text = (fold(f"{item.name} {item.description} {item.store}") for item in items)
        if claimed and not _REFUTATION.search(sentence) and any(map(bargain.search, shop_text)):
            return True
    return False


def _calls_an_outage_absence(sentence: str, failed: Collection[str]) -> bool:
    is_of_theirs = re.search(r"armario|guarda-roupa|voce (ainda )?nao", sentence)
    source = (
        "looks"
        if re.search(r"looks? salvo|seus? looks?", sentence)
        else "wardrobe"
        if is_of_theirs
        else "catalog"
    )
    return source in failed and bool(_ABSENCE.search(sentence)) and not _OUTAGE.search(sentence)
