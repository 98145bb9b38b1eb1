"""One turn, from the message to the saved answer."""
