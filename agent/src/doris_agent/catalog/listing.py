"""The parts of a shop's listing: which of them state facts, and which are only talk."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from urllib.parse import unquote

from doris_agent.catalog.item import Item
from doris_agent.catalog.sentence import read
from doris_agent.catalog.vocabulary import Term, load, scan, terms_in
from doris_agent.text import fold, in_any_accents, shortened

SHOP_WORDS = {key: frozenset(map(fold, words)) for key, words in load("listing.yaml").items()}


def _any_of(labels: Iterable[str]) -> str:
    """A pattern for the labels, longest first, that takes them with or without their accents."""
    pattern = "|".join(sorted(labels, key=lambda label: (-len(label), label)))
    return f"(?i:{in_any_accents(pattern)})"


_UPPER = "[A-ZÀ-Ý]"
_LOWER = "[a-zà-ÿ]"
_LABEL = _any_of(SHOP_WORDS["fact_labels"])
# Without a colon, few labels are surely labels: "Cor azul" is a field, and "Decote que..." is not.
_BARE_LABEL = _any_of(["cor", "composicao", "tecido", "material", "modelagem", "genero"])
_LONGEST_BARE_FIELD = 5  # In words.
# A search may bring a hundred listings, and reading one takes time in proportion to these.
_MOST_STATED = 40  # Facts, and as many statements.
_TALK_CHARACTERS = 2000
_EARLY_SENTENCES = 8
BULLET = "•"

_BOUNDARY = re.compile(
    "|".join(
        [
            r"(?<=[.!?…])\s+",
            rf"[\n|]|(?={BULLET})",
            rf"(?<=[.!?])(?={_UPPER})",  # "Leve.Ideal para"
            rf"(?<={_LOWER}{_LOWER})(?={_UPPER}{_LOWER})",  # "PretoIdeal para"
        ]
    )
)
_FACT_LABEL = re.compile(rf"(?:\b|(?={_UPPER}))(?=[^:.,]{{3,24}}:){_LABEL} ?:")
_OTHER_LABEL = re.compile(rf"(?<=\s){_UPPER}{_LOWER}+(?: {_LOWER}+){{0,3}} ?:")
_FIELD = re.compile(rf"(?P<label>{_LABEL}) ?[:–-] ?(?P<value>.*)")
_BARE_FIELD = re.compile(rf"(?P<label>{_BARE_LABEL}) (?P<value>.*)")
_LABEL_AS_A_HEADING = re.compile(rf"(?:^|(?<=[.!?] ))({_BARE_LABEL}|(?i:detalhes))\. ")
_PREAMBLE = re.compile(
    r"(?i)^(?:(?:descri[cç][aã]o|detalhes|sobre)(?: d?[oa] (?:produto|pe[cç]a))?[.:] "
    r"|(?:ref|c[oó]d(?:igo)?|sku)\b[.: ]*[\w-]*\d[\w-]*\.? )+"
)
_SALE_NAME = re.compile(r"\bblack (?:friday|week|november)\b")
_SHARE = re.compile(r"(?:\b([^\W\d]+) \(?)?(?<!\d)\d+ ?% ?(?=(?:de |em )?([^\W\d]*))")
_STATES = re.compile(rf"\b{_any_of(SHOP_WORDS['stating'])}(?!\w)")
_OTHER_PRODUCTS = re.compile(rf"{_any_of(SHOP_WORDS['other_products'])} ?[:.!]?$")


@dataclass(frozen=True)
class Field:
    label: str  # Folded.
    value: str


@dataclass(frozen=True)
class Listing:
    """A description, sentence by sentence."""

    facts: tuple[str, ...] = ()  # Labelled fields and compositions, wherever they are.
    opening: str = ""  # The first sentence, unless it is one of the facts.
    talk: tuple[str, ...] = ()
    statements: tuple[str, ...] = ()  # Bullets, and what later sentences say the piece has.

    @property
    def prose(self) -> tuple[str, ...]:
        """All that is stated with no label."""
        return (self.opening, *self.statements)

    @property
    def early_talk(self) -> tuple[str, ...]:
        """The talk that may describe the piece. The rest is read only for mentions of a dislike."""
        return self.talk[:_EARLY_SENTENCES]


@lru_cache(maxsize=512)
def listing_of(description: str) -> Listing:
    own, about_others = _up_to_other_products(_sentences(description))
    facts = []
    talk = []
    statements = []
    opening = ""
    heading = ""
    for position, marked in enumerate(own):
        sentence = marked.lstrip(f"{BULLET} ")
        is_a_bullet = sentence != marked
        if is_a_bullet and _heads_advice(heading):
            talk.append(sentence)
        elif field_in(sentence) or _is_a_composition(sentence):
            facts.append(sentence)
        elif position == 0:
            opening = sentence
        else:
            talk.append(sentence)
            statements.append(sentence if is_a_bullet else _what_it_has(sentence))
        if not is_a_bullet:
            heading = sentence
    all_talk = "\n".join(dict.fromkeys([*talk, *about_others]))
    return Listing(
        facts=_first_distinct(facts),
        opening=opening,
        talk=tuple(shortened(all_talk, _TALK_CHARACTERS).splitlines()),
        statements=_first_distinct(statements),
    )


def _up_to_other_products(sentences: list[str]) -> tuple[list[str], list[str]]:
    """Parts the text at "Complete o look:". If no composition came before, the next is its own."""
    for position, sentence in enumerate(sentences):
        if position and _OTHER_PRODUCTS.match(sentence.partition(":")[0]):
            own = sentences[:position]
            rest = sentences[position:]
            if not any(map(_is_a_composition, own)):
                own += [later for later in rest if _is_a_composition(later)][:1]
            return own, rest
    return sentences, []


@lru_cache(maxsize=16)
def _heads_advice(heading: str) -> bool:
    """Whether the bullets under it are about something else: "Combina com:", "Cuidados:"."""
    tokens = scan(heading)
    return any(token.has("aside") for token in tokens) and not terms_in(tokens)


def _what_it_has(sentence: str) -> str:
    """The sentence from the clause that says "feita em" or "possui", unless that is in an aside."""
    stating = _STATES.search(sentence)
    if not stating:
        return ""
    before = sentence[: stating.start()].rpartition(",")[0]
    is_an_aside = any(token.has("aside") for token in scan(before))
    return "" if is_an_aside else sentence.removeprefix(before)


def _first_distinct(sentences: list[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, sentences)))[:_MOST_STATED]


def field_in(sentence: str) -> Field | None:
    """The fact that the sentence states under a label, such as "Cor: Preto"."""
    match = _FIELD.fullmatch(sentence)
    if not match and len(sentence.split()) <= _LONGEST_BARE_FIELD:
        match = _BARE_FIELD.fullmatch(sentence)
    return Field(fold(match["label"]), match["value"]) if match else None


def _is_a_composition(sentence: str) -> bool:
    """Whether it gives the share of a fibre: "76% viscose" does, and "100% garantido" does not."""
    if "%" not in sentence:
        return False
    measured = [word for beside in _SHARE.findall(sentence) for word in beside]
    return bool(terms_in(scan(", ".join(measured)), "fabric"))


def _sentences(description: str) -> list[str]:
    """Splits at each sentence's end and before each label, also where the shop left no space."""
    body = _LABEL_AS_A_HEADING.sub(r"\1: ", _PREAMBLE.sub("", description))
    marked = _FACT_LABEL.sub(r"\n\g<0>", body)
    parts: list[str] = []
    for part in _BOUNDARY.split(marked):
        parts += _split_at_other_labels(part.strip(" -*;,"))
    return [part for part in parts if any(map(str.isalnum, part))]


