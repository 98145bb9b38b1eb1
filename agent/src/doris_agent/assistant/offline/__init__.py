"""The stylist made of rules, for when no hosted model can answer."""
