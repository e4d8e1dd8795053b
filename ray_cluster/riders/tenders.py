"""Stores a tender file's clauses, each under the id that it had in the file's earlier revision."""

from collections.abc import Collection, Mapping

from jobs.tenders.amendments import identify
from jobs.tenders.survey import recipe
from schemas.results import Prepared
from schemas.settings import Settings
from schemas.tenders import Survey, Wording
from store import papers, stale
from store.database import Connection
from store.riders import Rider


class Tenders(Rider):
    def __init__(self, results: Mapping[str, Prepared]) -> None:
        self._surveys = {id: prepared.survey for id, prepared in results.items() if prepared.survey}

    def look_back(self, connection: Connection, ids: Collection[str]) -> None:
        self._clause_ids = {id: _clause_ids(connection, id, own) for id, own in self._surveys.items() if id in ids}

    def write(self, connection: Connection, ids: Collection[str]) -> None:
        for id, clause_ids in self._clause_ids.items():
            papers.write_survey(connection, id, self._surveys[id], clause_ids)

    @staticmethod
    def outdated(connection: Connection, settings: Settings) -> stale.Stale:
        return stale.surveys(recipe(settings.tenders))


def _clause_ids(connection: Connection, id: str, survey: Survey) -> list[str]:
    """An id that has followed its clause to another file is not given out again. That is rare, so it is asked last."""
    wordings = [Wording(" > ".join(clause.section), clause.text) for clause in survey.paper.clauses]
    earlier, taken = papers.earlier_wordings(connection, id), set[str]()
    while True:
        ids = identify(id, wordings, earlier, taken)
        if not (adopted := papers.adopted_among(connection, survey.pack, set(ids) - earlier.keys())):
            return ids
        taken |= adopted
