"""History and memory, on SQLite or PostgreSQL."""
