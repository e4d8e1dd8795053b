"""The store's side of a backup and of a restore. It names few tables, so it serves any version of the schema."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from psycopg import sql

from schemas.errors import SetupError, UnavailableError
from store import ledger, receiving
from store.custody import OF_ONE_SERVER, UNFINISHED_RESTORE, custody, has_table, lift_time_limits, require_open
from store.database import Connection, named_sql, snapshot
from store.heartbeats import forget_heartbeats

queries = named_sql("backups")

SCHEMAS = ["kvarn", "api"]
OF_CHATS = ["chat_missteps", "chats", "turns"]  # a backup would outlive their seven days
LEFT_EMPTY = [name for name in OF_ONE_SERVER if name not in ("alembic_version", "custody")] + OF_CHATS
RESTORER = "kvarn restore"

# A sum does not depend on the rows' order, so Postgres takes it in parallel and in constant memory.
DIGEST = sql.SQL(
    "SELECT count(*), coalesce(sum(('x' || encode(sha256(array_send(ARRAY[{}]::bytea[])), 'hex'))::bit(64)::bigint), 0)"
    " FROM ONLY {}"
)


@dataclass(frozen=True)
class Content:
    rows: int
    digest: str


@dataclass(frozen=True)
class Identity:
    """What a restore must know of a store before it reads any row."""

    schema_version: str
    pgvector_schema: str
    embedding_recipes: list[dict[str, Any]]


@contextmanager
def shared_snapshot(connection: Connection) -> Iterator[str]:
    """Yields its name. The locks come first, since a table that is truncated or dropped is so for every snapshot."""
    require_open(connection)
    if not has_table(connection, "embedding_recipes"):
        raise SetupError("The database holds no store of Kvarn's. Check database_url and KVARN_HOME.")
    lift_time_limits(connection)
    queries.outlast_limits(connection)
    tables = _tables(connection)
    with snapshot(connection):
        names = sql.SQL(", ").join(sql.Identifier(*name) for name in tables)
        connection.execute(sql.SQL("LOCK {} IN ACCESS SHARE MODE").format(names))
        if _tables(connection) != tables:
            raise UnavailableError("The store's tables changed as the backup began. Run the command again.")
        yield queries.export_snapshot(connection)


def identity(connection: Connection) -> Identity:
    recipes = [recipe for (recipe,) in queries.embedding_recipes(connection)]
    return Identity(queries.schema_version(connection), queries.pgvector_schema(connection), recipes)


def contents(connection: Connection) -> dict[str, Content]:
    return {".".join(name): _content(connection, name, columns) for name, columns in _tables(connection).items()}


def check_room(connection: Connection, coming: Identity, own_services: bool) -> None:
    """Raises what forbids a restore, and changes nothing. `own_services` are those that the caller can stop."""
    held = custody(connection)
    if held and held.state not in ("open", "restoring"):
        raise SetupError("It is one end of a move by `kvarn migrate`.")
    if not held or held.state == "open":
        with connection.transaction(force_rollback=True):
            if own_services and has_table(connection, "heartbeats"):
                forget_heartbeats(connection)
            receiving.check_vacant(connection)
    has_store = bool(held) or has_table(connection, "alembic_version")
    if found := [name for (name,) in queries.users_own(connection, schemas=SCHEMAS, has_store=has_store)]:
        raise SetupError(f"A restore replaces the schemas kvarn and api, and you would lose {', '.join(found)}.")
    if (here := queries.pgvector_schema(connection)) not in (None, coming.pgvector_schema):
        raise SetupError(
            f"pgvector is in the schema {here}, and the backup needs it in {coming.pgvector_schema}. Move it there "
            "with ALTER EXTENSION vector SET SCHEMA. It can go back afterwards."
        )


def begin_restore(connection: Connection, coming: Identity) -> None:
    """From this commit until that of `end_restore`, Kvarn refuses to work in the database."""
    queries.end_leftovers(connection, program=RESTORER)
    with connection.transaction():
        queries.begin_restore(connection)
        if not queries.pgvector_schema(connection):
            create = sql.SQL("CREATE SCHEMA IF NOT EXISTS {0}; CREATE EXTENSION vector SCHEMA {0}")
            connection.execute(create.format(sql.Identifier(coming.pgvector_schema)))


def bring_pgvector_in_reach(connection: Connection) -> None:
    """The backup's server may have kept it in a schema that this one does not search."""
    if not queries.finds_pgvector(connection):
        connection.execute("ALTER EXTENSION vector SET SCHEMA public")


def end_restore(connection: Connection) -> None:
    """The workers that held leases are another store's, so their work waits again and has used up no attempt."""
    with connection.transaction():
        ledger.release(connection, queries.lease_holders(connection))
        queries.end_restore(connection)


def _content(connection: Connection, table: tuple[str, str], columns: list[str]) -> Content:
    [(rows, total)] = connection.execute(DIGEST.format(sql.SQL(", ".join(columns)), sql.Identifier(*table)))
    return Content(rows, f"{int(total) % 2**64:016x}")


def _tables(connection: Connection) -> dict[tuple[str, str], list[str]]:
    found = queries.tables(connection, schemas=SCHEMAS, without=[*LEFT_EMPTY, UNFINISHED_RESTORE])
    return {(schema, name): columns for schema, name, columns in found}
