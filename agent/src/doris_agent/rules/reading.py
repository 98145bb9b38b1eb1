"""What the rules make of a message. Signals and wishes are guesses; facts and limits come from plain clauses only."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Literal

from doris_agent.catalog.item import Item
from doris_agent.catalog.money import NUMBER, Budget, amount_of
from doris_agent.catalog.traits import Traits, traits
from doris_agent.catalog.vocabulary import GARMENT_KINDS, Term, Token, terms_in
from doris_agent.catalog.wording import describe
from doris_agent.memory.conversation import Erasure
from doris_agent.policy.situation import Situation
from doris_agent.rules.clauses import FACTS, REQUESTS, Clause, parse
from doris_agent.rules.grammar import GRAMMAR, Line, Tokens, has, tokens_of
from doris_agent.text import sentences, stems

_ACTIONS = ("seek", "browse", "try_on", "price")
INFERRED = {
    "agrees",
    "accepts",
    "asks_try_on",
    "refuses_try_on",
    "clothes",
    "occasion",
    "taste",
    "limits",
}
INFERRED |= {"refines", "wants_another"}


@dataclass(frozen=True)
class Wish:
    """One garment that a message speaks of."""

    traits: Traits
    role: Literal["wanted", "priced", "companion"] = "wanted"
    is_owned: bool = False
    is_plain: bool = False  # Asked for in a clause that is understood.
    own_name: str = ""  # "do flamengo"

    def among(self, items: Sequence[Item]) -> list[Item]:
        described = [
            i
            for i in items
            if self.traits.describes(traits(i)) and stems(self.own_name) <= traits(i).words
        ]
        return [item for item in described if item.kind != "product" or not self.is_owned]


@dataclass(frozen=True, eq=False)
class Reading:
    line: Line
    clauses: Sequence[Clause]
    signals: frozenset[str]
    wishes: tuple[Wish, ...]
    occasions: tuple[str, ...]
    styles: tuple[Term, ...]
    budgets: tuple[Budget, ...]  # Plainly set. More than one sets nothing.

    def has(self, *signals: str) -> bool:
        return not self.signals.isdisjoint(signals)

    def of_kind(self, *kinds: str) -> list[Clause]:
        return [clause for clause in self.clauses if clause.kind in kinds]

    def is_only(self, *kinds: str) -> bool:
        """Whether the message says one of these and, courtesies aside, nothing else."""
        return bool(self.of_kind(*kinds)) and len(self.of_kind(*kinds, "aside")) == len(
            self.clauses
        )

    @property
    def maybe_ceiling(self) -> Decimal | None:
        """An amount that sets nothing, but is worth asking about."""
        alone = self.line.tokens if self.is_only("amount") else ()
        amounts = numbers(alone or self.line.first("ceiling") or self.line.first("maybe_ceiling"))
        return (
            amounts[0]
            if amounts and amounts[0] >= 20 and not (self.budgets or self.has("try_on", "past"))
            else None
        )

    @property
    def orders_erasure(self) -> Erasure | None:
        return "everything" if self.is_only("erase_data") and not self.has("question") else None


def read(situation: Situation) -> Reading:
    """With what "sim" and "tenta de novo" mean after Doris's last answer."""
    reading = read_text(situation.message.text)
    if reading.has("retry") and not (situation.conversation.try_on_failed or reading.wishes):
        earlier = (read_text(past.message) for past in reversed(situation.past[-3:]))
        again = next((each for each in earlier if not each.has("retry")), reading)
        return replace(again, clauses=again.of_kind(*REQUESTS), signals=again.signals - {"taste"})
    if not (reading.has("agrees") and situation.past):
        return reading
    questions = [each for each in sentences(situation.last_answer[-300:]) if each.endswith("?")]
    if questions and (asked := re.fullmatch(rf"É até R\$ ({NUMBER})\?", questions[-1].strip())):
        return replace(reading, budgets=(Budget(amount_of(asked[1])),))
    is_an_offer = (
        questions
        and situation.conversation.focus
        and has(tokens_of(questions[-1]), "try_on", "offer")
    )
    return (
        replace(reading, signals=reading.signals | {"accepts", "asks_try_on"})
        if is_an_offer
        else reading
    )


def read_text(text: str) -> Reading:
    clauses, line = parse(text)
    # What is ruled out, or told as a taste, is not asked for.
    spent = {
        token for name in ("exclusion", "unwanted") for found in line.find(name) for token in found
    }
    spent |= {
        token
        for clause in clauses
        if clause.kind not in ("", *REQUESTS)
        for token in clause.line.tokens
    }
    asked = [token for token in line.tokens if token not in spent]
    cues = frozenset(cue for token in line.tokens for cue in token.cues)
    reading = Reading(
        line=line,
        clauses=clauses,
        signals=cues.union(filter(line.first, GRAMMAR["signals"])),
        wishes=_wishes(clauses, line.tokens, spent),
        occasions=tuple(term.name for term in terms_in(asked, "occasion")),
        styles=terms_in(asked, "style"),
        budgets=tuple(
            {
                each
                for clause in clauses
                if clause.kind in REQUESTS
                for each in _budgets(clause, line)
            }
        ),
    )
    return replace(reading, signals=reading.signals.union(_inferred(reading)))


def numbers(tokens: Tokens) -> list[Decimal]:
    return [amount_of(token.text) for token in tokens if re.fullmatch(NUMBER, token.text)]


