"""What the person is told of a change to facts, plans or limits. Code writes it, so it is true."""

from collections.abc import Collection, Iterator, Sequence

from doris_agent.catalog.item import Item
from doris_agent.catalog.money import Budget, brl
from doris_agent.catalog.wording import label, short_name, times
from doris_agent.memory.plan import Listed, Plan
from doris_agent.memory.plan_edit import PlanEdit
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


def for_the_try_on_rule(decision: Decision) -> list[str]:
    is_set = decision.after.conversation.try_on_only_when_asked
    if is_set == decision.before.conversation.try_on_only_when_asked:
        return []
    if is_set:
        return ["Try-on só quando você pedir"]
    return [] if decision.after.tries_on_only_when_asked else ["Try-on sem precisar pedir"]


# Plans


def for_cancelled(plans: Sequence[Plan]) -> list[str]:
    return [f"Plano apagado: {plan.name}" if plan.name else "Plano apagado" for plan in plans]


def for_the_plan(decision: Decision) -> list[str]:
    """Names each limit that is set or lifted, so that the person can correct a wrong one."""
    plan = decision.after.plan
    lines = [*_for_the_move(decision)]
    lines += [_on(plan, words) for words in _changed_terms(decision)]
    is_a_new_plan = plan.id != decision.came_from.id
    if is_a_new_plan:
        lines += for_standing_limits(decision)
    for note in decision.withdrawals.notes:
        lines.append(_on(decision.before.plan_with_id(note.plan_id), f"esqueci: {note.text}"))
    return lines


def for_standing_limits(decision: Decision) -> list[str]:
    """Names the limits of earlier messages that still hold."""
    before = decision.came_from
    after = decision.after.plan
    standing = [f"sem {words}" for words in after.avoid if words in before.avoid]
    if after.budget == before.budget and after.budget not in (None, Budget()):
        standing.insert(0, str(after.budget))
    return [f"Ainda valendo: {joined(standing)}"] if standing else []


def _for_the_move(decision: Decision) -> Iterator[str]:
    plan = decision.after.plan
    stored = decision.before.plan_with_id(plan.id)
    when = f", em {plan.day_in_words}" if plan.day else ""
    if plan.name != stored.name:
        yield f"Novo plano: {plan.name}{when}"
        return
    if decision.has_resumed:
        yield f"Retomando {_called(decision)}"
    if plan.day != stored.day:
        yield _on(plan, f"para {plan.day_in_words}")


def _called(decision: Decision) -> str:
    recap = decision.after.recap
    if recap.plan.name:
        return f"o plano: {recap.plan.name}"
    if recap.plan.listed:
        return "a sua lista"
    if recap.turns and not decision.after.is_of_this_chat(recap.turns[-1]):
        return f"a conversa de {recap.turns[-1].day:%d/%m}"
    return "a compra anterior"


def _changed_terms(decision: Decision) -> Iterator[str]:
    before = decision.came_from
    after = decision.after.plan
    if after.budget != before.budget:
        yield _for_the_budget(decision)
    if avoided := [words for words in after.avoid if words not in before.avoid]:
        yield f"sem {joined(avoided)}"
    if allowed := [words for words in before.avoid if words not in after.avoid]:
        yield f"liberado: {joined(allowed)}"

    has_a_new_wearer = after.wearer != decision.before.plan.wearer
    if has_a_new_wearer:
        yield f"comprando para: {after.wearer or 'você'}"
    elif after.cut and decision.after.limits.cut != decision.before.limits_in(before).cut:
        yield "qualquer corte" if after.cut == "any" else f"corte {after.cut}"

    pieces = decision.before.numbered
    freed = [item for item in pieces if item.id in after.freed and item.id not in before.freed]
    if freed:
        yield f"fora do limite, a seu pedido: {_labels(freed)}"
    still_down = {item.id for item in after.turned_down}
    back = [item for item in before.turned_down if item.id not in still_down]
    if back and after.wearer == before.wearer:
        yield f"de volta, a seu pedido: {_labels(back)}"


def _for_the_budget(decision: Decision) -> str:
    budget = decision.after.limits.budget
    if decision.brief.budget == "usual" and budget == Budget():
        return "o limite anterior não vale para esta compra"
    return str(budget)


def _labels(items: Sequence[Item]) -> str:
    return joined([label(item) for item in items])


def _on(plan: Plan, words: str) -> str:
    """The two runs can disagree on the plan, so a change to one with a name says which."""
    line = f"{plan.name}: {words}" if plan.name else words
    return line[0].upper() + line[1:]


# Lists


def for_the_list(edit: PlanEdit, stored: Plan) -> list[str]:
    """A line for each piece that changed, and one with the total as it is stored."""
    changes = []
    pieces = {entry.item.id: entry.item for entry in (*edit.before.listed, *edit.after.listed)}
    for item in pieces.values():
        before = edit.before.on_the_list(item.id)
        if edit.after.on_the_list(item.id) != before:
            changes.append(_for_an_entry(item, before, stored.on_the_list(item.id)))
    return [_on(stored, words) for words in (*changes, _for_the_total(stored))]


def _for_an_entry(item: Item, before: Listed | None, now: Listed | None) -> str:
    name = short_name(item)
    if now is None:
        return f"saiu da lista: {name}"
    if before and now.quantity == before.quantity and now.bought:
        how_many = f" ({now.bought} de {now.quantity})" if now.quantity > 1 else ""
        return f"compra marcada na lista: {name}{how_many}"
    return f"na lista: {times(now.quantity, name)}, {brl(now.cost)}"


def _for_the_total(plan: Plan) -> str:
    parts = [f"total da lista: {brl(plan.list_total)}"]
    if plan.still_to_pay != plan.list_total:
        parts.append(f"falta comprar {brl(plan.still_to_pay)}")
    left = plan.left_of_the_total
    if left is not None:
        parts.append(f"sobram {brl(left)}" if left >= 0 else f"passa {brl(-left)} do limite")
    return "; ".join(parts)
