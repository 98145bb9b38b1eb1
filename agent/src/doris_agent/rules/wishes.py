"""The garments that a message speaks of, and those that it rules out."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from doris_agent.catalog.item import Item
from doris_agent.catalog.traits import Traits, named_by, traits
from doris_agent.catalog.vocabulary import GARMENT_KINDS, Term, Token, terms_in
from doris_agent.catalog.wording import describe
from doris_agent.rules.clauses import REQUESTS, Clause
from doris_agent.rules.grammar import Line
from doris_agent.rules.tokens import Tokens, has
from doris_agent.text import stems

ACTIONS = ("seek", "browse", "try_on", "price")
_MOST_WISHES = 6
_MOST_WORDS_AFTER = 4
_LINKS = ("de", "do", "da", "com")
Role = Literal["wanted", "priced", "companion"]


@dataclass(frozen=True)
class Wish:
    """One garment that a message speaks of."""

    traits: Traits
    role: Role = "wanted"
    is_owned: bool = False
    is_plain: bool = False  # Asked for in a clause that is understood.
    own_name: str = ""  # "do flamengo"
    as_said: Tokens = field(default=(), compare=False)  # Their words for it, less fillers.

    @property
    def with_their_words(self) -> Traits:
        """For ranking alone: a word that we do not know may well be no part of the piece."""
        said = named_by(" ".join(token.text for token in self.as_said if token.is_unknown))
        return replace(self.traits, words=said.words)

    def among(self, items: Sequence[Item]) -> list[Item]:
        return [item for item in items if self._fits(item)]

    def with_terms(self, terms: Sequence[Term]) -> "Wish":
        return replace(self, traits=Traits(tuple(terms)))

    def _fits(self, item: Item) -> bool:
        if self.is_owned and item.kind == "product":
            return False
        has_the_name = stems(self.own_name) <= traits(item).words | stems(item.store)
        return has_the_name and self.traits.describes(traits(item))


def wishes_in(clauses: Sequence[Clause], message: Tokens, unasked: set[Token]) -> tuple[Wish, ...]:
    # "Uma camisa, branca" is one garment, but "prova a saia e a preta" is two.
    may_join = not has(message, "try_on", "price")
    wishes: list[Wish] = []
    for clause in clauses:
        for found in clause.line.without(unasked).find("garment"):
            wish = _wish(found, message, is_plain=clause.kind in REQUESTS)
            is_a_detail = wish.is_plain and not wish.traits.piece
            if wishes and is_a_detail and may_join:
                wishes[-1] = wishes[-1].with_terms([*wishes[-1].traits.terms, *wish.traits.terms])
            elif wish.traits.piece or wish.is_plain or has(clause.line.tokens, *ACTIONS):
                wishes.append(wish)
    each_once = {(wish.traits, wish.is_owned): wish for wish in wishes}
    return tuple(each_once.values())[:_MOST_WISHES]


def items_in(line: Line) -> list[str]:
    """Each thing in a list of tastes or exclusions, in the vocabulary's words."""
    return [_in_words(Traits(terms_in(found))) for found in line.find("item")]


def excluded_in(line: Line) -> list[str]:
    """What follows "sem", "nada de" or "que não seja". "Liso" is "sem estampa"."""
    excluded = []
    for found in line.find("exclusion"):
        excluded += items_in(Line(found)) or ["estampado"]
    return excluded


def _in_words(thing: Traits) -> str:
    return describe(thing) if thing.piece else " ".join(term.name for term in thing.terms)


def _wish(found: Tokens, message: Tokens, *, is_plain: bool) -> Wish:
    before = message[: message.index(found[0])]
    from_its_last_word = message[message.index(found[-1]) :]
    is_called_mine = has([*before[-1:], found[0]], "own")
    is_in_the_wardrobe = bool(Line(from_its_last_word[:6]).first("own_clothes"))
    ends_in_a_name = found[-1].is_unknown
    described = [*found, *_describing(from_its_last_word[1:])]
    return Wish(
        Traits((*terms_in(found, "piece")[:1], *terms_in(found, *GARMENT_KINDS[1:]))),
        role=_role_after(before),
        is_owned=is_called_mine or is_in_the_wardrobe or has(before[-2:], "past"),
        is_plain=is_plain,
        own_name=" ".join(token.text for token in found[-2:]) if ends_in_a_name else "",
        as_said=tuple(token for token in described if token.terms or token.is_unknown),
    )


def _describing(after: Tokens) -> Tokens:
    """The next words, while they go on about the piece: "térmica", "de corrida", "com capuz"."""
    words: list[Token] = []
    for token in after[:_MOST_WORDS_AFTER]:
        is_a_quality = token.terms and not terms_in([token], "piece")
        if not (is_a_quality or token.is_unknown or token.text in _LINKS):
            break
        words.append(token)
    return words


def _role_after(before: Tokens) -> Role:
    last_verb = [token for token in before if token.has(*ACTIONS, "pairing", "past")][-1:]
    if has(last_verb, "pairing", "past"):
        return "companion"
    return "priced" if has(last_verb, "price") else "wanted"
