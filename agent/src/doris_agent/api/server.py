"""`doris-agent serve`: uvicorn on an open port, with one worker or several."""

import socket

import uvicorn
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol
from uvicorn.supervisors import Multiprocess

from doris_agent.api import worker
from doris_agent.api.port import BACKLOG
from doris_agent.settings import Settings

_SECONDS_FOR_THE_LAST_ANSWER = 5


def serve(settings: Settings, listener: socket.socket, workers: int) -> None:
    worker.rehearse(settings, listener)
    config = uvicorn.Config(
        f"{worker.__name__}:start",
        factory=True,
        workers=workers,
        http=_Connection,
        backlog=BACKLOG,
        log_config=None,  # Its log joins the traces, where an exception's text is left out.
        log_level="warning",
        timeout_worker_healthcheck=60,  # A busy worker is not a dead one.
        timeout_graceful_shutdown=round(settings.doris_turn_seconds) + _SECONDS_FOR_THE_LAST_ANSWER,
    )
    if workers == 1:
        uvicorn.Server(config).run([listener])
    else:
        _Supervisor(config, [listener]).run()


class _Connection(HttpToolsProtocol):
    def shutdown(self) -> None:
        """Drops a half-sent request, which has no turn yet. uvicorn would wait for its end."""
        if self.cycle is not None and self.cycle.more_body:
            self.transport.close()
        else:
            super().shutdown()


class _Supervisor(Multiprocess):
    def terminate_all(self) -> None:
        """Closes the port too, or new calls would queue there while the workers drain."""
        for listener in self.sockets:
            listener.close()
        super().terminate_all()
