"""What `doris-sandbox eval` was asked to do, and the cases that this selects."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from doris_sandbox.cases import Scenario, load_scenarios
from doris_sandbox.shop import DATA, Shop

MAX_COST = 2.0


@dataclass(frozen=True, kw_only=True)
class Options:
    """The command's `--help` describes them."""

    files: Sequence[Path] = ()
    level: str | None = None
    repeat: int = 1
    models: Sequence[str] = ()
    prompts: Sequence[Path] = ()
    max_cost: float = MAX_COST
    judge: bool = True
    concurrency: int = 4
    agent: str | None = None
    port: int = 0
    verbose: bool = False
    page: Path | None = None
    as_json: bool = False

    def __post_init__(self) -> None:
        if self.agent and (self.models or self.prompts):
            raise ValueError(
                "--model and --prompts start agents of their own, so they cannot go with --agent"
            )
        if not self.max_cost > 0:
            raise ValueError("--max-cost must be above 0")
        if self.page and not self.page.parent.is_dir():
            raise ValueError(f"--page: there is no folder {self.page.parent}")


def cases_asked_for(options: Options, shop: Shop) -> list[Scenario]:
    cases: list[Scenario] = []
    for path in options.files or [DATA / "conversations.jsonl"]:
        cases += load_scenarios(path, shop)
    if options.level:
        cases = [case for case in cases if case.level == options.level]
    if not cases:
        raise ValueError("there is no case to play")

    uses = Counter(case.id for case in cases)
    repeated = [case_id for case_id, count in uses.items() if count > 1]
    if repeated:
        raise ValueError(f"more than one case has the id {', '.join(repeated)}")

    with_facts = ", ".join(case.id for case in cases if case.facts)
    if options.agent and with_facts:
        raise ValueError(
            f"{with_facts}: facts cannot be stored in a running agent's database; drop --agent"
        )
    return cases


def cases_for_basic_mode(cases: list[Scenario], options: Options) -> list[Scenario]:
    """Leaves out the cases that need a model, unless they were asked for by file or by level."""
    if options.prompts:
        raise ValueError(
            "--prompts needs a model, since basic mode reads no prompt; set OPENROUTER_API_KEY"
        )
    if options.files or options.level:
        return cases
    return [case for case in cases if case.level == "plain"]
