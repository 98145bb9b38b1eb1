"""The chat page, in real Chromium."""

import asyncio
import json
import os
import re
import shutil
from base64 import b64decode
from contextlib import AsyncExitStack, asynccontextmanager
from io import BytesIO
from types import SimpleNamespace

import httpx
import pytest
from PIL import Image
from playwright.async_api import async_playwright, expect
from world import (
    SHIRT,
    WANTS_JACKET,
    brief,
    change,
    export_of,
    reply,
    required,
    search,
    until,
    until_called,
)

from doris_agent.settings import load_settings
from doris_agent.store.database import Database
from doris_agent.store.erasure import Eraser
from doris_agent.store.memory import MemoryRepository
from doris_sandbox import demo
from doris_sandbox.chat import NO_ANSWER, Chat
from doris_sandbox.faults import Fault
from doris_sandbox.host import is_for_the_reader
from doris_sandbox.page import add_page
from doris_sandbox.proxy import StandInProxy
from doris_sandbox.servers import RunningAgent, free_port, serving
from doris_sandbox.shop import Shop

DESKTOP = {"width": 1200, "height": 800}
PHONE = {"width": 360, "height": 640}
PHONE_WITH_KEYBOARD = {"width": 360, "height": 330}
NOT_A_PICTURE = {"name": "foto.png", "mimeType": "image/png", "buffer": b"text"}
SPINNERS = "document.getAnimations().length"
TOO_SMALL_TO_TAP = """[...document.querySelectorAll("a, button, select, label")]
    .filter((target) => target.checkVisibility())
    .filter((target) => Math.min(target.offsetWidth, target.offsetHeight) < 44)
    .map((target) => target.textContent)"""
expect.set_options(timeout=20_000)


@pytest.fixture(scope="module")
def anyio_backend():
    return "asyncio"


@pytest.fixture(scope="module")
async def browser(anyio_backend):
    chromium = required(
        os.environ.get("CHROMIUM") or shutil.which("chromium"), "chromium on PATH, or CHROMIUM"
    )
    async with (
        async_playwright() as playwright,
        await playwright.chromium.launch(
            executable_path=chromium, args=["--disable-gpu"]
        ) as browser,
    ):
        yield browser


@asynccontextmanager
async def page_without_script_errors(browser, **device):
    errors = []
    async with await browser.new_context(**device) as context:
        context.on("weberror", lambda error: errors.append(error.error))
        yield await context.new_page()
    assert errors == []


@pytest.fixture
async def page(browser):
    async with page_without_script_errors(browser, viewport=DESKTOP) as page:
        yield page


@pytest.fixture
async def phone(browser):
    device = {"viewport": PHONE, "has_touch": True, "is_mobile": True}
    async with page_without_script_errors(browser, **device) as page:
        yield page


@pytest.fixture
async def chat(start, proxy):
    chat = (await start()).chat
    add_page(proxy.app, chat)
    return chat


@pytest.fixture
def fitting_room(proxy):
    """A try-on waits at the proxy's door until this is set."""
    is_open = asyncio.Event()

    async def door(scope, receive, send):
        if scope["path"] == "/tools/tryon":
            await is_open.wait()
        await inside(scope, receive, send)

    inside = proxy.app.build_middleware_stack()
    proxy.app.middleware_stack = door
    yield is_open
    is_open.set()


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


async def send(page, text):
    await page.locator("#text").fill(text)
    await button(page, "Enviar").click()


async def say(page, text):
    answers = page.locator(".doris[data-state=done]")
    earlier = await answers.count()
    await send(page, text)
    await expect(answers).to_have_count(earlier + 1)


async def begin_try_on(page):
    await send(page, WANTS_JACKET)
    await expect(page.get_by_role("link", name="ver produto")).to_be_visible()


async def become(page, user_id):
    await page.get_by_label("Quem está conversando").select_option(user_id)


def upload(image):
    buffer = BytesIO()
    image.save(buffer, "PNG")
    return {"name": "foto.png", "mimeType": "image/png", "buffer": buffer.getvalue()}


