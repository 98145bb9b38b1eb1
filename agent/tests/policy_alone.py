"""Plays turns on `decide` and `review`, and carries the state from each to the next."""

from dataclasses import replace
from datetime import timedelta

from generated import HER_OWN_ID
from referee import SHOPPERS_CUT, Outcome

from doris_agent.catalog.item import Card, Item
from doris_agent.catalog.ranking import Preference
from doris_agent.catalog.searching import Search
from doris_agent.memory.conversation import Conversation
from doris_agent.memory.past import PastTurn, Recap
from doris_agent.memory.plan import Plan
from doris_agent.memory.plan_edit import PlanEdit
from doris_agent.message import Message, Profile, now
from doris_agent.policy.aftermath import Seen, next_conversation, next_plan
from doris_agent.policy.brief import Brief
from doris_agent.policy.decision import decide
from doris_agent.policy.found import Found, SearchHits
from doris_agent.policy.rack import Rack
from doris_agent.policy.reply import Reply
from doris_agent.policy.review import review
from doris_agent.policy.shopping_list import with_the_wanted
from doris_agent.policy.situation import Situation
from doris_agent.proxy.products import Product

LIA = Profile("Lia", "Recife", SHOPPERS_CUT)
HER_BLAZER = Item(id=HER_OWN_ID, kind="owned", name="blazer bege")


class PolicyAlone:
    def __init__(self, shop):
        listings = [shirt.listed_as(item_id) for item_id, shirt in shop.items()]
        items = [Product(search_item_id=each.id, **each.model_dump()).item() for each in listings]
        by_id = {item.id: item for item in items}
        self.found = Found(by_id, {Search("camisa"): SearchHits(tuple(items))}, (HER_BLAZER,))
        self.facts = ()
        self.plans = {}  # By id, the one last written last.
        self.turns = []
        self.conversation_id = "first"
        self.conversation = Conversation()
        self.at = now()

    def situation_for(self, step):
        """Opens another conversation, if the step does."""
        self.at += timedelta(minutes=1)
        if step.opens_a_conversation:
            self.conversation_id = f"c{len(self.turns)}"
            self.conversation = Conversation()
        past = tuple(turn for turn in self.turns if turn.conversation_id == self.conversation_id)
        return Situation(
            Message("u_lia", self.conversation_id, step.message, profile=LIA, at=self.at),
            facts=self.facts,
            conversation=self.conversation,
            past=past,
            plans=tuple(map(self._recap, reversed(self.plans.values()))),
            plan_id=past[-1].plan_id if past else None,
        )

    def play(self, step):
        decision = decide(self.situation_for(step), Brief.model_validate(step.written_brief))
        reviewed = review(Reply.model_validate(step.written_replies[-1]), decision, self.found)

        meant = step.replies[-1]
        selected = reviewed.selection
        text = " ".join(sentence.text for sentence in reviewed.sentences if not sentence.fault)
        tried_on = [item.id for item in selected.try_on if item.id not in decision.after.try_ons]
        made = {item_id: f"tryon-of-{item_id}" for item_id in tried_on}
        self._keep(decision, selected, Seen(text, selected.cards, selected.outfit, made))
        return Outcome(
            shown=[item.id for item in selected.cards],
            tried_on=tried_on,
            text=text,
            facts=self.facts,
            cards_stored=list(self.conversation.cards),
            listed=[entry.item.id for plan in self.plans.values() for entry in plan.listed],
            has_a_list=bool(self.plans.get(decision.after.plan.id, Plan()).listed),
            kept=[key for key in meant.outfit if key not in (*meant.try_on, *meant.show)],
        )

    def _recap(self, plan):
        return Recap(plan, tuple(turn for turn in self.turns if turn.plan_id == plan.id))

    def _keep(self, decision, selected, seen):
        after = decision.after
        with_the_list = with_the_wanted(after.plan, selected.for_the_list)
        rack = Rack(after.with_plan(with_the_list), self.found)
        for edit in decision.plan_edits:
            self._save(edit)
        if (plan := next_plan(rack, seen)) != after.plan:
            self._save(PlanEdit(after.plan, plan))
        self.facts = after.facts
        self.conversation = next_conversation(rack, seen, Preference())

        turn = PastTurn(len(self.turns), self.at, after.message.text, seen.text)
        self.turns.append(
            replace(
                turn,
                cards=tuple(Card(item=item) for item in seen.cards),
                conversation_id=self.conversation_id,
                plan_id=plan.id if plan.id in self.plans else None,
                is_kept_apart=after.is_kept_apart or decision.brief.needs_care,
            )
        )

    def _save(self, edit):
        stored = self.plans.pop(edit.after.id, None)
        plan = edit.applied_to(stored, claim=lambda part: True) if stored else edit.after
        self.plans[plan.id] = plan
