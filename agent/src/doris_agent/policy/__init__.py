"""The guarantees, as pure functions: the model proposes, these decide."""
