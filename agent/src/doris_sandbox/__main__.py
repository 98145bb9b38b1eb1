"""The entry point of `doris-sandbox`."""

from doris_sandbox.cli import app


def main() -> None:
    app(prog_name="doris-sandbox")


if __name__ == "__main__":
    main()