def saying(*texts):
    """Stands in for the route that answers a message."""
    events = [*({"event": "text", "text": text} for text in texts), {"event": "done"}]
    body = "".join(json.dumps(event) + "\n" for event in events)
    return lambda route: route.fulfill(body=body)


async def test_a_try_on_can_be_stopped_and_sent_again_and_outlives_a_reload(
    page, chat, proxy, fitting_room
):
    await page.goto(proxy.url)
    await become(page, "u_marina")
    await begin_try_on(page)
    assert await page.evaluate(SPINNERS) > 0
    await button(page, "Parar").click()
    await expect(page.locator(".ending")).to_contain_text("Você parou")
    await expect(page.locator("#text")).to_be_focused()
    assert await page.evaluate(SPINNERS) == 0
    assert not any(conversation.on_card for conversation in proxy.conversations.values())

    answer = page.locator(".doris").nth(1)
    await button(page, "Enviar de novo").click()
    await expect(answer.get_by_role("link")).to_have_attribute(
        "href", "https://vitrine.example/s11"
    )
    await page.locator("#text").fill("e com tênis?")
    await page.reload()

    await expect(page.locator("#person")).to_have_value("u_marina")
    await expect(page.locator("#text")).to_have_value("e com tênis?")
    await expect(button(page, "Parar")).to_be_visible()
    fitting_room.set()
    await expect(answer).to_have_attribute("data-state", "done")
    await expect(answer.locator("figcaption small")).to_have_text(["Rua Aurora", "No seu avatar"])
    await expect(button(page, "Enviar de novo")).to_have_count(0)

    await page.locator(".worn button").click()
    large, small = [
        await page.locator(picture).bounding_box() for picture in ("#zoom img", ".worn img")
    ]
    assert large["height"] > 2 * small["height"]


async def test_each_person_has_their_own_conversations_draft_answer_and_memory(
    page, chat, proxy, fitting_room
):
    await page.goto(proxy.url)
    await say(page, "Não gosto de amarelo")
    await expect(page.locator("#facts li")).to_contain_text(["amarelo"])
    await button(page, "Nova conversa").click()
    await begin_try_on(page)
    await page.locator("#text").fill("rascunho")
    await page.locator("#photo").set_input_files(upload(Image.new("RGB", (8, 8))))
    await expect(page.get_by_alt_text("Foto anexada")).to_be_visible()

    await become(page, "u_caio")
    fitting_room.set()
    await expect(page.locator("#memory")).to_contain_text("Nada anotado")
    await expect(
        page.locator("article, #chats li, #facts li, #attached:visible, #stop:visible")
    ).to_have_count(0)
    await expect(page.locator("#text")).to_have_value("")

    await become(page, "u_lia")
    await expect(page.locator(".worn")).to_be_visible()
    await expect(page.locator("#text")).to_have_value("rascunho")
    await expect(page.get_by_alt_text("Foto anexada")).to_be_visible()
    await page.locator("#chats .open").last.click()
    await expect(page.locator(".person")).to_have_text(["Não gosto de amarelo"])

    await button(page, "Remover: Não gosto de amarelo").click()
    await button(page, "Remover").click()
    await expect(page.locator("article")).to_have_count(0)
    await page.reload()
    await expect(page.locator("#chats span")).to_have_text([WANTS_JACKET])
    await expect(page.locator("#facts li")).to_contain_text(["amarelo"])


async def test_the_same_message_after_a_stop_is_a_turn_of_its_own(page, start, proxy):
    may_answer = asyncio.Event()

    async def script(request):
        await may_answer.wait()
        return brief() if is_for_the_reader(request) else reply("Combinado.")

    world = await start(script=script)
    add_page(proxy.app, world.chat)
    await page.goto(proxy.url)
    await send(page, "sim")
    await until(lambda: world.host.requests)

    # The stop is still on its way when the message is sent again.
    stops = []
    await page.route("**/turns/*", lambda route: stops.append(route))
    await button(page, "Parar").click()
    await page.keyboard.type("sim\n")
    await expect(page.locator(".person")).to_have_text(["sim", "sim"])
    await until(lambda: stops)
    await stops[0].continue_()
    may_answer.set()

    await expect(page.locator(".doris").first).to_have_attribute("data-state", "stopped")
    await expect(page.locator(".doris[data-state=done] p")).to_have_text("Combinado.")


