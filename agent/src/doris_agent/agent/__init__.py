"""The Agent, its two runs, and what each is given and may answer."""
