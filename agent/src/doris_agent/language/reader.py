"""From a message to a `Reading`: pure, fast and silent where unsure."""

from decimal import Decimal
from itertools import dropwhile, takewhile
from typing import Literal

from doris_agent.domain.item import Cut
from doris_agent.domain.reading import Reading, Wish
from doris_agent.language.money import amounts, read_budget
from doris_agent.language.tastes import read_facts
from doris_agent.language.tokens import Token, Tokens, at, clauses, has, listed_after, says_more, scan, terms_in
from doris_agent.language.wishes import GARMENT_KINDS, read_wishes, ruled_out

# Cues that come from the whole message and not from one phrase.
INFERRED_CUES = frozenset({"agrees", "asks_try_on", "clothes", "occasion", "taste", "theirs"})

_POSITIONS = {"first": 0, "second": 1, "third": 2, "last": -1}


def read(text: str) -> Reading:
    tokens = scan(text, typos=True)
    facts, tastes = read_facts(tokens)
    recipient = _recipient(tokens)
    their_likes, their_dislikes = _listed(tokens, "their_like"), _listed(tokens, "their_dislike")
    excluded = ruled_out(tokens) + (their_dislikes if recipient else [])
    spent = {*tastes, *excluded, *their_dislikes, *([] if recipient else their_likes)}
    request = [token for token in tokens if token not in spent]
    is_size_talk = any("size" in fact.kind for fact in facts) and not has(tokens, "seek", "browse", "try_on")
    wishes = [] if is_size_talk else read_wishes(request)
    is_about_clothes = _is_about_clothes(request, wishes, states_facts=bool(facts))
    inferred = {
        "agrees": _agrees(tokens),
        "asks_try_on": any(not _is_negated(clause, index) for clause, index in _try_on_mentions(tokens)),
        "clothes": is_about_clothes,
        "look": has(tokens, "opinion") and has(tokens, "wear") and not is_about_clothes,
        "occasion": bool(terms_in(request, "occasion")),
        "taste": bool(facts),
        "theirs": _is_about_anothers_things(tokens),
        "gift": recipient is not None,
    }
    cues = frozenset(cue for token in tokens for cue in token.cues) | {c for c in inferred if inferred[c]}
    return Reading(
        cues=cues,
        wishes=tuple(wishes),
        avoid=terms_in(excluded, *GARMENT_KINDS),
        occasions=terms_in(request, "occasion"),
        styles=terms_in(request, "style"),
        budget=read_budget(tokens),
        figures=_figures(tokens),
        cut=_cut(tokens, recipient),
        positions=tuple(place for token in tokens for cue, place in _POSITIONS.items() if token.has(cue)),
        facts=tuple(facts),
        try_on=_try_on(tokens, cues),
    )


def _listed(tokens: Tokens, cue: str) -> list[Token]:
    return [term for index, token in enumerate(tokens) if token.has(cue) for term in listed_after(tokens, index)]


def _agrees(tokens: Tokens) -> bool:
    """As "sim, amei" and "manda" do, and "manda a nota fiscal" and "ok, obrigada" do not."""
    from_yes = list(dropwhile(lambda token: not token.has("yes"), tokens))
    return bool(from_yes) and (from_yes[0].text == "sim" or not says_more(from_yes, "thanks"))


def _is_about_clothes(tokens: Tokens, wishes: list[Wish], *, states_facts: bool) -> bool:
    if any(wish.piece for wish in wishes):
        return True
    if has(tokens, "off_topic") or (states_facts and not has(tokens, "seek", "browse")):
        return False
    has_a_lead = bool(wishes or terms_in(tokens, "occasion", "style"))
    return has_a_lead and has(tokens, "wear", "something", "wardrobe")


def _figures(tokens: Tokens) -> tuple[Decimal, ...]:
    figures = tuple(amounts(tokens).values())
    return (*figures, *(figure / 2 for figure in figures)) if has(tokens, "half") else figures


def _recipient(tokens: Tokens) -> Token | None:
    """Who it is for: "pra minha irmã", but not "o casamento da minha irmã"."""
    is_a_gift = has(tokens, "gift") and not has(tokens, "past")
    for index, token in enumerate(tokens):
        lead = [t for t in tokens[max(index - 3, 0) : index] if not t.has("own") and t.text not in ("a", "o")]
        is_for_them = has(lead[-1:], "for") or at(tokens, index + 1).text in ("quer", "precisa")
        if token.has("her", "him") and (is_for_them or is_a_gift):
            return token
    return None


def _cut(tokens: Tokens, recipient: Token | None) -> Cut | None:
    if has(tokens, "womens") != has(tokens, "mens"):
        return "feminino" if has(tokens, "womens") else "masculino"
    if recipient:
        return "feminino" if recipient.has("her") else "masculino"
    return None


def _is_about_anothers_things(tokens: Tokens) -> bool:
    """As in "o armário da Carla" and "o último look dele"."""
    for index, token in enumerate(tokens):
        is_mine = at(tokens, index - 1).has("own") or token.text.startswith(("meu", "minha", "que "))
        if (token.has("look", "wardrobe") or token.text in ("look", "looks")) and not is_mine:
            after = [t for t in tokens[index + 1 : index + 4] if not t.has("own")]
            owner = at(after, 1) if at(after, 0).text in ("da", "do") else at(after, 0)
            if owner.has("her", "him") or (owner.is_unknown and owner is at(after, 1)):
                return True
    return False


def _try_on(tokens: Tokens, cues: frozenset[str]) -> Literal["refused", "asked", "welcome", "unasked"]:
    mentions = _try_on_mentions(tokens)
    denied = [(c, i) for c, i in mentions if _is_negated(c, i)]
    # "Não prova a azul, prova a branca" refuses one piece, not the try-on.
    spares_one = all(at(c, i + 1).text in ("a", "o", "a de", "o de", "essa", "esse") for c, i in denied)
    if len(mentions) > len(denied) and spares_one:
        return "asked"
    if denied or "no_try_on" in cues:
        return "refused"
    actions = [token for token in tokens if token.has("seek", "browse")]
    is_for_themselves = "clothes" in cues and cues.isdisjoint({"gift", "price", "opinion", "look", "recall"})
    return "welcome" if is_for_themselves and has(actions[-1:], "seek") else "unasked"


def _try_on_mentions(tokens: Tokens) -> list[tuple[Tokens, int]]:
    return [(clause, i) for clause in clauses(tokens) for i, token in enumerate(clause) if token.has("try_on")]


def _is_negated(clause: Tokens, index: int) -> bool:
    if [token.text for token in clause[:2]] in (["nao", "pode"], ["nao", "quer"]) and has(clause, "question"):
        return False
    since_garment = takewhile(lambda token: not token.terms, reversed(clause[:index]))
    ends_in_no = at(clause, index + 1).text in ("nao", "nao precisa") and not has(clause, "question")
    # "Em mim" is no verb, so it falls under the one that opens the clause: "não quero ver a saia em mim".
    is_adverb = clause[index].text.startswith(("em ", "no "))
    return has(since_garment, "negation") or ends_in_no or (is_adverb and has(clause[:2], "negation"))
