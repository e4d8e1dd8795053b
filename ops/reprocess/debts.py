"""What a reprocessing would do, step by step."""

from collections.abc import Iterable
from dataclasses import dataclass
from uuid import UUID

from more_itertools import unique_everseen

from jobs import cleaning, passages, summary, terms
from jobs.summary import news
from ray_cluster import recipes
from ray_cluster.riders import RIDERS
from schemas.errors import BadInputError
from schemas.kinds import Kind
from schemas.ledger import EMBED, NO_RUN, PREPARE
from schemas.reprocessing import ModelRecipe, Selection
from schemas.settings import Settings
from store import stale
from store.database import Connection
from store.stale import Owed, Stale, find_stale, unknown_ids
from store.vectors import active_embedding, passage_table, wanted_embedding


@dataclass(frozen=True)
class Debt:
    """The documents that a step is owed for. `asks` is set where the step asks a model."""

    title: str
    step: str
    owed: list[Owed]
    asks: ModelRecipe | None = None


def find_debts(
    connection: Connection,
    settings: Settings,
    among: Selection,
    model_recipes: Iterable[ModelRecipe],
    run: UUID = NO_RUN,
    takes_over: bool = True,
) -> list[Debt]:
    """In the order in which they are queued."""
    if unknown := unknown_ids(connection, among.ids):
        raise BadInputError(f"There is no document {unknown[0]}. An id is such as speech:HA0921-70.")

    def owed(*ways: Stale) -> list[Owed]:
        return list(unique_everseen(o for way in ways for o in find_stale(connection, way, among, run, takes_over)))

    wanted = wanted_embedding(connection)
    debts = [
        Debt("texts, passages and built-in results", PREPARE, owed(*_unprepared(connection, settings, among.force))),
        Debt(
            "vectors of the new embedding model", EMBED, owed(stale.passages(passage_table(wanted))) if wanted else []
        ),
        *(Debt(asks.title, asks.step, owed(recipes.short_of(asks)), asks) for asks in model_recipes),
    ]
    return [debt for debt in debts if debt.owed]


def documents_in(debts: Iterable[Debt]) -> int:
    return len({owed.document_id for debt in debts for owed in debt.owed})


def _unprepared(connection: Connection, settings: Settings, force: bool) -> list[Stale]:
    """Each way in which a document can need preparing again. With `force` the first is true of all."""
    ways: list[Stale | None] = [stale.preparations(cleaning.RECIPE, passages.RECIPE, terms.RECIPE)]
    if not force:
        active = active_embedding(connection)
        ways += [
            stale.unindexed(),
            stale.builtin_summaries([summary.RECIPE, news.RECIPE], [Kind.SPEECH, Kind.MOTION, Kind.ARTICLE]),
            stale.passages(passage_table(active), PREPARE) if active else None,
            *(rider.outdated(connection, settings) for rider in RIDERS),
        ]
    return list(filter(None, ways))
