"""The security headers of every response. A route that sets one of them itself keeps its own."""

from starlette.types import ASGIApp, Message, Receive, Scope, Send

POLICY = b"default-src 'self'; object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
FOR_DATA = {
    b"content-security-policy": POLICY,
    b"x-content-type-options": b"nosniff",
    b"x-frame-options": b"DENY",
    b"referrer-policy": b"same-origin",  # under no-referrer, our own forms would send `Origin: null`
    b"cache-control": b"no-store",
}
FOR_STATIC_FILES = FOR_DATA | {b"cache-control": b"no-cache"}


def is_static(scope: Scope) -> bool:
    return bool(scope.get("path", "").startswith("/static/"))


def with_security_headers(app: ASGIApp) -> ASGIApp:
    async def secured(scope: Scope, receive: Receive, send: Send) -> None:
        async def adding(message: Message) -> None:
            if message["type"] == "http.response.start":
                own = list(message.get("headers", ()))
                names = {name for name, _ in own}
                usual = FOR_STATIC_FILES if is_static(scope) else FOR_DATA
                message["headers"] = own + [header for header in usual.items() if header[0] not in names]
            await send(message)

        await app(scope, receive, adding)

    return secured
