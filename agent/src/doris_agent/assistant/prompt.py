"""What the model is told: a prefix that never changes, then the conversation, then this turn as fenced data."""

from collections.abc import Iterable
from pathlib import Path

import frontmatter
import yaml
from pydantic_ai import ModelMessage, ModelRequest, ModelResponse, TextPart, UserContent
from pydantic_core import to_json

from doris_agent.assistant.deps import Deps
from doris_agent.assistant.findings import Entry, Looks
from doris_agent.domain.fact import Fact
from doris_agent.domain.ledger import PastTurn
from doris_agent.domain.text import unfenced
from doris_agent.language.dress_codes import season
from doris_agent.language.money import brl
from doris_agent.settings import SettingsError

_FACTS, _EARLIER_CARDS, _PAST_CHARACTERS = 40, 8, 600
_WEEKDAYS = ("segunda", "terça", "quarta", "quinta", "sexta", "sábado", "domingo")


def load_instructions(folder: Path) -> str:
    paths = [folder / "persona.md", *sorted(folder.glob("knowledge/*.md"))]
    try:
        return "\n\n".join(frontmatter.loads(path.read_text("utf-8-sig")).content for path in paths)
    except (OSError, UnicodeDecodeError, yaml.YAMLError) as error:
        raise SettingsError(f"DORIS_PROMPTS_DIR: needs persona.md and any knowledge/*.md in UTF-8 ({error})") from None


def earlier_turns(past: Iterable[PastTurn]) -> list[ModelMessage]:
    """As plain text: no old tool call or picture is replayed."""
    messages: list[ModelMessage] = []
    for turn in past:
        messages.append(ModelRequest.user_text_prompt(unfenced(turn.message[:_PAST_CHARACTERS]) or "(foto)"))
        messages.append(ModelResponse([TextPart(unfenced(turn.answer[:_PAST_CHARACTERS]) or "(interrompida)")]))
    return messages


async def user_prompt(deps: Deps) -> list[UserContent]:
    photos = deps.photos if deps.can_see else []
    deps.has_sent_pictures = bool(photos)
    findings = dict(deps.findings)
    look_picture = await deps.visible(deps.look.picture) if deps.look else []
    if deps.look and look_picture and isinstance(looks := findings.get("looks"), Looks):
        findings["looks"] = looks.model_copy(update={"pictured": deps.look.id})
    fences = {"context": _context(deps), "partial_results": findings, "this_turn_so_far": _progress(deps)}
    text = "".join(f"<{name}>{_json(data)}</{name}>\n" for name, data in fences.items() if any(data.values()))
    return [f"{text}\n{unfenced(deps.notebook.message.text)}", *photos, *look_picture]


def _json(data: dict[str, object]) -> str:
    return unfenced(to_json({key: value for key, value in data.items() if value}).decode())


def _context(deps: Deps) -> dict[str, object]:
    notebook, ledger, profile = deps.notebook, deps.notebook.ledger, deps.notebook.message.profile
    earlier = [*{c.item.id: c.item for t in notebook.past for c in t.cards if c.item.id not in ledger.listed}.values()]
    tried = dict.fromkeys(notebook.tryons, "tried on")
    # The policy enforces every fact. The model reads sizes, the budget and the newest tastes.
    facts = sorted(notebook.facts, key=lambda fact: fact.kind != "taste")[-_FACTS:]
    return {
        "today": f"{_WEEKDAYS[deps.today.weekday()]}, {deps.today}, {season(deps.today)}",
        "person": ", ".join(filter(None, [profile.name, profile.city, profile.cut and f"modelagem {profile.cut}"])),
        "memory": "DOWN: nothing can be read or saved" if "memory" in notebook.failed else _facts(facts),
        "older_tastes_not_listed": len(notebook.facts) - len(facts),
        "already_saved": "memory" not in notebook.failed and _facts(notebook.changes),
        "limits": _limits(deps),
        "on_screen": [Entry.full(notebook.items[i], tried.get(i, "")) for i in ledger.listed],
        "shown_earlier": [Entry.brief(item, tried.get(item.id, "")) for item in earlier[-_EARLIER_CARDS:]],
        "you_offered_to_try_on": ledger.offer,
        "you_left_out": ledger.withheld and Entry.brief(notebook.items[ledger.withheld]),
        "message_may_refer_to": [Entry.brief(item, str(notebook.refusal(item) or "")) for item in notebook.pointed],
        "photos": deps.photos and ("attached" if deps.can_see else "sent, but you cannot see them"),
    }


def _facts(facts: Iterable[Fact]) -> list[str]:
    return [" ".join(filter(None, [fact.kind, fact.stance, fact.value])) for fact in facts]


def _limits(deps: Deps) -> dict[str, object]:
    budget, need = deps.notebook.budget, deps.notebook.need
    limits = {
        "max_price": budget.ceiling and brl(budget.ceiling),
        "min_price": budget.floor and brl(budget.floor),
        "avoid": [term.name for term in need.avoid],
    }
    return {**{name: value for name, value in limits.items() if value}, "max_try_ons": deps.notebook.limits.try_ons}


def _progress(deps: Deps) -> dict[str, object]:
    """What a failed run left behind."""
    return {
        "person_has_read": deps.presenter.text,
        "cards_shown": [item.id for item in deps.presenter.items],
        "try_ons": deps.fitting.outcomes,
    }
