"""The six scenarios, and a scripted model that plays them well with either agent."""

import json
import re
from dataclasses import dataclass
from typing import Literal

from doris_sandbox.host import Answer, calling, text_of
from doris_sandbox.tools import Json


@dataclass(frozen=True)
class Line:
    name: str
    person: int  # An index into the shop's users.
    text: str
    action: Literal["try on", "search", "look", "talk"]
    query: str = ""  # For the plain agent, which has no look-ahead.
    is_follow_up: bool = False


NAMED_PIECE = Line("named piece", 0, "Acha pra mim uma camisa de linho branca de até R$ 300", "try on", "camisa branca")
LINES = [
    NAMED_PIECE,
    Line("occasion", 1, "Vou a um casamento na praia no sábado, o que eu visto?", "try on", "casamento praia"),
    Line("last look", 2, "O que achou do meu último look?", "look"),
    Line("tastes", 0, "Detesto amarelo, visto M e gosto de estilo minimalista.", "talk"),
    Line("dinner", 0, "Me sugere alguma coisa para um jantar", "try on", "jantar"),
    Line("missing piece", 0, "Vocês têm jaqueta jeans?", "search", "jaqueta jeans"),
    Line("its alternative", 0, "Então quero provar a jaqueta de couro preta", "try on", "jaqueta", is_follow_up=True),
    Line("greeting", 1, "Oi", "talk"),
    Line("off topic", 1, "Qual é a capital da França?", "talk", is_follow_up=True),
]
_ADVICE = "Combina com tons neutros e um calçado discreto, e funciona de dia ou à noite. Quer ver mais alguma opção?"


async def scripted(request: Json) -> Answer:
    messages = request["messages"]
    start, line = [(i, ln) for i, m in enumerate(messages) for ln in LINES if text_of(m).endswith(ln.text)][-1]
    results = [text_of(message) for message in messages[start:] if message["role"] == "tool"]
    if any(tool["function"]["name"] == "reply" for tool in request["tools"]):
        return _as_doris(line, text_of(messages[start]), results)
    return _as_plain_agent(line, [json.loads(result) for result in results])


def _as_doris(line: Line, prompt: str, results: list[str]) -> Answer:
    if line.action == "talk" or results:
        return calling("reply", show=[], text=_ADVICE)
    found = json.loads(re.findall("<partial_results>(.*)</partial_results>", prompt)[0])
    best = found["looks"]["newest_first"][0] if line.action == "look" else found["catalog"]["candidates"][0]
    if line.action == "try on":
        return calling("try_on", item_id=best["id"], pitch=f"{best['name']}, por {best['price']}, é a minha escolha.")
    return calling("reply", show=[best["id"]], text=f"Dá uma olhada nesta aqui. {_ADVICE}")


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
