"""The offline stylist's answers that come with cards."""

from dataclasses import replace

from doris_agent.assistant.deps import Deps
from doris_agent.assistant.look_ahead import first_queries
from doris_agent.assistant.lookups import LookupFailed
from doris_agent.assistant.offline.plan import Plan, saying
from doris_agent.assistant.phrases import named, priced
from doris_agent.assistant.presenter import MOST_CARDS
from doris_agent.domain.item import Item
from doris_agent.domain.reading import Wish
from doris_agent.language.dress_codes import COMPLETED_BY, suits
from doris_agent.language.traits import best_matches, is_same_piece, matches, slot_of, twin
from doris_agent.language.wording import describe

_REASONS = {
    "dislike": "tem algo que você evita",
    "cut": "é de outra modelagem",
    "over budget": "passa do seu limite",
    "under price range": "fica abaixo da faixa que você pediu",
}


async def shop(deps: Deps) -> Plan:
    need, reading = deps.notebook.need, deps.notebook.reading
    wishes = need.sought[:3]
    is_styling_own = all(wish.owned for wish in wishes) and reading.has("pairing") and not reading.has("try_on")
    is_wardrobe_only = reading.has("wardrobe") and not reading.has("shop", "pairing")
    queries = [] if is_wardrobe_only else first_queries(deps.notebook)
    needs_shop = is_styling_own or not wishes or not all(wish.owned for wish in wishes)
    products = await deps.lookups.products(queries) if queries and needs_shop else []
    try:
        owned = await deps.lookups.owned() if not need.gift else []
    except LookupFailed:
        if not products or any(wish.owned for wish in wishes):
            raise
        owned = []
    if is_styling_own or not any(wish.piece for wish in wishes):
        return _outfit(deps, products, owned)
    plan = Plan()
    for wish in wishes:
        plan += _piece(
            deps, replace(wish, owned=wish.owned or is_wardrobe_only), products, owned, cards=3 // len(wishes)
        )
    return replace(plan, try_on=plan.try_on[: deps.notebook.limits.try_ons])


def _piece(deps: Deps, wish: Wish, products: list[Item], owned: list[Item], cards: int) -> Plan:
    reading, pool = deps.notebook.reading, owned if wish.owned else products
    exact = best_matches(wish, pool)
    choices = _choices(deps, exact)
    if not choices:
        return _no_match(deps, wish, exact, pool)
    tries = 0
    if wish.role == "wanted" and deps.notebook.wants_try_on:
        tries = deps.notebook.limits.try_ons if cards > 1 and reading.has("several") else 1
    shown = choices[: MOST_CARDS if reading.has("all") else tries or cards]
    plan = Plan([f"{'Separei' if wish.owned else 'Achei'} {priced(shown)}."], shown, shown[:tries])
    if similar := None if wish.owned else twin(choices[0], owned):
        plan += saying(f"Antes de comprar, compare com {named(similar)}, que já está no armário.")
    return plan


def _choices(deps: Deps, items: list[Item]) -> list[Item]:
    """The allowed items that would be an answer to "outra" or "mais barata" too."""
    notebook, reading = deps.notebook, deps.notebook.reading
    choices = [item for item in items if not notebook.refusal(item)]
    if reading.has("another"):
        choices = [item for item in choices if item.id not in notebook.need.seen]
    if reading.has("cheapest", "dearest"):
        choices.sort(key=lambda item: item.price or 0, reverse=not reading.has("cheapest"))
        focus = notebook.items.get(notebook.ledger.focus or "")
        if reading.has("cheapest") and focus and focus.price and focus.id in notebook.need.seen:
            choices = [item for item in choices if (item.price or 0) < focus.price]
    return choices


