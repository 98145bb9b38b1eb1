"""Illustrations in place of photographs. They are `data:` URLs, which a hosted model can see."""

from base64 import b64encode
from functools import lru_cache
from io import BytesIO
from itertools import product

from PIL import Image, ImageDraw, ImageFont

from doris_agent.catalog.item import Item
from doris_agent.catalog.traits import traits

Points = list[tuple[int, int]]

_WIDTH = 600
_HEIGHT = 840
_SCALE = 6  # Pixels to a unit of the outlines.
_FIGURE_MIDDLE = 66
_PRINT_SPACING = 36

_PAPER = "#f3ede4"
_INK = "#4a403a"
_SKIN = "#c99a76"
_PLAIN_CLOTH = "#d8d2c8"
_UNNAMED_COLOUR = "#b9a3c4"
_COLOURS = {
    "preto": "#26242a",
    "branco": "#fdfcf8",
    "cinza": "#96979c",
    "bege": "#d9c4a1",
    "marrom": "#96633c",
    "amarelo": "#eec643",
    "laranja": "#d1713f",
    "vermelho": "#c2303a",
    "vinho": "#73223a",
    "rosa": "#eba3b8",
    "roxo": "#8462a8",
    "azul": "#6c96c6",
    "azul-marinho": "#24355c",
    "verde": "#5f8a63",
    "dourado": "#c9a447",
}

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


_COVERS_LEGS = {"peça única", "moda praia", "parte de baixo"}
_COVERS_CHEST = {"peça única", "moda praia", "parte de cima"}
_STRIPED = {"listrado", "xadrez", "risca de giz"}


@lru_cache(maxsize=256)
def illustration(name: str = "", description: str = "", *, worn: bool = False) -> str:
    """Draws the piece that a listing describes, alone or on a figure, as a `data:` URL."""
    words = _words_for(name, description)
    image = Image.new("RGB", (_WIDTH, _HEIGHT), _PAPER)
    pen = ImageDraw.Draw(image)
    if worn:
        _draw_figure(pen, words)
    if name:
        outline = _outline(words) if worn else _centred(_outline(words))
        _draw_shape(pen, outline, _colour(words))
        if "estampado" in words:
            _add_print(image, outline, is_striped=not _STRIPED.isdisjoint(words))
    pen.text((_WIDTH // 2, 806), "DESENHO ILUSTRATIVO", _INK, ImageFont.load_default(30), "mm")
    if not worn:
        image = image.reduce(2)  # Only a try-on is worth opening large.
    return _data_url(image)


def _words_for(name: str, description: str) -> list[str]:
    """Lists the vocabulary's words for a listing, each followed by its broader ones."""
    terms = traits(Item(id="", kind="product", name=name, description=description)).terms
    return [word for term in terms for word in reversed(term.lineage)]


def _draw_figure(pen: ImageDraw.ImageDraw, words: list[str]) -> None:
    """Draws a person, in plain clothes wherever the piece will not cover them."""
    _draw_shape(pen, _BODY, _SKIN)
    pen.ellipse((252, 42, 348, 156), _SKIN, _INK, 3)  # The head.
    pen.chord((246, 34, 354, 140), 175, 365, _INK)  # The hair.
    if _COVERS_LEGS.isdisjoint(words):
        _draw_shape(pen, _OUTLINES["parte de baixo"], _PLAIN_CLOTH)
    if _COVERS_CHEST.isdisjoint(words):
        _draw_shape(pen, _OUTLINES["camiseta"], _PLAIN_CLOTH)


def _colour(words: list[str]) -> str:
    return next((_COLOURS[word] for word in words if word in _COLOURS), _UNNAMED_COLOUR)


def _outline(words: list[str]) -> Points:
    shape = next((word for word in words if word in _OUTLINES), "parte de cima")
    outline = _with_sleeves(_OUTLINES[shape], words)
    hem = next((_HEMS[word] for word in words if word in _HEMS), None)
    if hem and shape in ("saia", "peça única"):
        return [*outline[:-2], (21, hem), (0, hem + 2)]
    return outline


def _with_sleeves(outline: Points, words: list[str]) -> Points:
    """Swaps in the sleeves that the words name, if the outline starts with sleeves."""
    sleeves = next((points for word, points in _SLEEVES.items() if word in words), None)
    if sleeves and outline[: len(sleeves)] in _SLEEVES.values():
        return [*sleeves, *outline[len(sleeves) :]]
    return outline


def _centred(outline: Points) -> Points:
    heights = [y for _, y in outline]
    lift = (min(heights) + max(heights)) // 2 - _FIGURE_MIDDLE
    return [(x, y - lift) for x, y in outline]


def _draw_shape(pen: ImageDraw.ImageDraw, right_half: Points, colour: str) -> None:
    left_half = [(-x, y) for x, y in reversed(right_half)]
    pixels = [(_WIDTH // 2 + _SCALE * x, _SCALE * y) for x, y in [*right_half, *left_half]]
    pen.polygon(pixels, colour, _INK, 3)


def _add_print(image: Image.Image, outline: Points, *, is_striped: bool) -> None:
    """Lays dots or stripes over the cloth inside the outline."""
    width, height = (72, 6) if is_striped else (12, 12)
    printed = image.copy()
    pen = ImageDraw.Draw(printed)
    for x, y in product(range(0, _WIDTH, _PRINT_SPACING), range(0, _HEIGHT, _PRINT_SPACING)):
        pen.ellipse((x, y, x + width, y + height), _COLOURS["branco"])
    cloth = Image.new("L", image.size)
    _draw_shape(ImageDraw.Draw(cloth), outline, "white")
    image.paste(printed, mask=cloth)


def _data_url(image: Image.Image) -> str:
    buffer = BytesIO()
    image.quantize(32).save(buffer, "PNG")
    return f"data:image/png;base64,{b64encode(buffer.getvalue()).decode()}"
