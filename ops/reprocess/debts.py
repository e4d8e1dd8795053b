"""What a reprocessing would do, step by step."""

from collections.abc import Iterable
from dataclasses import dataclass
from uuid import UUID

from more_itertools import unique_everseen

from ray_cluster import recipes
from schemas.errors import BadInputError
from schemas.ledger import EMBED, NO_RUN, PREPARE
from schemas.reprocessing import ModelRecipe, Selection
from schemas.settings import Settings
from store.database import Connection
from store.stale import Owed, Stale, find_stale, unknown_ids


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

    debts = [
        Debt("texts, passages and built-in results", PREPARE, owed(*recipes.unprepared(connection, settings))),
        Debt("vectors of the new embedding model", EMBED, owed(*recipes.unembedded(connection))),
        *(Debt(asks.title, asks.step, owed(recipes.short_of(asks)), asks) for asks in model_recipes),
    ]
    return [debt for debt in debts if debt.owed]


def documents_in(debts: Iterable[Debt]) -> int:
    return len({owed.document_id for debt in debts for owed in debt.owed})
