"""The entry point of both commands."""

import gc
from importlib import import_module

# What a command imports lives for good, and collecting among it at Python's own pace (every 700
# objects) would double the start.
_OBJECTS_BETWEEN_COLLECTIONS = 100_000


def main(package: str = "doris_agent") -> None:
    """Runs the command that the package's `cli` module defines."""
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    command = import_module(f"{package}.cli").app
    command(prog_name=package.replace("_", "-"))


if __name__ == "__main__":
    main()