async def test_a_stop_never_overtakes_the_turn_that_it_is_for(page, chat, proxy, fitting_room):
    await page.goto(proxy.url)
    messages = []
    await page.route("**/chats/*", lambda route: messages.append(route), times=1)
    await send(page, WANTS_JACKET)
    await until(lambda: messages)

    await button(page, "Parar").click()
    await page.keyboard.type("oi\n")
    await messages[0].continue_()

    await expect(page.locator(".doris").last).to_have_attribute("data-state", "done")
    await expect(page.locator(".person")).to_have_text([WANTS_JACKET, "oi"])


async def test_a_second_tab_shows_the_same_conversation_and_can_stop_its_turn(
    page, chat, proxy, fitting_room
):
    await page.goto(proxy.url)
    await say(page, "oi")
    second = await page.context.new_page()
    await second.goto(proxy.url)
    await expect(second.locator(".person")).to_have_text(["oi"])

    await say(page, "Não gosto de amarelo")
    await expect(second.locator("#facts li")).to_contain_text(["amarelo"])
    await begin_try_on(page)
    await expect(second.get_by_role("link", name="ver produto")).to_be_visible()
    await button(second, "Parar").click()
    await expect(page.locator(".ending").last).to_contain_text("Você parou")

    await button(page, "Enviar de novo").click()
    await expect(second.get_by_role("link", name="ver produto")).to_have_count(2)
    await page.close()
    fitting_room.set()
    await expect(second.locator(".worn")).to_be_visible()
    await expect(second.locator(".doris").last).to_have_attribute("data-state", "done")


async def test_a_conversation_removed_in_one_tab_leaves_the_other(page, chat, proxy):
    await page.goto(proxy.url)
    await say(page, "oi")
    second = await page.context.new_page()
    await second.goto(proxy.url)
    await expect(second.locator(".person")).to_have_text(["oi"])

    await button(page, "Remover: oi").click()
    await button(page, "Remover").click()

    await expect(second.locator("article, #chats li")).to_have_count(0)
    await say(second, "olá")
    assert len(proxy.conversations) == 3  # The fixture's, the removed one and a new one.


async def test_the_memory_panel_holds_the_facts_of_the_export_after_each_change(
    page, chat, proxy, fitting_room, stack
):
    database = await stack.enter_async_context(Database.open(load_settings().database_url))
    memory = MemoryRepository(database, "u_lia")

    async def expect_in_both(*values):
        await expect(page.locator("#facts li")).to_have_text([re.compile(v) for v in values])
        exported = await export_of(memory)
        assert {fact["value"] for fact in exported["facts"]} == set(values)

    await page.goto(proxy.url)
    await say(page, "Não gosto de amarelo")
    await expect_in_both("amarelo")

    await send(page, f"Visto GG. {WANTS_JACKET}")
    await expect_in_both("amarelo", "GG")  # While the try-on is still being made.
    await button(page, "Parar").click()

    await say(page, "Não odeio mais amarelo")
    await expect_in_both("GG")

    await Eraser(memory.database, memory.user_id).everything()
    await page.evaluate("dispatchEvent(new Event('focus'))")
    await expect_in_both()


async def test_the_memory_panel_lists_a_plan_with_its_terms_list_and_sums(page, start, proxy):
    world = await start(hosted=True)
    add_page(proxy.app, world.chat)
    terms = {"budget": "total", "amount": 900, "avoid": ["rosa"], "wearer": "mãe"}
    await world.say(
        "põe duas camisas na lista",
        brief(new_plan="viagem & <b>cia", plan_day="2027-03-14", **terms),
        search("camisa de linho"),
        reply("Pus.", SHIRT, list_changes=[{"id": SHIRT, "quantity": 2}]),
    )
    bought = change("bought", "camisa", "comprei uma", cards=[1], quantity=1, about="mãe")
    await world.say("comprei uma", brief(bought))

    await page.goto(proxy.url)

    plan = page.locator("#plans > li")
    await expect(plan.locator("h3")).to_have_text("Viagem & ‹b›cia")
    await expect(plan.locator("p")).to_have_text(
        "14/03/2027 · para mãe · até R$ 900,00 no total · sem rosa"
    )
    await expect(plan.locator("li")).to_have_text(
        [
            re.compile(r"2.*amisa de linho branca✓ já comprou 1 de 2R\$ 538,00"),
            "TotalR$ 538,00",
            "Falta comprarR$ 269,00",
            "SobramR$ 362,00",
        ]
    )


