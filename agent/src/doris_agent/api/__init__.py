"""HTTP only: requests in, OpenAI-style chunks out."""
