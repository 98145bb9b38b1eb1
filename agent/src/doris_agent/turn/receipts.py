"""What the person is told of a change to facts or limits. Code writes it, so it is true."""

from collections.abc import Collection

from doris_agent.catalog.wording import label
from doris_agent.memory.forgetting import Forgetting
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
        budget = str(decision.after.limits.budget)
        lines.append(budget[0].upper() + budget[1:])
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


def for_forgetting(forgetting: Forgetting, *, read_all: bool) -> str:
    gone = [
        _counted(len(forgetting.fact_keys), "anotação", "anotações"),
        _counted(len(forgetting.turn_ids), "mensagem", "mensagens"),
    ]
    if any(gone):
        receipt = f"Apaguei {joined([*filter(None, gone)])} sobre isso, e não guardei este pedido."
    else:
        receipt = "Não achei nada guardado sobre isso, e não guardei este pedido."
    if read_all:
        return receipt
    return (
        f"{receipt} Seu histórico é longo, e reli só a parte mais ligada ao assunto: "
        "para ter certeza de que nada ficou, me peça para apagar tudo."
    )


def _counted(count: int, one: str, many: str) -> str:
    if not count:
        return ""
    return f"{count} {one if count == 1 else many}"
