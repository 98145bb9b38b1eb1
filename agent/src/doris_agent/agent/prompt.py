"""What each run is told: a prefix that never changes, then this turn as fenced data of a bounded size."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Self, TypeVar

import frontmatter
import yaml
from pydantic_ai import ModelMessage, ModelRequest, ModelResponse, TextPart, UserContent
from pydantic_core import to_json

from doris_agent.agent import views
from doris_agent.agent.deps import TurnState
from doris_agent.agent.reads import ReadFailed
from doris_agent.agent.views import Entry
from doris_agent.catalog.dress_codes import season
from doris_agent.catalog.item import Item
from doris_agent.catalog.money import brl
from doris_agent.catalog.wording import label
from doris_agent.memory.conversation import both_ends
from doris_agent.memory.facts import Fact, most_relevant_first
from doris_agent.settings import SettingsError
from doris_agent.text import excerpt, unfenced

Part = TypeVar("Part")
_WEEKDAYS = ("segunda", "terça", "quarta", "quinta", "sexta", "sábado", "domingo")
_MEMORY_CHARACTERS, _HISTORY_CHARACTERS, _FOUND_CHARACTERS = 2000, 2200, 4200


@dataclass(frozen=True)
class Instructions:
    reader: str
    stylist: str

    @classmethod
    def load(cls, folder: Path) -> Self:
        """The folder is the operator's. How to style comes last, to override a persona that speaks of mechanics."""
        paths = [folder / "persona.md", *sorted(folder.glob("knowledge/*.md"))]
        try:
            voice = [frontmatter.loads(path.read_text("utf-8-sig")).content for path in paths]
        except (OSError, UnicodeDecodeError, yaml.YAMLError) as error:
            raise SettingsError(
                f"DORIS_PROMPTS_DIR: needs persona.md and any knowledge/*.md in UTF-8 ({error})"
            ) from None
        reader, stylist = (
            Path(__file__).with_name(name).read_text("utf-8")
            for name in ("reader.md", "stylist.md")
        )
        return cls(reader.strip(), "\n\n".join([*voice, stylist.strip()]))


def for_the_reader(turn: TurnState) -> str:
    """The person's side. Cards are labelled from our vocabulary, so no shop text is in it."""
    conversation = turn.conversation
    context = {
        "today": _today(turn),
        **_memory(turn, _numbered_fact),
        "limits": limits(turn) | {"budget_set_by": conversation.budget_set_by},
        "notes": conversation.notes,
        "earlier_messages": [excerpt(past.message, 400) for past in turn.past],
        "cards": [
            _card_label(number, item, turn) for number, item in enumerate(conversation.numbered, 1)
        ],
        "doris_asked_whether_to_erase": conversation.asked_to_erase,
        "photo": bool(turn.photos),
    }
    last_answer = unfenced(excerpt(turn.past[-1].answer, 600)) if turn.past else ""
    said = f"<doris_last_answer>{last_answer}</doris_last_answer>\n" if last_answer else ""
    return f"{_fenced('context', context)}{said}\n{unfenced(turn.message.text)}"


def _numbered_fact(number: int, fact: Fact) -> str:
    prices = "".join(
        f", {brl(item.price)}" for item in fact.items if item.price and fact.kind != "store"
    )
    return f"{number}. {fact.kind}: {fact.in_words(without_shop_text=True)}{prices}"


def _card_label(number: int, item: Item, turn: TurnState) -> str:
    marks = {
        brl(item.price) if item.price else "theirs": True,
        "tried on": item.id in turn.conversation.try_ons,
        "shown earlier": item.id not in turn.conversation.on_screen,
        "main piece": item.id == turn.conversation.focus,
    }
    return f"{number}. {label(item)}, " + ", ".join(mark for mark, holds in marks.items() if holds)


async def for_the_stylist(turn: TurnState) -> list[UserContent]:
    photos = turn.photos if turn.sight.is_on else []
    turn.sight.was_used = bool(photos)
    looks, pictures = await views.looks(turn)
    found, queries = turn.found, list(turn.found.searches)[-4:]
    reads: dict[str, object] = {
        "errors": [str(ReadFailed(source)) for source in sorted(found.failed)],
        **({"catalog": views.catalog(turn, queries, turn.guess)} if queries else {}),
        **({"looks": looks} if found.looks is not None else {}),
        "saved": views.checked(turn),
        **(
            {"recall": views.recalled(found.recalled[-4:], turn.message.text)}
            if found.recalled
            else {}
        ),
        **({"wardrobe": views.wardrobe(turn)} if found.wardrobe is not None else {}),
    }
    fitting = _within(_FOUND_CHARACTERS, reads.items(), at_least=2)  # A tool can fetch the rest.
    fences = _fenced("context", _stylist_context(turn)) + _fenced("found", dict(fitting))
    return [f"{fences}\n{unfenced(turn.message.text)}", *photos, *pictures]