def _no_match(deps: Deps, wish: Wish, exact: list[Item], pool: list[Item]) -> Plan:
    rules = {item: refused.rule for item in exact if (refused := deps.notebook.refusal(item))}
    too_dear = [item for item, rule in rules.items() if rule == "over budget"]
    if too_dear and len(rules) == len(exact):
        cheapest = min(too_dear, key=lambda item: item.price or 0)
        return saying(f"Não achei nada dentro do seu limite: a opção mais barata é {priced([cheapest])}.")
    if exact and len(rules) == len(exact):
        plan = saying(f"Não vou sugerir {priced(exact[:1])}, porque {_REASONS[rules[exact[0]]]}.")
    elif exact:
        plan = saying(f"Não achei mais nenhuma opção de {describe(wish)} para você.")
    else:
        plan = saying(f"Não achei {describe(wish)} {'no seu armário' if wish.owned else 'no catálogo'}.")
    others = _choices(deps, [item for item in pool if item not in exact])
    slot = wish.piece.lineage[0] if wish.piece else None
    nearest = [i for i in others if is_same_piece(wish, i)][:2] or [i for i in others if slot_of(i) == slot][:1]
    if nearest:
        return plan + Plan([f"Como alternativa, separei {priced(nearest)}."], nearest)
    return plan + saying("Quer que eu procure outra peça?")


def _outfit(deps: Deps, products: list[Item], owned: list[Item]) -> Plan:
    """A main piece, completed from the wardrobe where it can be."""
    notebook, need = deps.notebook, deps.notebook.need
    occasions = [term.name for term in need.occasions]
    climate = [deps.lookups.weather]
    wearable = [item for item in _choices(deps, [*products, *owned]) if suits(item, occasions)]
    wearable.sort(key=lambda item: not suits(item, climate))
    anchors = [item for item in owned for wish in need.wishes if wish.piece and matches(wish, item)][:1]
    traits = [wish for wish in need.wishes if not wish.piece]
    slots = COMPLETED_BY.get(slot_of(anchors[0]), []) if anchors else list(COMPLETED_BY)
    mains = [item for item in wearable if slot_of(item) in slots and all(matches(wish, item) for wish in traits)]
    if not mains:
        return saying("Não achei nada que sirva para isso. Quer tentar com outra peça ou outro limite?")
    mains.sort(key=lambda item: item.kind == "owned")
    outfit = [mains[0], *anchors]
    for slot in [] if anchors else COMPLETED_BY.get(slot_of(mains[0]), []):
        left = (notebook.budget.ceiling or 10**9) - sum(item.price or 0 for item in outfit)
        fitting = [item for item in wearable if slot_of(item) == slot and (item.price or 0) <= left]
        outfit += sorted(fitting, key=lambda item: (not suits(item, climate), item.kind != "owned"))[:1]
    lines = [f"Minha escolha é {priced(outfit[:1])}.", f"Vai bem com {priced(outfit[1:])}." if outfit[1:] else ""]
    return Plan(lines, outfit, outfit[:1] if notebook.wants_try_on else [])


def picked(deps: Deps, items: list[Item]) -> Plan:
    """For "a segunda", "sim" and "quanto custa?"."""
    notebook = deps.notebook
    for item in items:
        if refused := notebook.refusal(item):
            why = f"Deixei de fora {priced([item])}, porque {_REASONS[refused.rule]}."
            return saying(why, "Se quiser, me diga: prova mesmo assim.")
    pieces = [item for item in items if item.kind != "look"]
    count = notebook.limits.try_ons if deps.notebook.wants_try_on else 0
    lead = "Vamos ver como fica" if count else "Aqui está" if len(pieces) == 1 else "Aqui estão"
    return Plan([f"{lead} {priced(pieces)}."], pieces, pieces[:count]) if pieces else Plan()


async def recalled(deps: Deps) -> Plan:
    notebook = deps.notebook
    cards = [card for turn in await deps.lookups.recall(notebook.message.text) for card in turn.cards]
    items = [notebook.items[card.id] for card in sorted(cards, key=lambda card: not card.note)]
    if meant := [item for item in items if all(matches(wish, item) for wish in notebook.reading.wishes[:1])]:
        return picked(deps, meant[:1])
    return saying("Não achei isso nas nossas conversas. Quer que eu procure no catálogo?")


async def wardrobe(deps: Deps) -> Plan:
    if owned := _choices(deps, await deps.lookups.owned())[:MOST_CARDS]:
        return Plan([f"No armário eu vejo {priced(owned)}."], owned)
    return saying("Seu armário ainda está vazio por aqui. Quer ver alguma peça do catálogo?")
