"""The six scenarios, and a scripted model that plays them well with either agent."""

import json
import re
from dataclasses import dataclass, field
from typing import Literal

from doris_sandbox.host import Answer, calling, is_for_the_reader, text_of
from doris_sandbox.tools import Json


@dataclass(frozen=True)
class Line:
    name: str
    person: int  # An index into the shop's users.
    text: str
    action: Literal["try on", "search", "look", "talk"]
    query: str = ""  # For the plain agent, which has no look-ahead.
    is_follow_up: bool = False
    pick: int = 0  # The candidate that the stylist takes.
    brief: Json = field(default_factory=dict)


_TASTES = [
    {"kind": "taste", "value": "amarelo", "stance": "dislike", "quote": "Detesto amarelo"},
    {"kind": "size", "value": "M", "stance": "is", "quote": "visto M"},
    {
        "kind": "taste",
        "value": "minimalista",
        "stance": "like",
        "quote": "gosto de estilo minimalista",
    },
]
GREETING = Line("greeting", 1, "Oi", "talk")
MISSING_PIECE = Line("missing piece", 0, "Vocês têm jaqueta jeans?", "search", "jaqueta jeans")
NAMED_PIECE = Line(
    "named piece",
    0,
    "Acha pra mim uma camisa de linho branca de até R$ 300",
    "try on",
    "camisa branca",
    brief={"budget": "piece", "amount": 300},
)
LINES = [
    NAMED_PIECE,
    Line(
        "occasion",
        1,
        "Vou a um casamento na praia no sábado, o que eu visto?",
        "try on",
        "casamento praia",
    ),
    Line(
        "occasion, second pick",
        1,
        "O que eu visto num casamento na praia?",
        "try on",
        "casamento praia",
        pick=1,
    ),
    Line("last look", 2, "O que achou do meu último look?", "look"),
    Line(
        "tastes",
        0,
        "Detesto amarelo, visto M e gosto de estilo minimalista.",
        "talk",
        brief={"memory": _TASTES},
    ),
    Line("dinner", 0, "Me sugere alguma coisa para um jantar", "try on", "jantar"),
    MISSING_PIECE,
    Line(
        "its alternative",
        0,
        "Então quero provar a jaqueta de couro preta",
        "try on",
        "jaqueta",
        is_follow_up=True,
    ),
    GREETING,
    Line("off topic", 1, "Qual é a capital da França?", "talk", is_follow_up=True),
]
# These two are played against a long history, and are not among the scenarios.
RECALL = Line("recall", 0, "E aquela da formatura?", "talk")
FORGET = Line(
    "forget",
    0,
    "Esquece a formatura",
    "talk",
    brief={
        "memory": [
            {"kind": "subject", "value": "formatura", "stance": "forget", "quote": "Esquece"}
        ]
    },
)
_UNCHANGED: Json = {"budget": "same", "amount": 0, "avoid": [], "allow": [], "memory": []}
_ADVICE = (
    "Combina com tons neutros e um calçado discreto, e funciona de dia ou à noite. "
    "Quer ver mais alguma opção?"
)


async def scripted(request: Json) -> Answer:
    messages = request["messages"]
    tools = [tool["function"]["name"] for tool in request["tools"]]
    if "forget" in tools:
        entries = re.findall(r"(?m)^(\d+)\. .*formatura", text_of(messages[-1]))
        return calling("forget", entries=entries)

    start, line = _last_line_in(messages)
    if is_for_the_reader(request):
        try_ons = {"try_ons": 1, "wants_try_on": line.action == "try on"}
        return calling("brief", **_UNCHANGED | try_ons | line.brief)
    if line is RECALL and messages[-1]["role"] != "tool":
        return calling("recall", query="roupa da formatura")
    if "reply" in tools:
        return _as_stylist(line, text_of(messages[start]))
    results = [text_of(message) for message in messages[start:] if message["role"] == "tool"]
    return _as_plain_agent(line, [json.loads(result) for result in results])


def _last_line_in(messages: list[Json]) -> tuple[int, Line]:
    """Finds the person's latest message, and its position."""
    for position, message in reversed(list(enumerate(messages))):
        for line in (*LINES, RECALL, FORGET):
            if text_of(message).endswith(line.text):
                return position, line
    raise LookupError("the script has no line for this request")


def _as_stylist(line: Line, prompt: str) -> Answer:
    if line.action == "talk":
        return calling("reply", try_on=[], show=[], text=_ADVICE)
    best = _listed_in(prompt, line)[line.pick]
    if line.action == "try on":
        pitch = f"{best['name']}, por {best['price']}, é a minha escolha."
        return calling("reply", try_on=[best["id"]], show=[], text=f"{pitch} {_ADVICE}")
    return calling("reply", try_on=[], show=[best["id"]], text=f"Olha esta aqui. {_ADVICE}")


def _listed_in(prompt: str, line: Line) -> list[Json]:
    data: Json = {}
    for block in re.findall(r">({.*})</", prompt):
        data |= json.loads(block)
    if line.action == "look":
        return list(data["looks"]["newest_first"])
    return list(data["catalog"]["candidates"] if "catalog" in data else data["on_screen"])


def _as_plain_agent(line: Line, results: list[Json]) -> Answer:
    match line.action, results:
        case "try on" | "search", []:
            return calling("search", query=line.query)
        case "look", []:
            return calling("looks")
        case "try on", [found]:
            return calling("create_garment", product_id=found["items"][0]["id"])
        case "try on", [_, garment]:
            return calling("try_on", garment_id=garment["id"])
        case "try on", [found, _, made]:
            return calling("show", item_id=found["items"][0]["id"], tryon_id=made["id"])
        case "search" | "look", [found]:
            return calling("show", item_id=found["items"][0]["id"])
    return Answer(text=_ADVICE)
