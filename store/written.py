"""A language model's summaries: the documents to read, and the results."""

from collections import defaultdict

from schemas.calls import Misstep, MisstepKind
from schemas.kinds import Kind
from schemas.ledger import Work
from schemas.models import Casting
from schemas.results import Document, Summary
from store import ledger
from store.database import Connection, named_sql
from store.model_calls import write_missteps
from store.results import write_summaries
from store.tallies import Tallies

queries = named_sql("written")

MOST_TAGS = 50_000
FALLBACK = Misstep(MisstepKind.FALLBACK, "The rewrite failed its checks too, so the built-in summary stands.")


def documents_to_read(connection: Connection, work: list[Work]) -> list[Document | None]:
    """As much of each as a model is shown. None for work that has been superseded meanwhile."""
    found = {id: _document(*row) for id, *row in queries.documents(connection, ids=[piece.id for piece in work])}
    return [found.get(piece.id) for piece in work]


def stored_document(connection: Connection, document_id: str) -> Document | None:
    row = queries.document(connection, id=document_id)
    return row and _document(*row)


def stored_summary(connection: Connection, id: str, by_model: bool) -> tuple[str, str, list[str], list[str]] | None:
    """Its method, words, arguments and tags. Where no model has written one, the built-in."""
    return queries.summary(connection, id=id, by_model=by_model)  # type: ignore[no-any-return]


def _document(
    id: str, kind: Kind, title: str, text: str, language: str, speakers: list[str], parties: list[str]
) -> Document:
    return Document(id, kind, title, text, language, None, None, {}, None, tuple(speakers), tuple(parties))


def tags_in_use(connection: Connection) -> dict[tuple[bool, str], list[tuple[str, int]]]:
    """By whether they are of articles and by language, the commonest tags and how many documents have them."""
    by_language = defaultdict(list)
    for of_articles, language, tag, uses in queries.tags_in_use(connection, most=MOST_TAGS):
        by_language[of_articles, language].append((tag, uses))
    return by_language


def publish_written(
    connection: Connection, results: list[tuple[Work, Summary | None]], casting: Casting, recipe: str
) -> list[bool]:
    """With no summary, it notes that this recipe has been tried. False, with nothing written, for a lost lease."""
    tallies = Tallies()
    with connection.transaction():
        finished = ledger.finish(connection, [work for work, _ in results])
        held = [(work, summary) for work, summary in results if work.id in finished]
        if accepted := {work.document_id: summary for work, summary in held if summary}:
            queries.make_way(connection, ids=list(accepted))
            write_summaries(connection, accepted)
        if refused := [work for work, summary in held if not summary]:
            queries.note_refusals(connection, ids=[work.document_id for work in refused], recipe=recipe)
            write_missteps(connection, [(work, FALLBACK) for work in refused], casting)
        for work, _ in held:
            tallies.add(work.run, done=1)
        tallies.write(connection)
    return [work.id in finished for work, _ in results]
