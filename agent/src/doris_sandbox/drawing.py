"""Illustrations in place of photographs. They are `data:` URLs, which a hosted model can see."""

from base64 import b64encode
from functools import lru_cache
from io import BytesIO
from itertools import product

from PIL import Image, ImageDraw, ImageFont

from doris_agent.catalog.item import Item
from doris_agent.catalog.traits import traits

Points = list[tuple[int, int]]
_PAPER, _INK, _SKIN, _PLAIN = "#f3ede4", "#4a403a", "#c99a76", "#d8d2c8"
_COLOURS = {
    "preto": "#26242a", "branco": "#fdfcf8", "cinza": "#96979c", "bege": "#d9c4a1", "marrom": "#96633c",
    "amarelo": "#eec643", "laranja": "#d1713f", "vermelho": "#c2303a", "vinho": "#73223a", "rosa": "#eba3b8",
    "roxo": "#8462a8", "azul": "#6c96c6", "azul-marinho": "#24355c", "verde": "#5f8a63", "dourado": "#c9a447",
}  # fmt: skip
# The right half of each outline, on a figure 100 wide and 140 tall.
_LONG = [(0, 34), (6, 29), (17, 33), (26, 70), (19, 72), (14, 46)]
_SHORT = [(0, 33), (6, 29), (17, 33), (22, 48), (15, 51), (14, 46)]
_STRAPS = [(0, 40), (7, 40), (8, 30), (11, 31), (12, 41), (14, 46)]
_SLEEVES = {"manga longa": _LONG, "manga curta": _SHORT, "polo": _SHORT}
_SLEEVES |= dict.fromkeys(("sem manga", "alça", "regata", "top", "colete"), _STRAPS)
_HEMS = {"curto": 90, "midi": 110, "longo": 124}
_OUTLINES: dict[str, Points] = {
    "parte de cima": [*_LONG, (14, 74), (0, 75)],
    "sobreposição": [*_LONG, (16, 82), (1, 82), (0, 52)],
    "camiseta": [*_SHORT, (14, 74), (0, 75)],
    "parte de baixo": [(0, 69), (13, 69), (16, 124), (4, 124), (0, 84)],
    "bermuda": [(0, 69), (13, 69), (16, 96), (2, 97), (0, 84)],
    "saia": [(0, 67), (12, 67), (21, 106), (0, 108)],
    "peça única": [*_STRAPS, (12, 62), (22, 112), (0, 114)],
    "macacão": [*_STRAPS, (12, 62), (18, 124), (3, 124), (0, 84)],
    "moda praia": [*_STRAPS, (12, 62), (13, 72), (2, 84), (0, 84)],
    "calçado": [(4, 120), (13, 120), (20, 128), (4, 128)],
    "acessório": [(0, 62), (7, 62), (9, 72), (15, 72), (17, 94), (0, 94)],
}
_BODY: Points = [
    (0, 22),
    (3, 22),
    (4, 30),
    (16, 34),
    (25, 76),
    (21, 77),
    (13, 46),
    (12, 70),
    (12, 126),
    (6, 126),
    (0, 80),
]


@lru_cache(maxsize=256)
def illustration(name: str = "", description: str = "", *, worn: bool = False) -> str:
    terms = traits(Item(id="", kind="product", name=name, description=description)).terms
    words = [word for term in terms for word in reversed(term.lineage)]
    image = Image.new("RGB", (600, 840), _PAPER)
    pen = ImageDraw.Draw(image)
    if worn:
        _draw(pen, _BODY, _SKIN)
        pen.ellipse((252, 42, 348, 156), _SKIN, _INK, 3)
        pen.chord((246, 34, 354, 140), 175, 365, _INK)
        if not {"peça única", "moda praia", "parte de baixo"} & {*words}:
            _draw(pen, _OUTLINES["parte de baixo"], _PLAIN)
        if not {"peça única", "moda praia", "parte de cima"} & {*words}:
            _draw(pen, _OUTLINES["camiseta"], _PLAIN)
    if name:
        outline = _outline(words)
        lift = 0 if worn else (min(y for _, y in outline) + max(y for _, y in outline)) // 2 - 66
        outline = [(x, y - lift) for x, y in outline]
        _draw(pen, outline, next((_COLOURS[word] for word in words if word in _COLOURS), "#b9a3c4"))
        if "estampado" in words:
            _print(
                image, outline, is_striped=bool({"listrado", "xadrez", "risca de giz"} & {*words})
            )
    pen.text((300, 806), "DESENHO ILUSTRATIVO", _INK, ImageFont.load_default(30), "mm")
    image = image if worn else image.reduce(2)  # A try-on is opened large.
    image.quantize(32).save(buffer := BytesIO(), "PNG")
    return f"data:image/png;base64,{b64encode(buffer.getvalue()).decode()}"


def _outline(words: list[str]) -> Points:
    shape = next((word for word in words if word in _OUTLINES), "parte de cima")
    outline = _OUTLINES[shape]
    sleeves = next((points for word, points in _SLEEVES.items() if word in words), None)
    if sleeves and outline[: len(sleeves)] in _SLEEVES.values():
        outline = [*sleeves, *outline[len(sleeves) :]]
    hem = next((_HEMS[word] for word in words if word in _HEMS), None)
    if hem and shape in ("saia", "peça única"):
        outline = [*outline[:-2], (21, hem), (0, hem + 2)]
    return outline


def _draw(pen: ImageDraw.ImageDraw, half: Points, colour: str) -> None:
    whole = [*half, *((-x, y) for x, y in reversed(half))]
    pen.polygon([(300 + 6 * x, 6 * y) for x, y in whole], colour, _INK, 3)


def _print(image: Image.Image, outline: Points, *, is_striped: bool) -> None:
    printed, cloth = image.copy(), Image.new("L", image.size)
    pen = ImageDraw.Draw(printed)
    for x, y in product(range(0, 600, 36), range(0, 840, 36)):
        pen.ellipse(
            (x, y, x + (72 if is_striped else 12), y + (6 if is_striped else 12)),
            _COLOURS["branco"],
        )
    _draw(ImageDraw.Draw(cloth), outline, "white")
    image.paste(printed, mask=cloth)
