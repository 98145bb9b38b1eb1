"""Cuts a message into clauses. A clause's kind is the pattern that it fits from end to end."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from doris_agent.catalog.money import Budget
from doris_agent.catalog.vocabulary import Token, terms_in
from doris_agent.rules.grammar import GRAMMAR, Line
from doris_agent.rules.tokens import has, numbers, tokens_of
from doris_agent.text import sentences, stems

NO_KIND = ""
REQUESTS = ("request", "fragment", "budget", "refusal")
SIZES = ("size", "trouser_size", "shoe_size")
FACTS = ("like", "dislike", "vegan", *SIZES, "usual_budget", "forget_taste")
ERASURES = ("erase_data", "erase_everything", "erase_conversation")
_TASTES = ("like", "dislike", "refusal", "their_dislike")
# These store nothing, or else Doris asks first, so they may stand beside any other words.
_HARMLESS = (*REQUESTS, *ERASURES, "aside", "drop", "yes", "forget_subject")

_START = re.compile(r"(?:\s*(?:\w{1,30}|\S)){0,120}")  # All that is parsed of a message.
_WINK = re.compile("[🙄🙃]")
_PATTERNS = {
    kind: f"{{<lead>}} ({pattern}) {{<tail>}} <end>" for kind, pattern in GRAMMAR["clauses"].items()
}
_OTHER_MEANINGS = stems(GRAMMAR["other_meanings"], 3)
_ONLY_FASHION = stems(GRAMMAR["only_fashion"])


@dataclass(frozen=True)
class Clause:
    kind: str
    line: Line
    sentence: str
    joined_by: str  # The words and marks before it.
    is_a_question: bool
    is_understood: bool  # Of a known kind, or at least some request for a piece.
    is_hearsay: bool


def clauses_of(text: str) -> tuple[list[Clause], Line]:
    """Returns the clauses, and the line of the whole message. A doubtful clause has no kind."""
    start = _START.findall(text[:2000])[0]
    clauses: list[Clause] = []
    tokens: list[Token] = []
    for sentence in sentences(re.sub(r":\s+", ": ", start)):
        line = Line(tokens_of(sentence))
        clauses += _cut(sentence.strip(), line)
        tokens += line.tokens
    whole = Line(tokens)

    # The unparsed end of a long message, or a joke, could undo any clause.
    is_unsure = start != text.rstrip() or _WINK.search(start) or whole.first("joking")
    judged = [
        replace(clause, kind=NO_KIND) if is_unsure or _is_doubtful(clauses, index) else clause
        for index, clause in enumerate(clauses)
    ]
    return judged, whole


def is_about_fashion(line: Line) -> bool:
    """As "odeio verde" and "odeio a cor chocolate" are, and "odeio chocolate" need not be."""
    return bool(line.first("fashion")) or any(map(means_only_fashion, line.tokens))


def means_only_fashion(token: Token) -> bool:
    if not token.terms:
        return False
    term = token.terms[0]
    words = stems(token.text, 3)
    is_a_main_colour = term.kind == "colour" and len(term.lineage) == 1
    if is_a_main_colour or term.kind in ("piece", "fabric", "print"):
        return words.isdisjoint(_OTHER_MEANINGS)
    return not words.isdisjoint(_ONLY_FASHION)


def _cut(sentence: str, line: Line) -> Iterator[Clause]:
    end = 0
    while (start := line.reach("{<joiner>}", end)) < len(line.tokens):
        joiners = line.tokens[end:start]
        kind, end = _longest_match(line, start)
        own = Line(line.tokens[start:end])
        trailing = line.tokens[end : line.reach("{<mark> | <tail>}", end)]
        asks_for_a_piece = has(own.tokens, "seek", "browse") and terms_in(own.tokens, "piece")
        yield Clause(
            kind=kind,
            line=own,
            sentence=sentence,
            joined_by=" ".join(token.text for token in joiners),
            is_a_question=has(trailing[:1], "question"),
            is_understood=bool(kind or asks_for_a_piece),
            is_hearsay=not kind and bool(own.first("hearsay")),
        )


def _longest_match(line: Line, start: int) -> tuple[str, int]:
    """The kind of the clause that begins at this token, and where it ends."""
    ends = {kind: line.reach(pattern, start) for kind, pattern in _PATTERNS.items()}
    kind = max(ends, key=ends.__getitem__)
    if ends[kind] > start:
        return kind, ends[kind]
    return NO_KIND, line.reach("<any> {<more>}", start)


def _is_doubtful(clauses: list[Clause], index: int) -> bool:
    """A clause that fits a pattern may still be quoted, qualified, asked, or about other things."""
    clause = clauses[index]
    before = clauses[:index]
    earlier = [other for other in before if other.sentence == clause.sentence]
    later = [other for other in clauses[index + 1 :] if other.sentence == clause.sentence]

    if _is_quoted(clause, earlier, later):
        return True
    if clause.kind == "fragment":
        return not _is_part_of_a_request(clause, before, later)
    if clause.kind in _TASTES and not is_about_fashion(clause.line):
        return True
    if clause.kind == "erase_everything":  # After "sobre a minha ex,", "tudo" is not everything.
        return not all(other.is_understood for other in before)
    if clause.kind in _HARMLESS:
        return False
    follows_unknown_words = not all(other.is_understood for other in earlier)
    return clause.is_a_question or follows_unknown_words or _is_qualified_by(later)


def _is_quoted(clause: Clause, earlier: list[Clause], later: list[Clause]) -> bool:
    neighbours = pairwise([*earlier, clause])
    is_introduced = any(not first.kind and ":" in second.joined_by for first, second in neighbours)
    return is_introduced or any(other.is_hearsay for other in (*earlier, *later))


def _is_part_of_a_request(fragment: Clause, before: list[Clause], later: list[Clause]) -> bool:
    """A fragment has no verb, so it counts only beside a clause that is understood."""
    if leading := [other for other in before if other.kind not in ("fragment", "amount")]:
        return leading[-1].is_understood
    names_a_piece = any(terms_in(other.line.tokens, "piece") for other in (*before, fragment))
    return names_a_piece or not later or later[0].is_understood


def _is_qualified_by(later: list[Clause]) -> bool:
    """Only a reason may follow a fact unparsed. Anything else could change what it means."""
    if not later or later[0].is_understood:
        return False
    following = later[0]
    opens_as_a_reason = following.joined_by == "," and following.line.starts_with("<reason>")
    return not (opens_as_a_reason or following.joined_by.endswith(("porque", "pq", "pois")))


def budgets_in(clauses: Sequence[Clause], message: Line) -> tuple[Budget, ...]:
    """The budgets that a message plainly sets."""
    is_total = bool(message.first("whole"))
    budgets = []
    for clause in clauses:
        if clause.kind in REQUESTS:
            budgets += _set_by(clause, is_total=is_total)
    return tuple(dict.fromkeys(budgets))


def _set_by(clause: Clause, *, is_total: bool) -> list[Budget]:
    line = clause.line
    if ends := numbers(line.first("range")):
        return [Budget(max(ends), min(ends), is_total)]

    amounts = line.find("money" if clause.kind == "budget" else "ceiling")
    ceilings = [numbers(found)[0] for found in amounts]
    floor = next(iter(numbers(line.first("floor"))), None)
    if floor and ceilings and floor >= min(ceilings):  # "Nada acima de 300" is a ceiling.
        floor = None

    if any(ceilings):
        return [Budget(ceiling, floor, is_total) for ceiling in ceilings if ceiling]
    return [Budget(floor=floor)] if floor else []
