"""A large store that can be searched, made in minutes from some thousands of real documents.

Real: the texts, titles, speakers and parties, their passages, their index terms, and both search indexes. Long
documents are drawn more often, for eight passages to a document. Each word thus has a real share of the documents,
but the vocabulary is that of the archives.

Stand-in: a copy's date is moved back by whole years. Only 3,000 passages are embedded. Every stored vector is a mix of
one from a nearby document, one of that vector's hundred nearest, and noise with the real vectors' covariance. There
are no revisions or summaries, which search does not read.
"""

from collections.abc import Sequence
from dataclasses import astuple

import numpy as np
from more_itertools import chunked

from jobs.cleaning import clean
from jobs.embedding.batching import Floats, unit
from jobs.embedding.embedder import Embedder
from jobs.pieces import Cut, cut
from jobs.preparation import embeddable
from jobs.terms import index_terms
from ops.stack.postgres import bulk_settings
from schemas.events import Event
from schemas.results import Document
from schemas.settings import Settings
from store.database import Connection, connect, copy_rows
from store.passages import PASSAGES, write_vectors
from store.results import SPEECHES, TEXTS
from store.schema import migrate
from store.text_index import write_terms
from store.vectors import passage_table, use_embedding

PASSAGES_TO_A_DOCUMENT = 8
EMBEDDED, NEARBY, NEAREST = 3000, 3, 100
OWN, NEIGHBOUR, NOISE = 0.65, 0.4, 0.5
SEARCH_INDEXES = """SELECT indexrelid::regclass::text, pg_get_indexdef(indexrelid) FROM pg_index
                    WHERE pg_get_indexdef(indexrelid) ~ ' ON kvarn.(terms|vectors_\\w+) USING (gin|hnsw)'
                    ORDER BY 1"""
COLUMNS = "SELECT attname FROM pg_attribute WHERE attrelid = %s::regclass AND attnum > 0 AND NOT attisdropped"
ANEW = {
    "document_id": "copies.id",
    "number": "copies.number",
    "published_on": "published_on - 365 * copies.years",
    "spoken_on": "spoken_on - 365 * copies.years",
}

random = np.random.default_rng(0)


def fill(settings: Settings, events: Sequence[Event], size: int) -> None:
    """The database must be empty. Foreign keys go unchecked, and the indexes are built last."""
    migrate(settings.database_url)
    embedder = Embedder(settings.embedding, settings.cache, cpus=2)
    documents = [clean(event) for event in events if not event.deleted]
    cuts = [cut(embeddable(document, None), embedder.tokenizer) for document in documents]
    seeds = _draw(np.array([len(own.pieces) for own in cuts]), size)
    ids = [document.id for document in documents]
    ids += [f"{ids[seeds[n]]}~{n}" for n in range(len(documents), size)]
    with connect(settings.database_url) as connection:
        use_embedding(connection, embedder.recipe)
        for setting in (bulk_settings(2) | {"default_toast_compression": "lz4"}).items():
            connection.execute("SELECT set_config(%s, %s, false)", setting)
        connection.execute("SET session_replication_role = replica")
        indexes = connection.execute(SEARCH_INDEXES).fetchall()
        connection.execute(f"DROP INDEX {', '.join(name for name, _ in indexes)}")
        _write_real(connection, passage_table(embedder.recipe), documents, cuts)
        _copy(connection, passage_table(embedder.recipe), ids[len(documents) :])
        _write_vectors(connection, embedder, cuts, dict(zip(ids, seeds, strict=True)))
        connection.execute("VACUUM ANALYZE")
        for _, definition in indexes:
            connection.execute(definition)


def _draw(lengths: np.typing.NDArray[np.int64], size: int) -> list[int]:
    """Every real document once, and then copies."""
    weights = (lengths**power for power in np.arange(0, 2, 0.01))
    weight = next(w for w in weights if np.average(lengths, weights=w) >= PASSAGES_TO_A_DOCUMENT + 0.3)
    return [*range(len(lengths)), *random.choice(len(lengths), size - len(lengths), p=weight / weight.sum()).tolist()]


def _write_real(connection: Connection, passages: str, documents: list[Document], cuts: list[Cut]) -> None:
    texts, speeches = [], []
    for d in documents:
        day = d.published_at and d.published_at.date()
        about = (d.kind, d.title, d.language, d.published_at, day, d.url, list(d.speakers), list(d.parties))
        texts.append((d.id, 1, *about, "", "", "", d.metadata, d.text))
        speeches += [(d.id, *astuple(d.speech), day)] if d.speech else []
    pieces = (
        (d.id, position, *piece.passage.span, piece.digest, piece.passage.span.of(d.text))
        for d, own in zip(documents, cuts, strict=True)
        for position, piece in enumerate(own.pieces)
    )
    copy_rows(connection, "texts", TEXTS, texts)
    copy_rows(connection, "speeches", SPEECHES, speeches)
    copy_rows(connection, passages, PASSAGES, pieces)
    write_terms(connection, {document.id: index_terms(document) for document in documents})


def _copy(connection: Connection, passages: str, ids: list[str]) -> None:
    connection.execute(
        "CREATE TEMPORARY TABLE copies AS SELECT id, split_part(id, '~', 1) AS seed, (place %% 20)::int AS years,"
        " nextval('document_numbers') AS number FROM unnest(%s::text[]) WITH ORDINALITY AS given (id, place)",
        [ids],
    )
    for table in ("texts", "speeches", "terms", "labels", passages):
        values = ", ".join(
            ANEW.get(name, name) for (name,) in connection.execute(f"{COLUMNS} ORDER BY attnum", [table])
        )
        connection.execute(
            f"INSERT INTO {table} SELECT {values} FROM copies,"
            f" LATERAL (SELECT * FROM {table} WHERE document_id = copies.seed OFFSET 0) AS own"
        )


def _write_vectors(connection: Connection, embedder: Embedder, cuts: list[Cut], seeds: dict[str, int]) -> None:
    pieces = [piece for own in cuts for piece in own.pieces]
    places = np.cumsum([0, *(len(own.pieces) for own in cuts)]) * EMBEDDED // len(pieces)
    real = embedder.embed([pieces[n * len(pieces) // EMBEDDED].passage.token_ids for n in range(EMBEDDED)])
    mixer = Mixer(real)
    for batch in chunked(seeds.items(), 1000):
        near = np.array([places[seed] for _, seed in batch for _ in cuts[seed].pieces])
        mixed = iter(mixer.near(near).astype(np.float16))
        vectors = {id: {piece.digest: next(mixed) for piece in cuts[seed].pieces} for id, seed in batch}
        write_vectors(connection, embedder.recipe, vectors)


class Mixer:
    def __init__(self, real: Floats) -> None:
        self._mean = real.mean(0)
        self._offsets = real - self._mean
        self._nearest = np.argsort(-real @ real.T)[:, 1 : NEAREST + 1]
        _, spreads, axes = np.linalg.svd(self._offsets / len(real) ** 0.5, full_matrices=False)
        self._axes = spreads[:, None] * axes

    def near(self, places: np.typing.NDArray[np.int64]) -> Floats:
        own = (places + random.integers(-NEARBY, NEARBY + 1, len(places))) % EMBEDDED
        neighbours = self._nearest[own, random.integers(NEAREST, size=len(own))]
        noise = random.standard_normal((len(own), len(self._axes)), np.float32) @ self._axes
        return unit(self._mean + OWN * self._offsets[own] + NEIGHBOUR * self._offsets[neighbours] + NOISE * noise)
