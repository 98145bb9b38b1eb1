"""What the rules make of a message: by itself, or as an answer to Doris's last words."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

from doris_agent.catalog.money import NUMBER, Budget, amount_of
from doris_agent.catalog.vocabulary import Term, Token, terms_in
from doris_agent.memory.conversation import Erasure
from doris_agent.policy.situation import Situation
from doris_agent.rules.care import needs_care
from doris_agent.rules.clauses import FACTS, NO_KIND, REQUESTS, Clause, budgets_in, clauses_of
from doris_agent.rules.grammar import GRAMMAR, Line
from doris_agent.rules.tokens import Tokens, as_typed, has, numbers, tokens_of
from doris_agent.rules.wishes import ACTIONS, Wish, excluded_in, wishes_in
from doris_agent.text import sentences

_LEAST_BUDGET = 20
# The question that basic/answer.py asks of a doubtful amount.
_ASKS_ABOUT_A_CEILING = re.compile(rf"É até R\$ ({NUMBER})\?")


@dataclass(frozen=True, eq=False)
class Parse:
    """Signals and wishes are guesses. Facts and limits come only from clauses of a known kind."""

    line: Line
    clauses: Sequence[Clause]
    signals: frozenset[str]
    wishes: tuple[Wish, ...]
    occasions: tuple[str, ...]
    styles: tuple[Term, ...]
    budgets: tuple[Budget, ...]  # Plainly set. More than one sets nothing.
    store: str

    def has(self, *signals: str) -> bool:
        return not self.signals.isdisjoint(signals)

    def with_signals(self, *signals: str) -> "Parse":
        return replace(self, signals=self.signals.union(signals))

    def of_kind(self, *kinds: str) -> list[Clause]:
        return [clause for clause in self.clauses if clause.kind in kinds]

    def is_only(self, *kinds: str) -> bool:
        """Whether the message says one of these and, courtesies aside, nothing else."""
        says_nothing_else = all(clause.kind in (*kinds, "aside") for clause in self.clauses)
        return says_nothing_else and bool(self.of_kind(*kinds))

    @property
    def pieces(self) -> list[Term]:
        """The kinds of piece that its wishes name."""
        return [wish.traits.piece for wish in self.wishes if wish.traits.piece]

    @property
    def maybe_ceiling(self) -> Decimal | None:
        """An amount that sets nothing, but is worth asking about."""
        may_name_a_card = self.has("try_on") and not self.has("ceiling")  # "Prova a de R$ 259".
        if self.budgets or self.has("past") or may_name_a_card:
            return None
        if self.is_only("amount"):
            amounts = numbers(self.line.tokens)
        else:
            amounts = numbers(self.line.first("ceiling") or self.line.first("maybe_ceiling"))
        return amounts[0] if amounts and amounts[0] >= _LEAST_BUDGET else None

    @property
    def wants_a_cheaper_one(self) -> bool:
        is_an_extreme = self.line.first("superlative") or self.has("dearest")
        return bool(self.line.first("cheaper")) and not is_an_extreme

    @property
    def orders_erasure(self) -> Erasure | None:
        return "everything" if self.is_only("erase_data") and not self.has("question") else None


def parse(situation: Situation) -> Parse:
    """Parses the message, with what "sim" and "tenta de novo" mean after Doris's last answer."""
    parsed = parse_text(situation.message.text)
    if needs_care(situation.message.text):
        return parsed.with_signals("care")
    has_its_own_object = situation.conversation.try_on_failed or parsed.wishes
    if parsed.has("retry") and not has_its_own_object:
        return _as_the_request_before(parsed, situation)
    if parsed.has("agrees"):
        return _as_a_yes(parsed, situation)
    return parsed


def parse_text(text: str) -> Parse:
    clauses, line = clauses_of(text)
    store = _store_in(line)
    unasked = _unasked(clauses, line).union(store)
    asked = line.without(unasked).tokens
    cues = {cue for token in line.tokens for cue in token.cues}
    patterns = {name for name in GRAMMAR["signals"] if line.first(name)}
    parsed = Parse(
        line=line,
        clauses=clauses,
        signals=frozenset(cues | patterns),
        wishes=wishes_in(clauses, line.tokens, unasked),
        occasions=tuple(term.name for term in terms_in(asked, "occasion")),
        styles=terms_in(asked, "style"),
        budgets=budgets_in(clauses, line),
        store=as_typed(store, text),
    )
    return parsed.with_signals(*(signal for signal, holds in _TESTS.items() if holds(parsed)))


def warm_up() -> None:
    """Compiles the grammar, which the first person would otherwise wait for."""
    parse_text("Oi, quero uma saia")
    needs_care("Oi")


def _unasked(clauses: list[Clause], line: Line) -> set[Token]:
    """The words of what is ruled out, or told as a fact: "odeio saia" asks for no skirt."""
    unasked = line.covered_by("exclusion") | line.covered_by("unwanted")
    for clause in clauses:
        if clause.kind not in (NO_KIND, *REQUESTS):
            unasked.update(clause.line.tokens)
    return unasked


