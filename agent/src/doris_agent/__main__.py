import gc
from importlib import import_module


def main(package: str = "doris_agent") -> None:
    """Runs the package's command. What it imports lives for good, and collecting among it would double the start."""
    gc.disable()
    app = import_module(f"{package}.cli").app
    gc.freeze()
    gc.enable()
    app(prog_name=package.replace("_", "-"))


if __name__ == "__main__":
    main()
