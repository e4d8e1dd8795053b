"""Cuts a document into passages and embeds them, reusing the vectors that are already stored."""

import hashlib
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

import numpy as np

from jobs import passages
from jobs.embedding.embedder import Embedder
from jobs.embedding.tokenizer import Tokenizer
from jobs.sentences import find_sentences
from schemas.embedding import Embeddable, Embedded
from schemas.results import Span, Vector

Vectors = dict[bytes, Vector]
StoredVectors = Callable[[Collection[bytes]], Vectors]


@dataclass(frozen=True)
class Piece:
    """`clause` is the position of the tender's clause that the passage is, or is a part of."""

    passage: passages.Passage
    digest: bytes
    clause: int | None


@dataclass(frozen=True)
class Cut:
    """A tender's `sentences` are its clauses. An article's title is read too: it carries a teaser across languages."""

    sentences: list[Span]
    pieces: list[Piece]
    title: Piece | None


def cut(document: Embeddable, tokenizer: Tokenizer) -> Cut:
    text, title = document.text, document.title
    if clauses := document.clauses:
        split = passages.split_by_clause(text, clauses, tokenizer)
        return Cut(clauses, [_piece(text, passage, clause) for clause, passage in split], None)
    sentences = find_sentences(text)
    pieces = [_piece(text, passage) for passage in passages.split(text, sentences, tokenizer)]
    return Cut(sentences, pieces, _title(title, tokenizer) if title else None)


def embed(embedder: Embedder, cuts: Sequence[Cut], stored_vectors: StoredVectors) -> list[Embedded]:
    """The model reads only the passages that it has not read before. Each counts for the first document that has it."""
    tokens = {piece.digest: piece.passage.token_ids for c in cuts for piece in (*c.pieces, c.title) if piece}
    vectors = stored_vectors(tokens)
    unread = [digest for digest in tokens if digest not in vectors]
    vectors.update(zip(unread, embedder.embed([tokens[d] for d in unread]).astype(np.float16), strict=True))
    uncounted = set(unread)
    return [_embedded(c, vectors, uncounted) for c in cuts]


def _embedded(own: Cut, vectors: Vectors, uncounted: set[bytes]) -> Embedded:
    counted = uncounted.intersection(piece.digest for piece in own.pieces)
    uncounted -= counted
    return Embedded(
        passages=[(piece.passage.span, piece.digest) for piece in own.pieces],
        vectors={piece.digest: vectors[piece.digest] for piece in own.pieces},
        embedded=len(counted),
        title_vector=(own.title.digest, vectors[own.title.digest]) if own.title else None,
    )


def _title(title: str, tokenizer: Tokenizer) -> Piece | None:
    parts = passages.split(title, [Span(0, len(title))], tokenizer)
    return _piece(title, parts[0]) if parts and parts[0].token_ids else None


def _piece(text: str, passage: passages.Passage, clause: int | None = None) -> Piece:
    return Piece(passage, hashlib.sha256(passage.span.of(text).encode()).digest()[:16], clause)
