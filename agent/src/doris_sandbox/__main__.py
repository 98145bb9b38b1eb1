from doris_agent import __main__


def main() -> None:
    __main__.main("doris_sandbox")


if __name__ == "__main__":
    main()
