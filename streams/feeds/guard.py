"""Keeps addresses that the user has not named out of private networks, and chooses between proxy and direct."""

import asyncio
import socket
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from urllib.request import getproxies_environment, proxy_bypass_environment  # type: ignore[attr-defined]

from aiohttp import AddrInfoType
from yarl import URL

from schemas.feeds import Fault, FeedError

REFUSED = 100_000  # an errno that no system uses, since aiohttp keeps nothing else of a refusal
GLOBAL_IPV6, NAT64 = ip_network("2000::/3"), ip_network("64:ff9b::/96")
PROTOCOL_ASSIGNMENTS = ip_network("192.0.0.0/24")  # older Pythons call most of it global


def is_public(address: str) -> bool:
    """An IPv6 address that carries an IPv4 address is judged by that."""
    ip = ip_address(address)
    if isinstance(ip, IPv6Address):
        ip = ip.ipv4_mapped or ip.sixtofour or (IPv4Address(ip.packed[-4:]) if ip in NAT64 else ip)
    in_range = ip in GLOBAL_IPV6 if ip.version == 6 else ip not in PROTOCOL_ASSIGNMENTS
    return in_range and ip.is_global and not ip.is_multicast


def public_socket(info: AddrInfoType) -> socket.socket:
    """Sees the very address that is about to be connected to, however it was spelled or resolved."""
    family, kind, protocol, _, address = info
    try:
        allowed = is_public(address[0])
    except ValueError:
        allowed = False
    if not allowed:
        raise OSError(REFUSED, "not a public address")
    return socket.socket(family, kind, protocol)


async def require_public(url: URL) -> None:
    """For a request through a proxy, whose own connections cannot be seen from here."""
    found = await asyncio.get_running_loop().getaddrinfo(url.raw_host, url.port, type=socket.SOCK_STREAM)
    if not all(is_public(str(address[0])) for *_, address in found):
        raise refusal(url)


def refusal(url: URL) -> FeedError:
    return FeedError(
        Fault.FORBIDDEN_ADDRESS,
        f"leads to {url.origin()}, which is not a public address. If you trust it, add that address yourself",
    )


class Proxies:
    """Those of the environment. This machine's own addresses are never asked of a proxy."""

    def __init__(self) -> None:
        self._named: dict[str, str] = getproxies_environment()

    def for_url(self, url: URL) -> str | None:
        proxy = self._named.get(url.scheme) or self._named.get("all")
        if not proxy or _is_loopback(url) or proxy_bypass_environment(url.host_port_subcomponent, self._named):
            return None
        proxy = proxy if "://" in proxy else f"http://{proxy}"
        if not proxy.lower().startswith(("http://", "https://")):
            raise FeedError(Fault.UNREACHABLE, f"only HTTP proxies work: name one in {url.scheme.upper()}_PROXY")
        return proxy


def _is_loopback(url: URL) -> bool:
    try:
        return url.host == "localhost" or ip_address(url.host or "").is_loopback
    except ValueError:
        return False
