"""What a message probably asks for, given what came before it. It is read from the stored turns, whoever wrote them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta

from doris_agent.catalog.dress_codes import DRESS_CODES
from doris_agent.catalog.item import Item
from doris_agent.catalog.limits import Exclusion, Limits
from doris_agent.catalog.money import Budget
from doris_agent.catalog.ranking import Preference
from doris_agent.catalog.searching import Search
from doris_agent.catalog.traits import Traits, named_by, traits
from doris_agent.catalog.vocabulary import SPELLINGS
from doris_agent.catalog.wording import describe
from doris_agent.policy.situation import Situation
from doris_agent.rules.pointing import pointed_at
from doris_agent.rules.reading import Reading, Wish, excluded_in, read_text

_TURNS_READ = 4


@dataclass(frozen=True)
class Need:
    """What is being shopped for."""

    wishes: tuple[Wish, ...] = ()
    occasions: tuple[str, ...] = ()

    def after(self, reading: Reading) -> "Need":
        if reading.has("clothes") and (
            any(wish.traits.piece for wish in reading.wishes) or reading.occasions
        ):
            wishes = tuple(
                self._completed(wish) if reading.has("try_on") else wish for wish in reading.wishes
            )
            return Need(wishes, reading.occasions)
        if reading.of_kind("drop"):
            return Need()
        wishes = tuple(
            self._completed(w) for w in reading.wishes if reading.has("look") or not w.traits.piece
        )
        return Need(wishes or self.wishes, self.occasions)

    def _completed(self, wish: Wish) -> Wish:
        """After a white midi dress, "e em preto?" is a black midi dress and "e de seda?" any silk dress."""
        if wish.traits.piece or not self.wishes:
            return wish
        is_a_colour = {term.kind for term in wish.traits.terms} == {"colour"}
        kept = [
            t
            for t in self.wishes[0].traits.terms
            if t.kind == "piece" or (is_a_colour and t.kind != "colour")
        ]
        return replace(wish, traits=Traits((*kept, *wish.traits.terms)))


@dataclass(frozen=True)
class Guess:
    need: Need
    preference: Preference
    searches: tuple[Search, ...]
    pointed: tuple[Item, ...]
    expects_try_on: bool
    days: tuple[date | None, date | None]
    means_the_look_before: bool

    def looks_meant(self, looks: Sequence[Item]) -> list[Item]:
        named = [wish.traits for wish in self.need.wishes if wish.traits.piece]
        if self.means_the_look_before:
            return list(looks[1:2])
        return [
            look
            for wish in named[:3]
            for look in [each for each in looks if wish.describes(traits(each))][:1]
        ]


def guess_for(situation: Situation, reading: Reading) -> Guess:
    stands_alone = reading.has("look") or (
        reading.wishes and all(wish.traits.piece for wish in reading.wishes)
    )
    need = (Need() if stands_alone else need_before(situation)).after(reading)
    need = replace(
        need, wishes=tuple(_less_the_ruled_out(wish, situation, reading) for wish in need.wishes)
    )
    wanted = [wish.traits for wish in need.wishes if wish.role != "companion"]
    budget = reading.budgets[0] if reading.budgets else Budget(reading.maybe_ceiling)
    limits = Limits(
        budget, tuple(Exclusion(words, named_by(words)) for words in excluded_in(reading.line))
    )
    return Guess(
        need=need,
        preference=Preference(
            (*wanted, *(Traits((style,)) for style in reading.styles)), need.occasions, limits
        ),
        searches=tuple(map(Search, _queries(need, [style.name for style in reading.styles]))),
        pointed=tuple(pointed_at(situation, reading)),
        expects_try_on=_expects_try_on(situation, reading),
        days=_days(reading, situation.message.day),
        means_the_look_before=reading.has("older"),
    )


def need_before(situation: Situation) -> Need:
    need = Need()
    for past in situation.past[-_TURNS_READ:]:
        need = need.after(read_text(past.message))
        # The first card is an outfit's main piece, or what a model understood and the rules did not.
        piece = next(
            (traits(card.item).piece for card in past.cards if card.item.kind != "look"), None
        )
        if piece and not any(
            wish.traits.piece and wish.traits.piece.overlaps(piece) for wish in need.wishes
        ):
            need = replace(need, wishes=(Wish(Traits((piece,))),))
    return need


def _less_the_ruled_out(wish: Wish, situation: Situation, reading: Reading) -> Wish:
    """After "odeio amarelo", an earlier wish for a yellow dress is a wish for a dress."""
    said_now = [term for each in reading.wishes for term in each.traits.terms]
    out = [
        *(exclusion.traits for exclusion in situation.limits.exclusions),
        *map(named_by, excluded_in(reading.line)),
    ]
    kept = [
        t
        for t in wish.traits.terms
        if t in said_now or not any(each.describes(Traits((t,))) for each in out)
    ]
    return replace(wish, traits=Traits(tuple(kept)))


def _queries(need: Need, styles: list[str]) -> tuple[str, ...]:
    """In the shop's words: its search knows no negation, price or sentence."""
    occasions = [DRESS_CODES["occasions"][name]["search"] for name in need.occasions[:2]]
    hints = [*(words.split()[0] for words in occasions), *styles]
    sought = [wish for wish in need.wishes if not wish.is_owned and wish.role != "companion"]
    if pieces := [wish for wish in sought if wish.traits.piece]:
        queries = [
            [describe(wish.traits), wish.own_name, *_kinds_of(wish.traits)[:4], *hints]
            for wish in pieces
        ]
    else:
        details = [*(term.name for wish in sought for term in wish.traits.terms), *styles]
        queries = [[words, *details] for words in occasions] or [details]
        queries += [[DRESS_CODES["basics"], *hints]] if occasions or not details else []
    return tuple(dict.fromkeys(" ".join(filter(None, words)) for words in queries if words))[:3]


def _kinds_of(garment: Traits) -> list[str]:
    """No shop names a product "calçado" or "parte de cima"."""
    is_a_slot = garment.piece and garment.piece.name == garment.slot
    return (
        [term.name for term in SPELLINGS if term.lineage[:-1] == (garment.slot,)]
        if is_a_slot
        else []
    )


def _expects_try_on(situation: Situation, reading: Reading) -> bool:
    if reading.has("asks_try_on", "refuses_try_on") or (
        reading.has("retry") and situation.conversation.try_on_failed
    ):
        return not reading.has("refuses_try_on")
    is_for_another = reading.has("gift") or (
        situation.conversation.wearer and not reading.has("for_me")
    )
    if (
        situation.tries_on_only_when_asked
        or is_for_another
        or reading.has("price", "opinion", "wonders", "look", "remembers")
    ):
        return False
    verbs = [token for token in reading.line.tokens if token.has("seek", "browse")]
    return reading.has("clothes") and bool(verbs) and verbs[-1].has("seek")


def _days(reading: Reading, today: date) -> tuple[date | None, date | None]:
    text, monday = (
        f" {' '.join(token.text for token in reading.line.tokens)} ",
        today - timedelta(today.weekday()),
    )
    last_month, recent = (
        today - timedelta(today.day),
        [today - timedelta(days) for days in range(62)],
    )
    periods = {
        "anteontem": (recent[2], recent[2]),
        "ontem": (recent[1], recent[1]),
        "semana passada": (monday - timedelta(7), monday - timedelta(1)),
        "mes passado": (last_month.replace(day=1), last_month),
    } | {f"dia {day.day}": (day, day) for day in reversed(recent)}
    return next((days for words, days in periods.items() if f" {words} " in text), (None, None))
