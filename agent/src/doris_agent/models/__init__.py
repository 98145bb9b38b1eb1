"""Hosted models: tiers, fallback, health and spending."""
