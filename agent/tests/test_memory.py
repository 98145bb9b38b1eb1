"""What is stored, and what is found again."""

import asyncio

import pytest
from world import SHIRT, http_error, reply

from doris_agent.assistant import phrases
from doris_agent.store.database import Database, StoreUnavailable
from doris_sandbox.host import calling


def fact(kind, stance, value, quote):
    return {"kind": kind, "stance": stance, "value": value, "quote": quote}


@pytest.mark.parametrize(
    ("messages", "stored"),
    [
        (["Odeio amarelo, visto M e curto boho"], ["size is M", "taste dislike amarelo", "taste like boho"]),
        (["odeio amarelo", "DETESTO roupa AMARELA"], ["taste dislike amarelo"]),
        (["adoro preto", "não gosto mais de preto"], ["taste dislike preto"]),
        (["odeio amarelo", "não odeio mais amarelo"], []),
        (["visto M", "agora visto GG", "calço 38"], ["size is GG", "shoe_size is 38"]),
        (["odeio amarelo", "só dessa vez, quero um vestido amarelo"], ["taste dislike amarelo"]),
        (["visto M", "odeio rosa", "esquece isso"], ["size is M"]),
        (["visto M", "odeio rosa", "apaga tudo"], []),
        (["visto M", "não apaga tudo não"], ["size is M"]),
        (["visto M", "vou viajar e tenho medo de esquecer tudo"], ["size is M"]),
        (["visto M", "quero uma bolsa pra minha mãe. Ela esquece tudo"], ["size is M"]),
        (["visto M", "ah, esquece tudo. Me mostra uma saia"], ["size is M"]),
        (["visto M", "Doris, pode apagar tudo que você sabe sobre mim, por favor?"], ["size is M"]),
        (["visto M", "quero que você apague tudo que sabe de mim"], []),
        (["odeio rosa", "tem saia?", "esquece isso"], ["taste dislike rosa"]),
        (["não gosto do vestido, mostra outro", "não gosto de calça apertada", "odeio couro preto"], []),
        (["quero camisa pro meu pai, tamanho GG", "a blusa tamanho P apertou", "uso p trabalho uma calça"], []),
        (["sempre compro aqui e hoje tenho 200 reais", "sempre quis ter uma de 900 reais"], []),
        (["visto M", "esquece tudo, vamos começar de novo", "esquece o tamanho, mostra saias"], ["size is M"]),
        (["visto M", "esquece meu tamanho"], []),
        (
            ["odeio calça que aperta", "ela é alta, tamanho G", "odeio saia e visto M"],
            ["size is M", "taste dislike saia"],
        ),
        (["adoro amarelo", "não quero mais saber de amarelo"], ["taste dislike amarelo"]),
        (["odeio floral", "sabe que eu não odeio mais floral?"], []),
        (["nunca gasto mais de 250 reais por peça"], ["budget is 250"]),
        (["quero uma camisa até 250 pra um jantar"], []),
        (["minha irmã odeia verde e veste P"], []),
        (['ela disse "odeio verde"'], []),
        (["eu odeio verde?"], []),
        (["engordei e minha barriga me incomoda"], []),
    ],
)
async def test_what_the_reader_stores(start, messages, stored):
    world = await start()
    for message in messages:
        await world.say(message)

    assert await world.facts() == stored


@pytest.mark.parametrize(
    ("message", "proposed", "stored"),
    [
        ("linho me dá coceira", fact("taste", "dislike", "Linho", "linho me dá coceira"), ["taste dislike linho"]),
        (
            "roupa preta me deprime",
            fact("taste", "dislike", "preto", "roupa preta me deprime"),
            ["taste dislike preto"],
        ),
        ("odeio amarelo", fact("taste", "dislike", "cor amarela", "odeio amarelo"), ["taste dislike amarelo"]),
        ("adoro rosa, só que não", fact("taste", "dislike", "rosa", "adoro rosa, só que não"), ["taste dislike rosa"]),
        ("meu teto é 300 reais, guarda isso", fact("budget", "is", "300", "meu teto é 300 reais"), ["budget is 300"]),
        ("odeio amarelo", fact("taste", "like", "amarelo", "odeio amarelo"), ["taste dislike amarelo"]),
        ("me fala desse blazer", fact("taste", "like", "blazer", "desse blazer"), []),
        ("visto M. esquece, mostra saias", fact("size", "forget", "M", "mostra saias"), ["size is M"]),
        ("visto M. exclua minhas informações", fact("everything", "forget", "", "exclua minhas informações"), []),
        ("oi", fact("taste", "like", "amarelo", "eu amo amarelo"), []),
        ("adoro verde", fact("taste", "like", "amarelo", "adoro verde"), ["taste like verde"]),
        ("minha mãe odeia azul", fact("taste", "dislike", "azul", "odeia azul"), []),
        ("tem saia até 200?", fact("budget", "is", "200", "até 200"), []),
    ],
)
async def test_the_model_stores_only_what_the_person_said(start, message, proposed, stored):
    world = await start(reply("Certo.", memory=[proposed]))
    await world.say(message)

    assert await world.facts() == stored


