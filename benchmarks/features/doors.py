"""The ways in: the command line, HTTP, and MCP by both of its transports. Each raises if its call is refused."""

import json
import subprocess
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection
from typing import Any
from urllib.parse import quote, urlencode, urlsplit

from benchmarks.harness import Stack

HEADERS = {"Content-Type": "application/json", "Accept": "application/json, text/html"}
MCP_HEADERS = HEADERS | {"Accept": "application/json, text/event-stream"}
GREETING = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "features", "version": "1"}}


@dataclass(frozen=True)
class Http:
    """A new connection for each call, as curl makes."""

    address: str

    def get(self, path: str, **query: object) -> bytes:
        return self._send("GET", f"{quote(path)}?{urlencode(query)}", None, HEADERS)

    def post(self, path: str, body: object, headers: dict[str, str] = HEADERS) -> Any:
        return json.loads(self._send("POST", path, json.dumps(body).encode(), headers))

    def exchange(self, message: dict[str, Any]) -> Any:
        return self.post("/mcp", message, MCP_HEADERS)

    def _send(self, method: str, target: str, body: bytes | None, headers: dict[str, str]) -> bytes:
        with closing(HTTPConnection(urlsplit(self.address).netloc)) as connection:
            connection.request(method, target, body, headers)
            answer = (response := connection.getresponse()).read()
        if response.status >= 300:
            raise RuntimeError(f"{method} {target[:80]}: {response.status} {answer[:300]!r}")
        return answer


@dataclass(frozen=True)
class Stdio:
    process: subprocess.Popen[str]

    def tell(self, message: dict[str, Any]) -> None:
        print(json.dumps(message), file=self.process.stdin, flush=True)

    def exchange(self, message: dict[str, Any]) -> Any:
        assert self.process.stdout
        self.tell(message)
        return json.loads(self.process.stdout.readline())


@dataclass(frozen=True)
class Mcp:
    transport: Http | Stdio

    def ask(self, method: str, **params: object) -> Any:
        answer = self.transport.exchange({"jsonrpc": "2.0", "id": 1, "method": method, "params": params})
        if "error" in answer or answer["result"].get("isError"):
            raise RuntimeError(f"{method}: {answer}")
        return answer["result"]

    def tool(self, name: str, **arguments: object) -> Any:
        return self.ask("tools/call", name=name, arguments=arguments)


@contextmanager
def stdio_of(stack: Stack) -> Iterator[Stdio]:
    """`kvarn mcp`, past the handshake."""
    pipe = subprocess.PIPE
    with subprocess.Popen(stack.command("mcp"), env=stack.environment, stdin=pipe, stdout=pipe, text=True) as process:
        Mcp(stdio := Stdio(process)).ask("initialize", **GREETING)
        stdio.tell({"jsonrpc": "2.0", "method": "notifications/initialized"})
        yield stdio
