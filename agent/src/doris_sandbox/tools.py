"""The proxy's seven tools, over one person's data."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any
from uuid import uuid4

from doris_sandbox.drawing import illustration
from doris_sandbox.shop import Look, Shop

Json = dict[str, Any]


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


class Tools:
    """Each public method is a tool, and takes the fields of its request."""

    def __init__(self, shop: Shop, user_id: str) -> None:
        person = shop.person(user_id).user_id
        self._shop, self._products = shop, {product.id: product for product in shop.catalog}
        self._owned = shop.wardrobe.get(person, [])
        self._looks = sorted(
            shop.looks.get(person, []), key=lambda look: look.created_at, reverse=True
        )
        self._garments = {
            piece.garment_id: (piece.garment_id, " ".join(piece.tags)) for piece in self._owned
        }
        self._try_ons: dict[str, Look] = {}

    def search_by_text(self, query: str, limit: int = 6) -> Json:
        if not (query.strip() and 1 <= limit <= 12):
            raise ToolError(400, "invalid_request")
        fixed = {"currency_code": "BRL", "currency_symbol": "R$"}
        return {
            "products": [
                {
                    "search_item_id": p.id,
                    "order": order,
                    "image_url": illustration(p.name, p.description),
                    **fixed,
                }
                | p.model_dump(include={"name", "store", "price", "url", "description"})
                for order, p in enumerate(self._shop.search(query, limit))
            ]
        }

    def garment_creation(self, search_item_id: str) -> Json:
        product, garment_id = self._products[search_item_id], f"g_{search_item_id}"
        self._garments[garment_id] = (product.id, product.name)
        picture = illustration(product.name, product.description)
        fields = product.model_dump(include={"type", "category"})
        return {
            "garment_id": garment_id,
            "ghost_image_url": picture,
            "status": "READY",
            "metadata": {},
            **fields,
        }

    def tryon(self, garment_ids: list[str], avatar_pose: str) -> Json:
        if len(garment_ids) != 1 or avatar_pose != "NORMAL":
            raise ToolError(400, "unsupported_combination")
        serial, name, now = (
            uuid4().hex[:8],
            self._garments[garment_ids[0]][1],
            datetime.now(UTC).isoformat(),
        )
        look = Look(
            look_id=f"look_{serial}",
            garment_ids=garment_ids,
            description=f"Try-on: {name}",
            created_at=now,
        )
        self._looks.insert(0, look)
        self._try_ons[f"t_{serial}"] = look
        fixed = {
            "status": "READY",
            "avatar_id": "avatar",
            "avatar_pose": avatar_pose,
            "is_saved": True,
        }
        fields = look.model_dump(exclude={"description"})
        return {"tryon_id": f"t_{serial}", "image_url": self._picture(look), **fields, **fixed}

    def looks(self, limit: int = 20) -> Json:
        return {
            "looks": [
                look.model_dump() | {"tryon_image_url": self._picture(look)}
                for look in self._looks[:limit]
            ]
        }

    def wardrobe(self, garment_types: list[str] | None = None) -> Json:
        return {
            "garments": [
                piece.model_dump(exclude={"tags"})
                | {
                    "ghost_image_url": illustration(" ".join(piece.tags)),
                    "metadata": {"tags": piece.tags},
                }
                for piece in self._owned
                if not garment_types or piece.type in garment_types
            ]
        }

    def avatar(self) -> Json:
        poses = [{"pose": "NORMAL", "status": "READY", "image_url": illustration(worn=True)}]
        return {"avatars": [{"avatar_id": "avatar", "lifecycle_status": "ACTIVE", "poses": poses}]}

    def show_artifact(self, type: str, value: str) -> Card:
        if type == "PRODUCT":
            p = self._products[value]
            return Card(
                type, p.id, p.name, illustration(p.name, p.description), p.price, p.store, url=p.url
            )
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
        subject, name = self._garments.get(look.garment_ids[0], ("", look.description))
        return illustration(
            name,
            self._products[subject].description if subject in self._products else "",
            worn=True,
        )
