"""What the person is told of a change to facts, plans or limits. Code writes it, so it is true."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from decimal import Decimal

from doris_agent.catalog.item import Item
from doris_agent.catalog.money import Budget, brl
from doris_agent.catalog.wording import label, short_name, times
from doris_agent.memory.facts import Fact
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
        *(f"{_heading_for(fact, revision)}: {fact.in_words()}" for fact in added),
    ]


def _heading_for(fact: Fact, revision: Revision) -> str:
    """After a return, "Anotei: comprou…" would read as one more purchase."""
    earlier = [old for old in revision.replaced if old.key == fact.key]
    return "Corrigi" if any(old.quantity > fact.quantity for old in earlier) else "Anotei"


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


def for_the_plan(decision: Decision, stored: Plan | None) -> list[str]:
    """Names each limit that is set or lifted, so that the person can correct a wrong one.

    With no `stored` plan, the limits still bind this answer, but no line claims more than that.
    """
    plan = stored or replace(decision.after.plan, name="")
    lines = [*_for_the_move(decision, stored)]
    terms = [*_changed_terms(decision, plan)]
    if plan.name and terms:
        lines.append(_on(plan, "; ".join(terms)))
    else:
        lines += map(_capitalised, terms)
    if decision.has_moved:
        lines += for_standing_limits(decision)
    return lines


def for_another_plan(edit: PlanEdit, stored: Plan) -> list[str]:
    """Of a plan that the message changes though the conversation is not on it."""
    before = edit.before
    after = edit.after
    terms = []
    if after.budget != before.budget and after.budget == stored.budget:
        terms.append(str(stored.budget))
    terms += _changed_words(before, after, stored)
    if after.wearer != before.wearer:
        terms.append(f"para: {after.wearer}")
    called = replace(stored, name=stored.name or "outra compra")
    lines = [*_for_its_name_and_day(before, after, called)]
    return [*lines, _on(called, "; ".join(terms))] if terms else lines


def for_standing_limits(decision: Decision) -> list[str]:
    """Names the limits of earlier messages that still hold."""
    before = decision.came_from
    after = decision.after.plan
    standing = []
    if after.budget == before.budget and after.budget not in (None, Budget()):
        standing.append(str(after.budget))
    if avoided := [words for words in after.avoid if words in before.avoid]:
        standing.append(f"sem {joined(avoided)}")
    return [f"Ainda valendo: {'; '.join(standing)}"] if standing else []


def for_withdrawn_notes(edit: PlanEdit, stored: Plan) -> list[str]:
    withdrawn = [note for note in edit.before.notes if note not in edit.after.notes]
    return [_on(stored, "esqueci", note) for note in withdrawn if note not in stored.notes]


def _for_the_move(decision: Decision, stored: Plan | None) -> Iterator[str]:
    if decision.has_resumed:
        yield f"Retomando {_called(decision)}"
    if stored:
        plan = decision.after.plan
        yield from _for_its_name_and_day(decision.before.plan_with_id(plan.id), plan, stored)


def _for_its_name_and_day(before: Plan, after: Plan, stored: Plan) -> Iterator[str]:
    if after.name != before.name and after.name == stored.name:
        when = f", em {stored.day_in_words}" if stored.day else ""
        heading = f"Novo nome de {before.name}" if before.name else "Novo plano"
        yield f"{heading}: {stored.name}{when}"
    elif after.day != before.day and after.day == stored.day:
        yield _on(stored, "data", stored.day_in_words)


def _called(decision: Decision) -> str:
    recap = decision.after.recap
    if name := decision.came_from.name:
        return f"o plano: {name}"
    if recap.plan.listed:
        return "a sua lista"
    if recap.turns and not decision.after.is_of_this_chat(recap.turns[-1]):
        return f"a conversa de {recap.turns[-1].day:%d/%m}"
    return "a compra anterior"


def _changed_terms(decision: Decision, stored: Plan) -> Iterator[str]:
    """Leaves out a change that a later message, in another conversation, has overruled."""
    before = decision.came_from
    after = decision.after.plan
    if after.budget != before.budget and after.budget == stored.budget:
        yield _for_the_budget(decision)
    yield from _changed_words(before, after, stored)

    has_a_new_wearer = after.wearer != decision.before.plan.wearer
    if has_a_new_wearer:
        yield f"comprando para: {after.wearer or 'você'}"
    elif after.cut and decision.after.limits.cut != decision.before.limits_in(before).cut:
        yield "peças femininas e masculinas" if after.cut == "any" else f"corte {after.cut}"

    pieces = decision.before.numbered
    freed = [item for item in pieces if item.id in after.freed and item.id not in before.freed]
    if freed:
        yield f"fora do limite, a seu pedido: {_labels(freed)}"
    still_down = {item.id for item in after.turned_down}
    back = [item for item in before.turned_down if item.id not in still_down]
    if back and after.wearer == before.wearer:
        yield f"de volta, a seu pedido: {_labels(back)}"


def _changed_words(before: Plan, after: Plan, stored: Plan) -> Iterator[str]:
    avoided = [words for words in after.avoid if words in stored.avoid]
    if new := [words for words in avoided if words not in before.avoid]:
        yield f"sem {joined(new)}"
    if allowed := [words for words in before.avoid if words not in (*after.avoid, *stored.avoid)]:
        is_another_plan = after.id != before.id  # In the one that is left, they still hold.
        yield f"{'aqui pode' if is_another_plan else 'liberado'}: {joined(allowed)}"


def _for_the_budget(decision: Decision) -> str:
    budget = decision.after.limits.budget
    if decision.brief.budget == "usual" and budget == Budget():
        return "o limite anterior não vale para esta compra"
    return str(budget)


def _labels(items: Sequence[Item]) -> str:
    return joined([label(item) for item in items])


def _on(plan: Plan, heading: str, detail: str = "") -> str:
    """The two runs can disagree on the plan, so a change to one with a name says which."""
    line = f"{heading} ({plan.name})" if plan.name else heading
    return _capitalised(f"{line}: {detail}" if detail else line)


def _capitalised(line: str) -> str:
    return line[0].upper() + line[1:]


# Lists


def for_the_list(edit: PlanEdit, stored: Plan) -> list[str]:
    """A line for each kind of change. They tell of the list as stored."""
    changes: dict[str, list[str]] = defaultdict(list)
    pieces = {entry.item.id: entry.item for entry in (*edit.before.listed, *edit.after.listed)}
    for item in pieces.values():
        before = edit.before.on_the_list(item.id)
        if edit.after.on_the_list(item.id) != before or item.id in edit.restated.quantities:
            heading, words = _for_an_entry(item, before, stored.on_the_list(item.id))
            changes[heading].append(words)
    return [_on(stored, heading, "; ".join(entries)) for heading, entries in changes.items()]


def _for_an_entry(item: Item, before: Listed | None, now: Listed | None) -> tuple[str, str]:
    """Returns the heading that the change goes under, and its words."""
    name = short_name(item)
    if now is None:
        return "tirei da lista", name
    if before and now.quantity == before.quantity and now.bought > before.bought:
        how_many = f", {now.bought} de {now.quantity}" if now.quantity > 1 else ""
        return "compra marcada na lista", f"{name}{how_many}"
    if before and now.quantity == before.quantity and now.bought < before.bought:
        return "compra desmarcada na lista", times(before.bought - now.bought, name)
    return "na lista", f"{times(now.quantity, name)}, {brl(now.cost)}"


def for_the_total(plan: Plan, facts: Sequence[Fact]) -> str:
    off_the_list = plan.spent_off_the_list(facts)
    if not (plan.listed or off_the_list):
        return _on(plan, "a lista ficou vazia")
    parts = [brl(plan.list_total if plan.listed else off_the_list)]
    if plan.still_to_pay != plan.list_total:
        to_buy = f"falta comprar {brl(plan.still_to_pay)}" if plan.still_to_pay else "tudo comprado"
        parts.append(to_buy)
    if plan.listed and off_the_list:
        parts.append(f"mais {brl(off_the_list)} fora da lista")
    left = plan.left_of_the_total(facts)
    if left is not None:
        parts.append(_for_what_is_left(left))
    return _on(plan, "total da lista" if plan.listed else "já gasto", "; ".join(parts))


def _for_what_is_left(left: Decimal) -> str:
    if left > 0:
        return f"sobram {brl(left)} do limite"
    return f"passa {brl(-left)} do limite" if left else "fecha no limite"
