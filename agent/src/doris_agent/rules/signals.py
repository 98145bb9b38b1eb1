"""The signals that take more than one cue or pattern. routing.yaml names them, so none may go."""

from collections.abc import Callable

from doris_agent.catalog.vocabulary import terms_in
from doris_agent.rules.clauses import FACTS, REQUESTS
from doris_agent.rules.parse import Parse
from doris_agent.rules.tokens import has
from doris_agent.rules.wishes import ACTIONS, excluded_in


def inferred_from(parsed: Parse) -> list[str]:
    return [signal for signal, holds in _TESTS.items() if holds(parsed)]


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