def _split_at_other_labels(sentence: str) -> list[str]:
    """Ends a field where the next begins: "Cor: Preto Dica: use com branco" is two."""
    label, colon, rest = sentence.partition(":")
    value = rest.lstrip()
    if not colon or not value:
        return [sentence]
    first, *others = _OTHER_LABEL.sub(r"\n\g<0>", value).split("\n")
    return [f"{label}{colon}{rest.removesuffix(value)}{first.strip()}", *map(str.strip, others)]


def colours_in_link(url: str, store: str) -> tuple[Term, ...]:
    """The colours in a link's path and query. A store may be called after one, and that is none."""
    after_the_host = re.sub(r"^(?:\w+:)?//[^/?]*|#.*", "", url)
    words = _spaced(unquote(after_the_host)).replace(_spaced(store), " ")
    return terms_in(scan(_SALE_NAME.sub("", words)), "colour")


def _spaced(text: str) -> str:
    """The text's words, folded, with one space on each side of each."""
    words = re.findall(r"[^\W\d_]+", fold(text))
    return f" {' '.join(words)} "


@lru_cache(maxsize=512)
def summary(item: Item, characters: int) -> str:
    """The description for a prompt: what it states first, then its talk, cut at a word.

    Where long facts would leave no room for the colour, the colour goes first.
    """
    listing = listing_of(item.description)
    stated = [*listing.facts, _colour_from_link(item, listing), listing.opening]
    text = _run_on([*stated, *listing.talk], characters)
    with_colour = next((part for part in stated if _colours_of(part)), "")
    if set(_colours_of(with_colour)) <= set(terms_in(scan(text))):
        return text
    others = [part for part in (*stated, *listing.talk) if part != with_colour]
    return _run_on([shortened(with_colour, characters // 2), *others], characters)


def _run_on(parts: list[str], characters: int) -> str:
    sentences = [closed(part) for part in dict.fromkeys(parts) if part]
    return shortened(" ".join(sentences), characters)


def _colours_of(sentence: str) -> tuple[Term, ...]:
    return terms_in(read(sentence).of_the_piece, "colour")


def closed(sentence: str) -> str:
    """Adds a full stop where there is no punctuation, so that the next sentence can follow."""
    return sentence if sentence.endswith(tuple(".!?…:;,")) else f"{sentence}."


def _colour_from_link(item: Item, listing: Listing) -> str:
    colours = colours_in_link(item.url, item.store)
    if not colours:
        return ""
    in_title_or_facts = scan(". ".join([item.name, *listing.facts]))
    if terms_in(in_title_or_facts, "colour") or any(map(_colours_of, listing.prose)):
        return ""
    return f"Cor (no link): {', '.join(colour.name for colour in colours)}"
