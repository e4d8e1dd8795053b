"""Work for results that another recipe made, or none. Each piece counts as an event of the run that queues it."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple
from uuid import UUID

from more_itertools import chunked
from psycopg import sql

from schemas.kinds import Kind
from schemas.ledger import EMBED, EXTRACT, FILE_SIZE, NO_RUN, PREPARE, SUMMARISE, NewWork, Priority
from schemas.reprocessing import Selection
from store import ledger
from store.arrivals import hold_intake
from store.database import Connection, named_sql
from store.tallies import Tallies

queries = named_sql("stale")

QUEUED_AT_ONCE = 2000
EVERYTHING = Selection()


@dataclass(frozen=True)
class Stale:
    """The documents of these kinds that `step` is to be done for again: those that meet the named condition."""

    step: str
    condition: str
    kinds: Collection[Kind] = tuple(Kind)
    parameters: dict[str, object] = field(default_factory=dict)
    table: str = ""


class Owed(NamedTuple):
    document_id: str
    revision: int
    size: int


def preparations(cleaning: str, passages: str, terms: str) -> Stale:
    return Stale(PREPARE, "preparations", parameters={"cleaning": cleaning, "passages": passages, "terms": terms})


def unindexed() -> Stale:
    return Stale(PREPARE, "unindexed")


def builtin_summaries(recipes: list[str], kinds: Collection[Kind]) -> Stale:
    return Stale(PREPARE, "builtin_summaries", kinds, {"recipes": recipes})


def lacking(table: str, recipe: str, kinds: Collection[Kind] = tuple(Kind)) -> Stale:
    """Those with no row of this recipe in a rider's table. Their passages' stored vectors are used."""
    return Stale(PREPARE, "lacking", kinds, {"recipe": recipe}, table)


def sketches(recipe: str) -> Stale:
    return lacking("sketches", recipe, [Kind.ARTICLE])


def surveys(recipe: str) -> Stale:
    return lacking("papers", recipe, [Kind.TENDER])


def passages(table: str, step: str = EMBED) -> Stale:
    """Those that an embedding recipe's table has no passages of."""
    return Stale(step, "passages", table=table)


def summaries(recipe: str, kinds: Collection[Kind] = (Kind.SPEECH, Kind.MOTION)) -> Stale:
    """Those that the recipe has not been tried on."""
    return Stale(SUMMARISE, "summaries", kinds, {"recipe": recipe})


def findings(recipe: str) -> Stale:
    return Stale(EXTRACT, "findings", [Kind.TENDER], {"recipe": recipe})


def find_stale(
    connection: Connection, stale: Stale, among: Selection = EVERYTHING, run: UUID = NO_RUN, takes_over: bool = True
) -> list[Owed]:
    """Unless it `takes_over`, it leaves alone what has failed and what another reprocessing has queued."""
    kinds = [kind for kind in stale.kinds if not among.kinds or kind in among.kinds]
    if not kinds or stale.step not in (among.steps or [stale.step]):
        return []
    forced = among.force and stale.step != EMBED
    condition = sql.SQL(getattr(queries, "forced" if forced else stale.condition).sql)
    statement = sql.SQL(queries.stale.sql).format(condition=condition.format(table=sql.Identifier(stale.table or "-")))
    about = {"step": stale.step, "run": run, "takes_over": takes_over, "file_size": FILE_SIZE}
    values = vars(among) | {"kinds": kinds, "ids": list(among.ids) or None} | about | stale.parameters
    return [Owed(*row) for row in connection.execute(statement, values, prepare=False, binary=True)]


def unknown_ids(connection: Connection, ids: Collection[str]) -> list[str]:
    return [id for (id,) in queries.unknown_ids(connection, ids=list(ids))]


def queue_stale(
    connection: Connection,
    stale: Stale,
    run: UUID,
    priority: Priority = Priority.BACKFILL,
    among: Selection = EVERYTHING,
) -> int:
    return queue(connection, stale.step, find_stale(connection, stale, among, run), run, priority)


def queue(connection: Connection, step: str, owed: Iterable[Owed], run: UUID, priority: Priority) -> int:
    """A few at a time, since intake waits meanwhile. A document that has been edited since is left out."""
    return sum(_queue_some(connection, step, some, run, priority) for some in chunked(owed, QUEUED_AT_ONCE))


def _queue_some(connection: Connection, step: str, owed: Sequence[Owed], run: UUID, priority: Priority) -> int:
    tallies, waiting = Tallies(), dict[str, list[UUID]]()
    with connection.transaction():
        hold_intake(connection)
        known = queries.unchanged(connection, ids=[o.document_id for o in owed], revisions=[o.revision for o in owed])
        ids = [id for (id,) in known]
        for id, runs, state in queries.take_over(connection, ids=ids, step=step):
            tallies.add(runs[0], done=1)
            waiting[id] = [] if state == "failed" else [other for other in runs if other != run]
        new = set(ids) - {id for (id,) in queries.join_work(connection, ids=ids, step=step, run=run)}
        work = [NewWork(id, r, step, priority, size, [run, *waiting.get(id, ())]) for id, r, size in owed if id in new]
        ledger.add(connection, work)
        tallies.add(run, accepted=len(work))
        tallies.write(connection)
    return len(work)


def originals(connection: Connection, owed: Sequence[Owed]) -> dict[str, bytes]:
    ids, revisions = [piece.document_id for piece in owed], [piece.revision for piece in owed]
    return dict(queries.originals(connection, ids=ids, revisions=revisions))


def drop_broken_vectors(connection: Connection, owed: Iterable[Owed]) -> None:
    """Or preparing these documents again would reuse them."""
    queries.drop_broken_vectors(connection, ids=[piece.document_id for piece in owed])


def cancel_model_work(connection: Connection) -> int:
    """With no model there is no one to do the work. The built-in results stand, so it counts as done."""
    tallies = Tallies()
    with connection.transaction():
        runs = [run for (run,) in queries.cancel(connection, steps=[SUMMARISE, EXTRACT])]
        for run in runs:
            tallies.add(run, done=1)
        tallies.write(connection)
    return len(runs)
