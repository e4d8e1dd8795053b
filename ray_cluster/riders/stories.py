"""Gives a batch's articles their stories."""

from collections.abc import Collection, Mapping, Sequence
from functools import partial

from jobs.stories import sketching
from jobs.stories.clues import clues
from jobs.stories.likeness import Judge
from jobs.stories.placing import COMPARED, Placer
from schemas.results import Prepared
from schemas.settings import Settings
from schemas.stories import Article
from store import stale, stories
from store.database import Connection
from store.riders import Rider
from store.vectors import active_embedding


class Stories(Rider):
    def __init__(self, results: Mapping[str, Prepared]) -> None:
        self._results = results

    def look_back(self, connection: Connection, ids: Collection[str]) -> None:
        self._articles = stories.newcomers(connection, {id: self._results[id] for id in ids})

    def write(self, connection: Connection, ids: Collection[str]) -> None:
        if self._articles:
            place_articles(connection, self._articles)

    @staticmethod
    def outdated(connection: Connection, settings: Settings) -> stale.Stale | None:
        return stale.sketches(sketching.recipe(active)) if (active := active_embedding(connection)) else None


def place_articles(connection: Connection, articles: Sequence[Article]) -> None:
    """Within the transaction that publishes them. What needs no other worker's articles is done before the turn."""
    stories.keep_to_indexes(connection)
    in_language, in_outlet = (partial(ask, connection, articles) for ask in (stories.in_language, stories.in_outlet))
    judge = Judge(articles, in_language, in_outlet)
    stories.write_sketches(connection, {a: clues(a.sketch, judge.weights(a.sketch)) for a in articles})
    stories.take_turn(connection)
    leads = stories.leads(connection, articles)
    near = {a.story for a in articles} | {lead.story for found in leads.values() for lead in found}
    known = stories.latest_articles(connection, filter(None, near), articles[0].sketch.recipe, COMPARED)
    stories.write_placement(connection, articles, Placer(known, judge.likeness).place(articles, leads))
