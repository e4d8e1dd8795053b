"""Signing in to the console: the token goes into a cookie that scripts cannot read."""

import re
from http import HTTPStatus
from typing import Annotated

from fastapi import APIRouter, Form, Request, Response
from fastapi.responses import RedirectResponse

from serving.access.browsers import has_tls
from serving.console.pages import page

router = APIRouter(include_in_schema=False)

WRONG = "This token is wrong, or has been revoked."
CHALLENGE = {"WWW-Authenticate": "Bearer"}
OWN_PATH = re.compile(r"/(?![/\\])[!-~]*")
KEPT_SECONDS = 30 * 86_400


def cookie_name(request: Request) -> str:
    """A browser sends a cookie to every port of a host, and two homes may run side by side."""
    return f"kvarn_{request.app.state.resources.settings.http_port}"


@router.get("/login")
async def form(request: Request) -> Response:
    return page(request, "login.html", next="/", problem=None)


@router.post("/login")
async def sign_in(request: Request, token: Annotated[str, Form()] = "", next: Annotated[str, Form()] = "/") -> Response:
    if not await request.app.state.keyring.grant_for(token):
        return _ask(request, next, WRONG)
    response = RedirectResponse(next if OWN_PATH.fullmatch(next) else "/", HTTPStatus.SEE_OTHER)
    response.set_cookie(
        cookie_name(request), token.strip(), KEPT_SECONDS, secure=has_tls(request), httponly=True, samesite="lax"
    )
    return response


@router.post("/logout")
async def sign_out(request: Request) -> Response:
    response = RedirectResponse("/", HTTPStatus.SEE_OTHER)
    response.delete_cookie(cookie_name(request))
    return response


def instead_of_page(request: Request, problem: str | None) -> Response:
    """The form, which leads on to the page that was asked for. A cookie that no longer works is removed."""
    asked = b"?".join(filter(None, (request.scope["raw_path"], request.scope["query_string"]))).decode("latin-1")
    response = _ask(request, asked if request.method == "GET" else "/", problem)
    if problem:
        response.delete_cookie(cookie_name(request))
    return response


def _ask(request: Request, next: str, problem: str | None) -> Response:
    response = page(request, "login.html", HTTPStatus.UNAUTHORIZED, next=next, problem=problem)
    response.headers.update(CHALLENGE)
    return response
