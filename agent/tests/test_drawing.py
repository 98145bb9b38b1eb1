"""The illustrations that stand in for photographs."""

from base64 import b64decode
from io import BytesIO

import pytest
from PIL import Image

from doris_sandbox.drawing import illustration

FOREARM = (420, 372)
KNEE = (354, 600)
ANKLE = (354, 720)


@pytest.mark.parametrize(
    ("black_piece", "spot", "is_covered"),
    [
        ("Camisa preta de manga curta", FOREARM, False),
        ("Camisa preta de manga longa", FOREARM, True),
        ("Vestido curto preto", KNEE, False),
        ("Vestido midi preto", KNEE, True),
        ("Vestido midi preto", ANKLE, False),
        ("Vestido longo preto", ANKLE, True),
    ],
)
def test_drawings_follow_sleeve_and_hem_length(black_piece, spot, is_covered):
    encoded = illustration(black_piece, worn=True).partition(",")[2]

    picture = Image.open(BytesIO(b64decode(encoded))).convert("RGB")

    is_black = max(picture.getpixel(spot)) < 60
    assert is_black == is_covered
