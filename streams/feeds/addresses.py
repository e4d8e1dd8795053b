"""Addresses: as people type them, as they are stored, and as they may be shown."""

import re

from aiohttp import encode_basic_auth
from yarl import URL

from schemas.feeds import Access, Address, Fault, FeedError

LONGEST = 2000
HOST = re.compile(r"(?:[\w-]{1,63}\.)*[\w-]{1,63}\.?|[0-9a-f]*:[0-9a-f:.]+", re.ASCII)
SCHEME = re.compile(r"[a-z][a-z0-9+.-]*://", re.IGNORECASE)
FEED_SCHEME = re.compile(r"^feed:(//)?", re.IGNORECASE)
SECRET_PARAMETER = re.compile(
    r"([?&][\w-]{0,30}(?:token|secret|pass|password|key|auth|signature)=)[^&\s]+", re.IGNORECASE
)


def readings(typed: str) -> list[Address]:
    """What a typed address can mean, the safest first. Without a scheme it may be plain HTTP, unless it has a login."""
    text = FEED_SCHEME.sub("", typed.strip().strip("<>\"'"))
    if SCHEME.match(text):
        return [_given(text)]
    secure = _given(f"https://{text.lstrip('/')}")
    return [secure] if secure.access.login else [secure, _given(f"http://{text.lstrip('/')}")]


def web_address(link: str, base: str = "") -> URL:
    """In one spelling, and without login or fragment."""
    try:
        url = URL(base).join(URL(link.strip()))
        if url.scheme not in ("http", "https"):
            raise FeedError(Fault.FORBIDDEN_ADDRESS, f"only http and https are fetched, not {url.scheme or 'a path'}")
        if not HOST.fullmatch(url.raw_host or "") or len(str(url)) > LONGEST:
            raise ValueError
        return URL(str(url.origin().with_path(url.raw_path, encoded=True))).join(URL(f"?{url.raw_query_string}"))
    except ValueError:
        raise FeedError(Fault.BAD_ADDRESS, "the address is not one such as https://example.org/feed.xml") from None


def origin_of(url: URL) -> str:
    return str(url.origin())


def host_of(url: str) -> str:
    return URL(url).host_port_subcomponent or ""


def shown(text: str) -> str:
    """Hides the keys that private feeds carry in their query."""
    return SECRET_PARAMETER.sub(r"\1***", text)


def shown_as_typed(typed: str) -> str:
    """In an address that cannot be read, a login may reach as far as the last @."""
    try:
        return shown(readings(typed)[0].url if "@" in typed else typed)
    except FeedError:
        return shown(f"***@{typed.rpartition('@')[2]}")


def _given(text: str) -> Address:
    url, whole = web_address(text), URL(text)
    user, _, rest = (whole.user or "").partition(":")
    login = encode_basic_auth(user, whole.password or rest) if whole.user or whole.password else None
    return Address(str(url), Access(origin_of(url), login))
