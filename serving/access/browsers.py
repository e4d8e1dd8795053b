"""Tells one public reader from another by a random cookie, since they have no token and any name will do."""

import re
import secrets

from fastapi import Request, Response

COOKIE = "kvarn_browser"
KEY = re.compile(r"[\w-]{43}", re.ASCII)
KEPT_SECONDS = 400 * 86_400  # the longest that browsers allow


def browser_key(request: Request) -> str:
    """Its cookie, or else a new key, under which nothing is kept yet."""
    sent = request.cookies.get(COOKIE, "")
    return sent if KEY.fullmatch(sent) else secrets.token_urlsafe(32)


def keep_key(request: Request, response: Response, key: str) -> None:
    response.set_cookie(COOKIE, key, KEPT_SECONDS, secure=has_tls(request), httponly=True, samesite="lax")


def has_tls(request: Request) -> bool:
    """Kvarn speaks plain HTTP, so only the browser or the proxy can say."""
    return any(request.headers.get(name, "").startswith("https") for name in ("origin", "x-forwarded-proto"))
