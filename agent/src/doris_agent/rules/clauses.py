"""A message cut into clauses, each known by the pattern that it fits from end to end, or else of no kind."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

from doris_agent.catalog.vocabulary import Token, terms_in
from doris_agent.rules.grammar import GRAMMAR, Line, has, tokens_of
from doris_agent.text import sentences, stems

REQUESTS = ("request", "fragment", "budget", "refusal")
FACTS = (
    "like",
    "dislike",
    "vegan",
    "size",
    "trouser_size",
    "shoe_size",
    "usual_budget",
    "forget_taste",
)

_START = re.compile(r"(?:\s*(?:\w{1,30}|\S)){0,120}")  # All that is read of a message.
_PATTERNS = {
    kind: f"{{<lead>}} ({pattern}) {{<tail>}} <end>" for kind, pattern in GRAMMAR["clauses"].items()
}
_OTHER_MEANINGS, _ONLY_FASHION = stems(GRAMMAR["other_meanings"], 3), stems(GRAMMAR["only_fashion"])


@dataclass(frozen=True)
class Clause:
    kind: str
    line: Line
    sentence: str
    joined_by: str  # The words and marks before it.
    is_a_question: bool
    is_understood: bool  # Of a known kind, or at least some request for a piece.
    is_hearsay: bool


def parse(text: str) -> tuple[list[Clause], Line]:
    """The clauses, and the whole message. The unread end of a long one, or a wink, could undo any clause."""
    start = "".join(_START.findall(text[:2000])[:1])
    lines = [
        (sentence.strip(), Line(tokens_of(sentence)))
        for sentence in sentences(re.sub(r":\s+", ": ", start))
    ]
    clauses = [clause for sentence, line in lines for clause in _cut(sentence, line)]
    whole = Line([token for _, line in lines for token in line.tokens])
    is_unsure = start != text.rstrip() or re.search("[🙄🙃]", start) or whole.first("joking")
    return [
        replace(c, kind="") if is_unsure or _is_doubtful(clauses, n) else c
        for n, c in enumerate(clauses)
    ], whole


def _cut(sentence: str, line: Line) -> Iterator[Clause]:
    end = 0
    while (start := line.reach("{<joiner>}", end)) < len(line.tokens):
        joined_by = " ".join(token.text for token in line.tokens[end:start])
        ends = {"": start} | {
            kind: line.reach(pattern, start) for kind, pattern in _PATTERNS.items()
        }
        kind = max(ends, key=ends.__getitem__)
        end = ends[kind] if kind else line.reach("<any> {<more>}", start)
        own = Line(line.tokens[start:end])
        is_understood = bool(
            kind or (has(own.tokens, "seek", "browse") and terms_in(own.tokens, "piece"))
        )
        is_a_question = has(line.tokens[end : line.reach("{<mark> | <tail>}", end)][:1], "question")
        yield Clause(
            kind,
            own,
            sentence,
            joined_by,
            is_a_question,
            is_understood,
            not kind and bool(own.first("hearsay")),
        )


def _is_doubtful(clauses: list[Clause], index: int) -> bool:
    """A clause that fits a pattern may still be quoted, qualified, asked, or about something else."""
    clause, before, after = clauses[index], clauses[:index], clauses[index + 1 :]
    earlier, later = (
        [other for other in side if other.sentence == clause.sentence] for side in (before, after)
    )
    is_introduced = any(not a.kind and ":" in b.joined_by for a, b in pairwise([*earlier, clause]))
    if is_introduced or any(other.is_hearsay for other in (*earlier, *later)):
        return True
    if clause.kind == "fragment":
        leads = [other for other in before if other.kind not in ("fragment", "amount")][-1:]
        stands_alone = any(terms_in(other.line.tokens, "piece") for other in (*before, clause))
        return not all(
            other.is_understood for other in leads or ([] if stands_alone else later[:1])
        )
    if clause.kind in ("like", "dislike", "refusal", "their_dislike") and not is_about_fashion(
        clause.line
    ):
        return True
    if clause.kind in (*REQUESTS, "aside", "drop", "yes") or clause.kind.startswith("erase"):
        return False
    # Only a reason may follow a fact unread. Anything else could change what it means.
    is_qualified = later and not (later[0].is_understood or _is_a_reason(later[0]))
    return bool(clause.is_a_question or is_qualified) or not all(
        other.is_understood for other in earlier
    )


def _is_a_reason(clause: Clause) -> bool:
    opens_as_one = clause.joined_by == "," and clause.line.reach("<reason>", 0) > 0
    return opens_as_one or clause.joined_by.endswith(("porque", "pq", "pois"))


def is_about_fashion(line: Line) -> bool:
    """As "odeio verde" and "odeio a cor chocolate" are, and "odeio chocolate" need not be."""
    return bool(line.first("fashion")) or any(
        _means_only_fashion(token) for token in line.tokens if token.terms
    )


def _means_only_fashion(token: Token) -> bool:
    term, words = token.terms[0], stems(token.text, 3)
    is_common = term.kind in ("piece", "fabric", "print") or (
        term.kind == "colour" and len(term.lineage) == 1
    )
    return words.isdisjoint(_OTHER_MEANINGS) if is_common else not words.isdisjoint(_ONLY_FASHION)
