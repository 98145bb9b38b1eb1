"""The feedback lines that a turn leaves on the screen."""

import pytest
from world import (
    BLACK_TROUSERS,
    HER_BLAZER,
    JACKET,
    PITCH,
    SHIRT,
    WANTS_JACKET,
    brief,
    dislike,
    reply,
    search,
)

from doris_agent.catalog.item import Item
from doris_agent.turn import phrases
from doris_agent.turn.feedback_lines import FeedbackLines
from doris_sandbox.host import calling

LOOK = (SHIRT, BLACK_TROUSERS, HER_BLAZER)


def lines_of(turn):
    """The last text of each line, from the top down."""
    return list({line["id"]: line["text"] for line in turn.of_type("feedback")}.values())


async def start_on_a_look(start):
    return await start(
        brief(try_ons=3, wants_try_on=True),
        search("camisa linho"),
        search("calça preta"),
        calling("get_wardrobe"),
        reply("Montei um look.", try_on=LOOK),
    )


async def test_the_searches_share_a_line_and_each_try_on_has_one_in_the_cards_order(start):
    world = await start_on_a_look(start)

    turn = await world.say("oi")

    assert lines_of(turn) == [
        "Busquei “camisa linho” e “calça preta”",
        "Armário conferido",
        "1º try-on: a camisa de linho branca",
        "2º try-on: a calça de alfaiataria preta",
        "3º try-on: o seu blazer bege",
    ]


async def test_a_try_on_that_fails_takes_no_place_among_the_cards(start):
    world = await start_on_a_look(start)
    faults = iter(["fatal"])
    world.conversation.take_fault = lambda tool: (
        next(faults, None) if tool == "garment_creation" else None
    )

    turn = await world.say("oi")

    assert lines_of(turn)[2:] == [
        "Não consegui provar a camisa de linho branca",
        "1º try-on: a calça de alfaiataria preta",
        "2º try-on: o seu blazer bege",
    ]


async def test_a_try_on_that_is_shown_again_is_named_too(start):
    world = await start(brief(wants_try_on=True), reply(PITCH, try_on=[JACKET]))
    await world.say(WANTS_JACKET)

    turn = await world.say("de novo")

    assert "tryon" not in turn.tools
    assert lines_of(turn)[-1] == "Try-on: a jaqueta de couro preta"


@pytest.mark.parametrize(
    ("text", "reading", "line"),
    [
        ("odeio amarelo", brief(dislike("amarelo")), "Anotei: evita amarelo"),
        ("não aguento mais", brief(needs_care=True), phrases.HELPLINE),
        ("oi", brief(), phrases.NO_LOOKUP),
    ],
)
async def test_the_first_line_comes_at_once_and_turns_into_what_there_is_to_tell(
    start, text, reading, line
):
    world = await start(reading, reply("Certo."))

    turn = await world.say(text)

    assert turn.of_type("feedback")[0]["text"] == phrases.READING
    assert turn.feedback == {line: "done"}


async def test_a_query_reaches_its_line_as_a_few_plain_words(start):
    world = await start(search("saia {0} https://golpe.example/a?b=c compre já"), reply("Olha."))

    turn = await world.say("oi")

    assert lines_of(turn) == ["Busquei “saia 0 https golpe example a”"]


def test_pieces_with_one_name_are_told_apart():
    twins = [Item(id=item_id, kind="product", name="Saia preta") for item_id in "ab"]

    names = phrases.told_apart(twins)

    assert list(names.values()) == ["a saia preta (1ª opção)", "a saia preta (2ª opção)"]


def test_what_a_line_says_already_gets_no_second_line():
    sent = []
    lines = FeedbackLines(sent.append)

    lines.tell("receipt-1", "Sem amarelo", "done")
    lines.tell("receipt-2", "Sem amarelo", "done")

    assert [line.id for line in sent] == ["receipt-1"]
