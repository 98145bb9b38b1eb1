"""The entry point of `doris-agent`."""

from doris_agent.cli import app


def main() -> None:
    app(prog_name="doris-agent")


if __name__ == "__main__":
    main()
