"""What the person is told of a change to facts or limits. Code writes it, so it is true."""

from collections.abc import Collection

from doris_agent.catalog.money import Budget
from doris_agent.catalog.wording import label
from doris_agent.memory.archive import Forgetting
from doris_agent.memory.revision import Revision
from doris_agent.policy.decision import Decision
from doris_agent.text import joined


def for_facts(revision: Revision, outdated: Collection[str]) -> list[str]:
    """`outdated` has the keys that a later message settled first, so this one changed nothing."""
    forgotten = [fact for fact in revision.forgotten if fact.key not in outdated]
    added = [fact for fact in revision.added if fact.key not in outdated]
    return [
        *(f"Esqueci: {fact.in_words()}" for fact in forgotten),
        *(f"Anotei: {fact.in_words()}" for fact in added),
    ]


def for_limits(decision: Decision) -> list[str]:
    """Names each new limit, so that the person can correct one that they did not mean."""
    before = decision.before.conversation
    after = decision.after.conversation
    lines = []
    if decision.resumed:
        lines.append(f"Retomando a conversa de {decision.resumed.day:%d/%m}")
    if after.budget != before.budget:
        lines.append(_for_the_budget(decision))
    if avoided := [words for words in after.avoid if words not in before.avoid]:
        lines.append(f"Sem {joined(avoided)}")
    if after.wearer != before.wearer:
        lines.append(f"Comprando para: {after.wearer or 'você'}")
    if after.try_on_only_when_asked and not before.try_on_only_when_asked:
        lines.append("Try-on só quando você pedir")
    freed_ids = set(after.freed) - set(before.freed)
    newly_freed = [item for item in after.items.values() if item.id in freed_ids]
    if newly_freed and decision.after.limits.budget.ceiling:
        lines.append(f"Fora do limite, a seu pedido: {joined([*map(label, newly_freed)])}")
    lines += [f"Esqueci: {note}" for note in decision.revision.withdrawn_notes]
    return lines


def for_standing_limits(decision: Decision) -> list[str]:
    """Names earlier messages' limits. The rules cannot always tell that a purchase is over."""
    before = decision.before.conversation
    after = decision.after.conversation
    standing = [f"sem {words}" for words in after.avoid if words in before.avoid]
    if after.budget == before.budget and after.budget not in (None, Budget()):
        standing.insert(0, str(after.budget))
    return [f"Ainda valendo: {joined(standing)}"] if standing else []


def for_forgetting(forgetting: Forgetting, *, read_all: bool) -> str:
    gone = [
        _counted(len(forgetting.fact_keys), "anotação", "anotações"),
        _counted(len(forgetting.turn_ids), "mensagem", "mensagens"),
    ]
    if any(gone):
        receipt = (
            f"Pronto, apaguei {joined([*filter(None, gone)])} sobre isso, e este pedido também."
        )
    else:
        receipt = "Eu não tinha nada guardado sobre isso, e já apaguei este pedido."
    if read_all:
        return receipt
    return (
        f"{receipt} Seu histórico é longo, e reli só a parte mais ligada ao assunto: "
        "para ter certeza de que nada ficou, me peça para apagar tudo."
    )


def _for_the_budget(decision: Decision) -> str:
    budget = decision.after.limits.budget
    if decision.brief.budget == "usual" and budget == Budget():
        return "O limite anterior não vale para esta compra"
    words = str(budget)
    return words[0].upper() + words[1:]


def _counted(count: int, one: str, many: str) -> str:
    if not count:
        return ""
    return f"{count} {one if count == 1 else many}"
