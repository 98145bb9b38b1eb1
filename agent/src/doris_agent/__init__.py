"""The agent behind Doris. Start reading at `turn/turn.py`, then `agent/agent.py`."""
