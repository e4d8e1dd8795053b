"""The last steps to another set of vectors: its stragglers, its index, its check, and the switch.

A set that is `closing` gets each new document too, so it stays complete while it is checked. A batch that is published
without it counts a miss, and the switch takes place only if there has been none since the check began.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from uuid import UUID

import psycopg
from tenacity import retry, retry_if_exception_type, stop_after_delay, wait_random

from schemas.alerts import Alert
from schemas.embedding import EmbeddingSet, SetReport
from schemas.errors import KvarnError, SetupError
from schemas.ledger import EMBED, NewWork, Priority
from schemas.results import EmbeddingRecipe
from store import indexing, ledger, vectors
from store.alerts import settle_alerts
from store.arrivals import hold_intake
from store.changes import note_switch
from store.database import Connection, named_sql
from store.search import searching
from store.tallies import Tallies
from store.vectors import on

queries = named_sql("switching")

CHECK_NAME = "embedding_switch"
STRAGGLERS = 2000
SAMPLE, FOUND_SHARE = 100, 0.9

patiently = retry(
    retry=retry_if_exception_type(psycopg.errors.LockNotAvailable),
    stop=stop_after_delay(120),
    wait=wait_random(0.5, 1.5),
    retry_error_callback=lambda _: _give_up(),
)


def advance(connection: Connection, run: UUID) -> bool:
    """Whether no set is wanted any longer. If one is, its missing documents are queued, and a later call goes on."""
    with indexing.turn(connection) as own:
        if not (wanted := vectors.wanted_embedding(connection)):
            return True
        if not own:
            return False
        with _alerting(connection, wanted):
            if len(missing := _missing(connection, wanted, None)) <= STRAGGLERS:
                indexing.build(connection, wanted)
                closing = _close(connection, wanted)
                if not (missing := _missing(connection, wanted, None)):
                    return closing is not None and _check_and_switch(connection, closing)
            _queue(connection, missing, run)
            return False


def is_ready(connection: Connection, embedding: EmbeddingRecipe) -> bool:
    """Whether a switch to this set needs no work but its check."""
    return vectors.has_index(connection, embedding) and not _missing(connection, embedding, 1)


def withdraw_alert(connection: Connection) -> None:
    settle_alerts(connection, CHECK_NAME, [])


def report_sets(connection: Connection) -> list[SetReport]:
    with connection.transaction():
        vectors.hold_sets(connection)
        return [_report(connection, stored) for stored in vectors.embedding_sets(connection)]


def drop_kept_sets(connection: Connection) -> list[SetReport]:
    """Those that are neither active nor wanted."""
    return [own for own in report_sets(connection) if own.state == "kept" and _drop(connection, own.recipe)]


@patiently
def _drop(connection: Connection, recipe: str) -> bool:
    with _alone(connection):
        for stored in vectors.embedding_sets(connection):
            if stored.embedding.recipe == recipe and stored.state == "kept":
                vectors.drop_set(connection, stored.embedding)
                return True
    return False


def _check_and_switch(connection: Connection, closing: EmbeddingSet) -> bool:
    embedding = closing.embedding
    damaged = [id for (id,) in connection.execute(on(embedding, queries.damaged.sql))]
    if vectors.wanted_set(connection) != closing:
        return False
    if damaged:
        queries.set_closing(connection, recipe=embedding.recipe, closing=False)
        connection.execute(on(embedding, queries.discard.sql), {"ids": damaged})
        raise KvarnError(f"Passages or vectors were damaged for {_named(damaged)}, and have been discarded.")
    with searching(connection):
        queries.avoid_sorting(connection)
        [(found, sampled)] = connection.execute(on(embedding, queries.self_found.sql), {"most": SAMPLE})
    if found < FOUND_SHARE * sampled or not vectors.has_index(connection, embedding):
        indexing.drop(connection, embedding)
        raise KvarnError(f"The index found {found} of {sampled} passages by their own vectors, and has been dropped.")
    return _switch(connection, closing)


@patiently
def _switch(connection: Connection, checked: EmbeddingSet) -> bool:
    with _alone(connection):
        if unchanged := vectors.wanted_set(connection) == checked:
            vectors.activate(connection, checked.embedding)
            note_switch(connection)
            withdraw_alert(connection)
    return unchanged


@patiently
def _close(connection: Connection, embedding: EmbeddingRecipe) -> EmbeddingSet | None:
    """Returns when every batch that is yet to be published will know."""
    with _alone(connection):
        queries.set_closing(connection, recipe=embedding.recipe, closing=True)
        wanted = vectors.wanted_set(connection)
    return wanted if wanted and wanted.embedding == embedding else None


def _missing(connection: Connection, embedding: EmbeddingRecipe, most: int | None) -> list[str]:
    return [id for (id,) in connection.execute(on(embedding, queries.missing.sql), {"most": most})]


def _queue(connection: Connection, missing: list[str], run: UUID) -> None:
    """Work that has failed is not queued again, or there would be no end to it."""
    failed = sorted(id for (id,) in queries.failed(connection, ids=missing, step=EMBED))
    if len(failed) == len(missing):
        raise KvarnError(f"It has failed for {_named(failed)}. `kvarn failed` gives the reasons.")
    for start in range(0, len(missing), STRAGGLERS):
        tallies = Tallies()
        with connection.transaction():
            hold_intake(connection)
            rows = queries.unqueued(connection, ids=missing[start : start + STRAGGLERS], step=EMBED)
            work = [NewWork(id, revision, EMBED, Priority.REPROCESS, size, [run]) for id, revision, size in rows]
            ledger.add(connection, work)
            tallies.add(run, accepted=len(work))
            tallies.write(connection)


def _report(connection: Connection, stored: EmbeddingSet) -> SetReport:
    own = stored.embedding
    tables = [vectors.passage_table(own), vectors.vector_table(own)]
    [(done, size)] = connection.execute(on(own, queries.extent.sql), {"tables": tables})
    return SetReport(own.recipe, own.model, own.dimensions, stored.state, done, size)


@contextmanager
def _alerting(connection: Connection, wanted: EmbeddingRecipe) -> Iterator[None]:
    try:
        yield
    except KvarnError as error:
        message = f"Search has not switched to {wanted.model}, and goes on with the old model. {error}"
        message += " Run `kvarn reprocess` to try again."
        queries.set_closing(connection, recipe=wanted.recipe, closing=False)
        settle_alerts(connection, CHECK_NAME, [Alert(check_name=CHECK_NAME, subject=wanted.model, message=message)])
        raise KvarnError(message) from error


@contextmanager
def _alone(connection: Connection) -> Iterator[None]:
    with connection.transaction():
        queries.be_brief(connection)
        vectors.lock_sets(connection)
        yield


def _give_up() -> None:
    raise SetupError("Another session has kept the passages locked for two minutes. End its transaction.")


def _named(ids: Sequence[str]) -> str:
    return f"{ids[0]} and {len(ids) - 1:,} more" if len(ids) > 1 else ids[0]
