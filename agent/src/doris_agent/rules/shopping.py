"""Basic mode's choices among pieces. Each answer is its text, and leaves its cards in `shown` and `tried`."""

import asyncio
from collections.abc import Sequence

from doris_agent.agent.lookups import LookupFailed, Lookups
from doris_agent.catalog.dress_codes import DRESS_CODES, suits, weather
from doris_agent.catalog.item import Item, total_price
from doris_agent.catalog.money import brl
from doris_agent.catalog.traits import traits, twin
from doris_agent.catalog.wording import describe, named, priced
from doris_agent.policy.decision import Decision
from doris_agent.policy.rack import Rack
from doris_agent.policy.selection import MOST_CARDS
from doris_agent.rules.grammar import load
from doris_agent.rules.guess import guess_for
from doris_agent.rules.pointing import best_named
from doris_agent.rules.reading import Reading, Wish

LINES = load("lines.yaml")


class Shopping:
    def __init__(self, decision: Decision, lookups: Lookups, reading: Reading, said: str) -> None:
        self.decision = decision
        self.situation = decision.after
        self.lookups = lookups
        self.reading = reading
        self.said = said  # By a model that failed part-way.
        self.guess = guess_for(decision.after, reading)
        self.shown: list[Item] = []
        self.tried: list[Item] = []

    @property
    def rack(self) -> Rack:
        return Rack(self.situation, self.lookups.found)

    async def owned(self) -> list[Item]:
        await self.lookups.wardrobe()
        return self.rack.owned(self.guess.preference)

    def these(self, items: Sequence[Item]) -> str:
        """For "a segunda", "sim" and "quanto custa?"."""
        pieces = [self.rack.items.get(item.id, item) for item in items]
        if not (shown := self.show([item for item in pieces if not self.rack.refusal(item)])):
            return self._why_not(pieces[0])
        lead = (
            "Vamos provar"
            if shown == self._try(shown)
            else "Aqui está"
            if len(shown) == 1
            else "Aqui estão"
        )
        return " ".join(
            [
                f"{lead} {priced(shown)}.",
                *(self._why_not(item) for item in pieces if item not in shown),
            ]
        )

    async def shop(self) -> str:
        situation, reading, guess = self.situation, self.reading, self.guess
        wishes = [
            wish for wish in guess.need.wishes if wish.traits.piece and wish.role != "companion"
        ][:3]
        if (
            reading.has("pairing", "wear")
            and not reading.has("asks_try_on")
            and all(w.is_owned for w in wishes)
        ):
            wishes = []  # An outfit around a piece of their own.
        is_wardrobe_only = reading.has("own_clothes") and not reading.has("shop", "pairing")
        queries = (
            ()
            if is_wardrobe_only or (wishes and all(wish.is_owned for wish in wishes))
            else guess.searches
        )
        await self.lookups.search(*queries)
        await asyncio.gather(*(self.lookups.widen(each, situation.limits) for each in queries))
        products = [
            item for item in self.rack.products(queries, guess.preference) if item.kind == "product"
        ]
        try:
            owned = [] if situation.conversation.wearer else await self.owned()
        except LookupFailed:
            if not products:
                raise
            owned = []
        cards = 3 if len(wishes) == 1 else 1
        answers = [
            self._piece(w, owned if w.is_owned or not queries else products, owned, cards)
            for w in wishes
        ]
        return " ".join(answers) or self._outfit(products, owned)

    def choices(self, items: Sequence[Item]) -> list[Item]:
        """The allowed items, less those that would be no answer to "outra" or "mais barata"."""
        conversation, reading = self.situation.conversation, self.reading
        seen = conversation.cards if reading.has("wants_another") else {}
        choices = [item for item in items if not (self.rack.refusal(item) or item.id in seen)]
        focus = conversation.cards.get(conversation.focus or "")
        compares = reading.line.first("cheaper") and not (
            reading.line.first("superlative") or reading.has("dearest")
        )
        if compares and focus and focus.price and focus in items:
            choices = [item for item in choices if (item.price or 0) < focus.price]
        if reading.has("cheapest", "dearest"):
            choices.sort(key=lambda item: item.price or 0, reverse=not reading.has("cheapest"))
        # A model that failed part-way may already have spoken of one.
        return sorted(choices, key=lambda item: not (item.price and brl(item.price) in self.said))

    def show(self, items: Sequence[Item], most: int = MOST_CARDS) -> list[Item]:
        """Takes the first ones that a total budget still has room for."""
        budget, start = self.situation.limits.budget, len(self.shown)
        for item in items:
            total = total_price([*self.shown, item])
            fits = not (budget.is_total and budget.ceiling) or total <= budget.ceiling
            if fits and item not in self.shown and len(self.shown) < min(start + most, MOST_CARDS):
                self.shown.append(item)
        return self.shown[start:]

    def _piece(self, wish: Wish, pool: list[Item], owned: list[Item], cards: int) -> str:
        exact, is_asked = wish.among(pool), self.reading.has("asks_try_on")
        choices = self.choices(exact or (wish.among(owned) if is_asked else []))
        choices = [item for item in choices if suits(item, self.guess.need.occasions)] or choices
        choices = [
            item for item in choices if not self.guess.preference.limits.refusal(item)
        ] or choices
        tries = self._try_ons_left if wish.role == "wanted" else 0
        count = MOST_CARDS if self.reading.line.first("every") else min(cards, tries or cards)
        if not (
            shown := self.show(best_named(choices, self.situation) if is_asked else choices, count)
        ):
            return self._miss(wish, exact, owned, is_own=pool is owned) + self._alternative(
                wish, exact, pool, cards
            )
        self._try(shown[:tries])
        if shown[0] in owned:
            return f"Separei {priced(shown)}."
        similar = twin(shown[0], [item for item in owned if not self.rack.refusal(item)])
        advice = (
            f" Antes de comprar, compare com {named(similar)}, que já está no armário."
            if similar
            else ""
        )
        return f"Achei {priced(shown)}.{advice}"

    def _miss(self, wish: Wish, exact: list[Item], owned: list[Item], *, is_own: bool) -> str:
        sought = f"{describe(wish.traits)} {wish.own_name}".strip()
        reasons = [why.reason if (why := self.rack.refusal(item)) else "" for item in exact]
        if not exact and (bought := [item for item in wish.among(owned) if item.kind == "bought"]):
            return f"Você já comprou {named(bought[0])}, e não achei outra opção."
        if not exact:
            return f"Não achei {sought} {'no seu armário' if is_own else 'no catálogo'}."
        if not all(reasons):
            return f"Não achei outra opção de {sought} que sirva."
        too_dear = [
            item for item, reason in zip(exact, reasons, strict=True) if reason == "over budget"
        ]
        if cheapest := sorted(too_dear, key=lambda item: item.price or 0)[:1]:
            return f"Não achei {sought} dentro do seu limite. Das que vi, a opção mais barata é {priced(cheapest)}."
        return self._why_not(exact[0])

    def _alternative(self, wish: Wish, exact: list[Item], pool: list[Item], cards: int) -> str:
        """None when only the price was in the way."""
        is_too_dear = any(
            (why := self.rack.refusal(item)) and why.reason == "over budget" for item in exact
        )
        others = self.choices(
            [i for i in pool if i not in exact and suits(i, self.guess.need.occasions)]
        )
        same_kind = [item for item in others if wish.traits.piece in traits(item).families][:2]
        same_slot = [
            item for item in others if traits(item).slot == wish.traits.slot and not exact
        ][:1]
        nearest = [] if is_too_dear else self.show(same_kind or same_slot, cards)
        return f" Como alternativa, separei {priced(nearest)}." if nearest else ""

    def _outfit(self, products: list[Item], owned: list[Item]) -> str:
        """A main piece, completed from the wardrobe where it can be."""
        need, message, completed_by = (
            self.guess.need,
            self.situation.message,
            DRESS_CODES["completed_by"],
        )
        climate = [weather(message.day, message.profile.city, need.occasions)]
        wearable = [
            item for item in self.choices([*products, *owned]) if suits(item, need.occasions)
        ]
        anchors = [
            item
            for wish in need.wishes
            if wish.traits.piece
            for item in wish.among(self.choices(owned))
        ][:1]
        slots = completed_by.get(traits(anchors[0]).slot, completed_by) if anchors else completed_by
        mains = [item for item in wearable if traits(item).slot in slots]
        for wish in need.wishes:
            mains = mains if wish.traits.piece else wish.among(mains)
        if not (
            main := self.show(
                sorted(mains, key=lambda i: (i.kind != "product", not suits(i, climate))), 1
            )
        ):
            return "Não achei nada que sirva para isso. Me diz uma peça, ou outro limite?"
        self._try(main)
        rest = self.show(anchors)
        for slot in [] if anchors else completed_by.get(traits(main[0]).slot, []):
            fitting = [
                item for item in wearable if traits(item).slot == slot and suits(item, climate)
            ]
            rest += self.show(sorted(fitting, key=lambda item: item.kind == "product"), 1)
        return f"Minha escolha é {priced(main)}." + (
            f" Vai bem com {priced(rest)}." if rest else ""
        )

    def _why_not(self, item: Item) -> str:
        why = self.rack.refusal(item)
        return f"Deixei de fora {priced([item])}, porque {LINES['because'][why.reason if why else 'over budget']}."

    @property
    def _try_ons_left(self) -> int:
        return (
            self.decision.try_ons_allowed - len(self.tried)
            if self.decision.brief.wants_try_on
            else 0
        )

    def _try(self, items: list[Item]) -> list[Item]:
        tried = [item for item in items if item.kind != "look"][: self._try_ons_left]
        self.tried += tried
        return tried
