"""Where the HTTP service listens, and for whom."""

from ipaddress import ip_address
from typing import Annotated, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, BaseModel, Field, model_validator

from schemas.kinds import Kind
from schemas.loopback import LOOPBACK

USUAL_PORTS = {"http": ":80", "https": ":443"}


def address(written: str) -> str:
    try:
        return LOOPBACK if written.lower() == "localhost" else str(ip_address(written.strip("[] ")))
    except ValueError:
        raise ValueError("write an IP address with no port, such as 0.0.0.0 for all of this machine's") from None


def _as_browsers_send_it(origin: str) -> str:
    parts = urlsplit(origin.strip().lower())
    if parts.scheme not in USUAL_PORTS or not parts.hostname or parts.path.strip("/") or set("*@?#") & set(origin):
        raise ValueError("write each origin in full and with no path, such as http://localhost:5173")
    return f"{parts.scheme}://{parts.netloc.encode('idna').decode().removesuffix(USUAL_PORTS[parts.scheme])}"


Address = Annotated[str, AfterValidator(address)]
Origin = Annotated[str, AfterValidator(_as_browsers_send_it)]


class Public(BaseModel, extra="forbid", frozen=True):
    """A second port, on which no one is the owner: a proxy can look just like a program on this machine."""

    port: int | None = Field(None, ge=1, le=65535)
    kinds: list[Kind] = []
    requests_per_minute: int = Field(120, ge=1)

    @model_validator(mode="after")
    def _has_its_own_port(self) -> Self:
        if self.kinds and not self.port:
            raise ValueError("public.kinds are served on a port of their own, so set public.port")
        return self
