"""The first step of `serve`. It imports next to nothing, so that it comes at once."""

import signal
import socket
import sys

BACKLOG = 2048


def open_port(host: str, port: int) -> socket.socket:
    """Starts to listen. From here on, a call waits for the service and is not refused."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=BACKLOG)
    except OSError as error:
        raise SystemExit(f"Error: cannot listen on {host}:{port}: {error.strerror}") from None
    # Connections inherit this. Without it, a small chunk waits for the last one's acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def exit_cleanly_on_signals() -> None:
    """Covers the start, and the end, when uvicorn has drained and raises the signal again."""
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, lambda *_: sys.exit(0))
