"""Publishes prepared documents: results, ledger and outbox in one transaction."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, astuple

from schemas.embedding import Embeddable, Embedded
from schemas.ledger import Work
from schemas.results import EmbeddingRecipe, Prepared, Recipes, Summary
from store import ledger
from store.database import Connection, copy_rows, named_sql
from store.keywords import write_keywords
from store.passages import add_passages, embeddables, lasting, write_passages
from store.redone import Redone
from store.riders import Rider
from store.tallies import Tallies
from store.text_index import write_terms
from store.vectors import embedding_sets, hold_sets, note_miss

queries = named_sql("results")

# The same documents by the model that is about to take over, under its recipe.
Ahead = Mapping[str, Mapping[Work, Embedded]]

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
    connection: Connection,
    results: Mapping[Work, Prepared],
    recipes: Recipes,
    riders: Sequence[Rider],
    ahead: Ahead,
) -> None:
    """Work whose lease was lost, or that was superseded, writes nothing. An event is done when no step follows.

    Work that was computed with the embedding model from before a switch is handed back.
    """
    tallies = Tallies()
    with connection.transaction():
        hold_sets(connection)
        active, *others = embedding_sets(connection)
        if active.embedding.recipe != recipes.embedding.recipe:
            ledger.release(connection, ledger.leases_of(results))
            return
        finished = ledger.finish(connection, results)
        held = {work: prepared for work, prepared in results.items() if work.id in finished}
        by_id = {work.document_id: prepared for work, prepared in held.items()}
        texts = {id: prepared.document.text for id, prepared in by_id.items()}
        for rider in riders:
            rider.look_back(connection, by_id)
        redone = Redone(connection, held)
        with lasting(connection, [other.embedding for other in others], held, recipes):
            queries.make_way(connection, ids=list(by_id))
            _write_texts(connection, held, recipes)
        write_passages(connection, recipes.embedding, by_id, texts)
        write_summaries(connection, {id: prepared.summary for id, prepared in by_id.items() if prepared.summary})
        redone.restore()
        write_terms(connection, {id: prepared.terms for id, prepared in by_id.items()})
        write_keywords(connection, {id: prepared.keywords for id, prepared in by_id.items()})
        if held and others and others[0].closing:
            _write_ahead(connection, others[0].embedding, ahead, held, tallies)
        following = {work: redone.what_follows(work, finished[work.id]) for work in held}
        for work, prepared in held.items():
            tallies.add(work.run, done=not following[work], embedded=prepared.embedded)
        ledger.add(connection, list(filter(None, following.values())))
        for rider in riders:
            rider.write(connection, by_id)
        tallies.write(connection)


def publish_embedded(
    connection: Connection,
    embedding: EmbeddingRecipe,
    batch: Sequence[Work],
    read: Mapping[str, Embeddable],
    results: Mapping[str, Embedded],
) -> None:
    """A document that is no longer as it was `read` stays missing from the set."""
    tallies = Tallies()
    with connection.transaction():
        hold_sets(connection)
        finished = ledger.finish(connection, batch)
        runs = {work.document_id: work.run for work in batch if work.id in finished}
        texts = {id: now.text for id, now in embeddables(connection, runs).items() if now == read.get(id)}
        if texts:
            add_passages(connection, embedding, {id: results[id] for id in texts}, texts)
        for work in batch:
            tallies.add(work.run, done=work.id in finished)
        for id in texts:
            tallies.add(runs[id], embedded=results[id].embedded)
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


def _write_ahead(
    connection: Connection, closing: EmbeddingRecipe, ahead: Ahead, held: Mapping[Work, Prepared], tallies: Tallies
) -> None:
    if not (results := ahead.get(closing.recipe)):
        note_miss(connection)
        return
    texts = {work.document_id: prepared.document.text for work, prepared in held.items()}
    add_passages(connection, closing, {work.document_id: results[work] for work in held}, texts)
    for work in held:
        tallies.add(work.run, embedded=results[work].embedded)
