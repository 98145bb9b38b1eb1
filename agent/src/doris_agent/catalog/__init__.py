"""Items, what they are, which may be shown, in what order and at what price."""
