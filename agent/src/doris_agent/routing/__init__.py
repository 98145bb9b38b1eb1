"""Picking the intent, the model tier and what to look ahead for."""
