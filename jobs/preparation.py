"""The step that makes a revision searchable: clean, split, embed and index it, and summarise or survey it."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from jobs import cleaning, passages, reading, terms
from jobs.embedding.batching import Floats, unit
from jobs.embedding.embedder import Embedder
from jobs.keywords.choice import find_keywords
from jobs.sentences import find_sentences
from jobs.stories.sketching import Sketcher
from jobs.summary import summarise
from jobs.summary.news import summarise_article
from jobs.summary.report import find_report
from jobs.tenders.survey import Surveyor
from schemas.errors import BadInputError, UnavailableError
from schemas.events import Event, FileReference, parse_event
from schemas.keywords import Keyword
from schemas.kinds import Kind
from schemas.ledger import EXTRACT, PREPARE, SUMMARISE
from schemas.papers import Paper
from schemas.results import Document, Prepared, Recipes, Span, Summary
from schemas.settings import Settings
from schemas.stories import Sketch
from schemas.tenders import Survey

if TYPE_CHECKING:
    from schemas.results import Vector

SUMMARISED = {Kind.SPEECH, Kind.MOTION, Kind.ARTICLE}
MODEL_STEPS = dict.fromkeys(SUMMARISED, SUMMARISE) | {Kind.TENDER: EXTRACT}

WARM_UP = Event(kind=Kind.SPEECH, source_id="warm-up", text="Regeringen måste bygga fler broar i landet.")

Vectors = dict[bytes, "Vector"]
StoredVectors = Callable[[Collection[bytes]], Vectors]
LocalCopy = Callable[[str, FileReference], AbstractContextManager[Path]]


@dataclass(frozen=True)
class Piece:
    """`clause` is the position of the tender's clause that the passage is, or is a part of."""

    passage: passages.Passage
    digest: bytes
    clause: int | None


@dataclass(frozen=True)
class Draft:
    event: Event
    document: Document
    sentences: list[Span]
    pieces: list[Piece]
    paper: Paper | None = None
    title: Piece | None = None


