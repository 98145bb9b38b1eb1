"""Starting and stopping the sandbox's servers."""

import asyncio
import os
import socket
import sys
import tempfile
from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import asynccontextmanager, contextmanager, suppress
from dataclasses import dataclass

import httpx
import uvicorn
from fastapi import FastAPI

from doris_agent.settings import load_settings

PROXY_CONNECTIONS = 100  # The real proxy's pool, and so the most turns that it sends at once.


class _Server(uvicorn.Server):
    """A server that stops at once. Uvicorn's own polls for a signal and waits for its clients."""

    async def main_loop(self) -> None:
        await asyncio.Event().wait()

    async def stop(self) -> None:
        if self.started:
            for listener in self.servers:
                listener.close()
        for connection in list(self.server_state.connections):
            connection.shutdown()
        requests = set(self.server_state.tasks)
        if not requests:
            return
        _, unfinished = await asyncio.wait(requests, timeout=1)
        for request in unfinished:
            request.cancel()
        await asyncio.wait(requests)

    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield  # Ctrl-C is the command's to handle.


@asynccontextmanager
async def serving(app: FastAPI, host: str = "127.0.0.1", port: int = 0) -> AsyncIterator[str]:
    """Serves the app on this event loop, and gives its address."""
    with socket.create_server((host, port), backlog=1024) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        config = uvicorn.Config(app, log_level="critical", lifespan="off")
        server = _Server(config)
        task = asyncio.create_task(server.serve([listener]))
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            task.cancel()
            await asyncio.wait([task])
            await server.stop()


def agent_client(url: str, connections: int | None = PROXY_CONNECTIONS) -> httpx.AsyncClient:
    """With `connections=None` it stands for as many proxies as the load needs."""
    key = load_settings().doris_api_key
    headers = {"Authorization": f"Bearer {key.get_secret_value()}"} if key else {}
    timeout = httpx.Timeout(None, connect=10)
    limits = httpx.Limits(
        max_connections=connections, max_keepalive_connections=20, keepalive_expiry=2
    )
    return httpx.AsyncClient(
        base_url=url, headers=headers, timeout=timeout, limits=limits, trust_env=False
    )


@dataclass(frozen=True)
class RunningAgent:
    process: asyncio.subprocess.Process
    http: httpx.AsyncClient


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


@asynccontextmanager
async def agent_process(
    settings: Mapping[str, str],
    *,
    quiet: bool = True,
    port: int = 0,
    workers: int = 1,
    python: str = sys.executable,
) -> AsyncIterator[RunningAgent]:
    """Runs `doris-agent serve`, on a throwaway database unless `settings` names one."""
    port = port or free_port()
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as log:
        environment = {**os.environ, "DATABASE_URL": f"sqlite:///{folder}/doris.db", **settings}
        options = ["--port", str(port), "--workers", str(workers)]
        command = [python, "-m", "doris_agent", "serve", *options]
        output = log if quiet else None
        process = await asyncio.create_subprocess_exec(
            *command, env=environment, stdout=output, stderr=output
        )
        try:
            async with agent_client(f"http://127.0.0.1:{port}") as http:
                while not await _is_up(http):
                    if process.returncode is not None:
                        log.seek(0)
                        raise ChildProcessError(f"the agent did not start. {log.read().decode()}")
                    await asyncio.sleep(0.1)
                yield RunningAgent(process, http)
        finally:
            with suppress(ProcessLookupError):
                process.terminate()
            await process.wait()


async def _is_up(http: httpx.AsyncClient) -> bool:
    try:
        return (await http.get("/health")).is_success
    except httpx.TransportError:
        return False
