"""Loaded before the tests' own imports, which take half as long again if the collector runs among them."""

import gc

gc.disable()


def pytest_sessionstart():
    gc.freeze()
    gc.set_threshold(50_000)
    gc.enable()