def _stylist_context(turn: TurnState) -> dict[str, object]:
    conversation, profile, items = turn.conversation, turn.message.profile, turn.items

    def note(item: Item) -> str:
        marks = {"tried on": item.id in conversation.try_ons, str(turn.refusal(item) or ""): True}
        return ", ".join(mark for mark, holds in marks.items() if mark and holds)

    on_screen = [items[item_id] for item_id in conversation.on_screen]
    earlier = both_ends(
        (items[item_id] for item_id in conversation.cards if item_id not in conversation.on_screen),
        12,
    )
    unshown = dict.fromkeys([*conversation.mentioned, *conversation.left_out[:3]])
    return {
        "today": f"{_today(turn)}, {season(turn.message.day)}",
        "person": ", ".join(
            filter(None, [profile.name, profile.city, profile.cut and f"modelagem {profile.cut}"])
        ),
        **_memory(turn, _fact_with_ids),
        "limits": limits(turn),
        "notes": conversation.notes,
        "on_screen": [Entry.full(item, note(item), with_link=True) for item in on_screen[:3]]
        + [Entry.short(item, note(item)) for item in on_screen[3:]],
        "shown_earlier_in_order": [Entry.short(item, note(item)) for item in earlier],
        "found_earlier_but_not_shown": [Entry.short(item, note(item)) for item in unshown],
        "outfit": conversation.outfit,
        "try_on_that_failed": conversation.try_on_failed and conversation.focus,
        "photos": turn.photos
        and ("attached" if turn.sight.is_on else "sent, but you cannot see them"),
        "person_has_read": turn.screen.text,
    }


def _fact_with_ids(_: int, fact: Fact) -> str:
    return fact.in_words() + "".join(f" [{item.id}]" for item in fact.items if fact.kind != "store")


def history(turn: TurnState) -> list[ModelMessage]:
    """As plain text: no old tool call or picture is replayed. The first turn often sets terms, so it always stays."""
    pairs = [
        (unfenced(excerpt(past.message, 400)), unfenced(excerpt(past.answer, 450)))
        for past in turn.past
    ]
    kept = _within(_HISTORY_CHARACTERS, [*pairs[:1], *reversed(pairs[1:])], at_least=2)
    return [
        message
        for said, answered in [*kept[:1], *reversed(kept[1:])]
        for message in (
            ModelRequest.user_text_prompt(said or "(foto)"),
            ModelResponse([TextPart(answered or "(interrompida)")]),
        )
    ]


def limits(turn: TurnState) -> dict[str, object]:
    conversation, budget = turn.conversation, turn.limits.budget
    is_usual = conversation.budget is None
    return {
        "budget": (budget.ceiling or not is_usual)
        and f"{budget}{' (the remembered one)' * is_usual}",
        "avoid": conversation.avoid,
        "wearer": conversation.wearer,
        "cut": conversation.cut,
        "try_on": turn.tries_on_only_when_asked and "only when they ask for it",
        "new_try_ons_allowed": turn.briefed.is_set() and str(turn.try_ons_allowed),
    }


def _memory(turn: TurnState, line: Callable[[int, Fact], str]) -> dict[str, object]:
    """Code enforces every fact. A model reads those that bear on the message."""
    if not turn.is_memory_readable:
        return {"memory": "DOWN: it cannot be read now"}
    today, topic = (
        turn.message.day,
        " ".join([turn.message.text[:600], *(p.message[:200] for p in turn.past[-1:])]),
    )

    def dated(fact: Fact) -> str:
        return "" if not fact.day else " (upcoming)" if fact.day >= today else " (past)"

    positions = most_relevant_first(turn.facts, topic, turn.conversation.wearer, today)
    lines = (
        (position, line(position + 1, turn.facts[position]) + dated(turn.facts[position]))
        for position in positions
    )
    listed = [text for _, text in sorted(_within(_MEMORY_CHARACTERS, lines))]
    return {"memory": listed or "empty", "more_facts_not_listed": len(turn.facts) - len(listed)}


def _today(turn: TurnState) -> str:
    return f"{_WEEKDAYS[turn.message.day.weekday()]}, {turn.message.day}"


def _within(characters: int, entries: Iterable[Part], at_least: int = 0) -> list[Part]:
    """The first entries that fit, as JSON."""
    kept: list[Part] = []
    for entry in entries:
        characters -= len(to_json(entry).decode())
        if characters < 0 and len(kept) >= at_least:
            break
        kept.append(entry)
    return kept


def _fenced(name: str, data: Mapping[str, object]) -> str:
    return f"<{name}>{as_json(data)}</{name}>\n" if any(data.values()) else ""


def as_json(data: Mapping[str, object]) -> str:
    return unfenced(to_json(_filled(data)).decode())


def _filled(data: Mapping[str, object]) -> dict[str, object]:
    filled = {
        key: _filled(value) if isinstance(value, dict) else value for key, value in data.items()
    }
    return {key: value for key, value in filled.items() if value}
