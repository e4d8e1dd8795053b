"""One leased batch of the step that prepares documents: what it reads from the store, and what it writes back."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from tempfile import NamedTemporaryFile

from jobs.preparation import Prepare
from jobs.references import fetch
from jobs.stories.clues import clues
from jobs.stories.likeness import Judge
from jobs.stories.placing import COMPARED, Placer
from jobs.tenders.amendments import identify
from schemas.errors import BadInputError, UnavailableError
from schemas.events import FileReference
from schemas.ledger import Work
from schemas.packs import IN_THE_STORE
from schemas.stories import Article
from schemas.tenders import Survey, Wording
from store import files, ledger, papers, stories
from store.database import Connection
from store.heartbeats import beat
from store.results import publish
from store.vectors import stored_vectors

SECONDS_BETWEEN_FETCHES = 5


def prepare_batch(connection: Connection, step: Prepare, batch: Sequence[Work]) -> None:
    originals, results = ledger.originals(connection, batch), {}
    reusable = partial(stored_vectors, connection, step.recipes.embedding)
    opener = partial(_local_copy, connection, step.settings.file_prefixes)
    for work, outcome in zip(originals, step.run(list(originals.values()), reusable, opener), strict=True):
        if isinstance(outcome, BadInputError):
            ledger.fail(connection, work, str(outcome))
        elif isinstance(outcome, UnavailableError):
            ledger.release(connection, [work.lease], SECONDS_BETWEEN_FETCHES)
            beat(connection, "files", str(outcome))
        else:
            results[work] = outcome
    publish(connection, results, step.recipes, _clause_ids, place_articles)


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


@contextmanager
def _local_copy(connection: Connection, prefixes: Sequence[str], id: str, file: FileReference) -> Iterator[Path]:
    """A file from elsewhere is kept in the store, since it may be gone from there when it is next needed."""
    sha256 = bytes.fromhex(file.sha256)
    with NamedTemporaryFile(prefix="kvarn-") as copy:
        if not files.copy_file(connection, id, sha256, copy):
            if file.uri == IN_THE_STORE:
                raise BadInputError("the store does not have the file: send it again")
            fetch(file, prefixes, copy)
            copy.seek(0)
            files.keep_fetched_file(connection, id, sha256, copy)
        copy.flush()
        yield Path(copy.name)


def _clause_ids(connection: Connection, id: str, survey: Survey) -> list[str]:
    wordings = [Wording(" > ".join(clause.section), clause.text) for clause in survey.paper.clauses]
    return identify(id, wordings, papers.earlier_wordings(connection, id), papers.adopted_ids(connection, survey.pack))
