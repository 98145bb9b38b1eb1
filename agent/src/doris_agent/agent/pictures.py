"""Pictures on their way to a model. We never download one: an address is handed on as it is."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO

from PIL import Image, ImageOps
from pydantic_ai import BinaryContent, ImageUrl

Picture = BinaryContent | ImageUrl
_FORMATS = ("JPEG", "PNG", "WEBP", "GIF")  # A phone's MPO opens as a JPEG.
_LONGEST_SIDE = 1536
# An ordinary JPEG is decoded at a fraction of its size; any other picture is decoded whole, at 4 bytes a pixel.
_MOST_JPEG_PIXELS, _MOST_PIXELS = 250_000_000, 52_000_000
_ONE_AT_A_TIME = ThreadPoolExecutor(1, "pictures")

Image.MAX_IMAGE_PIXELS = None  # Pillow's own limit is below what phones make.


async def picture(url: str) -> Picture | None:
    """None for what no model could open."""
    if url.startswith(("http://", "https://")):
        return (
            ImageUrl(url, media_type="image/jpeg")
            if url.isprintable() and len(url) < 4096
            else None
        )
    return (
        await asyncio.get_running_loop().run_in_executor(_ONE_AT_A_TIME, _reencoded, url)
        if url
        else None
    )


def _reencoded(data_url: str) -> BinaryContent | None:
    """Upright, bounded, on white and without metadata."""
    try:
        with Image.open(
            BytesIO(BinaryContent.from_data_uri(data_url).data), formats=_FORMATS
        ) as image:
            is_ordinary_jpeg = image.format in ("JPEG", "MPO") and not image.info.get("progressive")
            if image.width * image.height > (
                _MOST_JPEG_PIXELS if is_ordinary_jpeg else _MOST_PIXELS
            ):
                return None
            image.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE), reducing_gap=1)
            upright = ImageOps.exif_transpose(image).convert("RGBA")
        canvas = Image.new("RGB", upright.size, "white")
        canvas.paste(upright, mask=upright)
        canvas.save(encoded := BytesIO(), "JPEG", quality=85)
        return BinaryContent(encoded.getvalue(), media_type="image/jpeg")
    except Exception:  # noqa: BLE001 - Pillow raises all kinds for a damaged file.
        return None
