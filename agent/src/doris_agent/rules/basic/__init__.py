"""Basic mode, the safety net for when no model answers. docs/basic-mode.md says what it does.

`briefing` stands in for the reader, and `answer` for the stylist. Either can do so alone.
"""
