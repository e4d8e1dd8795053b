"""The sockets of the HTTP service."""

import errno
import socket
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from ipaddress import ip_address

from schemas.errors import SetupError
from schemas.loopback import LOOPBACK
from schemas.settings import Settings


@contextmanager
def listeners(settings: Settings) -> Iterator[list[socket.socket]]:
    """Loopback is always among them, since Kvarn's own commands call there."""
    hosts = {settings.http_host} if ip_address(settings.http_host).is_unspecified else {settings.http_host, LOOPBACK}
    ports = {"http_port": settings.http_port or 0}
    if settings.public.port:
        ports["public.port"] = settings.public.port
    with ExitStack() as stack:
        yield [stack.enter_context(_listen(host, port, setting)) for setting, port in ports.items() for host in hosts]


def require_free_ports(settings: Settings) -> None:
    with listeners(settings):
        pass


def _listen(host: str, port: int, setting: str) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, dualstack_ipv6=host == "::")
    except (OSError, ValueError) as error:
        if (number := getattr(error, "errno", None)) in (errno.EADDRINUSE, errno.EACCES):
            cause = "is taken" if number == errno.EADDRINUSE else "is for root"
            raise SetupError(f"{setting}: port {port} {cause}. Choose another, or leave it unset.") from error
        raise SetupError(f"http_host: this machine cannot listen on {host}. Name one of its addresses.") from error
    # asyncio does this only for sockets of its own making. Without it, an answer can wait 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    return listener
