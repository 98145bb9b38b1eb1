"""The agent behind Doris. Start reading at `assistant/turn.py`."""
