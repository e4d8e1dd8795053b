"""The sets of passages and vectors: one for each embedding recipe, and one of them active.

Vectors of two recipes cannot be compared. Whoever searches or writes holds the sets first, and a change of the active
one waits for them all. Locks go in order: the sets, documents, work, tallies.
"""

from dataclasses import asdict, replace
from pathlib import Path

import psycopg
from psycopg import sql
from psycopg.types.json import Jsonb

from schemas.embedding import EmbeddingChoice, EmbeddingSet
from schemas.errors import SetupError
from schemas.ledger import EMBED
from schemas.results import EmbeddingRecipe
from store.database import SQL, Connection, named_sql
from store.tallies import Tallies

queries = named_sql("vectors")


def embedding_sets(connection: Connection) -> list[EmbeddingSet]:
    """The active one comes first, and then the wanted one."""
    return [
        EmbeddingSet(EmbeddingRecipe(recipe, model, dimensions), choice and EmbeddingChoice(**choice), *state)
        for recipe, model, dimensions, choice, *state in queries.sets(connection)
    ]


def active_embedding(connection: Connection) -> EmbeddingRecipe | None:
    return active.embedding if (active := active_set(connection)) else None


def active_set(connection: Connection) -> EmbeddingSet | None:
    return next((stored for stored in embedding_sets(connection) if stored.active), None)


def wanted_embedding(connection: Connection) -> EmbeddingRecipe | None:
    """The set that the stack's settings name, if it is not the active one."""
    return wanted.embedding if (wanted := wanted_set(connection)) else None


def wanted_set(connection: Connection) -> EmbeddingSet | None:
    return next((stored for stored in embedding_sets(connection) if stored.wanted), None)


def hold_sets(connection: Connection) -> None:
    """None is switched or dropped until the transaction ends. It precedes a snapshot, which views do not heed."""
    queries.hold_sets(connection)


def lock_sets(connection: Connection) -> None:
    """Waits for all who hold them, and keeps them out until the transaction ends."""
    queries.lock_sets(connection)


def note_miss(connection: Connection) -> None:
    """Documents are being published without the closing set, so what has been checked of it no longer holds."""
    queries.note_miss(connection)


def use_embedding(connection: Connection, named: EmbeddingRecipe) -> None:
    """An empty store goes over to this recipe at once. In any other it is wanted, until its set has been built."""
    with connection.transaction():
        lock_sets(connection)
        active, wanted = active_embedding(connection), wanted_embedding(connection)
        _provide(connection, named)
        if wanted and wanted.recipe != named.recipe:
            _cancel_work(connection)
        queries.want_none(connection)
        if active and active.recipe == named.recipe:
            return
        if active and queries.has_texts(connection):
            queries.want(connection, recipe=named.recipe)
            return
        create_index(connection, named)
        activate(connection, named)
        if active and not next(connection.execute(on(active, queries.has_vectors.sql)))[0]:
            drop_set(connection, active)


def remember_choice(connection: Connection, embedding: EmbeddingRecipe, choice: EmbeddingChoice) -> None:
    """So that its model can be loaded when the settings name another."""
    model = str(folder.absolute()) if not choice.url and (folder := Path(choice.model)).is_dir() else choice.model
    kept = Jsonb(asdict(replace(choice, model=model, api_key=None)))
    queries.remember(connection, recipe=embedding.recipe, model=embedding.model, choice=kept)


def activate(connection: Connection, embedding: EmbeddingRecipe) -> None:
    """Within a transaction that has locked the sets. A view's columns keep their types, so another width needs new."""
    active, grants = active_embedding(connection), []
    if active and active.dimensions != embedding.dimensions:
        grants = [grant for (grant,) in queries.grants(connection)]
        _drop(connection, sql.SQL(queries.drop_views.sql), "api.passages cannot take vectors of another size")
    connection.execute(on(embedding, (SQL / "vector_views.sql").read_text("utf-8")))
    for grant in grants:
        connection.execute(grant)
    queries.deactivate(connection)
    queries.activate(connection, recipe=embedding.recipe)
    _cancel_work(connection)


def drop_set(connection: Connection, embedding: EmbeddingRecipe) -> None:
    _drop(connection, on(embedding, queries.drop_tables.sql), f"The vectors of {embedding.model} cannot be dropped")
    queries.forget(connection, recipe=embedding.recipe)


def mirror_sets(source: Connection, destination: Connection) -> None:
    """Gives an empty store the same sets as another, with no passages in them yet."""
    sets = embedding_sets(source)
    for stored in sets:
        _provide(destination, stored.embedding)
        if stored.active:
            activate(destination, stored.embedding)
        if stored.active or has_index(source, stored.embedding):
            create_index(destination, stored.embedding)
    for own in embedding_sets(destination):
        if sets and all(own.embedding.recipe != stored.embedding.recipe for stored in sets):
            drop_set(destination, own.embedding)
    if sets:
        queries.replace_rows(destination, rows=Jsonb(queries.rows(source)))


def create_index(connection: Connection, embedding: EmbeddingRecipe, concurrently: bool = False) -> None:
    connection.execute(on(embedding, queries.create_index.sql, concurrently=sql.SQL("CONCURRENTLY" * concurrently)))


def has_index(connection: Connection, embedding: EmbeddingRecipe) -> bool:
    return bool(queries.index_is_valid(connection, index=_index(embedding)))


def passage_table(embedding: EmbeddingRecipe) -> str:
    return f"passages_{embedding.recipe}"


def vector_table(embedding: EmbeddingRecipe) -> str:
    return f"vectors_{embedding.recipe}"


def on(embedding: EmbeddingRecipe, statement: str, **more: sql.Composable) -> sql.Composed:
    """The statement with this set's {passages}, {vectors}, {index} and {dimensions}."""
    names = {"passages": passage_table(embedding), "vectors": vector_table(embedding), "index": _index(embedding)}
    identifiers = {part: sql.Identifier(name) for part, name in names.items()}
    return sql.SQL(statement).format(dimensions=embedding.dimensions, **identifiers, **more)


def _index(embedding: EmbeddingRecipe) -> str:
    return f"{vector_table(embedding)}_embedding_idx"


def _provide(connection: Connection, embedding: EmbeddingRecipe) -> None:
    if all(stored.embedding.recipe != embedding.recipe for stored in embedding_sets(connection)):
        queries.add(connection, **asdict(embedding))
        connection.execute(on(embedding, (SQL / "vector_table.sql").read_text("utf-8")))


def _drop(connection: Connection, statement: sql.SQL | sql.Composed, refusal: str) -> None:
    try:
        connection.execute(statement)
    except psycopg.errors.DependentObjectsStillExist as error:
        users = "; ".join((error.diag.message_detail or "").splitlines())
        raise SetupError(f"{refusal} while {users}. Drop that first, and create it again afterwards.") from None


def _cancel_work(connection: Connection) -> None:
    """The set that it was for is no longer being built."""
    tallies = Tallies()
    for (run,) in queries.cancel_work(connection, step=EMBED):
        tallies.add(run, done=1)
    tallies.write(connection)
