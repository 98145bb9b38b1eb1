"""Reading and writing Brazilian Portuguese, from a vocabulary kept as data."""
