"""What a brief decides, and what a reply may show and say. Pure functions: no I/O."""
