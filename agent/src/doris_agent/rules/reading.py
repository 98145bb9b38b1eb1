"""What the rules make of a message. Signals and wishes are guesses; facts and limits come from plain clauses only."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Literal

from doris_agent.agent.deps import TurnState
from doris_agent.catalog.money import NUMBER, Budget, amount_of
from doris_agent.catalog.traits import Traits
from doris_agent.catalog.vocabulary import GARMENT_KINDS, Term, Token, terms_in
from doris_agent.catalog.wording import describe
from doris_agent.memory.conversation import Erasure
from doris_agent.rules.clauses import REQUESTS, Clause, clauses_of, drop_the_doubtful, is_about_fashion
from doris_agent.rules.grammar import GRAMMAR, Line, Tokens, has, tokens_of
from doris_agent.text import sentences

_MOST_CHARACTERS = 800
_ACTIONS = ("seek", "browse", "try_on", "price")
INFERRED = ("agrees", "asks_try_on", "refuses_try_on", "clothes", "occasion", "taste", "theirs", "accepts")


@dataclass(frozen=True)
class Wish:
    """One garment that a message speaks of."""

    traits: Traits
    role: Literal["wanted", "priced", "companion"] = "wanted"
    is_owned: bool = False
    is_plain: bool = False  # Asked for in a clause that is understood.
    own_name: str = ""  # "do flamengo"


@dataclass(frozen=True, eq=False)
class Reading:
    line: Line
    clauses: Sequence[Clause]
    signals: frozenset[str]
    wishes: tuple[Wish, ...]
    occasions: tuple[str, ...]
    styles: tuple[Term, ...]
    budgets: tuple[Budget, ...]  # Plainly set. More than one sets nothing.
    maybe_ceiling: Decimal | None

    def has(self, *signals: str) -> bool:
        return not self.signals.isdisjoint(signals)

    def of_kind(self, *kinds: str) -> list[Clause]:
        return [clause for clause in self.clauses if clause.kind in kinds]

    def is_only(self, *kinds: str) -> bool:
        """Whether the message says one of these and, courtesies aside, nothing else."""
        return bool(self.of_kind(*kinds)) and len(self.of_kind(*kinds, "aside")) == len(self.clauses)

    @property
    def orders_erasure(self) -> Erasure | None:
        return "everything" if self.is_only("erase_data") and not self.has("question") else None


def read(turn: TurnState) -> Reading:
    """With what "sim" and "tenta de novo" mean after Doris's last answer."""
    reading = read_text(turn.message.text)
    if reading.has("retry") and not (turn.conversation.try_on_failed or reading.wishes):
        earlier = (read_text(past.message) for past in reversed(turn.past[-3:]))
        again = next((each for each in earlier if not each.has("retry")), reading)
        return replace(again, clauses=again.of_kind(*REQUESTS), signals=again.signals - {"taste"})
    if not (reading.has("agrees") and turn.past):
        return reading
    questions = [each for each in sentences(turn.past[-1].answer[-300:]) if each.endswith("?")]
    if questions and (asked := re.fullmatch(rf"É até R\$ ({NUMBER})\?", questions[-1].strip())):
        return replace(reading, budgets=(Budget(amount_of(asked[1])),))
    is_an_offer = questions and turn.conversation.focus and has(tokens_of(questions[-1]), "try_on", "offer")
    return replace(reading, signals=reading.signals | {"accepts", "asks_try_on"}) if is_an_offer else reading


def read_text(text: str) -> Reading:
    parsed = list(clauses_of(text[:_MOST_CHARACTERS]))
    line = Line([token for sentence, _ in parsed for token in sentence.tokens])
    clauses = [clause for _, each in parsed for clause in each]
    drop_the_doubtful(clauses)
    for clause in clauses:
        is_a_taste = clause.kind in ("like", "dislike", "refusal", "their_dislike")
        is_unsure = len(text) > _MOST_CHARACTERS or re.search("[🙄🙃]", text) or line.first("joking")
        if is_unsure or (is_a_taste and not is_about_fashion(clause.line)):
            clause.kind = ""
    spent = {token for name in ("exclusion", "unwanted") for found in line.find(name) for token in found}
    spent |= {
        token
        for clause in clauses
        if clause.kind not in ("", "request", "fragment", "budget")
        for token in clause.line.tokens
    }
    asked = [token for token in line.tokens if token not in spent]
    budgets = tuple(dict.fromkeys(budget for clause in clauses for budget in _budgets(clause, line)))
    maybe = [number for number in numbers(line.first("ceiling") or line.first("maybe_ceiling")) if number >= 20]
    reading = Reading(
        line=line,
        clauses=clauses,
        signals=frozenset(cue for token in line.tokens for cue in token.cues).union(
            filter(line.first, GRAMMAR["signals"])
        ),
        wishes=_wishes(clauses, line.tokens, spent),
        occasions=tuple(term.name for term in terms_in(asked, "occasion")),
        styles=terms_in(asked, "style"),
        budgets=budgets,
        maybe_ceiling=maybe[0]
        if maybe and not (budgets or line.first("price_tag") and has(line.tokens, "try_on"))
        else None,
    )
    return replace(reading, signals=reading.signals.union(_inferred(reading)))


