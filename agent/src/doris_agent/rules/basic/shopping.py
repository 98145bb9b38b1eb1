"""Basic mode's answers that show pieces. Each returns its text, and adds its cards to the picks."""

from collections.abc import Sequence
from dataclasses import dataclass

from doris_agent.agent.lookups import LookupFailed
from doris_agent.catalog.dress_codes import suits
from doris_agent.catalog.item import Item
from doris_agent.catalog.searching import Search
from doris_agent.catalog.traits import traits, twin
from doris_agent.catalog.wording import describe, is_feminine, named, priced
from doris_agent.policy.selection import MOST_CARDS
from doris_agent.rules.basic.lines import why_not
from doris_agent.rules.basic.outfits import outfit
from doris_agent.rules.basic.picks import Picks
from doris_agent.rules.need import order_asked
from doris_agent.rules.pointing import best_named
from doris_agent.rules.wishes import Wish

_USUAL_CARDS = 3
_MOST_PIECES = 3


def show_these(picks: Picks, items: Sequence[Item]) -> str:
    """Answers "a segunda", "sim" and "quanto custa?"."""
    rack = picks.rack
    pieces = [rack.showable.get(item.id, item) for item in items]
    shown = picks.show([item for item in pieces if not rack.refusal(item)])
    refused = [why_not(item, picks.reason_against(item)) for item in pieces if item not in shown]
    if not shown:
        return refused[0]
    tried = picks.try_on(shown)
    here = "Aqui está" if len(shown) == 1 else "Aqui estão"
    opening = "Vamos provar" if tried == shown else here
    return " ".join([f"{opening} {priced(shown)}.", *refused])


async def shop(picks: Picks) -> str:
    """Finds each piece that is named; or else a store's range, or an outfit."""
    wishes = _pieces_sought(picks)
    searches = () if _stays_in_the_wardrobe(picks, wishes) else picks.guess.searches
    products = await _products(picks, searches)
    owned = await _owned(picks, is_needed=not products)
    if not wishes:
        return _range(picks, products) if picks.parsed.store else outfit(picks, products, owned)

    cards = _USUAL_CARDS if len(wishes) == 1 else 1
    answers = []
    for wish in wishes:
        is_from_the_wardrobe = wish.is_owned or not searches
        pool = owned if is_from_the_wardrobe else products
        answers.append(_Hunt(picks, wish, pool, owned, cards, is_from_the_wardrobe).answer())
    return " ".join(answers)


def _pieces_sought(picks: Picks) -> list[Wish]:
    wishes = [wish for wish in picks.guess.need.wishes if wish.traits.piece]
    sought = [wish for wish in wishes if wish.role != "companion"][:_MOST_PIECES]
    wants_an_outfit = picks.parsed.has("pairing", "wear") and not picks.parsed.has("asks_try_on")
    is_around_their_own = wants_an_outfit and all(wish.is_owned for wish in sought)
    return [] if is_around_their_own else sought


def _stays_in_the_wardrobe(picks: Picks, wishes: Sequence[Wish]) -> bool:
    if picks.parsed.has("own_clothes") and not picks.parsed.has("shop", "pairing"):
        return True
    return bool(wishes) and all(wish.is_owned for wish in wishes)


async def _products(picks: Picks, searches: Sequence[Search]) -> list[Item]:
    lookups = picks.lookups
    # Only a request that was understood may show another cut, and not a piece merely spoken of.
    if all(wish.is_plain for wish in _pieces_sought(picks)):
        await lookups.search(*searches)
    else:
        await lookups.search_on_a_guess(*searches)
    await lookups.widen(searches, picks.situation.limits)
    found = picks.rack.products(searches, picks.guess.preference)
    return [item for item in found if item.kind == "product"]


async def _owned(picks: Picks, *, is_needed: bool) -> list[Item]:
    if picks.situation.plan.wearer:
        return []
    try:
        return await picks.owned()
    except LookupFailed:
        if is_needed:
            raise
        return []


def _range(picks: Picks, products: Sequence[Item]) -> str:
    store = picks.parsed.store
    most = MOST_CARDS if picks.parsed.has("all") else _USUAL_CARDS
    shown = picks.show(picks.choices(products), most)
    if not shown:
        return f"Minha busca não trouxe nada da {store} que sirva. Me diz uma peça que eu procuro?"
    return f"Da {store}, encontrei {priced(shown)}. A loja pode ter mais."


