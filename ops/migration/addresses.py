"""Connection strings as they may be shown: with no secret, however they are spelled."""

import re
from urllib.parse import quote, urlencode

import psycopg
from psycopg.conninfo import conninfo_to_dict, make_conninfo

from schemas.errors import BadInputError

SECRETS = {"password", "sslpassword", "oauth_client_secret", "scram_client_key", "scram_server_key"}
STRAY_AT = re.compile(r"\w+://(?:[^@/]*@)?+[^?]*@")  # libpq would take the password's end for a host or a database
UNREADABLE = "(not a connection string)"


def shown(url: str) -> str:
    """The same server, database, user and options, as a URL where that is simple."""
    parts = _public_parts(url)
    if parts is None:
        return UNREADABLE
    if not re.fullmatch(r"[\w.-]+", parts.get("host", "")) or "," in parts.get("port", ""):
        return make_conninfo("", **parts)
    user = quote(parts.pop("user"), safe="") + "@" if "user" in parts else ""
    port = ":" + parts.pop("port") if "port" in parts else ""
    place = f"{user}{parts.pop('host')}{port}/{quote(parts.pop('dbname', ''), safe='')}"
    return f"postgresql://{place}?{urlencode(parts, quote_via=quote)}".removesuffix("?")


def require_readable(url: str, option: str) -> None:
    """Before any connection, since libpq's errors quote whatever it has misread."""
    if _public_parts(url) is None:
        raise BadInputError(
            f"{option} is not a connection string such as postgresql://user@host/name. "
            "In a URL, write a password's @, / and % as %40, %2F and %25, or give it in PGPASSWORD."
        )


def _public_parts(url: str) -> dict[str, str] | None:
    try:
        parts = {name: str(value) for name, value in conninfo_to_dict(url).items() if name not in SECRETS}
    except (psycopg.ProgrammingError, UnicodeError):
        return None
    swallowed = any(re.search("://|password=", parts.get(name, ""), re.I) for name in ("host", "user", "dbname"))
    misread = swallowed or STRAY_AT.match(url) or not re.fullmatch(r"[\d,]*", parts.get("port", ""))
    return None if misread or not url.strip() else parts