async def test_a_photo_outlives_a_bad_file_and_is_not_sent_once_removed(page, chat, proxy):
    await page.goto(proxy.url)
    await page.locator("#text").fill("oi")
    await page.locator("#photo").set_input_files(upload(Image.new("RGB", (8, 8))))
    await expect(page.get_by_alt_text("Foto anexada")).to_be_visible()

    await page.locator("#photo").set_input_files(NOT_A_PICTURE)
    await expect(page.get_by_role("alert")).to_contain_text("Não consegui abrir")
    await expect(page.get_by_alt_text("Foto anexada")).to_be_visible()

    await button(page, "Remover a foto").click()
    await expect(page.locator("#notice")).to_be_empty()
    await page.reload()
    async with page.expect_request("**/chats/*") as request:
        await button(page, "Enviar").click()

    message = (await request.value).post_data_json
    assert (message["text"], message["photos"]) == ("oi", [])


async def test_an_error_about_a_file_clears_with_a_new_conversation_or_person(page, chat, proxy):
    await page.goto(proxy.url)
    await expect(button(page, "Enviar")).to_be_enabled()

    for move_on in (button(page, "Nova conversa").click, lambda: become(page, "u_caio")):
        await page.locator("#photo").set_input_files(NOT_A_PICTURE)
        await expect(page.get_by_role("alert")).to_contain_text("Não consegui abrir")
        await move_on()
        await expect(page.locator("#notice")).to_be_empty()


async def test_enter_during_an_answer_says_to_wait_and_keeps_the_message(
    page, chat, proxy, fitting_room
):
    await page.goto(proxy.url)
    await begin_try_on(page)
    sign = page.get_by_text("A Doris ainda está respondendo")

    await page.keyboard.type("obrigada\n")
    await expect(sign).to_be_visible()
    fitting_room.set()
    await expect(sign).to_be_hidden()
    await page.keyboard.press("Enter")

    await expect(page.locator(".person")).to_have_text([WANTS_JACKET, "obrigada"])


async def test_the_focus_returns_to_the_box_after_an_answer_a_dialog_and_a_change_of_person(
    page, chat, proxy, fitting_room
):
    await page.goto(proxy.url)
    box = page.locator("#text")
    await begin_try_on(page)
    await page.locator(".person").click()
    await expect(box).not_to_be_focused()

    fitting_room.set()
    await expect(box).to_be_focused()

    await page.locator(".worn button").click()
    await page.keyboard.press("Escape")
    await expect(box).to_be_focused()

    await page.locator("#person").focus()
    await become(page, "u_caio")
    await expect(box).to_be_focused()


async def test_the_focus_stays_with_someone_who_is_using_the_keyboard_elsewhere(
    page, chat, proxy, fitting_room
):
    await page.goto(proxy.url)
    await begin_try_on(page)
    people = page.locator("#person")
    await people.focus()

    fitting_room.set()
    await expect(page.locator(".doris")).to_have_attribute("data-state", "done")
    await page.keyboard.press("ArrowDown")

    await expect(people).not_to_have_value("u_lia")
    await expect(people).to_be_focused()


async def test_on_a_phone_every_link_and_button_is_large_enough_to_tap(phone, chat, proxy):
    await phone.goto(proxy.url)
    await expect(button(phone, "Como ativar a IA")).to_be_visible()
    on_the_first_screen = await phone.evaluate(TOO_SMALL_TO_TAP)

    await say(phone, "tem jaqueta? me passa o link")
    await phone.locator("#photo").set_input_files(upload(Image.new("RGB", (8, 8))))

    await expect(button(phone, "Remover a foto")).to_be_visible()
    await expect(phone.get_by_role("link")).to_have_count(2)
    assert on_the_first_screen == await phone.evaluate(TOO_SMALL_TO_TAP) == []


