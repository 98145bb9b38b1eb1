"""All that reads a message by keyword: routing, the guess and basic mode. It never overrules a model."""
