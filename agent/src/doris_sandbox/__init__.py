"""A stand-in for the proxy, with a shop, a chat page, evals and a benchmark."""
