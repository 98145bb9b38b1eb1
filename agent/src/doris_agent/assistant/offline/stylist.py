"""Picks what kind of answer a message needs, and gives the ones that are only talk."""

from collections.abc import Iterator
from decimal import Decimal

from doris_agent.assistant.deps import Deps
from doris_agent.assistant.lookups import LookupFailed
from doris_agent.assistant.notebook import Notebook
from doris_agent.assistant.offline import shopping
from doris_agent.assistant.offline.plan import Plan, saying
from doris_agent.domain.fact import Fact
from doris_agent.domain.ledger import Need
from doris_agent.domain.reading import Reading
from doris_agent.language.dress_codes import styling_tips
from doris_agent.language.money import brl
from doris_agent.language.traits import matches, piece_of
from doris_agent.language.wording import describe_item, joined
from doris_agent.policy.limits import terms_of

_SMALL_TALK = {
    "logistics": "Estoque, tamanhos e entrega eu não consigo ver: isso é com a loja.",
    "forget_all": "Se você quer que eu apague tudo o que sei sobre você, escreva só: apaga tudo.",
    "off_topic": "Isso foge da minha área, que é moda. Quer ajuda com algum look?",
    "help": "Eu acho peças, monto looks, provo tudo no seu avatar e lembro dos seus gostos. O que você quer vestir?",
    "bargain": "Não tenho informação sobre descontos: o preço que eu vejo é o do card.",
    **dict.fromkeys(("wear", "something", "browse"), "Me conta a ocasião ou a peça que você tem em mente?"),
    "try_on": "Qual peça você quer provar?",
    "decline": "Tudo bem! Se quiser ver outra peça, é só falar.",
    "thanks": "Imagina! Quando quiser outro look, é só chamar.",
    "greeting": "Oi! Sou a Doris, sua consultora de moda. O que vamos vestir hoje?",
    "negation": "Tudo bem. Quer ver outra peça ou me contar a ocasião?",
}
_NOT_UNDERSTOOD = "Essa eu não sei responder, mas de moda eu entendo. Que peça ou ocasião você tem em mente?"
_FACT_WORDS = {"size": "veste {}", "trouser_size": "veste {} em calças", "shoe_size": "calça {}"}


async def plan_for(deps: Deps) -> Plan:
    if deps.fitting.outcomes:  # A hosted model got this far, and only the closing words are missing.
        return Plan()
    notebook = deps.notebook
    plan = Plan() if "memory" in notebook.failed else _acknowledgement(notebook.changes)
    if notebook.message.photos:
        plan += saying("No modo básico eu não consigo ver fotos, e uma foto não dá para provar.")
    try:
        plan += await _answer(deps)
    except LookupFailed:
        return plan + saying("A consulta falhou e não consegui conferir isso agora. Tenta de novo em instantes?")
    plan += saying(*_afterthoughts(notebook, plan))
    if plan.lines or deps.presenter.text or notebook.changes:
        return plan
    return saying(next((line for cue, line in _SMALL_TALK.items() if notebook.reading.has(cue)), _NOT_UNDERSTOOD))


def _afterthoughts(notebook: Notebook, plan: Plan) -> Iterator[str]:
    reading, prices = notebook.reading, [item.price for item in plan.show if item.price]
    if reading.has("total") and reading.has("price") and 1 < len(prices) < 5:
        yield f"No total, dá {brl(sum(prices, Decimal(0)))}."
    if reading.has("link") and plan.show and plan.show[0].url:
        yield f"O link é {plan.show[0].url}."
    if reading.has("logistics") and plan.lines:
        yield _SMALL_TALK["logistics"]
    if notebook.message.photos and not plan.show:
        yield "Me descreve a peça que eu procuro uma parecida?"


def _is_shopping(reading: Reading, need: Need) -> bool:
    refines = (
        reading.wishes or reading.occasions or reading.avoid or reading.budget or reading.has("another", "cheapest")
    )
    is_aside = reading.has("off_topic") or (
        reading.has("taste", "forget") and not reading.has("seek", "browse", "try_on")
    )
    return reading.has("clothes") or bool(refines and (need.wishes or need.occasions) and not is_aside)


async def _answer(deps: Deps) -> Plan:
    notebook, reading = deps.notebook, deps.notebook.reading
    is_shopping = _is_shopping(reading, notebook.need)
    if reading.has("theirs"):
        return saying("Não tenho acesso aos looks nem ao armário de outra pessoa, só aos seus.")
    if reading.has("about_me") and not reading.has("clothes", "forget_all"):
        return _recital(notebook)
    if reading.has("look") and not notebook.message.photos:
        return await _opinion(deps)
    if reading.has("recall") and not reading.has("taste"):
        return await shopping.recalled(deps)
    if notebook.pointed:
        return shopping.picked(deps, notebook.pointed)
    if is_shopping and reading.figures and reading.has("ceiling") and not reading.budget:
        return saying("Fiquei em dúvida com os valores. Me diz uma peça de cada vez, e até quanto quer pagar nela?")
    if is_shopping:
        return await shopping.shop(deps)
    return await shopping.wardrobe(deps) if reading.has("wardrobe") else Plan()


def _acknowledgement(changes: list[Fact]) -> Plan:
    if any(change.kind == "everything" for change in changes):
        return saying("Pronto, apaguei tudo o que eu sabia sobre você.")
    kept = [_in_words(change) for change in changes if change.stance != "forget"]
    forgot = ["Combinado, esqueci isso."] if len(kept) < len(changes) else []
    return saying(*forgot, *([f"Anotei: você {joined(kept)}."] if kept else []))


def _recital(notebook: Notebook) -> Plan:
    if "memory" in notebook.failed:
        raise LookupFailed("memory")
    if not notebook.facts:
        return saying("Ainda não sei seus gostos nem seu tamanho. Me conta?")
    return saying(f"Sei que você {joined([_in_words(fact) for fact in notebook.facts[-40:]])}.")


def _in_words(fact: Fact) -> str:
    if fact.kind == "budget":
        return f"gasta até {brl(fact.amount)} por peça"
    value = f"estilo {fact.value}" if any(term.kind == "style" for term in terms_of(fact)) else fact.value
    return _FACT_WORDS.get(fact.kind, "gosta de {}" if fact.stance == "like" else "evita {}").format(value)


async def _opinion(deps: Deps) -> Plan:
    reading = deps.notebook.reading
    _, look = await deps.lookups.looks()
    if look is None:
        return saying("Não achei esse look entre os seus salvos. Quer provar alguma peça para criar um?")
    worn = f" com {describe_item(look)}" if piece_of(look) else ""
    lines = [f"Aqui está o seu look{worn}.", "No modo básico eu não vejo a foto, então vou pela descrição."]
    plan = Plan([*lines, styling_tips(look)], [look])
    asks_for_more = reading.has("seek", "browse") and any(w.piece and not matches(w, look) for w in reading.wishes)
    return plan + await shopping.shop(deps) if asks_for_more else plan
