"""A large, messy shop made from a seed, with the truth about each piece kept beside it."""

from doris_sandbox.big_shop.files import read_truth, write_big_shop
from doris_sandbox.big_shop.pieces import Truth

__all__ = ["Truth", "read_truth", "write_big_shop"]
