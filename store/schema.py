"""Brings a database's schema up to date. Migrations are append-only: a released one is never edited."""

from pathlib import Path

import psycopg
import sqlalchemy
from alembic import command, op
from alembic.config import Config
from alembic.util import CommandError

from schemas.errors import SetupError
from store.database import connect

MIGRATIONS = Path(__file__).parent / "migrations"
OLDEST_POSTGRES = 160000
OLDEST_PGVECTOR = [0, 8]


def migrate(url: str | None) -> None:
    """Applies what is missing in one transaction, so a crash leaves the schema as it was."""
    with connect(url) as connection:
        connection.execute("SELECT pg_advisory_lock(hashtext('kvarn.migrate'))")
        _lay_foundation(connection)
        connection.autocommit = False
        engine = sqlalchemy.create_engine("postgresql+psycopg://", creator=lambda: connection)
        config = Config()
        config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
        with engine.begin() as config.attributes["connection"]:
            try:
                command.upgrade(config, "head")
            except CommandError as error:
                raise SetupError(f"The database was written by a newer Kvarn ({error}). Upgrade Kvarn.") from error


def run_sql_beside(version_file: str) -> None:
    sql = Path(version_file).with_suffix(".sql").read_text("utf-8")
    op.get_bind().exec_driver_sql(sql, execution_options={"no_parameters": True})


def check_server(connection: psycopg.Connection) -> None:
    if (
        connection.info.server_version < OLDEST_POSTGRES
        or connection.info.parameter_status("server_encoding") != "UTF8"
    ):
        raise SetupError("database_url: Kvarn needs Postgres 16 or newer and a database with the UTF8 encoding.")


def _lay_foundation(connection: psycopg.Connection) -> None:
    check_server(connection)
    try:
        connection.execute("CREATE EXTENSION IF NOT EXISTS vector SCHEMA public")
        connection.execute("CREATE SCHEMA IF NOT EXISTS kvarn; CREATE SCHEMA IF NOT EXISTS api")
    except (psycopg.ProgrammingError, psycopg.NotSupportedError) as error:
        raise SetupError(
            f"database_url: {error.diag.message_primary}. Kvarn needs to create schemas in its database, and pgvector: "
            "install it on the server and run CREATE EXTENSION vector as a superuser."
        ) from error
    [(version,)] = connection.execute("SELECT extversion FROM pg_extension WHERE extname = 'vector'")
    if [int(part) for part in version.split(".")[:2]] < OLDEST_PGVECTOR:
        raise SetupError(
            f"database_url: pgvector is {version}. Install 0.8 or newer and run ALTER EXTENSION vector UPDATE."
        )
