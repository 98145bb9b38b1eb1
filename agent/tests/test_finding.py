"""What a turn's searches find, whose they are, and how many there may be."""

from world import BLACK_DRESS, fence, reply, search

HIS_WIFES_DRESS = "minha esposa vai de vestido preto, me acha algo"


async def test_a_guessed_search_does_not_lift_the_wearers_cut(start):
    world = await start(reply("Olha.", BLACK_DRESS))
    world.new_person("u_caio")

    turn = await world.say(HIS_WIFES_DRESS)

    catalog = fence(world.stylings[0], "found")["catalog"]
    assert "vestido" in catalog["only_guessed"][0]
    assert BLACK_DRESS not in [entry["id"] for entry in catalog["candidates"]]
    assert turn.shown == []


async def test_the_stylists_own_search_lifts_it_even_in_the_words_of_the_guess(start):
    world = await start(search("vestido"), reply("Olha.", BLACK_DRESS))
    world.new_person("u_caio")

    turn = await world.say("tem vestido?")

    assert turn.shown == [BLACK_DRESS]
    assert turn.tools.count("search_by_text") == 1