def _store_in(line: Line) -> Tokens:
    """The name of a store, if one is plainly named. "Tudo da cor preta" names none."""
    if has(line.tokens, "forget", "forget_all"):
        return ()
    name = Line(line.first("store")).first("store_name")
    return name if any(token.is_unknown for token in name) else ()


def _as_the_request_before(retry: Parse, situation: Situation) -> Parse:
    """Only its requests are repeated: its facts have been stored already."""
    for turn in reversed(situation.past[-3:]):
        earlier = parse_text(turn.message)
        if not earlier.has("retry"):
            requests = earlier.of_kind(*REQUESTS)
            return replace(earlier, clauses=requests, signals=earlier.signals - {"taste"})
    return retry


def _as_a_yes(parsed: Parse, situation: Situation) -> Parse:
    questions = [each for each in sentences(situation.last_answer[-300:]) if each.endswith("?")]
    if not questions:
        return parsed
    question = questions[-1].strip()
    if asked := _ASKS_ABOUT_A_CEILING.fullmatch(question):
        return replace(parsed, budgets=(Budget(amount_of(asked[1])),))
    if situation.conversation.focus and has(tokens_of(question), "try_on", "offer"):
        return parsed.with_signals("accepts", "asks_try_on")
    return parsed


# The signals that take more than one cue or pattern. routing.yaml names them, so none may go.


def _agrees(parsed: Parse) -> bool:
    """A bare "ok, obrigada" is a goodbye."""
    is_a_goodbye = parsed.has("thanks") and not parsed.line.first("firm_yes")
    return parsed.is_only("yes") and not parsed.has("question") and not is_a_goodbye


def _asks_try_on(parsed: Parse) -> bool:
    if not parsed.has("try_on") or parsed.has("verdict"):
        return False
    refusing = parsed.line.covered_by("no_try")
    return any(token.has("try_on") and token not in refusing for token in parsed.line.tokens)


def _refuses_try_on(parsed: Parse) -> bool:
    return bool(parsed.line.first("no_try")) and not _asks_try_on(parsed)


def _wants_another(parsed: Parse) -> bool:
    understood = [clause for clause in parsed.clauses if clause.is_understood]
    return any(has(clause.line.tokens, "another") for clause in understood)


def _refines(parsed: Parse) -> bool:
    names_a_trait_alone = any(not wish.traits.piece for wish in parsed.wishes)
    return names_a_trait_alone or parsed.has("cheapest") or _wants_another(parsed)


def _changes_a_limit(parsed: Parse) -> bool:
    excludes = any(excluded_in(clause.line) for clause in parsed.of_kind(*REQUESTS))
    return bool(excludes or parsed.budgets or parsed.of_kind("lift", "refusal"))


def _wants_an_opinion_on_a_look(parsed: Parse) -> bool:
    if parsed.has("verdict"):
        return True
    is_shopping = parsed.has("price") or _is_about_clothes(parsed)
    return parsed.has("opinion") and parsed.has("wear") and not is_shopping


def _is_about_clothes(parsed: Parse) -> bool:
    """Any sign of shopping will do: a wrong guess costs a read, and a missed one a model call."""
    requests = parsed.of_kind(*REQUESTS)
    is_plain = any(terms_in(clause.line.tokens, "piece", "occasion") for clause in requests)
    if parsed.store and (parsed.budgets or parsed.has(*ACTIONS)):
        return True
    if parsed.pieces:
        has_a_cue = parsed.has(*ACTIONS, "something", "pairing", "shop", "question", "wear")
        has_a_context = parsed.occasions or parsed.maybe_ceiling or parsed.budgets
        is_the_next_piece = parsed.line.starts_with("<next_piece>")
        return bool(is_plain or has_a_cue or has_a_context or is_the_next_piece)

    is_vague = parsed.has("something", "own_clothes") and not parsed.has("off_topic")
    if parsed.has("wear") or is_vague:
        return bool(parsed.wishes or parsed.occasions or parsed.styles or parsed.budgets)
    if parsed.has("off_topic") or not parsed.occasions:
        return False
    if parsed.has("seek"):  # "Preciso de um trabalho" seeks the occasion itself.
        return bool(parsed.line.first("for_an_occasion"))
    return is_plain


_TESTS: dict[str, Callable[[Parse], bool]] = {
    "agrees": _agrees,
    "asks_try_on": _asks_try_on,
    "refuses_try_on": _refuses_try_on,
    "clothes": _is_about_clothes,
    "refines": _refines,
    "limits": _changes_a_limit,
    "wants_another": _wants_another,
    "look": _wants_an_opinion_on_a_look,
    "occasion": lambda parsed: bool(parsed.occasions),
    "taste": lambda parsed: bool(parsed.of_kind(*FACTS)),
}
INFERRED = frozenset({*_TESTS, "accepts", "care"})  # `parse` adds the last two.
