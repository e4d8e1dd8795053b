"""Work for results that another recipe made, or none. Each piece counts as an event of the run that queues it."""

from dataclasses import dataclass, field
from uuid import UUID

from schemas.ledger import EXTRACT, FILE_SIZE, PREPARE, SUMMARISE, NewWork, Priority
from store import ledger
from store.arrivals import hold_intake
from store.database import Connection, named_sql
from store.tallies import Tallies

queries = named_sql("stale")

QUEUED_AT_ONCE = 2000


@dataclass(frozen=True)
class Stale:
    """The documents that `step` is to be done for again: the named query's, given these parameters."""

    step: str
    query: str
    parameters: dict[str, object] = field(default_factory=dict)


def summaries(*recipes: str) -> Stale:
    """Those that none of these recipes, one for each genre, has been tried on."""
    return Stale(SUMMARISE, "summaries", {"recipes": list(recipes)})


def sketches(recipe: str) -> Stale:
    """Articles that have yet to be placed by this recipe. Their passages' stored vectors are used."""
    return Stale(PREPARE, "sketches", {"recipe": recipe})


def surveys(recipe: str, pack: str | None) -> Stale:
    return Stale(PREPARE, "surveys", {"recipe": recipe, "pack": pack, "size": FILE_SIZE})


def findings(survey_recipe: str, recipe: str, pack: str | None) -> Stale:
    """Not those of a file whose survey is stale, since the model follows a survey anyway."""
    return Stale(EXTRACT, "findings", {"survey_recipe": survey_recipe, "recipe": recipe, "pack": pack})


def count_stale(connection: Connection, stale: Stale) -> int:
    statement = f"SELECT count(*) FROM ({getattr(queries, stale.query).sql.rstrip(';')}) AS stale"
    return int(next(connection.execute(statement, stale.parameters | {"after": "", "most": None}))[0])


def queue_stale(connection: Connection, stale: Stale, run: UUID, priority: Priority = Priority.BACKFILL) -> int:
    queued, after = 0, ""
    while ids := _queue_some(connection, stale, run, priority, after):
        queued, after = queued + len(ids), ids[-1]
    return queued


def _queue_some(connection: Connection, stale: Stale, run: UUID, priority: Priority, after: str) -> list[str]:
    """A few at a time, since intake waits meanwhile."""
    tallies = Tallies()
    with connection.transaction():
        hold_intake(connection)
        rows = getattr(queries, stale.query)(connection, after=after, most=QUEUED_AT_ONCE, **stale.parameters)
        work = [NewWork(id, revision, stale.step, priority, size, [run]) for id, revision, size in rows]
        ids = [piece.document_id for piece in work]
        for (earlier_run,) in queries.drop_failed(connection, ids=ids):
            tallies.add(earlier_run, done=1)
        ledger.add(connection, work)
        tallies.add(run, accepted=len(work))
        tallies.write(connection)
    return ids


def cancel_model_work(connection: Connection) -> int:
    """With no model there is no one to do the work. The built-in results stand, so it counts as done."""
    tallies = Tallies()
    with connection.transaction():
        runs = [run for (run,) in queries.cancel(connection, steps=[SUMMARISE, EXTRACT])]
        for run in runs:
            tallies.add(run, done=1)
        tallies.write(connection)
    return len(runs)
