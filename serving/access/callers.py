"""Where a request comes from: this machine, another site, or a client behind a proxy."""

import re
from collections.abc import Sequence
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network

from fastapi import Request

LOOPBACK_NAME = re.compile(r"(localhost|127(\.\d{1,3}){3}|\[::1\])(:\d+)?", re.IGNORECASE)
LOOPBACK_ADDRESS = re.compile(r"(::ffff:)?127\.[\d.]+|::1")
FORWARDING = re.compile(rb"forwarded|via|x-forwarded-.*|x-real-ip|.*-(client|connecting)-ip")


def names_loopback(request: Request) -> bool:
    """A site that points its own name at 127.0.0.1 still sends that name."""
    return bool(LOOPBACK_NAME.fullmatch(request.headers.get("host", "")))


def is_on_this_machine(request: Request) -> bool:
    ends = (request.scope.get("client"), request.scope.get("server"))
    is_direct = all(end and LOOPBACK_ADDRESS.fullmatch(end[0]) for end in ends) and not _is_forwarded(request)
    return is_direct and names_loopback(request)


def is_from_another_site(request: Request, own_origins: Sequence[str]) -> bool:
    """Whether a browser sent it for a page that is not ours. Following a link is no such request."""
    headers = request.headers
    origin = headers.get("origin")
    if origin in own_origins:
        return False
    if origin is not None and origin.partition("://")[2] != headers.get("host", "").lower():
        return True
    follows_link = request.method == "GET" and headers.get("sec-fetch-mode") == "navigate"
    follows_link &= headers.get("sec-fetch-dest", "document") == "document"
    return headers.get("sec-fetch-site", "none") not in ("none", "same-origin") and not follows_link


def client_of(request: Request, proxies: Sequence[IPv4Network | IPv6Network]) -> str:
    """The last address that no trusted proxy has: whatever stands before it, the client may have written itself."""
    hops = ",".join([*request.headers.getlist("x-forwarded-for"), request.client.host if request.client else ""])
    for hop in reversed(hops.split(",")):
        if not (address := _address(hop)):
            break
        if not any(address in proxy for proxy in proxies):
            return str(address if address.version == 4 else ip_network((address, 64), strict=False))
    return "unknown"


def _is_forwarded(request: Request) -> bool:
    """A bare proxy_pass in nginx adds no header, but asks to close an HTTP/1.0 connection, which closes anyway."""
    is_nginx = request.scope["http_version"] == "1.0" and request.headers.get("connection") == "close"
    return is_nginx or any(FORWARDING.fullmatch(name) for name, _ in request.scope["headers"])


def _address(written: str) -> IPv4Address | IPv6Address | None:
    try:
        return ip_address(written.strip().removeprefix("::ffff:"))
    except ValueError:
        return None
