"""Plays conversation files against the service. Start reading at `run.py`."""
