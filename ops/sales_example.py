"""Puts the sales example in place: a database of invented figures, a role that can only read it, and its files."""

import secrets
from pathlib import Path

import psycopg
import tomli_w
from psycopg import sql
from psycopg.conninfo import make_conninfo

from answers.calculations.catalogue import folder_of
from schemas.errors import BadInputError, SetupError
from schemas.settings import Settings
from store.database import connect

SALES = Path(__file__).parent / "samples" / "sales"
UNPLACED = 'database = "SALES_DATABASE_URL"\n'
CREATE = (
    sql.SQL("CREATE ROLE {name} LOGIN PASSWORD {verifier}"),
    sql.SQL("CREATE DATABASE {name} TEMPLATE template0 ENCODING 'UTF8'"),
    sql.SQL("REVOKE ALL ON DATABASE {name} FROM PUBLIC; GRANT CONNECT ON DATABASE {name} TO {name}"),
)
GRANT = sql.SQL("GRANT SELECT ON ALL TABLES IN SCHEMA public TO {}")


def install(settings: Settings) -> str:
    """Returns the name of the new database and role. Nothing that exists is changed."""
    folder, samples = folder_of(settings), sorted(SALES.glob("*.toml"))
    if taken := [sample.name for sample in samples if (folder / sample.name).exists()]:
        raise BadInputError(f"{folder} already has {', '.join(taken)}. Try `kvarn calc list`, or move them away.")
    name, password = f"kvarn_sales_{secrets.token_hex(4)}", secrets.token_urlsafe(24)
    placed = tomli_w.dumps(
        {"database": make_conninfo(settings.database_url or "", dbname=name, user=name, password=password)}
    )
    try:
        folder.mkdir(parents=True, exist_ok=True)
        _make_database(settings.database_url or "", name, password)
        for sample in samples:
            (folder / sample.name).touch(mode=0o600)
            (folder / sample.name).write_text(sample.read_text("utf-8").replace(UNPLACED, placed), "utf-8")
    except OSError as error:
        raise SetupError(f"{folder} cannot be written: {error.strerror}. Set calculations to another.") from None
    except psycopg.errors.InsufficientPrivilege:
        raise SetupError(
            f"Kvarn may not create a role and a database in this Postgres. Run tables.sql of {SALES} in a database "
            f"of your own, put its URL in SALES_DATABASE_URL, and copy the .toml files to {folder}."
        ) from None
    return name


def _make_database(url: str, name: str, password: str) -> None:
    with connect(url) as server:
        verifier = server.pgconn.encrypt_password(password.encode(), name.encode(), b"scram-sha-256").decode()
        for statement in CREATE:
            server.execute(statement.format(name=sql.Identifier(name), verifier=verifier))
    with connect(make_conninfo(url, dbname=name)) as database:
        database.execute((SALES / "tables.sql").read_bytes())
        database.execute(GRANT.format(sql.Identifier(name)))
