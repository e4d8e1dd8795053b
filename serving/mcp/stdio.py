"""MCP over standard input and output. The HTTP service runs the tools, since it has the embedder in memory."""

from collections.abc import Callable, Collection
from typing import Any

import anyio
import httpx
from anyio import to_thread
from mcp import stdio_server
from mcp.server import Server
from tenacity import retry, retry_if_exception_type, stop_after_delay, wait_fixed

from schemas.access import EVERY_KIND, Grant
from schemas.errors import BadInputError, UnavailableError
from schemas.kinds import Kind
from schemas.loopback import LOOPBACK
from serving.client import RESTART_SECONDS
from serving.mcp.protocol import server_for

HEADERS = {"Accept": "application/json, text/event-stream"}


def serve(kinds: Collection[Kind], http_port: Callable[[], int | None]) -> None:
    """Until the input closes. Only a tool's call asks for the port, which may take as long as the stack's start."""
    grant = Grant("stdio", frozenset(kinds) or EVERY_KIND)
    with httpx.Client(params={"kind": sorted(grant.kinds)}, headers=HEADERS, timeout=60, trust_env=False) as http:

        async def call(name: str, arguments: dict[str, Any]) -> str:
            return await to_thread.run_sync(_forward, http, http_port, name, arguments, abandon_on_cancel=True)

        anyio.run(_converse, server_for(grant, call))


async def _converse(server: Server[Any]) -> None:
    """Meanwhile the SDK leads any stray output to standard error."""
    async with stdio_server() as (asked, answered):
        await server.run(asked, answered, server.create_initialization_options())


def _forward(http: httpx.Client, http_port: Callable[[], int | None], name: str, arguments: dict[str, Any]) -> str:
    """The service is stateless, so a call needs no handshake."""
    call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": name, "arguments": arguments}}
    try:
        response = _post(http, f"http://{LOOPBACK}:{http_port()}/mcp", call)
        if response.status_code == httpx.codes.REQUEST_ENTITY_TOO_LARGE:
            raise BadInputError("The arguments are too large. Shorten them.")
        result = response.raise_for_status().json()["result"]
    except (httpx.HTTPError, KeyError) as error:
        raise UnavailableError(f"The HTTP service gave no result ({error}). See `kvarn logs http`.") from error
    text: str = result["content"][0]["text"]
    if result.get("isError"):
        raise BadInputError(text)
    return text


@retry(
    retry=retry_if_exception_type((httpx.NetworkError, httpx.RemoteProtocolError)),
    stop=stop_after_delay(RESTART_SECONDS),
    wait=wait_fixed(0.2),
    reraise=True,
)
def _post(http: httpx.Client, url: str, call: dict[str, Any]) -> httpx.Response:
    return http.post(url, json=call)
