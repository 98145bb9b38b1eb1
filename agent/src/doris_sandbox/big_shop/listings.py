"""Writes a piece's listing as carelessly as real shops do."""

import re
from html.entities import codepoint2name
from random import Random

from doris_agent.text import fold
from doris_sandbox.big_shop.pieces import STOCK, Kind, Truth, price_of
from doris_sandbox.shop import Product

_ADULT_WORDS = {"feminino": "Feminino/a", "masculino": "Masculino/a", "unissex": "Unissex"}
_A_PAGE_OF_MARKETING = 25  # In sentences.


def listed(product_id: str, kind: Kind, truth: Truth, random: Random) -> Product:
    store = random.choice(STOCK.stores)
    title = _title(kind, truth, random)
    site = f"https://{_slug(store)}.example"
    path = f"{title} {truth.shade}" if truth.colour_stated_in == "link" else title
    return Product(
        id=product_id,
        name=title,
        price=price_of(kind, random),
        description=_description(truth, random),
        store=store,
        url=f"{site}/{_slug(path)}/p/{product_id}",
        image_url=f"{site}/fotos/{product_id}.jpg",
        type=kind.type,
    )


def _title(kind: Kind, truth: Truth, random: Random) -> str:
    words = [truth.detail, _wearer(kind, truth, random), random.choice(STOCK.models)]
    if truth.colour_stated_in == "title":
        words.append(truth.shade)
    random.shuffle(words)
    if random.random() < 0.3:
        words.append(random.choice(STOCK.sales_talk))
    title = " ".join([kind.noun, *words])
    return random.choice([title, title, title.lower(), title.upper()])


def _wearer(kind: Kind, truth: Truth, random: Random) -> str:
    if truth.cut == "infantil":
        return random.choice(STOCK.for_children)
    return _ADULT_WORDS[truth.cut].replace("o/a", "a" if kind.is_feminine else "o")


def _description(truth: Truth, random: Random) -> str:
    sentences = _sentences(truth, random)
    fields = _fields(truth, random)
    layout = random.choice([_in_lines, _run_together, _in_html])
    return layout(sentences, fields)


def _sentences(truth: Truth, random: Random) -> list[str]:
    opening = random.choice(STOCK.marketing)
    if truth.colour_stated_in == "opening":
        opening = f"{truth.noun} {truth.shade.lower()} de ótimo caimento."
    sentences = random.choices(STOCK.marketing, k=random.choice([0, 2, _A_PAGE_OF_MARKETING]))
    if truth.advised_colour:
        sentences.append(random.choice(STOCK.advice).format(colour=truth.advised_colour))
    if truth.lacks:
        sentences.append(random.choice(STOCK.lacks).format(fibre=truth.lacks.lower()))
    return [opening, *sentences]


def _fields(truth: Truth, random: Random) -> dict[str, str]:
    fields = [("Marca", random.choice(STOCK.models))]
    if truth.colour_stated_in == "field":
        fields.append((random.choice(["Cor", "COR", "Cor principal"]), truth.shade))
    if truth.fibres:
        shares = [f"{share}% {fibre}" for fibre, share in truth.fibres.items()]
        label = random.choice(["Tecido", "Composição", "Material"])
        fields.append((label, random.choice([" e ", ", ", " ", ""]).join(shares)))
    random.shuffle(fields)
    return dict(fields)


def _in_lines(sentences: list[str], fields: dict[str, str]) -> str:
    lines = [f"- {label}: {value}" for label, value in fields.items()]
    return "\n".join([" ".join(sentences), *lines])


def _run_together(sentences: list[str], fields: dict[str, str]) -> str:
    """As a page reads once its tags were stripped with nothing put in their place."""
    return "".join([*sentences, *(f"{label}: {value}" for label, value in fields.items())])


def _in_html(sentences: list[str], fields: dict[str, str]) -> str:
    paragraphs = "".join(f'<p style="color: black">{sentence}</p>' for sentence in sentences)
    rows = "".join(f"<li>{label}: <b>{value}</b></li>" for label, value in fields.items())
    markup = f"<style>li {{ background: white }}</style>{paragraphs}<ul>{rows}</ul>"
    return re.sub(r"[À-ÿ]", lambda letter: f"&{codepoint2name[ord(letter[0])]};", markup)


def _slug(text: str) -> str:
    return "-".join(re.findall(r"[a-z0-9]+", fold(text)))
