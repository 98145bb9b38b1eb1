"""Pictures on their way to a model. We never download one: an address is handed on as it is."""

import asyncio
from io import BytesIO

from PIL import Image
from pydantic_ai import BinaryContent, ImageUrl

Picture = BinaryContent | ImageUrl
_FORMATS = ("JPEG", "PNG", "WEBP", "GIF")
_MOST_PIXELS = 25_000_000


async def picture(url: str) -> Picture | None:
    """None for what no model could open."""
    if url.startswith(("http://", "https://")):
        return ImageUrl(url, media_type="image/jpeg") if url.isprintable() and len(url) < 4096 else None
    return await asyncio.to_thread(_decoded, url) if url else None


def _decoded(data_url: str) -> BinaryContent | None:
    try:
        data = BinaryContent.from_data_uri(data_url).data
        with Image.open(BytesIO(data), formats=_FORMATS) as image:
            if image.width * image.height > _MOST_PIXELS:
                return None
            image.load()
            return BinaryContent(data, media_type=image.get_format_mimetype() or "image/jpeg")
    except (ValueError, OSError, SyntaxError, Image.DecompressionBombError):
        return None
