"""What is being shopped for, carried from turn to turn, and the searches that would find it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from doris_agent.catalog.dress_codes import DRESS_CODES
from doris_agent.catalog.searching import Search
from doris_agent.catalog.traits import Traits, named_by, traits
from doris_agent.catalog.vocabulary import SPELLINGS, Term
from doris_agent.catalog.wording import describe
from doris_agent.policy.situation import Situation
from doris_agent.rules.parse import Parse, parse_text
from doris_agent.rules.tokens import has
from doris_agent.rules.wishes import Wish, excluded_in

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


def searches_for(need: Need, parsed: Parse) -> tuple[Search, ...]:
    """Asks in the shop's words: its search knows no negation, price or sentence."""
    styles = [style.name for style in parsed.styles]
    occasions = [DRESS_CODES["occasions"][name]["search"] for name in need.occasions[:2]]
    hints = [*(words.split()[0] for words in occasions), *styles]
    sought = [wish for wish in need.wishes if not wish.is_owned and wish.role != "companion"]
    details = [*(term.name for wish in sought for term in wish.traits.terms), *styles]
    pieces = [wish for wish in sought if wish.traits.piece]

    if pieces:
        queries = [[*_words_for(wish), *hints] for wish in pieces]
    elif parsed.store:
        queries = [[parsed.store, *details]]
    elif details and not occasions:
        queries = [details]
    else:
        queries = [[words, *details] for words in occasions]
        queries.append([DRESS_CODES["basics"], *hints])

    order = order_asked(parsed) if pieces or parsed.store else "best"
    searches = [Search(" ".join(filter(None, words)), order, parsed.store) for words in queries]
    return tuple(dict.fromkeys(searches))[:_MOST_SEARCHES]


def order_asked(parsed: Parse) -> Literal["best", "cheapest", "dearest"]:
    superlative = parsed.line.first("superlative")
    if not superlative:
        return "best"
    return "cheapest" if has(superlative, "cheapest") else "dearest"


def _words_for(wish: Wish) -> list[str]:
    garment = wish.traits
    words = [describe(garment), wish.own_name]
    # No shop names a product "calçado" or "parte de cima".
    if garment.piece and garment.piece.name == garment.slot:
        kinds = [term.name for term in SPELLINGS if term.lineage[:-1] == (garment.slot,)]
        words += kinds[:4]
    return words


def _less_the_ruled_out(wish: Wish, situation: Situation, parsed: Parse) -> Wish:
    """After "odeio amarelo", an earlier wish for a yellow dress is a wish for a dress."""
    said_now = {term for each in parsed.wishes for term in each.traits.terms}
    ruled_out = [exclusion.traits for exclusion in situation.limits.exclusions]
    ruled_out += map(named_by, excluded_in(parsed.line))
    kept = [term for term in wish.traits.terms if term in said_now or not _is_in(ruled_out, term)]
    return wish.with_terms(kept)


def _is_in(things: Sequence[Traits], term: Term) -> bool:
    return any(thing.describes(Traits((term,))) for thing in things)
