"""What Doris knows: facts about a person, their plans, a conversation's screen, and recall."""
