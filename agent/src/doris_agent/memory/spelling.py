"""One spelling for each value that is remembered, so that nothing is stored twice."""

from doris_agent.catalog.money import numbers_in
from doris_agent.catalog.traits import named_by
from doris_agent.message import Cut
from doris_agent.text import excerpt, fold, one_line, stems

ANY_CUT = "feminino e masculino"
CUTS: dict[str, Cut] = {
    "femin": "feminino",
    "mascu": "masculino",
    "unis": "unissex",
    "infan": "infantil",
}


def as_words(value: str) -> str:
    return one_line(value, 60)


def as_text(value: str, characters: int = 400) -> str:
    """One line of whole words. A long text keeps its start, and its end, often the point."""
    line = one_line(value, 4 * characters)
    if len(line) <= characters:
        return line
    end = line[-characters // 3 :].partition(" ")[2]
    return f"{excerpt(line, characters - len(end))} {end}"


def as_taste(value: str) -> str:
    """The same for "amarela", "Amarelo" and "cor amarela"."""
    words = as_words(value)
    return _as_one_term(words) or words.lower()


def as_amount(value: str) -> str:
    return next((str(amount) for amount in numbers_in(as_words(value)) if amount), "")


def as_size(value: str) -> str:
    return as_words(value).upper()


def as_cut(value: str) -> str:
    words = fold(as_words(value))
    cuts = [cut for root, cut in CUTS.items() if root in words]
    if words == "any" or {"feminino", "masculino"} <= set(cuts):
        return ANY_CUT
    return cuts[0] if cuts else ""


def _as_one_term(words: str) -> str | None:
    named = named_by(words)
    if len(named.terms) != 1 or named.words:
        return None
    (term,) = named.terms
    # "Roupa curta" says what is short, and a bare "curto" does not.
    loses_its_noun = term.kind == "feature" and " " in words
    # Whoever said "short" would not know their own dislike as "bermuda".
    is_another_word = term.kind == "piece" and stems(words, 2).isdisjoint(stems(term.name, 2))
    return None if loses_its_noun or is_another_word else term.name