def numbers(tokens: Tokens) -> list[Decimal]:
    return [amount_of(token.text) for token in tokens if re.fullmatch(NUMBER, token.text)]


def items_in(line: Line) -> list[str]:
    """Each thing in a list of tastes or exclusions, in the vocabulary's words."""
    items = (Traits(terms_in(item)) for item in line.find("item"))
    return [describe(item) if item.piece else " ".join(term.name for term in item.terms) for item in items]


def excluded_in(line: Line) -> list[str]:
    """What follows "sem", "nada de" or "que não seja". "Liso" is "sem estampa"."""
    return [words for found in line.find("exclusion") for words in items_in(Line(found)) or ["estampado"]]


def _budgets(clause: Clause, message: Line) -> Iterator[Budget]:
    line, is_total = clause.line, bool(message.first("whole"))
    if clause.kind not in REQUESTS:
        return
    if ends := sorted(numbers(line.first("range"))):
        yield Budget(ends[-1], ends[0], is_total)
    elif (
        ceilings := numbers(line.first("money"))
        if clause.kind == "budget"
        else numbers([t for found in line.find("ceiling") for t in found])
    ):
        floor = [number for number in numbers(line.first("floor")) if number < ceilings[0]]
        yield from (Budget(ceiling, floor[0] if floor else None, is_total) for ceiling in ceilings if ceiling)
    elif floor := numbers(line.first("floor")):
        yield Budget(floor=floor[0])


def _wishes(clauses: Sequence[Clause], tokens: Tokens, spent: set[Token]) -> tuple[Wish, ...]:
    wishes: list[Wish] = []
    for clause in clauses:
        for found in Line([token for token in clause.line.tokens if token not in spent]).find("garment"):
            wish = _wish(found, tokens, is_plain=clause.kind in REQUESTS)
            # "Uma camisa, branca" is one garment; "prova a saia e a preta" is two.
            if wishes and not wish.traits.piece and wish.is_plain and not has(tokens, "try_on", "price"):
                wishes[-1] = replace(wishes[-1], traits=Traits((*wishes[-1].traits.terms, *wish.traits.terms)))
            elif wish.traits.piece or wish.is_plain or has(clause.line.tokens, *_ACTIONS):
                wishes.append(wish)
    return tuple(dict.fromkeys(wishes))[:6]


def _wish(found: Tokens, tokens: Tokens, *, is_plain: bool) -> Wish:
    before, after = tokens[: tokens.index(found[0])], tokens[tokens.index(found[-1]) + 1 :][:4]
    action = [token for token in before if token.has(*_ACTIONS, "pairing", "past")][-1:]
    return Wish(
        Traits((*terms_in(found, "piece")[:1], *terms_in(found, *GARMENT_KINDS[1:]))),
        role="companion" if has(action, "pairing", "past") else "priced" if has(action, "price") else "wanted",
        is_owned=has([*before[-1:], found[0]], "own") or has(after[:3], "wardrobe") or has(before[-2:], "past"),
        is_plain=is_plain,
        own_name=" ".join(token.text for token in found[-2:]) if found[-1].is_unknown else "",
    )


def _inferred(reading: Reading) -> list[str]:
    line, cued, requests = reading.line, reading.has, reading.of_kind("request", "fragment", "budget")
    refusing = {token for found in line.find("no_try") for token in found}
    asks_try_on = has([token for token in line.tokens if token not in refusing], "try_on") and not cued("verdict")
    has_a_piece = any(wish.traits.piece for wish in reading.wishes)
    if has_a_piece:
        signs = reading.occasions or reading.maybe_ceiling or any(wish.is_plain for wish in reading.wishes)
        clothes = bool(signs) or cued(*_ACTIONS, "something", "pairing", "shop", "question")
    else:
        is_plain = any(terms_in(clause.line.tokens, "occasion") for clause in requests)
        signs = cued("wear", "something", "wardrobe") or (reading.occasions and (is_plain or cued("seek")))
        clothes = bool(signs and (reading.wishes or reading.occasions or reading.styles or reading.budgets))
    holds = {
        "agrees": reading.is_only("yes")
        and not cued("question")
        and bool(line.first("firm_yes") or not cued("thanks")),
        "asks_try_on": asks_try_on,
        "refuses_try_on": bool(refusing) and not asks_try_on,
        "clothes": clothes and (has_a_piece or not cued("off_topic") or cued("wear")),
        "look": cued("verdict") or (cued("opinion") and cued("wear") and not clothes),
        "occasion": bool(reading.occasions),
        "taste": bool(
            reading.of_kind(
                "like", "dislike", "vegan", "size", "trouser_size", "shoe_size", "usual_budget", "forget_taste"
            )
        ),
        "theirs": bool(line.first("theirs")),
        "gift": bool(line.first("recipient")),
    }
    return [signal for signal in holds if holds[signal]]