class Prepare:
    name = PREPARE

    def __init__(self, embedder: Embedder, settings: Settings | None = None) -> None:
        self.embedder, self.settings = embedder, settings or Settings.model_construct()
        self.recipes = Recipes(cleaning.RECIPE, passages.RECIPE, terms.RECIPE, embedder.recipe)
        self._model_steps = MODEL_STEPS if self.settings.castings() else {}
        self._sandbox = reading.Sandbox()
        self._sketcher = Sketcher(self._embed_texts, embedder.recipe)

    def run(
        self, originals: Sequence[bytes], stored_vectors: StoredVectors, local_copy: LocalCopy
    ) -> list[Prepared | BadInputError | UnavailableError]:
        """One outcome for each original."""
        drafts = [self._try_draft(original, local_copy) for original in originals]
        vectors, uncounted = self._embed([draft for draft in drafts if isinstance(draft, Draft)], stored_vectors)
        return [self._complete(draft, vectors, uncounted) if isinstance(draft, Draft) else draft for draft in drafts]

    def warm_up(self) -> None:
        """Loads the dictionaries now, so that the first document does not wait for them."""
        draft = self._draft(WARM_UP)
        self._complete(draft, *self._embed([draft], lambda _: {}))

    def _try_draft(self, original: bytes, local_copy: LocalCopy) -> Draft | BadInputError | UnavailableError:
        try:
            event = parse_event(original)
            return (
                self._draft_tender(event, self._read(event, local_copy))
                if event.kind is Kind.TENDER
                else self._draft(event)
            )
        except (BadInputError, UnavailableError) as error:
            return error

    def _draft(self, event: Event) -> Draft:
        document = cleaning.clean(event)
        sentences = find_sentences(text := document.text)
        pieces = [_piece(text, passage) for passage in passages.split(text, sentences, self.embedder.tokenizer)]
        return Draft(event, document, sentences, pieces, title=self._title(document))

    def _title(self, document: Document) -> Piece | None:
        """An article's title is embedded too, since it carries a teaser across languages."""
        if document.kind is not Kind.ARTICLE or not (title := document.title):
            return None
        parts = passages.split(title, [Span(0, len(title))], self.embedder.tokenizer)
        return _piece(title, parts[0]) if parts and parts[0].token_ids else None

    def _read(self, event: Event, local_copy: LocalCopy) -> Paper:
        if event.file:
            with local_copy(event.document_id, event.file) as path:
                return self._sandbox.read(path, event.file.name, self.settings.cache)
        return reading.read_html(event.html) if event.html else reading.read_text(event.text or "")

    def _draft_tender(self, event: Event, paper: Paper) -> Draft:
        document, clauses = cleaning.tender_document(event, paper), [clause.span for clause in paper.clauses]
        split = passages.split_by_clause(paper.text, clauses, self.embedder.tokenizer)
        return Draft(
            event, document, clauses, [_piece(paper.text, passage, clause) for clause, passage in split], paper
        )

    def _embed(self, drafts: Sequence[Draft], stored_vectors: StoredVectors) -> tuple[Vectors, set[bytes]]:
        """The model reads only the passages that it has not read before, whose digests are also returned."""
        pieces = (piece for draft in drafts for piece in (*draft.pieces, draft.title) if piece)
        tokens = {piece.digest: piece.passage.token_ids for piece in pieces}
        vectors = stored_vectors(tokens)
        unread = [digest for digest in tokens if digest not in vectors]
        vectors.update(zip(unread, self.embedder.embed([tokens[d] for d in unread]).astype(np.float16), strict=True))
        return vectors, set(unread)

    def _complete(self, draft: Draft, vectors: Vectors, uncounted: set[bytes]) -> Prepared:
        document, digests = draft.document, [piece.digest for piece in draft.pieces]
        embedded = uncounted.intersection(digests)
        uncounted -= embedded
        summary, keywords = _gist(draft)
        return Prepared(
            document=document,
            passages=[(piece.passage.span, piece.digest) for piece in draft.pieces],
            vectors={digest: vectors[digest] for digest in digests},
            embedded=len(embedded),
            terms=terms.index_terms(document),
            summary=summary,
            keywords=keywords,
            next_step=self._model_steps.get(document.kind),
            survey=self._survey(draft, draft.paper, vectors) if draft.paper else None,
            sketch=self._sketch(draft, vectors) if document.kind is Kind.ARTICLE else None,
            title_vector=(draft.title.digest, vectors[draft.title.digest]) if draft.title else None,
        )

    def _sketch(self, draft: Draft, vectors: Vectors) -> Sketch:
        title = vectors[draft.title.digest] if draft.title else None
        return self._sketcher.sketch(draft.document, title, [(p.passage.span, vectors[p.digest]) for p in draft.pieces])

    def _survey(self, draft: Draft, paper: Paper, vectors: Vectors) -> Survey:
        parts = defaultdict(list)
        for piece in draft.pieces:
            if piece.clause is not None:
                parts[piece.clause].append(vectors[piece.digest])
        meanings = {n: own[0] if len(own) == 1 else unit(np.sum(own, 0)).astype(np.float16) for n, own in parts.items()}
        return self._surveyor.survey(draft.event, paper, draft.document.language, meanings)

    @cached_property
    def _surveyor(self) -> Surveyor:
        return Surveyor(self._embed_texts, self.settings.tenders)

    def _embed_texts(self, texts: Sequence[str]) -> Floats:
        tokenizer = self.embedder.tokenizer
        return self.embedder.embed([tokenizer.encode(text)[: tokenizer.window] for text in texts])


def _gist(draft: Draft) -> tuple[Summary | None, list[Keyword]]:
    document = draft.document
    if document.kind is not Kind.ARTICLE:
        return summarise(document, draft.sentences) if document.kind in SUMMARISED else None, []
    keywords = find_keywords(document, report := find_report(document.text))
    return summarise_article(document, report, [found.keyword for found in keywords]), keywords


def _piece(text: str, passage: passages.Passage, clause: int | None = None) -> Piece:
    return Piece(passage, hashlib.sha256(passage.span.of(text).encode()).digest()[:16], clause)
