"""What is being shopped for, carried from turn to turn, and the searches that would find it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from doris_agent.catalog.dress_codes import DRESS_CODES
from doris_agent.catalog.searching import Search
from doris_agent.catalog.traits import Traits, named_by, traits
from doris_agent.catalog.vocabulary import SPELLINGS, Term, Token, scan, terms_in
from doris_agent.catalog.wording import describe
from doris_agent.policy.situation import Situation
from doris_agent.rules.parse import Parse, parse_text
from doris_agent.rules.tokens import Tokens, as_typed, has
from doris_agent.rules.wishes import Wish, excluded_in
from doris_agent.text import contains, stems

_TURNS_PARSED = 4
_MOST_SEARCHES = 3


@dataclass(frozen=True)
class Need:
    wishes: tuple[Wish, ...] = ()
    occasions: tuple[str, ...] = ()

    def after(self, parsed: Parse) -> "Need":
        """A new piece, occasion or store starts afresh. Anything less refines this need."""
        if parsed.has("clothes") and (parsed.pieces or parsed.occasions or parsed.store):
            if parsed.has("try_on"):
                return Need(tuple(map(self._completed, parsed.wishes)), parsed.occasions)
            return Need(parsed.wishes, parsed.occasions)
        if parsed.of_kind("drop"):
            return Need()
        refining = [wish for wish in parsed.wishes if parsed.has("look") or not wish.traits.piece]
        return Need(tuple(map(self._completed, refining)) or self.wishes, self.occasions)

    def includes(self, piece: Term) -> bool:
        return any(wish.traits.piece and wish.traits.piece.overlaps(piece) for wish in self.wishes)

    def _completed(self, wish: Wish) -> Wish:
        """After a white midi dress, "em preto?" is a black midi one; "de seda?" any silk dress."""
        if wish.traits.piece or not self.wishes:
            return wish
        before = self.wishes[0].traits
        kept = [term for term in before.terms if term.kind == "piece"]
        if all(term.kind == "colour" for term in wish.traits.terms):
            kept = [term for term in before.terms if term.kind != "colour"]
        return wish.with_terms([*kept, *wish.traits.terms])


def need_before(situation: Situation) -> Need:
    """Works the need out from the stored turns, whoever answered them."""
    need = Need()
    for turn in situation.past[-_TURNS_PARSED:]:
        need = need.after(parse_text(turn.message))
        # The first card is an outfit's main piece, or what only a model understood.
        shown = [card.item for card in turn.cards if card.item.kind != "look"]
        piece = traits(shown[0]).piece if shown else None
        if piece and not need.includes(piece):
            need = replace(need, wishes=(Wish(Traits((piece,))),))
    return need


def need_now(situation: Situation, parsed: Parse) -> Need:
    names_every_piece = 0 < len(parsed.pieces) == len(parsed.wishes)
    stands_alone = names_every_piece or parsed.has("look")
    before = Need() if stands_alone else need_before(situation)
    need = before.after(parsed)
    wishes = [_less_the_ruled_out(wish, situation, parsed) for wish in need.wishes]
    return replace(need, wishes=tuple(wishes))


def searches_for(need: Need, parsed: Parse, text: str) -> tuple[Search, ...]:
    """Asks in the shop's words: its search knows no negation, price or sentence."""
    styles = [style.name for style in parsed.styles]
    occasions = [DRESS_CODES["occasions"][name]["search"] for name in need.occasions[:2]]
    hints = [*(words.split()[0] for words in occasions), *styles]
    sought = [wish for wish in need.wishes if not wish.is_owned and wish.role != "companion"]
    details = [*(term.name for wish in sought for term in wish.traits.terms), *styles]
    pieces = [wish for wish in sought if wish.traits.piece]

    if pieces:
        queries = [[*_in_our_words(wish, text), *hints] for wish in pieces]
        if len(pieces) == 1 and _has_another_name(pieces[0]):
            queries.insert(0, _in_their_words(pieces[0], text))
    elif parsed.store:
        queries = [[parsed.store, *details]]
    elif details and not occasions:
        queries = [details]
    else:
        queries = [[words, *details] for words in occasions]
        queries.append([DRESS_CODES["basics"], *hints])

    order = order_asked(parsed) if pieces or parsed.store else "best"
    searches = [Search(_as_a_query(words), order, parsed.store) for words in queries]
    return tuple(dict.fromkeys(searches))[:_MOST_SEARCHES]


def order_asked(parsed: Parse) -> Literal["best", "cheapest", "dearest"]:
    superlative = parsed.line.first("superlative")
    if not superlative:
        return "best"
    return "cheapest" if has(superlative, "cheapest") else "dearest"


def _as_a_query(words: Sequence[str]) -> str:
    return " ".join(dict.fromkeys(filter(None, words)))


def _in_our_words(wish: Wish, text: str) -> list[str]:
    """The vocabulary's name for the garment, and what they said beyond it, such as a brand."""
    garment = wish.traits
    beyond = [token for token in wish.as_said if not garment.families.intersection(token.terms)]
    words = [describe(garment), wish.own_name, *_as_written(beyond, text, less=wish.own_name)]
    # No shop names a product "calçado" or "parte de cima".
    if garment.piece and garment.piece.name == garment.slot:
        kinds = [term.name for term in SPELLINGS if term.lineage[:-1] == (garment.slot,)]
        words += kinds[:4]
    return words


def _in_their_words(wish: Wish, text: str) -> list[str]:
    said = terms_in(wish.as_said)
    said_elsewhere = [term.name for term in wish.traits.terms if term not in said]
    return [*_as_written(wish.as_said, text), *said_elsewhere]


def _as_written(tokens: Tokens, text: str, less: str = "") -> list[str]:
    words = [word for token in tokens for word in token.text.split() if not contains(less, word)]
    return as_typed([Token(word) for word in words], text).lower().split()


def _has_another_name(wish: Wish) -> bool:
    """Whether they said "sapatênis" for our "tênis". A title may have either word."""
    ours = stems(describe(wish.traits))
    for token in wish.as_said:
        is_spelt_right = bool(terms_in(scan(token.text)))
        is_of_the_garment = wish.traits.families.intersection(token.terms)
        if is_of_the_garment and is_spelt_right and stems(token.text) - ours:
            return True
    return False


def _less_the_ruled_out(wish: Wish, situation: Situation, parsed: Parse) -> Wish:
    """After "odeio amarelo", an earlier wish for a yellow dress is a wish for a dress."""
    said_now = {term for each in parsed.wishes for term in each.traits.terms}
    ruled_out = [exclusion.traits for exclusion in situation.limits.exclusions]
    ruled_out += map(named_by, excluded_in(parsed.line))

    def stays(term: Term) -> bool:
        return term in said_now or not _is_in(ruled_out, term)

    as_said = tuple(token for token in wish.as_said if all(map(stays, token.terms)))
    return replace(wish, as_said=as_said).with_terms([*filter(stays, wish.traits.terms)])


def _is_in(things: Sequence[Traits], term: Term) -> bool:
    return any(thing.describes(Traits((term,))) for thing in things)
