"""Loaded before the tests' imports, which take half as long again with the collector running."""

import gc

gc.disable()


def pytest_sessionstart():
    gc.freeze()
    gc.set_threshold(50_000)
    gc.enable()
