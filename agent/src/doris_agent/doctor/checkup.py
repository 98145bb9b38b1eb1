"""The checks, in order."""

from collections.abc import AsyncIterator
from dataclasses import replace
from decimal import Decimal
from functools import partial
from itertools import zip_longest

from doris_agent.clock import Clock
from doris_agent.doctor.findings import CheckFailed, Finding, patiently
from doris_agent.doctor.key import check_key
from doris_agent.doctor.model_check import ModelCheck
from doris_agent.models.embeddings import EmbeddingFailed, Embeddings
from doris_agent.models.health import Health
from doris_agent.models.hosts import Host, Hosts
from doris_agent.proxy.client import Proxy, ProxyError
from doris_agent.settings import Settings
from doris_agent.turn.doris import Doris
from doris_agent.turn.services import Services

_MOST_SPENT = Decimal("0.05")  # No model's check starts past this.


async def examine(settings: Settings) -> bool:
    """Prints a line for each check, and returns whether none failed."""
    verdicts = set()
    async with Doris.open(settings, with_upkeep=False) as doris:
        async for finding in _findings(doris.services):
            print(finding, flush=True)
            verdicts.add(finding.verdict)
    return "FAIL" not in verdicts


async def _findings(services: Services) -> AsyncIterator[Finding]:
    settings = services.settings
    yield Finding("ok", "settings", "valid, with the routing file and the prompts")
    await services.history.check()
    yield Finding("ok", "database", "migrated and writable")
    yield await _check_proxy(services)
    yield await check_key(settings)
    if embeddings := services.hosts.embeddings:
        yield await _check_embeddings(settings, embeddings)

    spent = Decimal(0)
    for host in _first_choices_first(services.hosts):
        if spent >= _MOST_SPENT:
            unchecked = f"not checked, as US$ {_MOST_SPENT} is spent; check it in a shorter chain"
            yield Finding("WARN", host.label, unchecked)
            continue
        # With a health of its own, so that one check's failure does not rest the next.
        check = ModelCheck(settings, replace(host, health=Health(host.name)))
        yield await check.run()
        spent += check.spent
    print(f"Spent US$ {spent:.4f}.")


def _first_choices_first(hosts: Hosts) -> list[Host]:
    """Lists each host once, so that a dear fallback cannot use up a first choice's allowance."""
    ranks = zip_longest(*hosts.tiers.values())
    by_label = {host.label: host for rank in ranks for host in rank if host}
    return list(by_label.values())


async def _check_proxy(services: Services) -> Finding:
    """Asks about a conversation that does not exist, which touches nobody's data."""
    try:
        await Proxy(services.proxy_http, "doctor", Clock(12)).avatar_picture()
    except ProxyError as error:
        if error.code != "conversation_not_found":
            return Finding("FAIL", "proxy", f"{error.code}; start the proxy or correct PROXY_URL")
    return Finding("ok", "proxy", "answers")


async def _check_embeddings(settings: Settings, embeddings: Embeddings) -> Finding:
    try:
        await patiently(settings, partial(_embed_a_word, embeddings))
    except CheckFailed as why:
        return Finding("FAIL", embeddings.model, f"{why}; check the key and DORIS_EMBEDDING_MODEL")
    return Finding("ok", embeddings.model, "embeds")


async def _embed_a_word(embeddings: Embeddings) -> None:
    try:
        await embeddings.of(["camisa"])
    except EmbeddingFailed as why:
        raise CheckFailed(why.trouble) from None
