"""A turn of conversation. Start reading at turn.py."""
