"""A message cut into clauses, each known by the pattern that it fits from end to end, or else of no kind."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from doris_agent.catalog.vocabulary import Token, terms_in
from doris_agent.rules.grammar import GRAMMAR, Line, has, tokens_of
from doris_agent.text import sentences, stems

REQUESTS = ("request", "fragment", "budget", "refusal")
_PATTERNS = {kind: f"{{<lead>}} ({pattern}) {{<tail>}} <end>" for kind, pattern in GRAMMAR["clauses"].items()}
_OTHER_MEANINGS, _ONLY_FASHION = stems(GRAMMAR["other_meanings"], 3), stems(GRAMMAR["only_fashion"])


@dataclass
class Clause:
    kind: str
    line: Line
    sentence: str
    joined_by: str  # The words and marks before it.
    is_a_question: bool

    @property
    def is_understood(self) -> bool:
        tokens = self.line.tokens
        return bool(self.kind or (has(tokens, "seek", "browse") and terms_in(tokens, "piece")))


def clauses_of(text: str) -> Iterator[tuple[Line, list[Clause]]]:
    """Each sentence, and its clauses."""
    for sentence in sentences(re.sub(r":\s+", ": ", text)):
        line, clauses, end = Line(tokens_of(sentence)), [], 0
        while (start := line.reach("{<joiner>}", end)) < len(line.tokens):
            joined_by = " ".join(token.text for token in line.tokens[end:start])
            kind, end = _longest(line, start)
            is_a_question = has(line.tokens[end : line.reach("{<mark> | <tail>}", end)][:1], "question")
            clauses.append(Clause(kind, Line(line.tokens[start:end]), sentence.strip(), joined_by, is_a_question))
        yield line, clauses


def _longest(line: Line, start: int) -> tuple[str, int]:
    ends = {kind: line.reach(pattern, start) for kind, pattern in _PATTERNS.items()}
    kind = max(ends, key=ends.__getitem__)
    return (kind, ends[kind]) if ends[kind] > start else ("", line.reach("<any> {<more>}", start))


def drop_the_doubtful(clauses: list[Clause]) -> None:
    """A clause that fits a pattern may still be quoted, qualified, asked, or about something else."""
    for index in [index for index in range(len(clauses)) if _is_doubtful(clauses, index)]:
        clauses[index].kind = ""


def _is_doubtful(clauses: list[Clause], index: int) -> bool:
    clause, before, after = clauses[index], clauses[:index], clauses[index + 1 :]
    earlier, later = ([other for other in side if other.sentence == clause.sentence] for side in (before, after))
    is_introduced = any(
        not a.kind and ":" in b.joined_by for a, b in zip(earlier, [*earlier[1:], clause], strict=False)
    )
    if is_introduced or any(not other.kind and other.line.first("hearsay") for other in (*earlier, *later)):
        return True
    if clause.kind == "fragment":
        return not all(other.is_understood for other in before[-1:] or later[:1])
    if clause.kind in (*REQUESTS, "aside", "drop", "yes") or clause.kind.startswith("erase"):
        return False
    # A comma or a reason may follow a fact. After "e" or "mas", the rest could change what it means.
    is_qualified = later and not later[0].is_understood and later[0].joined_by.strip(", ") not in ("", "porque", "pq")
    return bool(clause.is_a_question or is_qualified) or not all(other.is_understood for other in earlier)


def is_about_fashion(line: Line) -> bool:
    """As "odeio verde" and "odeio a cor chocolate" are, and "odeio chocolate" need not be."""
    return bool(line.first("fashion")) or any(map(_means_only_fashion, line.tokens))


def _means_only_fashion(token: Token) -> bool:
    words = stems(token.text, 3)
    is_common = any(
        t.kind in ("piece", "fabric", "print") or (t.kind, len(t.lineage)) == ("colour", 1) for t in token.terms
    )
    return bool(token.terms) and (words.isdisjoint(_OTHER_MEANINGS) if is_common else bool(words & _ONLY_FASHION))
