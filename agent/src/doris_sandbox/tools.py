"""The proxy's seven tools, over one person's data."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, NamedTuple
from uuid import uuid4

from doris_sandbox.drawing import illustration
from doris_sandbox.shop import Garment, Look, Product, Shop

Json = dict[str, Any]
_LARGEST_PAGE = 12


class ToolError(Exception):
    def __init__(self, status: int, code: str, *, retryable: bool = False) -> None:
        self.status = status
        self.body = {
            "ok": False,
            "error": {"code": code, "message": code.replace("_", " "), "retryable": retryable},
        }


@dataclass(frozen=True)
class Card:
    type: str
    subject: str  # The product or wardrobe piece behind it, or a saved look.
    title: str
    picture: str
    price: float | None = None
    store: str = ""
    made: str = ""  # The try-on's id, if it was made here.
    url: str = ""  # A product's page in its shop.


class _Wearable(NamedTuple):
    """What a garment id stands for."""

    subject: str  # The id of the product or wardrobe piece.
    name: str


class Tools:
    """Each public method is a tool, and takes the fields of its request."""

    def __init__(self, shop: Shop, user_id: str) -> None:
        person = shop.person(user_id).user_id
        saved_looks = shop.looks.get(person, [])
        self._shop = shop
        self._products = {product.id: product for product in shop.catalog}
        self._owned = shop.wardrobe.get(person, [])
        self._looks = sorted(saved_looks, key=lambda look: look.created_at, reverse=True)
        self._garments = {
            piece.garment_id: _Wearable(piece.garment_id, " ".join(piece.tags))
            for piece in self._owned
        }
        self._try_ons: dict[str, Look] = {}

    def search_by_text(self, query: str, limit: int = 6) -> Json:
        if not (query.strip() and 1 <= limit <= _LARGEST_PAGE):
            raise ToolError(400, "invalid_request")
        found = self._shop.search(query, limit)
        return {"products": [_result(product, order) for order, product in enumerate(found)]}

    def garment_creation(self, search_item_id: str) -> Json:
        product = self._products[search_item_id]
        garment_id = f"g_{search_item_id}"
        self._garments[garment_id] = _Wearable(product.id, product.name)
        return {
            "garment_id": garment_id,
            "ghost_image_url": illustration(product.name, product.description),
            "status": "READY",
            "metadata": {},
            "type": product.type,
            "category": product.category,
        }

    def tryon(self, garment_ids: list[str], avatar_pose: str) -> Json:
        if len(garment_ids) != 1 or avatar_pose != "NORMAL":
            raise ToolError(400, "unsupported_combination")
        worn = self._garments[garment_ids[0]]
        serial = uuid4().hex[:8]
        tryon_id = f"t_{serial}"
        look = Look(
            look_id=f"look_{serial}",
            garment_ids=garment_ids,
            description=f"Try-on: {worn.name}",
            created_at=datetime.now(UTC).isoformat(),
        )
        self._looks.insert(0, look)
        self._try_ons[tryon_id] = look
        return {
            "tryon_id": tryon_id,
            "image_url": self._picture(look),
            **look.model_dump(exclude={"description"}),
            "status": "READY",
            "avatar_id": "avatar",
            "avatar_pose": avatar_pose,
            "is_saved": True,
        }

    def looks(self, limit: int = 20) -> Json:
        return {
            "looks": [
                look.model_dump() | {"tryon_image_url": self._picture(look)}
                for look in self._looks[:limit]
            ]
        }

    def wardrobe(self, garment_types: list[str] | None = None) -> Json:
        asked = [piece for piece in self._owned if not garment_types or piece.type in garment_types]
        return {"garments": [_owned_piece(piece) for piece in asked]}

    def avatar(self) -> Json:
        poses = [{"pose": "NORMAL", "status": "READY", "image_url": illustration(worn=True)}]
        return {"avatars": [{"avatar_id": "avatar", "lifecycle_status": "ACTIVE", "poses": poses}]}

    def show_artifact(self, type: str, value: str) -> Card:
        if type == "PRODUCT":
            return _product_card(self._products[value])
        if type == "GARMENT":
            subject, name = self._garments[value]
            return Card(type, subject, name.capitalize(), illustration(name))
        if type != "TRYON_CARD":
            raise ToolError(400, "invalid_request")
        if look := self._try_ons.get(value):
            subject, name = self._garments[look.garment_ids[0]]
            return Card(type, subject, name.capitalize(), self._picture(look), made=value)
        look = {look.look_id: look for look in self._looks}[value]
        return Card(type, look.look_id, look.description, self._picture(look))

    def _picture(self, look: Look) -> str:
        worn = self._garments.get(look.garment_ids[0], _Wearable("", look.description))
        product = self._products.get(worn.subject)
        return illustration(worn.name, product.description if product else "", worn=True)


def _result(product: Product, order: int) -> Json:
    return {
        "search_item_id": product.id,
        "order": order,
        "image_url": product.image_url or illustration(product.name, product.description),
        "currency_code": "BRL",
        "currency_symbol": "R$",
        **product.model_dump(include={"name", "store", "price", "url", "description"}),
    }


def _owned_piece(piece: Garment) -> Json:
    return {
        **piece.model_dump(exclude={"tags"}),
        # Doris does not look at these, and drawing a large wardrobe would take a minute.
        "ghost_image_url": f"https://vitrine.example/garments/{piece.garment_id}.png",
        "metadata": {"tags": piece.tags},
    }


def _product_card(product: Product) -> Card:
    return Card(
        type="PRODUCT",
        subject=product.id,
        title=product.name,
        picture=illustration(product.name, product.description),
        price=product.price,
        store=product.store,
        url=product.url,
    )