@dataclass(frozen=True)
class _Hunt:
    """The search for one wish among what was found."""

    picks: Picks
    wish: Wish
    pool: list[Item]
    owned: list[Item]
    cards: int
    is_from_the_wardrobe: bool

    def answer(self) -> str:
        picks = self.picks
        exact = self.wish.among(self.pool)
        try_ons = picks.try_ons_left if self.wish.role == "wanted" else 0
        most = min(self.cards, try_ons) if try_ons else self.cards
        if picks.parsed.line.first("every"):
            most = MOST_CARDS
        shown = picks.show(self._best_first(exact), most)
        if not shown:
            return " ".join(filter(None, [self._miss(exact), self._alternative(exact)]))
        picks.try_on(shown[:try_ons])
        if shown[0] in self.owned:
            return f"Separei {priced(shown)}."
        return " ".join(filter(None, [self._found(shown), self._twin_of(shown[0])]))

    def _best_first(self, exact: list[Item]) -> list[Item]:
        picks = self.picks
        is_to_try = picks.parsed.has("asks_try_on")
        if is_to_try and not exact:
            exact = self.wish.among(self.owned)
        choices = picks.choices(exact)
        choices = [item for item in choices if suits(item, picks.guess.need.occasions)] or choices
        likely_limits = picks.guess.preference.limits
        choices = [item for item in choices if not likely_limits.refusal(item)] or choices
        return best_named(choices, picks.situation) if is_to_try else choices

    def _found(self, shown: list[Item]) -> str:
        order = order_asked(self.picks.parsed)
        if order == "best":
            return f"Achei {priced(shown)}."
        extreme = "barata" if order == "cheapest" else "cara"
        text = f"Das que encontrei, a opção mais {extreme} é {priced(shown[:1])}."
        return f"{text} Também separei {priced(shown[1:])}." if shown[1:] else text

    def _twin_of(self, product: Item) -> str:
        wearable = [item for item in self.owned if not self.picks.rack.refusal(item)]
        if similar := twin(product, wearable):
            return f"Antes de comprar, compare com {named(similar)}, que já está no armário."
        return ""

    def _miss(self, exact: list[Item]) -> str:
        sought = f"{describe(self.wish.traits)} {self.wish.own_name}".strip()
        if not exact:
            bought = [item for item in self.wish.among(self.owned) if item.kind == "bought"]
            if bought:
                return f"Você já comprou {named(bought[0])}, e não achei outra opção."
            return f"Não achei {sought} {self._where()}."
        if not all(map(self.picks.reason_against, exact)):
            return f"Não achei outra opção de {sought} que sirva."
        if too_dear := self._too_dear(exact):
            cheapest = min(too_dear, key=lambda item: item.price or 0)
            return (
                f"Não achei {sought} dentro do seu limite. "
                f"Das que encontrei, a opção mais barata é {priced([cheapest])}."
            )
        in_their_cut = list(filter(self.picks.situation.limits.fits_cut, exact))
        if not in_their_cut:
            return self._only_in_another_cut(sought, exact[0])
        return why_not(in_their_cut[0], self.picks.reason_against(in_their_cut[0]))

    def _only_in_another_cut(self, sought: str, found: Item) -> str:
        """It may be a gift that the rules could not read, so she says how to ask for that cut."""
        if "infantil" in (found.cut, self.picks.situation.limits.cut):
            return f"Não achei {sought} na modelagem certa {self._where()}."
        ending = "a" if is_feminine(self.wish.traits.piece) else "o"
        cut = found.cut.removesuffix("o") + ending
        return f"Só achei {sought} {cut}. Se servir, me diz “quero ver {sought} {cut}”."

    def _where(self) -> str:
        """The shop is said to lack a piece only if its search was seen to the end."""
        if self.is_from_the_wardrobe:
            return "no seu armário"
        searches = self.picks.lookups.found.searches
        if any(search.store or results.may_be_more for search, results in searches.items()):
            return "entre as peças que vi, mas a loja pode ter"
        return "no catálogo"

    def _too_dear(self, items: list[Item]) -> list[Item]:
        """Those with nothing but their price against them."""
        over = [item for item in items if self.picks.reason_against(item) == "over budget"]
        return [item for item in over if not self.picks.dislikes_mentioned(item)]

    def _alternative(self, exact: list[Item]) -> str:
        """Offers the nearest piece, unless only the price was in the way."""
        if self._too_dear(exact):
            return ""
        picks = self.picks
        garment = self.wish.traits
        others = [item for item in self.pool if item not in exact]
        choices = picks.choices([i for i in others if suits(i, picks.guess.need.occasions)])
        nearest = [item for item in choices if garment.piece in traits(item).families][:2]
        if not (nearest or exact):
            nearest = [item for item in choices if traits(item).slot == garment.slot][:1]
        shown = picks.show(nearest, self.cards)
        return f"Como alternativa, separei {priced(shown)}." if shown else ""
