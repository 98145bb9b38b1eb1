"""Photos as phones make them."""

from io import BytesIO

import pytest
from PIL import ExifTags, Image
from pydantic_ai import BinaryContent

from doris_agent.agent.pictures import picture


async def as_sent(image, form, **options):
    image.save(saved := BytesIO(), form, **options)
    content = await picture(BinaryContent(saved.getvalue(), media_type="image/jpeg").data_uri)
    return content and Image.open(BytesIO(content.data))


@pytest.mark.parametrize("form", ["JPEG", "MPO"])
async def test_a_phones_photo_goes_out_as_an_upright_jpeg_without_its_place(form):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    exif.get_ifd(ExifTags.IFD.GPSInfo)[ExifTags.GPS.GPSLatitudeRef] = "S"
    second_frame = {"save_all": True, "append_images": [Image.new("RGB", (8, 8))]}
    frames = second_frame if form == "MPO" else {}

    sent = await as_sent(Image.new("RGB", (40, 20)), form, exif=exif, comment="em casa", **frames)

    assert (sent.format, sent.size) == ("JPEG", (20, 40))
    assert dict(sent.getexif()) == {}
    assert "comment" not in sent.info


@pytest.mark.parametrize(
    "size", [(8000, 6000), (16320, 12240)], ids=["48 megapixels", "200 megapixels"]
)
async def test_a_large_photo_is_made_small(size):
    assert (await as_sent(Image.new("L", size), "JPEG")).size == (1536, 1152)


@pytest.mark.parametrize(("mode", "form"), [("RGBA", "PNG"), ("LA", "PNG"), ("RGBA", "WEBP")])
async def test_what_is_transparent_becomes_white(mode, form):
    assert (await as_sent(Image.new(mode, (8, 8)), form)).getpixel((4, 4)) == (255, 255, 255)


async def test_a_picture_that_must_be_decoded_whole_has_a_lower_limit():
    assert await as_sent(Image.new("1", (8000, 7000)), "PNG") is None
