"""What Doris knows: facts about a person, the state of a conversation, and recall."""
