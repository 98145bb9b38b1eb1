"""How a turn's cost grows with one person's conversation, facts, wardrobe and history."""

from datetime import timedelta
from functools import partial
from itertools import cycle, islice, product

from sqlmodel import insert

from doris_agent.catalog.traits import named_by
from doris_agent.catalog.vocabulary import SPELLINGS
from doris_agent.message import now
from doris_agent.store.database import Database
from doris_agent.store.tables import ConversationRow, TurnRow
from doris_sandbox.bench.runner import Runner, console, cpu_of_each, end_of
from doris_sandbox.bench.script import FORGET, GREETING, MISSING_PIECE, RECALL
from doris_sandbox.cases import StartingFact
from doris_sandbox.host import prompt_of, tokens
from doris_sandbox.seeding import seed

_USUAL = "turn 20"
_MANY_FACTS = "500 facts"
_BIG_WARDROBE = "a wardrobe of 1,100"
_TURNS_IN_A_CONVERSATION = 10


async def long_use(doris: Runner) -> None:
    """Compares a search turn's CPU and prompt with those of an ordinary twentieth turn."""
    turns_before = {_USUAL: 20, "turn 500": 500, _MANY_FACTS: 20, _BIG_WARDROBE: 20}
    conversations = {name: doris.open(MISSING_PIECE, name) for name in turns_before}
    conversations[_BIG_WARDROBE] = doris.chat.proxy.open(_owner_of_many_pieces(doris, 1100))
    await seed(doris.database_url, {conversations[_MANY_FACTS].user_id: _facts(500)})
    plays = {
        name: (doris, partial(doris.chat.say, conversation, MISSING_PIECE.text))
        for name, conversation in conversations.items()
    }
    largest_prompts = {}
    with console.status("Long conversations"), doris.without_latency():
        for name, (_, play) in plays.items():
            for _ in range(turns_before[name]):
                await play()
            largest_prompts[name] = max(tokens(prompt_of(r)) for r in doris.host.requests[-2:])
        seconds = await cpu_of_each(plays, rounds=8)
    for name, each in seconds.items():
        console.print(
            f"With {name}: {each * 1000:.0f} ms of CPU ({each / seconds[_USUAL]:.2f} ×), "
            f"{largest_prompts[name]} tokens."
        )


async def long_history(doris: Runner) -> None:
    """Times a greeting, a recall and a forgetting, less the model's time, by size of history."""
    for turns in (50, 5000):
        user_id = doris.open(GREETING, f"history-{turns}").user_id
        await _store_a_history(doris.database_url, user_id, turns)
        timings = []
        with doris.without_latency():
            for line in (GREETING, RECALL, FORGET):
                turn = await doris.chat.say(doris.chat.proxy.open(user_id), line.text)
                timings.append(f"{line.name} {end_of(turn):.2f} s")
        console.print(f"With {turns:,} stored turns: {', '.join(timings)}. “{turn.text[:50]}…”")


def _facts(count: int) -> list[StartingFact]:
    """Makes likes, dislikes and notes, none of which hides the jacket that the turn finds."""
    jacket = named_by("jaqueta de couro preta").families
    names = dict.fromkeys(term.name for term in SPELLINGS if term not in jacket)
    facts = []
    for number, name in enumerate(islice(names, count * 3 // 5)):
        is_liked = number % 2
        facts.append(
            StartingFact(
                kind="taste", value=name, stance="like" if is_liked else "dislike", quote=name
            )
        )
    for number in range(count - len(facts)):
        note = f"compromisso número {number} com a família"
        facts.append(StartingFact(kind="note", value=note, stance="is", quote=note))
    return facts


def _owner_of_many_pieces(doris: Runner, count: int) -> str:
    """Adds to the shop a twin of its first person, with that many pieces, and returns their id."""
    shop = doris.chat.proxy.shop
    first = shop.users[0]
    pieces = [term.name for term in SPELLINGS if term.kind == "piece"]
    colours = [term.name for term in SPELLINGS if term.kind == "colour"]
    sample = shop.wardrobe[first.user_id][0]
    shop.users.append(first.model_copy(update={"user_id": "u_collector"}))
    shop.wardrobe["u_collector"] = [
        sample.model_copy(update={"garment_id": f"w_many_{number}", "tags": [piece, colour]})
        for number, (colour, piece) in enumerate(islice(product(colours, pieces), count))
    ]
    return "u_collector"


async def _store_a_history(database_url: str, user_id: str, turns: int) -> None:
    """Stores that many turns, of which only the very first speaks of a graduation."""
    pieces = cycle(term.name for term in SPELLINGS if term.kind == "piece")
    turn_rows = []
    conversation_rows = {}
    for number in range(turns):
        conversation_id = f"{user_id}-{number // _TURNS_IN_A_CONVERSATION}"
        occasion = "o fim de semana" if number else "a formatura"
        row = TurnRow(
            conversation_id=conversation_id,
            user_id=user_id,
            created_at=now() - timedelta(hours=turns - number),
            message=f"Quero ver {next(pieces)} para {occasion}, até 300 reais",
            answer="Achei uma opção leve, que combina com o que você já tem. " * 4,
        )
        turn_rows.append(row.model_dump(exclude={"id"}))
        conversation_rows[conversation_id] = ConversationRow(
            id=conversation_id, user_id=user_id, busy_until=0
        ).model_dump()
    async with Database.open(database_url) as database:
        await database.transaction(lambda db: db.exec(insert(TurnRow), params=turn_rows))
        rows = list(conversation_rows.values())
        await database.transaction(lambda db: db.exec(insert(ConversationRow), params=rows))
