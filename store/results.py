"""Publishes prepared documents: results, ledger and outbox in one transaction."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, astuple

from schemas.ledger import Work
from schemas.results import Prepared, Recipes, Summary
from schemas.stories import Article
from schemas.tenders import Survey
from store import ledger, stories
from store.database import Connection, copy_rows, named_sql
from store.keywords import write_keywords
from store.papers import write_survey
from store.redone import Redone
from store.tallies import Tallies
from store.text_index import write_terms
from store.vectors import write_vectors

queries = named_sql("results")

# Names a tender file's clauses while those of its earlier revision are still there.
ClauseIds = Callable[[Connection, str, Survey], list[str]]
# Gives articles their stories. Other workers then wait until the transaction ends, so it comes last.
Place = Callable[[Connection, Sequence[Article]], None]

TEXTS = {
    "document_id": "text",
    "revision": "int4",
    "kind": "text",
    "title": "text",
    "language": "text",
    "published_at": "timestamptz",
    "published_on": "date",
    "url": "text",
    "speakers": "text[]",
    "parties": "text[]",
    "recipe": "text",
    "passage_recipe": "text",
    "terms_recipe": "text",
    "metadata": "jsonb",
    "text": "text",
}
SPEECHES = {
    "document_id": "text",
    "person_id": "text",
    "speaker": "text",
    "party": "text",
    "debate_id": "text",
    "position": "int4",
    "is_reply": "bool",
    "spoken_on": "date",
}
PASSAGES = {
    "document_id": "text",
    "position": "int4",
    "start_offset": "int4",
    "end_offset": "int4",
    "digest": "bytea",
    "text": "text",
}
SUMMARIES = {
    "document_id": "text",
    "method": "text",
    "recipe": "text",
    "summary": "text",
    "sentences": "jsonb",
    "arguments": "jsonb",
    "tags": "text[]",
}


def publish(
    connection: Connection, results: Mapping[Work, Prepared], recipes: Recipes, clause_ids: ClauseIds, place: Place
) -> None:
    """Work whose lease was lost, or that was superseded, writes nothing. An event is done when no step follows."""
    tallies = Tallies()
    with connection.transaction():
        finished = ledger.finish(connection, results)
        held = {work: prepared for work, prepared in results.items() if work.id in finished}
        by_id = {work.document_id: prepared for work, prepared in held.items()}
        surveys = {id: prepared.survey for id, prepared in by_id.items() if prepared.survey}
        ids = {id: clause_ids(connection, id, survey) for id, survey in surveys.items()}
        articles = stories.newcomers(connection, by_id)
        redone = Redone(connection, held)
        queries.make_way(connection, ids=list(by_id))
        _write_texts(connection, held, recipes)
        _write_passages(connection, by_id)
        write_summaries(connection, {id: prepared.summary for id, prepared in by_id.items() if prepared.summary})
        redone.restore()
        write_terms(connection, {id: prepared.terms for id, prepared in by_id.items()})
        write_keywords(connection, {id: prepared.keywords for id, prepared in by_id.items()})
        write_vectors(connection, recipes.embedding, {id: prepared.vectors for id, prepared in by_id.items()})
        stories.keep_titles(connection, by_id)
        for id, survey in surveys.items():
            write_survey(connection, id, survey, ids[id])
        following = {work: redone.what_follows(work, finished[work.id]) for work in held}
        for work, prepared in held.items():
            tallies.add(work.run, done=not following[work], embedded=prepared.embedded)
        ledger.add(connection, list(filter(None, following.values())))
        if articles:
            place(connection, articles)
        tallies.write(connection)


def write_summaries(connection: Connection, summaries: Mapping[str, Summary]) -> None:
    rows = (
        (id, s.method, s.recipe, s.summary, s.sentences, list(map(asdict, s.arguments)), s.tags)
        for id, s in summaries.items()
    )
    copy_rows(connection, "summaries", SUMMARIES, rows)


def _write_texts(connection: Connection, results: Mapping[Work, Prepared], recipes: Recipes) -> None:
    texts, speeches, made_by = [], [], (recipes.cleaning, recipes.passages, recipes.terms)
    for work, prepared in results.items():
        d = prepared.document
        day = d.published_at and d.published_at.date()
        about = (d.kind, d.title, d.language, d.published_at, day, d.url, list(d.speakers), list(d.parties))
        texts.append((d.id, work.revision, *about, *made_by, d.metadata, d.text))
        if d.speech:
            speeches.append((d.id, *astuple(d.speech), day))
    copy_rows(connection, "texts", TEXTS, texts)
    copy_rows(connection, "speeches", SPEECHES, speeches)


def _write_passages(connection: Connection, results: Mapping[str, Prepared]) -> None:
    passages = (
        (id, position, *span, digest, span.of(prepared.document.text))
        for id, prepared in results.items()
        for position, (span, digest) in enumerate(prepared.passages)
    )
    copy_rows(connection, "passages", PASSAGES, passages)