async def test_a_change_that_was_refused_is_not_left_confirmed(start):
    world = await start(reply("Anotei!", memory=[fact("taste", "like", "amarelo", "amo amarelo")]))

    assert (await world.say("oi")).text == f"Anotei! {phrases.NOT_CHANGED}"


async def test_each_full_user_id_is_its_own_person(start):
    world = await start()
    await world.say("odeio amarelo")
    world.new_conversation("u_lia__2")

    assert await world.facts() == []


async def test_a_permanent_budget_holds_in_later_conversations(start):
    world = await start()
    await world.say("nunca gasto mais de 300 por peça")
    world.new_conversation()

    assert (await world.say("tem camisa de linho branca?")).shown == [SHIRT]


async def test_tastes_told_at_once_in_several_conversations_are_all_kept(start):
    world, colours = await start(), ["amarelo", "azul", "bege", "cinza", "rosa", "roxo", "verde", "vermelho"]
    await asyncio.gather(*(world.chat.say(world.chat.proxy.open("u_lia"), f"odeio {colour}") for colour in colours))

    assert sorted(await world.facts()) == [f"taste dislike {colour}" for colour in colours]


async def test_erasing_everything_takes_the_history_too(start):
    world = await start()
    await world.say("prova a camisa listrada")
    await world.say("apaga tudo")
    export = await world.doris.services.memory.export("u_lia")

    assert [turn["message"] for turn in export["turns"]] == ["apaga tudo"]
    assert "listrada" not in str(export)


@pytest.fixture
def break_database(monkeypatch):
    async def unavailable(self, statement):
        raise StoreUnavailable("gone")

    return lambda: monkeypatch.setattr(Database, "run", unavailable)


async def test_without_a_database_doris_still_shops_and_claims_no_memory(start, break_database):
    world = await start()
    break_database()
    turn = await world.say("odeio amarelo. me acha uma camisa de linho até 300")

    assert (await world.chat.agent.get("/health")).status_code == 503
    assert turn.tried_on == [SHIRT]
    assert "Anotei" not in turn.text
    assert turn.text.endswith(phrases.NOT_SAVED)


async def test_the_model_may_not_claim_to_remember_without_a_database(start, break_database):
    world = await start(reply("Anotei, nada de amarelo!"), reply("Entendi."))
    break_database()

    assert (await world.say("odeio amarelo")).text == f"Entendi. {phrases.NOT_SAVED}"


async def test_a_save_that_fails_at_the_end_is_owned_up_to(start, break_database):
    async def script(request):
        break_database()
        return reply("Anotei!", memory=[fact("taste", "dislike", "lã", "lã me pinica")])

    assert (await (await start(script=script)).say("lã me pinica")).text == f"Anotei! {phrases.NOT_SAVED}"


@pytest.fixture
async def remembering(start):
    """Three earlier turns, and an embedder that knows one meaning: keeping warm."""
    world = await start(reply("Certo."))
    world.embedded = []

    @world.host.app.post("/embeddings")
    async def embed(body: dict):
        if world.embedded is None:
            return http_error(500)
        world.embedded.append(body["input"])
        vectors = [[1.0, 0.1] if "suéter" in text or "quentinho" in text else [0.1, 1.0] for text in body["input"]]
        return {"data": [{"index": index, "embedding": vector} for index, vector in enumerate(vectors)]}

    for message in ("tem saia?", "tem suéter?", "tem bolsa?"):
        await world.say(message)
    world.new_conversation()
    return world


async def recalled(world, query):
    found = await world.doris.services.recall.search(world.conversation.user_id, query)
    return [turn.message for turn in found]


async def test_recall_goes_by_meaning_and_costs_other_turns_nothing(remembering):
    assert remembering.embedded == []
    assert (await recalled(remembering, "algo quentinho"))[0] == "tem suéter?"
    assert (await recalled(remembering, "aquele quentinho"))[0] == "tem suéter?"
    assert [len(texts) for texts in remembering.embedded] == [4, 1]


async def test_recall_goes_by_words_when_embeddings_fail(remembering):
    remembering.embedded = None

    assert await recalled(remembering, "aquelas saias") == ["tem saia?"]


async def test_recall_never_crosses_to_another_person(remembering):
    remembering.new_person()

    assert await recalled(remembering, "suéter") == []


async def test_a_recalled_product_may_be_shown(start):
    world = await start(reply("Olha.", SHIRT), calling("recall", query="camisa"), reply("Era esta.", SHIRT))
    await world.say("tem camisa branca?")
    world.new_conversation()

    assert (await world.say("qual era mesmo?")).shown == [SHIRT]
