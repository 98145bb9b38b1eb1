"""The chat page, in real Chromium."""

import os
import shutil

import pytest
from PIL import Image
from playwright.async_api import async_playwright, expect
from world import WANTS_JACKET, required

from doris_sandbox.page import add_page


@pytest.fixture
async def page(start, proxy):
    chromium = required(os.environ.get("CHROMIUM") or shutil.which("chromium"), "chromium on PATH, or CHROMIUM")
    add_page(proxy.app, (await start()).chat)
    async with async_playwright() as playwright, await playwright.chromium.launch(executable_path=chromium) as browser:
        page = await browser.new_page(viewport={"width": 360, "height": 740})
        await page.goto(proxy.url)
        yield page


async def send(page, text):
    await page.get_by_label("Mensagem").fill(text)
    await page.get_by_role("button", name="Enviar").click()
    await expect(page.get_by_role("button", name="Enviar")).to_be_enabled(timeout=30_000)


async def test_a_try_on_on_a_phone(page):
    await send(page, WANTS_JACKET)

    await expect(page.locator(".doris p")).to_contain_text("R$ 940,00")
    await expect(page.locator("li.done")).to_contain_text(["Try-on pronto"])
    await expect(page.locator("figcaption small")).to_have_text(["Rua Aurora", "No seu avatar"])
    assert await page.evaluate("document.documentElement.scrollWidth") == 360


async def test_each_person_keeps_their_tastes_across_conversations(page):
    await send(page, "visto GG")
    await page.get_by_role("button", name="Nova conversa").click()
    await expect(page.locator("article")).to_have_count(0)
    await send(page, "qual meu tamanho?")
    await expect(page.locator(".doris p")).to_contain_text("GG")

    await page.get_by_label("Quem está conversando").select_option("u_caio")
    await expect(page.locator("article")).to_have_count(0)
    await send(page, "qual meu tamanho?")
    await expect(page.locator(".doris p")).to_contain_text("Ainda não sei")


async def test_a_photo_is_shrunk_and_sent(page, tmp_path):
    Image.new("RGB", (3000, 1500), "red").save(tmp_path / "photo.png")
    await page.locator("#photo").set_input_files(tmp_path / "photo.png")
    await expect(page.get_by_label("Remover a foto")).to_be_visible()
    await send(page, "")

    await expect(page.get_by_alt_text("Foto enviada")).to_have_js_property("naturalWidth", 1024)
    await expect(page.locator(".doris p")).to_contain_text("não consigo ver fotos")


async def test_markup_stays_text(page, proxy):
    proxy.shop.catalog[10].name = "Jaqueta <b>preta</b>"
    await send(page, "<i>tem</i> jaqueta?")

    await expect(page.locator("figcaption span")).to_have_text("Jaqueta <b>preta</b>")
    await expect(page.locator("#turns b, #turns i")).to_have_count(0)
