"""What is left of a message's decision once its subject has been forgotten."""

from dataclasses import replace

from doris_agent.memory.archive import Forgetting, Subject
from doris_agent.memory.facts import Fact
from doris_agent.memory.revision import Revision
from doris_agent.policy.decision import Decision, decide
from doris_agent.policy.situation import Situation


def revision_without(subject: Subject, forgetting: Forgetting, revision: Revision) -> Revision:
    """The message's other changes to the facts. None keeps a quote of it."""

    def stays(fact: Fact) -> bool:
        return fact.key not in forgetting.fact_keys and not subject.is_named_in(fact.in_words())

    added = [fact.model_copy(update={"quote": ""}) for fact in revision.added if stays(fact)]
    return Revision(
        facts=tuple(filter(stays, revision.facts)),
        added=tuple(added),
        forgotten=tuple(filter(stays, revision.forgotten)),
        withdrawn_keys=revision.withdrawn_keys,
    )


def decide_after_forgetting(subject: Subject, first: Decision, reloaded: Situation) -> Decision:
    """Applies the brief's limits, and none of its words, to what is now stored."""
    brief = first.brief
    has_the_same_cards = reloaded.numbered == first.before.numbered
    wordless = brief.model_copy(
        update={
            "memory": [],
            "notes": [],
            "resumes": 0,
            "avoid": [words for words in brief.avoid if not subject.is_named_in(words)],
            "allow": [words for words in brief.allow if not subject.is_named_in(words)],
            "wearer": "" if subject.is_named_in(brief.wearer) else brief.wearer,
            "turned_down": brief.turned_down if has_the_same_cards else [],
            "insists_on": [],
        }
    )
    decision = decide(reloaded, wordless)
    conversation = decision.after.conversation.but(figures=reloaded.conversation.figures)
    if conversation.budget_set_by != reloaded.conversation.budget_set_by:
        conversation = conversation.but(budget_set_by="")
    return replace(decision, after=replace(decision.after, conversation=conversation))
