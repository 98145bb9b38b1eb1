"""The chat page, in real Chromium."""

import asyncio
import os
import shutil
from base64 import b64decode
from contextlib import AsyncExitStack, asynccontextmanager
from io import BytesIO
from types import SimpleNamespace

import httpx
import pytest
from PIL import Image
from playwright.async_api import async_playwright, expect
from world import WANTS_JACKET, required, until_called

from doris_sandbox import demo
from doris_sandbox.chat import NO_ANSWER, Chat
from doris_sandbox.drawing import illustration
from doris_sandbox.faults import Fault
from doris_sandbox.page import add_page
from doris_sandbox.proxy import StandInProxy
from doris_sandbox.servers import RunningAgent, free_port, serving
from doris_sandbox.shop import Shop

DESKTOP, PHONE = {"width": 1200, "height": 800}, {"width": 360, "height": 640}
SPINNERS = "document.getAnimations().length"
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


@pytest.fixture
async def page(browser):
    errors = []
    async with await browser.new_context(viewport=DESKTOP) as context:
        context.on("weberror", lambda error: errors.append(error.error))
        yield await context.new_page()
    assert errors == []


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

    inside, proxy.app.middleware_stack = proxy.app.build_middleware_stack(), door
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
    image.save(buffer := BytesIO(), "PNG")
    return {"name": "foto.png", "mimeType": "image/png", "buffer": buffer.getvalue()}


def saying(*texts):
    """Stands in for the route that answers a message."""
    body = (
        "".join(f'{{"event": "text", "text": "{text}"}}\n' for text in texts)
        + '{"event": "done"}\n'
    )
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
    await expect(page.locator("#memory")).to_contain_text("Nada ainda")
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
    await page.locator("#photo").set_input_files(
        {"name": "foto.png", "mimeType": "image/png", "buffer": b"text"}
    )
    await expect(page.get_by_role("alert")).to_contain_text("Não consegui abrir")

    await page.evaluate("""() => {
        const decode = createImageBitmap, released = new Promise((resolve) => (window.release = resolve));
        window.createImageBitmap = (file) => released.then(() => decode(file));
    }""")
    await page.locator("#photo").set_input_files(upload(Image.new("RGBA", (3000, 1500))))
    await page.keyboard.type("e essa?\n\n")
    async with page.expect_request("**/chats/*") as request:
        await page.evaluate("release()")

    message = (await request.value).post_data_json
    photo = Image.open(BytesIO(b64decode(message["photos"][0].partition(",")[2])))
    assert (photo.format, photo.size, photo.getpixel((0, 0))) == (
        "JPEG",
        (1024, 512),
        (255, 255, 255),
    )
    await expect(page.locator(".person")).to_have_text(["e essa?"])
    await expect(page.locator(".doris")).to_have_attribute("data-state", "done")


async def test_a_phone_shows_the_text_with_the_try_on_and_explains_basic_mode(page, chat, proxy):
    await page.set_viewport_size(PHONE)
    await page.goto(proxy.url)
    await say(page, "visto GG")
    await say(page, "Tenho um casamento na praia, o que eu visto?")

    await expect(page.locator(".doris p").last).to_be_in_viewport(ratio=1)
    await expect(page.locator(".worn")).to_be_in_viewport()
    await expect(page.locator("#text")).to_be_focused()
    assert await page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]

    await button(page, "O que é isso?").last.click()
    await expect(page.get_by_role("dialog")).to_contain_text("OPENROUTER_API_KEY")
    await button(page, "Entendi").click()
    await button(page, "Memória e conversas").click()
    await expect(page.locator("#facts li", has_text="GG")).to_be_in_viewport()


async def test_markup_stays_text_and_only_web_addresses_become_links(page, chat, proxy):
    jacket = proxy.shop.catalog[10]
    jacket.name, jacket.url = "Jaqueta <b>preta</b>", "javascript:alert(1)"
    await page.goto(proxy.url)
    await say(page, "<i>tem</i> jaqueta?")
    await expect(page.locator("figcaption span").first).to_have_text("Jaqueta <b>preta</b>")

    await page.route(
        "**/chats/*",
        saying(r"<b>Aqui</b>:\n\nhttps://loja.exa", "mple/a?b=1. E javascript:alert(1)"),
    )
    await say(page, "e o link?")
    text = await page.locator(".doris p").last.inner_text()
    assert text == "<b>Aqui</b>:\n\nhttps://loja.example/a?b=1. E javascript:alert(1)"
    await expect(page.get_by_role("link")).to_have_attribute("href", "https://loja.example/a?b=1")
    await expect(page.locator("b, i")).to_have_count(0)


async def test_the_page_waits_for_the_agent_and_says_plainly_if_it_is_gone(page, monkeypatch):
    is_starting, has_started, port = asyncio.Event(), asyncio.Event(), free_port()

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


def test_drawings_follow_sleeve_and_hem_length():
    def is_covered(name, x, y):
        picture = Image.open(
            BytesIO(b64decode(illustration(name, worn=True).partition(",")[2]))
        ).convert("RGB")
        return max(picture.getpixel((x, y))) < 60

    forearm, knee, ankle = (420, 372), (354, 600), (354, 720)
    assert [
        is_covered(f"Camisa preta de manga {length}", *forearm) for length in ("curta", "longa")
    ] == [False, True]
    assert [is_covered(f"Vestido {length} preto", *knee) for length in ("curto", "midi")] == [
        False,
        True,
    ]
    assert [is_covered(f"Vestido {length} preto", *ankle) for length in ("midi", "longo")] == [
        False,
        True,
    ]