def items_in(line: Line) -> list[str]:
    """Each thing in a list of tastes or exclusions, in the vocabulary's words."""
    items = (Traits(terms_in(item)) for item in line.find("item"))
    return [
        describe(item) if item.piece else " ".join(term.name for term in item.terms)
        for item in items
    ]


def excluded_in(line: Line) -> list[str]:
    """What follows "sem", "nada de" or "que não seja". "Liso" is "sem estampa"."""
    return [
        words
        for found in line.find("exclusion")
        for words in items_in(Line(found)) or ["estampado"]
    ]


def _budgets(clause: Clause, message: Line) -> list[Budget]:
    line, is_total = clause.line, bool(message.first("whole"))
    if ends := sorted(numbers(line.first("range"))):
        return [Budget(ends[-1], ends[0], is_total)]
    ceilings = [
        numbers(found)[0] for found in line.find("money" if clause.kind == "budget" else "ceiling")
    ]
    floor = next(
        (n for n in numbers(line.first("floor")) if all(n < ceiling for ceiling in ceilings)), None
    )
    return [Budget(ceiling, floor, is_total) for ceiling in ceilings if ceiling] or [
        Budget(floor=floor)
    ] * bool(floor)


def _wishes(clauses: Sequence[Clause], tokens: Tokens, spent: set[Token]) -> tuple[Wish, ...]:
    wishes: list[Wish] = []
    for clause in clauses:
        for found in Line([token for token in clause.line.tokens if token not in spent]).find(
            "garment"
        ):
            wish = _wish(found, tokens, is_plain=clause.kind in REQUESTS)
            # "Uma camisa, branca" is one garment; "prova a saia e a preta" is two.
            if (
                wishes
                and not wish.traits.piece
                and wish.is_plain
                and not has(tokens, "try_on", "price")
            ):
                wishes[-1] = replace(
                    wishes[-1], traits=Traits((*wishes[-1].traits.terms, *wish.traits.terms))
                )
            elif wish.traits.piece or wish.is_plain or has(clause.line.tokens, *_ACTIONS):
                wishes.append(wish)
    return tuple({(wish.traits, wish.is_owned): wish for wish in wishes}.values())[:6]


def _wish(found: Tokens, tokens: Tokens, *, is_plain: bool) -> Wish:
    before, after = tokens[: tokens.index(found[0])], tokens[tokens.index(found[-1]) :][:6]
    is_in_the_wardrobe = bool(Line(after).first("own_clothes"))
    action = [token for token in before if token.has(*_ACTIONS, "pairing", "past")][-1:]
    return Wish(
        Traits((*terms_in(found, "piece")[:1], *terms_in(found, *GARMENT_KINDS[1:]))),
        role="companion"
        if has(action, "pairing", "past")
        else "priced"
        if has(action, "price")
        else "wanted",
        is_owned=has([*before[-1:], found[0]], "own")
        or is_in_the_wardrobe
        or has(before[-2:], "past"),
        is_plain=is_plain,
        own_name=" ".join(token.text for token in found[-2:]) if found[-1].is_unknown else "",
    )


def _inferred(reading: Reading) -> list[str]:
    line, cued, clothes = reading.line, reading.has, _is_about_clothes(reading)
    refusing = {token for found in line.find("no_try") for token in found}
    asks_try_on = has(
        [token for token in line.tokens if token not in refusing], "try_on"
    ) and not cued("verdict")
    requests = [clause.line for clause in reading.of_kind(*REQUESTS)]
    wants_another = any(
        clause.is_understood and has(clause.line.tokens, "another") for clause in reading.clauses
    )
    holds = {
        "agrees": reading.is_only("yes")
        and not cued("question")
        and (line.first("firm_yes") or not cued("thanks")),
        "asks_try_on": asks_try_on,
        "refuses_try_on": refusing and not asks_try_on,
        "clothes": clothes,
        "refines": any(not wish.traits.piece for wish in reading.wishes)
        or cued("cheapest")
        or wants_another,
        "limits": reading.budgets
        or reading.of_kind("lift", "refusal")
        or any(map(excluded_in, requests)),
        "wants_another": wants_another,
        "look": cued("verdict")
        or (cued("opinion") and cued("wear") and not (clothes or cued("price"))),
        "occasion": reading.occasions,
        "taste": reading.of_kind(*FACTS),
    }
    return [signal for signal in holds if holds[signal]]


def _is_about_clothes(reading: Reading) -> bool:
    """Any sign of shopping will do: a wrong guess costs a read, and a missed one a model call."""
    is_plain = any(
        terms_in(each.line.tokens, "piece", "occasion") for each in reading.of_kind(*REQUESTS)
    )
    if any(wish.traits.piece for wish in reading.wishes):
        has_a_sign = reading.has(*_ACTIONS, "something", "pairing", "shop", "question", "wear")
        has_a_sign = has_a_sign or reading.line.reach("<next_piece>", 0) > 0
        return bool(
            is_plain or has_a_sign or reading.occasions or reading.maybe_ceiling or reading.budgets
        )
    if reading.has("wear") or (
        reading.has("something", "own_clothes") and not reading.has("off_topic")
    ):
        return bool(reading.wishes or reading.occasions or reading.styles or reading.budgets)
    return (
        bool(reading.occasions)
        and (is_plain or reading.has("seek"))
        and not reading.has("off_topic")
    )
