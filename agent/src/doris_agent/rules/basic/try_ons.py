"""Whether a message plainly wants a try-on. A wrong one would change the person's last look."""

from doris_agent.catalog.vocabulary import terms_in
from doris_agent.policy.brief import MOST_TRY_ONS
from doris_agent.policy.situation import Situation
from doris_agent.rules.clauses import REQUESTS, Clause, means_only_fashion
from doris_agent.rules.grammar import Line
from doris_agent.rules.guess import Guess
from doris_agent.rules.parse import Parse
from doris_agent.rules.tokens import Tokens, has
from doris_agent.text import stems


def try_ons_allowed(parsed: Parse, guess: Guess) -> int:
    if parsed.has("refuses_try_on"):
        return 0
    if not parsed.has("asks_try_on"):
        return 1
    if guess.pointed:
        return len(guess.pointed)
    if parsed.has("several"):
        return MOST_TRY_ONS
    wanted = [wish for wish in parsed.wishes if wish.role == "wanted"]
    return max(len(wanted), 1)


def plainly_wants_try_on(situation: Situation, parsed: Parse, guess: Guess) -> bool:
    """The guess may be loose, since it costs only a garment. Here some clause must say so."""
    if not guess.expects_try_on:
        return False
    if parsed.has("accepts") or parsed.of_kind("insist"):
        return True
    if parsed.has("retry") and situation.conversation.try_on_failed:
        return all(clause.is_understood or clause.line.first("retry") for clause in parsed.clauses)
    own_words = [clause for clause in parsed.clauses if not clause.is_hearsay]
    return any(_asks_to_try(clause, guess) or _seeks_clothes(clause) for clause in own_words)


def _asks_to_try(clause: Clause, guess: Guess) -> bool:
    """As "prova a saia" and "prova ela" do, and "prova esse bolo" and "amanhã tem prova" do not."""
    line = clause.line
    if not has(line.tokens, "try_on"):
        return False
    if asked := line.first("tries_clothes"):
        return _is_for_the_speaker_to_wear(asked, clause)
    names = stems(" ".join(item.name for item in guess.pointed), shortest=2)
    other_words = line.without(line.covered_by("card_talk")).tokens
    return all(stems(token.text, shortest=2) <= names for token in other_words)


def _seeks_clothes(clause: Clause) -> bool:
    asked = clause.line.first("seeks_clothes")
    if not asked:
        return False
    after = clause.line.tokens[clause.line.tokens.index(asked[-1]) + 1 :]
    is_something_else = Line(after).starts_with("<own_name>")  # "Uma bolsa de estudos".
    return not is_something_else and _is_for_the_speaker_to_wear(asked, clause)


def _is_for_the_speaker_to_wear(asked: Tokens, clause: Clause) -> bool:
    tokens = clause.line.tokens
    word_before = Line(tokens[: tokens.index(asked[0])][-1:])
    if has(word_before.tokens, "negation") or word_before.first("not_the_speaker"):
        return False
    noun = asked[-1]
    is_a_piece = bool(terms_in([noun], "piece"))
    if clause.line.first("surely_clothes") or (is_a_piece and means_only_fashion(noun)):
        return True

    # A word with other meanings ("colar", "meia", "peça", "algo") needs a clause with no others.
    lacks_an_article = is_a_piece and len(asked) < 3
    has_unknown_words = any(token.is_unknown for token in tokens)
    return clause.kind in REQUESTS and not (lacks_an_article or has_unknown_words)
