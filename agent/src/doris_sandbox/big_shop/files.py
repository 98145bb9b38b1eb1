"""The generated shop's folder: the sandbox's four files, and truth.json."""

import shutil
from pathlib import Path
from random import Random

from pydantic import TypeAdapter

from doris_sandbox.big_shop.listings import listed
from doris_sandbox.big_shop.pieces import STOCK, Truth, invent
from doris_sandbox.shop import DATA, Product

_CATALOG = TypeAdapter(list[Product])
_TRUTHS = TypeAdapter(dict[str, Truth])
_PEOPLES_FILES = ("users.json", "wardrobe.json", "looks.json")


def write_big_shop(folder: Path, *, seed: int, size: int) -> None:
    """Writes a shop of `size` products, with the sandbox's own people. A seed fixes every byte."""
    if size < 1:
        raise ValueError("a shop needs at least one product")
    random = Random(seed)
    catalog = []
    truths = {}
    for number in range(1, size + 1):
        product_id = f"b{number:04}"
        kind = random.choice(STOCK.kinds)
        truths[product_id] = invent(kind, random)
        catalog.append(listed(product_id, kind, truths[product_id], random))
    folder.mkdir(parents=True, exist_ok=True)
    for name in _PEOPLES_FILES:
        shutil.copyfile(DATA / name, folder / name)
    (folder / "catalog.json").write_bytes(_CATALOG.dump_json(catalog, indent=1))
    (folder / "truth.json").write_bytes(_TRUTHS.dump_json(truths, indent=1))


def read_truth(folder: Path) -> dict[str, Truth]:
    """The truth about each product of a generated shop, by its id."""
    return _TRUTHS.validate_json((folder / "truth.json").read_bytes())