@pytest.mark.parametrize(
    ("hosted", "mode"), [(True, "usando um modelo de IA"), (False, "Modo básico, sem IA")]
)
async def test_a_phones_first_screen_says_who_doris_is_the_mode_and_what_to_try(
    phone, start, proxy, hosted, mode
):
    world = await start(hosted=hosted)
    add_page(proxy.app, world.chat)

    await phone.goto(proxy.url)

    about = phone.get_by_text(re.compile("assistente de moda.*prova no seu avatar"))
    await expect(about).to_be_in_viewport(ratio=1)
    await expect(phone.locator("#mode p:visible")).to_contain_text(mode)
    await expect(phone.locator("#mode")).to_be_in_viewport(ratio=1)
    await expect(phone.locator("#suggestions")).to_be_in_viewport(ratio=1)


async def test_a_phones_keyboard_leaves_the_last_answer_and_the_box_in_sight(phone, chat, proxy):
    await phone.goto(proxy.url)
    for message in ("tem camisa?", "tem vestido?", "obrigada"):
        await say(phone, message)
    await expect(phone.locator("#text")).not_to_be_focused()

    await phone.locator("#text").tap()
    await phone.set_viewport_size(PHONE_WITH_KEYBOARD)

    await expect(phone.locator(".doris p").last).to_be_in_viewport(ratio=1)
    await expect(phone.locator("#composer")).to_be_in_viewport(ratio=1)


async def test_a_conversation_goes_on_after_the_demo_dies_in_mid_turn(page, start, stack):
    port = free_port()
    agent = (await start(proxy_url=f"http://127.0.0.1:{port}")).chat.agent

    async def new_demo(stack):
        proxy = StandInProxy(Shop.load())
        add_page(proxy.app, Chat(proxy, agent))
        return proxy, await stack.enter_async_context(serving(proxy.app, port=port))

    async with AsyncExitStack() as first_run:
        proxy, url = await new_demo(first_run)
        await page.goto(url)
        await say(page, "oi")
        (conversation,) = proxy.conversations.values()
        conversation.faults = [Fault("search_by_text", "hang")]
        await send(page, WANTS_JACKET)
        await until_called(conversation, "search_by_text")

    await expect(page.locator(".ending").last).to_contain_text("A conexão com a Doris caiu")
    await expect(button(page, "Enviar")).to_be_enabled()
    assert await page.evaluate(SPINNERS) == 0

    proxy, _ = await new_demo(stack)
    await page.reload()
    await button(page, "Enviar de novo").click()
    await expect(page.locator(".worn")).to_be_visible()
    await expect(page.locator(".person")).to_have_text(["oi", WANTS_JACKET])
    assert list(proxy.conversations) == [conversation.id]


async def test_enter_waits_for_the_photo_which_is_shrunk_and_laid_on_white(page, chat, proxy):
    await page.goto(proxy.url)
    await expect(button(page, "Enviar")).to_be_enabled()
    await page.locator("#photo").set_input_files(NOT_A_PICTURE)
    await expect(page.get_by_role("alert")).to_contain_text("Não consegui abrir")

    await page.evaluate("""() => {
        const decode = createImageBitmap;
        const released = new Promise((resolve) => (window.release = resolve));
        window.createImageBitmap = (file) => released.then(() => decode(file));
    }""")
    await page.locator("#photo").set_input_files(upload(Image.new("RGBA", (3000, 1500))))
    await page.keyboard.type("e essa?\n\n")
    async with page.expect_request("**/chats/*") as request:
        await page.evaluate("release()")

    message = (await request.value).post_data_json
    photo = Image.open(BytesIO(b64decode(message["photos"][0].partition(",")[2])))
    assert (photo.format, photo.size) == ("JPEG", (1024, 512))
    assert photo.getpixel((0, 0)) == (255, 255, 255)
    await expect(page.locator(".person")).to_have_text(["e essa?"])
    await expect(page.locator(".doris")).to_have_attribute("data-state", "done")


