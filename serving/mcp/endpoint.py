"""MCP over HTTP, at /mcp. The gate in front has checked Host and Origin, and has decided the grant."""

from dataclasses import dataclass, replace
from functools import partial
from importlib import import_module
from typing import Any

from anyio import to_thread
from fastapi import FastAPI, HTTPException, Request
from starlette.types import Receive, Scope, Send

from answers import tools
from answers.resources import Resources
from answers.tools.sql import SQL
from schemas.access import Grant
from schemas.errors import BadInputError, KvarnError, UnavailableError
from schemas.kinds import Kind
from serving.lanes import QUERYING, RESEARCHING
from serving.refusals import told_to

PATH = "/mcp"


def attach(app: FastAPI, resources: Resources) -> None:
    app.add_route(PATH, _Endpoint(resources), methods=["POST"], include_in_schema=False)  # type: ignore[arg-type]


@dataclass(frozen=True)
class _Endpoint:
    resources: Resources

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        """The SDK takes most of a second to import, so the first request loads it, while others are answered."""
        grant = _grant_of(Request(scope))
        protocol = await to_thread.run_sync(import_module, "serving.mcp.protocol")
        await protocol.answer_request(protocol.server_for(grant, partial(self._call, grant)), scope, receive, send)

    async def _call(self, grant: Grant, name: str, arguments: dict[str, Any]) -> str:
        lane = QUERYING if name == SQL.name else RESEARCHING
        try:
            return await lane.run(lambda: tools.call(self.resources, grant, name, arguments).for_model())
        except HTTPException as full:
            raise UnavailableError(full.detail) from None
        except KvarnError as error:
            raise KvarnError(told_to(grant, error)) from None


def _grant_of(request: Request) -> Grant:
    """The address can narrow the grant. A slip in it is refused, since it would leave every kind open."""
    grant: Grant = request.state.grant
    asked = request.query_params.multi_items()
    if any(name != "kind" or kind not in tuple(Kind) for name, kind in asked):
        raise BadInputError(f"kind: write /mcp?kind=speech&kind=motion, with any of {', '.join(Kind)}.")
    kinds = grant.narrowed([Kind(kind) for _, kind in asked])
    return replace(grant, kinds=frozenset(kinds)) if kinds else grant
