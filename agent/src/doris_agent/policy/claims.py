"""The checks on a sentence of Doris's, made before it is sent: a stream cannot take it back.

Those on amounts, bargains and outages read words, so they are best effort.
"""

import re
from collections.abc import Collection, Iterator, Sequence

from doris_agent.catalog.item import Item
from doris_agent.policy.found import Source
from doris_agent.policy.ledger import Ledger
from doris_agent.policy.passage import Passage
from doris_agent.policy.prose import is_machine_text
from doris_agent.policy.selection import Fault
from doris_agent.policy.sums import Sums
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


def faults_in(sentences: Sequence[str], ledger: Ledger) -> Iterator[Fault | None]:
    """One for each sentence of a reply, in order."""
    items = ledger.rack.known.values()
    known_links = _links_to_give(ledger) if any(map(_LINK.search, sentences)) else set()
    without_links = [_LINK.sub("", sentence) for sentence in sentences]
    for place, sentence in enumerate(sentences):
        words = without_links[place]
        if is_machine_text(sentence):
            yield _fault(sentence, "machine text", "write plain sentences")
        elif not links_in(sentence) <= known_links:
            yield _fault(sentence, "link", "no tool returned that link")
        elif _repeats_a_bargain(words, items):
            why = "only the shop's text says so, and it is not to be trusted"
            yield _fault(sentence, "bargain", why)
        elif _calls_an_outage_absence(fold(words), ledger.rack.found.failed):
            why = "the lookup failed, so you do not know what is missing; say so"
            yield _fault(sentence, "outage", why)
        elif why_not := Sums(Passage(words, without_links[:place], ledger)).wrong_amount():
            yield _fault(sentence, "amount", why_not)
        else:
            yield None


def _fault(sentence: str, reason: str, why: str) -> Fault:
    return Fault(reason, f"you may not say {sentence.strip()!r}: {why}")


def links_in(text: str) -> set[str]:
    """In one form, whether or not they were written with their scheme."""
    words = re.sub(r"[\[\]<>*`]", " ", text)  # A knowledge file may be in Markdown.
    links = (link.rstrip(".,;:!?)/") for link in _LINK.findall(words))
    return {re.sub(r"(?i)^(?:https?://)?(?:www\.)?", "", link) for link in links}


def _links_to_give(ledger: Ledger) -> set[str]:
    situation = ledger.rack.situation
    links = links_in(" ".join(item.url for item in ledger.rack.known.values()))
    if ledger.decision.brief.needs_care or situation.is_kept_apart:
        links.add("cvv.org.br")
    return links | situation.operators_links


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
