"""Decides each request's grant before any route sees it."""

from http import HTTPStatus
from ipaddress import ip_address

from fastapi import Request, Response
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Receive, Scope, Send

from schemas.access import OWNER, Grant
from schemas.errors import ForbiddenError
from schemas.settings import Settings
from serving.access import callers, login
from serving.access.bodies import answer_unread, body_limit, call_within
from serving.access.headers import is_static
from serving.access.keyring import Keyring
from serving.access.rations import Rations, require_public_bounds
from serving.refusals import refusal, wants_page

STRANGER = Grant("stranger", frozenset(), reads=False, is_public=True)
OPEN_TO_STRANGERS = ("/health", "/health/live", "/login", "/logout")

NO_TOKEN = "This needs a token, sent as `Authorization: Bearer TOKEN`. `kvarn token create NAME` makes one."
OTHER_HOST = "Host: this port answers to localhost only. Point a proxy at public.port, or set http_host."
OTHER_SITE = "Origin: a page of another site may not call Kvarn. If it is your own, name it in http_origins."


class Gate:
    def __init__(self, app: ASGIApp, settings: Settings, keyring: Keyring) -> None:
        self._app, self._settings, self._keyring = app, settings, keyring
        self._is_local = ip_address(settings.http_host).is_loopback
        self._public = Grant("public", frozenset(settings.public.kinds), is_public=True)
        self._rations = Rations(settings.public.requests_per_minute)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        request = Request(scope, receive)
        try:
            request.state.grant = await self._grant(request)
            await call_within(body_limit(request, request.state.grant), self._app, request, send)
        except ForbiddenError as error:
            await answer_unread(request, refusal(request, HTTPStatus.FORBIDDEN, str(error)), send)
        except HTTPException as error:
            await answer_unread(request, _turned_away(request, error), send)

    async def _grant(self, request: Request) -> Grant:
        """A browser adds its cookie and its place on this machine to any site's request, but never a token."""
        on_public_port = request.scope["server"][1] == self._settings.public.port
        if self._is_local and not on_public_port and not callers.names_loopback(request):
            raise HTTPException(HTTPStatus.BAD_REQUEST, OTHER_HOST)
        if is_static(request.scope):
            return STRANGER
        if (authorization := request.headers.get("authorization")) is not None:
            return await self._by_header(authorization)
        is_foreign = callers.is_from_another_site(request, self._settings.http_origins)
        if is_foreign and not (on_public_port and request.method in ("GET", "HEAD")):
            raise ForbiddenError(OTHER_SITE)
        if not is_foreign and (grant := await self._by_cookie(request)):
            return grant
        if on_public_port and self._public.kinds:
            if not _is_awaited_reply(request):
                self._rations.spend(callers.client_of(request, self._settings.trusted_proxies))
            require_public_bounds(request)
            return self._public
        if not on_public_port and callers.is_on_this_machine(request):
            return OWNER
        if request.scope["path"] in OPEN_TO_STRANGERS:
            return STRANGER
        raise HTTPException(HTTPStatus.UNAUTHORIZED, NO_TOKEN, login.CHALLENGE)

    async def _by_header(self, authorization: str) -> Grant:
        scheme, _, secret = authorization.partition(" ")
        if scheme.lower() != "bearer":
            raise HTTPException(HTTPStatus.UNAUTHORIZED, NO_TOKEN, login.CHALLENGE)
        if not (grant := await self._keyring.grant_for(secret)):
            raise HTTPException(HTTPStatus.UNAUTHORIZED, login.WRONG, login.CHALLENGE)
        return grant

    async def _by_cookie(self, request: Request) -> Grant | None:
        if not (secret := request.cookies.get(login.cookie_name(request))):
            return None
        grant = await self._keyring.grant_for(secret)
        if not grant and request.scope["path"] not in OPEN_TO_STRANGERS:
            raise HTTPException(HTTPStatus.UNAUTHORIZED, login.WRONG, login.CHALLENGE)
        request.state.is_signed_in = bool(grant)
        return grant


def _is_awaited_reply(request: Request) -> bool:
    """The server has asked for it, in a turn that has been counted."""
    route, _, id = request.scope["path"].rpartition("/")
    return (request.method, route) == ("POST", "/v1/chat/replies") and request.app.state.chats.relay.awaits(id)


def _turned_away(request: Request, error: HTTPException) -> Response:
    if error.status_code == HTTPStatus.UNAUTHORIZED and wants_page(request):
        return login.instead_of_page(request, None if error.detail == NO_TOKEN else error.detail)
    response = refusal(request, error.status_code, error.detail)
    response.headers.update(error.headers or {})
    return response
