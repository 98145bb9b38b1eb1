"""What a turn leaves in the ledger for the next one."""

from collections.abc import Sequence

from doris_agent.assistant.notebook import Notebook
from doris_agent.domain.fact import Fact
from doris_agent.domain.item import Card
from doris_agent.domain.ledger import Ledger
from doris_agent.language.money import brl
from doris_agent.language.tokens import has, scan

_ITEMS, _TRY_ONS = 40, 200


def next_ledger(notebook: Notebook, cards: Sequence[Card] = (), answer: str = "") -> Ledger:
    before, shown = notebook.ledger, tuple(dict.fromkeys(card.item.id for card in cards))
    at_hand = shown or tuple(item.id for item in notebook.pointed)
    # "Prova a segunda" shows one card again, and "agora a terceira" still counts the earlier list.
    listed = before.listed if len(shown) < 2 and set(shown) <= set(before.listed) else shown
    focus, withheld = next(iter(at_hand), before.focus), _withheld(notebook, answer)
    by_relevance = dict.fromkeys(filter(None, [focus, withheld, *listed, *shown, *notebook.fresh, *before.items]))
    seen = tuple(dict.fromkeys([*notebook.need.seen, *shown]))[-_ITEMS:]
    return Ledger(
        need=notebook.need.model_copy(update={"budget": notebook.lasting_budget, "seen": seen}),
        items={item_id: notebook.items[item_id] for item_id in list(by_relevance)[:_ITEMS]},
        listed=listed,
        focus=focus,
        offer=_offer(notebook, at_hand, answer),
        withheld=withheld,
        tryons=dict(list(notebook.tryons.items())[-_TRY_ONS:]),
        figures=notebook.figures,
        last_facts=_last_facts(notebook),
    )


def _offer(notebook: Notebook, at_hand: Sequence[str], answer: str) -> str | None:
    """The first piece not yet tried on, if the answer's last paragraph speaks of trying on."""
    untried = (i for i in at_hand if i not in notebook.tryons and notebook.items[i].kind != "look")
    return next(untried, None) if has(scan(answer.rpartition("\n\n")[2]), "try_on", "offer") else None


def _withheld(notebook: Notebook, answer: str) -> str | None:
    """A refused product whose price the answer gave."""
    priced = (
        item for item in [*notebook.pointed, *notebook.fresh.values()] if item.price and brl(item.price) in answer
    )
    return next((item.id for item in priced if notebook.refusal(item)), None)


def _last_facts(notebook: Notebook) -> tuple[Fact, ...]:
    if notebook.reading.has("about_me") and not notebook.changes:
        return notebook.ledger.last_facts
    return tuple(fact for fact in notebook.changes if fact.stance != "forget")