async def test_a_phone_shows_the_text_with_the_try_on_and_explains_basic_mode(page, chat, proxy):
    await page.set_viewport_size(PHONE)
    await page.goto(proxy.url)
    await say(page, "visto GG")
    await say(page, "Tenho um casamento na praia, o que eu visto?")

    await expect(page.locator(".doris p").last).to_be_in_viewport(ratio=1)
    await expect(page.locator(".worn")).to_be_in_viewport()
    assert await page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]

    await button(page, "O que é isso?").last.click()
    await expect(page.get_by_role("dialog")).to_contain_text("OPENROUTER_API_KEY")
    await button(page, "Entendi").click()
    await button(page, "Memória e conversas").click()
    await expect(page.locator("#facts li", has_text="GG")).to_be_in_viewport()


async def test_markup_stays_text_and_only_web_addresses_become_links(page, chat, proxy):
    jacket = proxy.shop.catalog[10]
    jacket.name = "Jaqueta <b>preta</b>"
    jacket.url = "javascript:alert(1)"
    await page.goto(proxy.url)
    await say(page, "<i>tem</i> jaqueta?")
    await expect(page.locator("figcaption span").first).to_have_text("Jaqueta <b>preta</b>")

    await page.route(
        "**/chats/*",
        saying("<b>Aqui</b>:\n\nhttps://loja.exa", "mple/a?b=1. E javascript:alert(1)"),
    )
    await say(page, "e o link?")
    text = await page.locator(".doris p").last.inner_text()
    assert text == "<b>Aqui</b>:\n\nhttps://loja.example/a?b=1. E javascript:alert(1)"
    await expect(page.get_by_role("link")).to_have_attribute("href", "https://loja.example/a?b=1")
    await expect(page.locator("b, i")).to_have_count(0)


async def test_the_page_waits_for_the_agent_and_says_plainly_if_it_is_gone(page, monkeypatch):
    is_starting = asyncio.Event()
    has_started = asyncio.Event()
    port = free_port()

    @asynccontextmanager
    async def agent_that_never_listens(*_, **__):
        is_starting.set()
        await has_started.wait()
        health = httpx.MockTransport(lambda _: httpx.Response(200, json={"mode": "basic"}))
        async with httpx.AsyncClient(base_url="http://agent", transport=health) as http:
            yield RunningAgent(SimpleNamespace(wait=asyncio.Future), http)

    monkeypatch.setattr(demo, "agent_process", agent_that_never_listens)
    running = asyncio.create_task(demo.run_demo(StandInProxy(Shop.load()), "127.0.0.1", port))
    try:
        await is_starting.wait()
        await page.goto(f"http://127.0.0.1:{port}")
        await expect(page.get_by_text("A Doris está iniciando")).to_be_visible()
        await send(page, "oi")
        await expect(button(page, "Parar")).to_be_visible()
        has_started.set()
        await expect(page.locator(".ending span")).to_have_text(NO_ANSWER)
        await expect(button(page, "Enviar de novo")).to_be_visible()
        await expect(page.locator("#memory")).to_contain_text("Não consegui consultar")
    finally:
        running.cancel()
        await asyncio.wait([running])


async def test_a_conversation_has_one_owner_and_one_turn_at_a_time(chat, proxy, fitting_room):
    async with httpx.AsyncClient(base_url=proxy.url, trust_env=False) as http:
        chat_id = (await http.post("/chats", json={"user_id": "u_lia"})).json()["id"]
        assert (
            await http.post("/chats", json={"user_id": "u_caio", "id": chat_id})
        ).status_code == 403

        async with http.stream("POST", f"/chats/{chat_id}", json={"text": WANTS_JACKET}) as answer:
            assert (await http.post(f"/chats/{chat_id}", json={"text": "oi"})).status_code == 409
            fitting_room.set()
            assert (await answer.aread()).endswith(b'{"event": "done"}\n')
