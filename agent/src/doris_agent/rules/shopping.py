"""Basic mode's answers that choose among pieces."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal

from doris_agent.agent import reads
from doris_agent.agent.deps import Deps
from doris_agent.agent.review import MOST_CARDS
from doris_agent.catalog.dress_codes import DRESS_CODES, suits, weather
from doris_agent.catalog.item import Item
from doris_agent.catalog.traits import traits, twin
from doris_agent.catalog.wording import describe, named, priced
from doris_agent.rules.guess import Guess, best_named, is_meant
from doris_agent.rules.reading import Reading, Wish

_REASONS = {
    "banned": "você pediu para não ver mais",
    "banned store": "é de uma loja que você evita",
    "given away": "você não tem mais essa peça",
    "avoided": "tem algo que você evita",
    "other cut": "é de outra modelagem",
    "over budget": "passa do seu limite",
    "under price range": "fica abaixo da faixa que você pediu",
}


@dataclass
class Plan:
    lines: list[str] = field(default_factory=list)
    show: list[Item] = field(default_factory=list)
    try_on: list[Item] = field(default_factory=list)
    outfit: list[Item] = field(default_factory=list)

    def __add__(self, more: "Plan") -> "Plan":
        return Plan(
            self.lines + more.lines, self.show + more.show, self.try_on + more.try_on, self.outfit + more.outfit
        )


def saying(*lines: str) -> Plan:
    return Plan(list(lines))


class Shopping:
    def __init__(self, deps: Deps, reading: Reading, guess: Guess) -> None:
        self.deps, self.turn, self.reading, self.guess = deps, deps.turn, reading, guess
        self._try_ons_left = self.turn.try_ons_allowed if self.turn.brief.wants_try_on else 0
        self._chosen: list[Item] = []

    def these(self, items: Sequence[Item]) -> Plan:
        """For "a segunda", "sim" and "quanto custa?"."""
        plan, pieces = Plan(), [self.turn.items.get(item.id, item) for item in items]
        for item in pieces:
            if why := self.turn.refusal(item):
                plan += saying(f"Deixei de fora {priced([item])}, porque {_REASONS[why.reason]}.")
        shown = self._take([item for item in pieces if not self.turn.refusal(item)], MOST_CARDS)
        tried = self._try(shown)
        lead = "Vamos ver como fica" if tried else "Aqui está" if len(shown) == 1 else "Aqui estão"
        nothing = Plan() if plan.lines else saying("Essa peça passa do seu limite.")
        return plan + (Plan([f"{lead} {priced(tried or shown)}."], tried or shown, tried) if shown else nothing)

    async def shop(self) -> Plan:
        turn, reading, guess = self.turn, self.reading, self.guess
        is_wardrobe_only = reading.has("wardrobe") and not reading.has("shop", "pairing")
        wishes = [wish for wish in guess.need.wishes if wish.traits.piece and wish.role != "companion"][:3]
        if reading.has("pairing", "wear") and not reading.has("asks_try_on") and all(w.is_owned for w in wishes):
            wishes = []  # An outfit around a piece of their own.
        products, owned = [], []
        if not (is_wardrobe_only or (wishes and all(wish.is_owned for wish in wishes))):
            await reads.search(self.deps, *guess.queries)
            products = [i for i in reads.products(turn, guess.queries, guess.preference) if i.kind == "product"]
        try:
            owned = [] if turn.conversation.wearer else await reads.wardrobe(self.deps)
        except reads.ReadFailed:
            if not products:
                raise
        owned = reads.in_order(turn, owned, guess.preference)
        plan = Plan() if wishes else self._outfit(products, owned)
        for wish in wishes:
            wish = replace(wish, is_owned=wish.is_owned or is_wardrobe_only)
            plan += self._piece(wish, owned if wish.is_owned else products, owned, 3 if len(wishes) == 1 else 1)
        return plan

    def choices(self, items: Sequence[Item]) -> list[Item]:
        """The allowed items, less those that would be no answer to "outra" or "mais barata"."""
        conversation, reading = self.turn.conversation, self.reading
        choices = [item for item in items if not self.turn.refusal(item)]
        if reading.has("another"):
            choices = [item for item in choices if item.id not in conversation.cards]
        if reading.has("cheapest", "dearest"):
            choices.sort(key=lambda item: item.price or 0, reverse=not reading.has("cheapest"))
            focus = conversation.cards.get(conversation.focus or "")
            if reading.has("cheapest") and focus and focus.price and focus in items and reading.line.first("cheaper"):
                choices = [item for item in choices if (item.price or 0) < focus.price]
        return choices

    def _piece(self, wish: Wish, pool: list[Item], owned: list[Item], cards: int) -> Plan:
        exact = [item for item in pool if is_meant(wish, item)]
        choices = self.choices(exact)
        choices = [item for item in choices if suits(item, self.guess.need.occasions)] or choices
        is_to_try = wish.role == "wanted" and self._try_ons_left
        if is_to_try and self.reading.has("asks_try_on"):
            choices = best_named(choices, self.turn)
        count = (
            MOST_CARDS if self.reading.line.first("every") else min(cards, self._try_ons_left) if is_to_try else cards
        )
        if not (shown := self._take(choices, count)):
            return self._no_match(wish, exact, pool, [item for item in owned if is_meant(wish, item)])
        plan = Plan(
            [f"{'Separei' if wish.is_owned else 'Achei'} {priced(shown)}."],
            shown,
            self._try(shown) if is_to_try else [],
        )
        if similar := None if wish.is_owned else twin(shown[0], [i for i in owned if not self.turn.refusal(i)]):
            plan += saying(f"Antes de comprar, compare com {named(similar)}, que já está no armário.")
        return plan

    def _no_match(self, wish: Wish, exact: list[Item], pool: list[Item], owned: list[Item]) -> Plan:
        reasons = {item: why.reason for item in exact if (why := self.turn.refusal(item))}
        too_dear = [item for item in exact if reasons.get(item) == "over budget"]
        sought = f"{describe(wish.traits)} {wish.own_name}".strip()
        if too_dear and len(reasons) == len(exact):
            cheapest = min(too_dear, key=lambda item: item.price or 0)
            return saying(
                f"Não achei {sought} dentro do seu limite. Das que vi, a opção mais barata é {priced([cheapest])}."
            )
        if exact and len(reasons) == len(exact):
            plan = saying(f"Não vou sugerir {priced(exact[:1])}, porque {_REASONS[reasons[exact[0]]]}.")
        elif exact:
            plan = saying(f"Não achei outra opção de {sought} que sirva.")
        elif bought := [item for item in owned if item.kind == "bought" and not wish.is_owned]:
            plan = saying(f"Você já comprou {named(bought[0])}, e não achei outra opção igual.")
        else:
            plan = saying(f"Não achei {sought} {'no seu armário' if wish.is_owned else 'no catálogo'}.")
        others = self.choices([item for item in pool if item not in exact and suits(item, self.guess.need.occasions)])
        same_kind = [item for item in others if wish.traits.piece in traits(item).families][:2]
        same_slot = [item for item in others if traits(item).slot == wish.traits.slot and not exact][:1]
        nearest = self._take(same_kind or same_slot, 2)
        return plan + (Plan([f"Como alternativa, separei {priced(nearest)}."], nearest) if nearest else Plan())

    def _outfit(self, products: list[Item], owned: list[Item]) -> Plan:
        """A main piece, completed from the wardrobe where it can be."""
        need, message, completed_by = self.guess.need, self.turn.message, DRESS_CODES["completed_by"]
        climate = [weather(message.day, message.profile.city, need.occasions)]
        wearable = [item for item in self.choices([*products, *owned]) if suits(item, need.occasions)]
        wearable.sort(key=lambda item: not suits(item, climate))
        anchors = [
            i for i in owned for w in need.wishes if w.traits.piece and is_meant(w, i) and not self.turn.refusal(i)
        ][:1]
        slots = completed_by.get(traits(anchors[0]).slot, completed_by) if anchors else completed_by
        details = [wish for wish in need.wishes if not wish.traits.piece]
        mains = [i for i in wearable if traits(i).slot in slots and all(is_meant(wish, i) for wish in details)]
        if not (outfit := self._take(sorted(mains, key=lambda item: item.kind != "product"), 1)):
            return saying("Não achei nada que sirva para isso. Me diz uma peça, ou outro limite?")
        for slot in [] if anchors else completed_by.get(traits(outfit[0]).slot, []):
            fitting = [item for item in wearable if traits(item).slot == slot and suits(item, climate)]
            outfit += self._take(sorted(fitting, key=lambda item: item.kind == "product"), 1)
        outfit += anchors
        lines = [f"Minha escolha é {priced(outfit[:1])}.", *[f"Vai bem com {priced(outfit[1:])}."] * (len(outfit) > 1)]
        return Plan(lines, outfit, self._try(outfit[:1]), outfit)

    def _take(self, items: Sequence[Item], most: int) -> list[Item]:
        """The first ones that a total budget still has room for."""
        budget, start = self.turn.limits.budget, len(self._chosen)
        for item in items:
            total = sum((each.price or 0 for each in (*self._chosen, item)), Decimal(0))
            fits = not (budget.is_total and budget.ceiling) or total <= budget.ceiling
            if fits and item not in self._chosen and len(self._chosen) < min(start + most, MOST_CARDS):
                self._chosen.append(item)
        return self._chosen[start:]

    def _try(self, items: list[Item]) -> list[Item]:
        tried = [item for item in items if item.kind != "look"][: self._try_ons_left]
        self._try_ons_left -= len(tried)
        return tried
