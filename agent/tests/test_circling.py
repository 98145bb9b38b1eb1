"""A stylist that keeps calling tools is brought to answer."""

from world import JACKET, brief, reply, search

from doris_sandbox.host import Answer, is_for_the_reader


def offered(request):
    return [tool["function"]["name"] for tool in request["tools"]]


def calls_while_it_may(*calls):
    left = list(calls)

    async def script(request):
        if is_for_the_reader(request):
            return brief()
        return reply("Olha.", JACKET) if offered(request) == ["reply"] else left.pop(0)

    return script


async def test_after_a_repeated_call_only_reply_is_offered(start):
    first = Answer([("search_catalog", '{"query":"jaqueta","order":"best"}')])
    again = Answer([("search_catalog", '{"order": "best", "query": "jaqueta"}')])
    world = await start(script=calls_while_it_may(first, search("saia"), again))

    turn = await world.say("oi")

    assert (turn.text, turn.shown) == ("Olha.", [JACKET])
    assert len(world.stylings) == 4


async def test_on_the_last_allowed_call_only_reply_is_offered(start):
    script = calls_while_it_may(search("saia"), search("jaqueta"))
    world = await start(script=script, doris_turn_model_calls=3)

    turn = await world.say("oi")

    assert (turn.text, turn.shown) == ("Olha.", [JACKET])
    assert len(world.stylings) == 3
