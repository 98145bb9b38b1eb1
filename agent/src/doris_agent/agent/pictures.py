"""Pictures on their way to a model. We never download one: an address is handed on as it is."""

import asyncio
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO

from PIL import Image, ImageOps
from pydantic_ai import BinaryContent, ImageUrl

from doris_agent.catalog.item import Item
from doris_agent.models.sight import PictureKind, Sight
from doris_agent.policy.situation import Picture

MOST_LISTINGS = 6  # In one run.
_FORMATS = ("JPEG", "PNG", "WEBP", "GIF")  # A phone's MPO opens as a JPEG.
_LONGEST_SIDE = 1536
_MOST_JPEG_PIXELS = 250_000_000  # An ordinary JPEG is decoded at a fraction of its size.
_MOST_PIXELS = 52_000_000  # Any other picture is decoded whole, at 4 bytes a pixel.
_ONE_AT_A_TIME = ThreadPoolExecutor(1, "pictures")

Image.MAX_IMAGE_PIXELS = None  # Pillow's own limit is below what phones make.


class Gallery:
    """Gives one run its pictures, by name, if its host takes them. It knows which it gave."""

    def __init__(self, sight: Sight) -> None:
        self._sight = sight
        self._looks_given: set[str] = set()
        self.listings_seen: set[str] = set()

    def of_photos(self, photos: dict[str, Picture]) -> dict[str, Picture]:
        """What came with the message. It is the last to be given up."""
        return self._allowed(photos, PictureKind.LINKED_PHOTO)

    def of_the_person(self, pictures: dict[str, Picture]) -> dict[str, Picture]:
        """Their looks or their avatar."""
        return self._allowed(pictures, PictureKind.LINKED_LOOK)

    async def of_looks(self, looks: Sequence[Item]) -> dict[str, Picture]:
        new = [look for look in looks if look.id not in self._looks_given]
        self._looks_given.update(look.id for look in new)
        opened = {look.id: await picture(look.picture) for look in new}
        return self.of_the_person({name: each for name, each in opened.items() if each})

    def of_listings(self, products: Sequence[Item]) -> dict[str, Picture]:
        """By link and at low detail, which is enough to tell a colour."""
        if not self._sight.allows(PictureKind.LISTING):
            return {}
        pictures: dict[str, Picture] = {}
        for product in products:
            is_wanted = product.id not in self.listings_seen and _is_a_link(product.picture)
            if is_wanted and len(self.listings_seen) < MOST_LISTINGS:
                pictures[product.id] = ImageUrl(
                    product.picture, media_type="image/jpeg", vendor_metadata={"detail": "low"}
                )
                self.listings_seen.add(product.id)
                self._sight.record(PictureKind.LISTING)
        return pictures

    def _allowed(self, pictures: dict[str, Picture], if_linked: PictureKind) -> dict[str, Picture]:
        allowed = {}
        for name, each in pictures.items():
            kind = if_linked if isinstance(each, ImageUrl) else PictureKind.EMBEDDED
            if self._sight.allows(kind):
                self._sight.record(kind)
                allowed[name] = each
        return allowed


async def picture(url: str) -> Picture | None:
    """Returns None for what no model could open."""
    if _is_a_link(url):
        return ImageUrl(url, media_type="image/jpeg")
    if not url.startswith("data:"):
        return None
    return await asyncio.get_running_loop().run_in_executor(_ONE_AT_A_TIME, _reencoded, url)


def _is_a_link(url: str) -> bool:
    return url.startswith(("http://", "https://")) and url.isprintable() and len(url) < 4096


def _reencoded(data_url: str) -> BinaryContent | None:
    """Makes the picture upright and bounded, on white and without metadata."""
    try:
        data = BytesIO(BinaryContent.from_data_uri(data_url).data)
        with Image.open(data, formats=_FORMATS) as image:
            if image.width * image.height > _most_pixels(image):
                return None
            image.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE), reducing_gap=1)
            upright = ImageOps.exif_transpose(image).convert("RGBA")
        canvas = Image.new("RGB", upright.size, "white")
        canvas.paste(upright, mask=upright)
        encoded = BytesIO()
        canvas.save(encoded, "JPEG", quality=85)
        return BinaryContent(encoded.getvalue(), media_type="image/jpeg")
    except Exception:  # noqa: BLE001 - Pillow raises all kinds for a damaged file.
        return None


def _most_pixels(image: Image.Image) -> int:
    is_ordinary_jpeg = image.format in ("JPEG", "MPO") and not image.info.get("progressive")
    return _MOST_JPEG_PIXELS if is_ordinary_jpeg else _MOST_PIXELS
