"""The read-only login, which sees the `api` views and nothing else."""

import re
import secrets
from contextlib import suppress
from urllib.parse import quote, urlencode

import psycopg
from psycopg import sql
from psycopg.conninfo import conninfo_to_dict, make_conninfo

from schemas.errors import SetupError
from schemas.settings import Settings
from store.database import Connection, connect, named_sql

queries = named_sql("reader")

CONFINE = sql.SQL(
    "ALTER ROLE {role} LOGIN PASSWORD {verifier} CONNECTION LIMIT 30;"
    "ALTER ROLE {role} SET default_transaction_read_only = on;"
    "ALTER ROLE {role} SET statement_timeout = '30s';"
    "GRANT CONNECT ON DATABASE {database} TO {role}"
)
GRANT = sql.SQL("GRANT USAGE ON SCHEMA api TO {role}; GRANT SELECT ON ALL TABLES IN SCHEMA api TO {role}")
LIMIT_DISK = sql.SQL("ALTER ROLE {role} SET temp_file_limit = '2GB'")


def provide_reader(connection: Connection, settings: Settings) -> None:
    """Opens the views to the user's own reader, or else to one of Kvarn's where it may create roles."""
    with suppress(psycopg.errors.InsufficientPrivilege), connection.transaction():
        queries.lock_login(connection)
        role = _named_role(settings.database_reader_url) if settings.database_reader_url else _own_role(connection)
        if role and queries.role_exists(connection, role=role):
            connection.execute(GRANT.format(role=sql.Identifier(role)))


def reader_url(settings: Settings) -> str:
    if settings.database_reader_url:
        _named_role(settings.database_reader_url)
        return settings.database_reader_url
    with connect(settings.database_url) as connection:
        login = queries.login(connection)
    if not login:
        raise SetupError(
            "Kvarn may not create a read-only role in this Postgres, and never queries as the owner. Have one made "
            "(CREATE ROLE kvarn_reader LOGIN PASSWORD '…'), put its URL in database_reader_url, and restart the stack."
        )
    role, password = login
    return make_conninfo(settings.database_url or "", user=role, password=password)


def as_url(conninfo: str) -> str:
    """The form that other drivers than libpq read too. A socket, an IPv6 address or several hosts go in the query."""
    options = {name: str(value) for name, value in conninfo_to_dict(conninfo).items()}
    user, password, database = (quote(options.pop(name, ""), safe="") for name in ("user", "password", "dbname"))
    is_plain = re.fullmatch(r"[\w.-]+", options.get("host", ""))
    server = f"{options.pop('host')}:{options.pop('port', 5432)}" if is_plain else ""
    return f"postgresql://{user}:{password}@{server}/{database}?{urlencode(options, quote_via=quote)}".rstrip("?")


def _named_role(url: str) -> str:
    try:
        return str(conninfo_to_dict(url).get("user", ""))
    except psycopg.ProgrammingError:
        raise SetupError("database_reader_url is not a connection string such as postgresql://user@host/db.") from None


def _own_role(connection: Connection) -> str:
    name, password = queries.login(connection) or queries.new_login(connection, password=secrets.token_urlsafe(32))
    role = sql.Identifier(name)
    if not queries.role_exists(connection, role=name):
        connection.execute(sql.SQL("CREATE ROLE {}").format(role))
    verifier = connection.pgconn.encrypt_password(password.encode(), name.encode(), b"scram-sha-256").decode()
    connection.execute(CONFINE.format(role=role, verifier=verifier, database=sql.Identifier(connection.info.dbname)))
    with suppress(psycopg.errors.InsufficientPrivilege), connection.transaction():
        connection.execute(LIMIT_DISK.format(role=role))
    return str(name)
