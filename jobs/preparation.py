"""The step that makes a revision searchable: clean, split, embed and index it, and summarise or survey it."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from jobs import cleaning, passages, reading, terms
from jobs.embedding.batching import Floats, unit
from jobs.embedding.embedder import Embedder
from jobs.keywords.choice import find_keywords
from jobs.pieces import Cut, StoredVectors, Vectors, cut, embed
from jobs.stories.sketching import Sketcher
from jobs.summary import summarise
from jobs.summary.news import summarise_article
from jobs.summary.report import find_report
from jobs.tenders.survey import Surveyor
from schemas.embedding import Embeddable, Embedded
from schemas.errors import BadInputError, UnavailableError
from schemas.events import Event, FileReference, parse_event
from schemas.keywords import Keyword
from schemas.kinds import Kind
from schemas.ledger import EXTRACT, PREPARE, SUMMARISE
from schemas.papers import Paper
from schemas.results import Document, Prepared, Recipes, Summary
from schemas.settings import Settings
from schemas.stories import Sketch
from schemas.tenders import Survey

SUMMARISED = {Kind.SPEECH, Kind.MOTION, Kind.ARTICLE}
MODEL_STEPS = dict.fromkeys(SUMMARISED, SUMMARISE) | {Kind.TENDER: EXTRACT}

WARM_UP = Event(kind=Kind.SPEECH, source_id="warm-up", text="Regeringen måste bygga fler broar i landet.")

LocalCopy = Callable[[str, FileReference], AbstractContextManager[Path]]


@dataclass(frozen=True)
class Draft:
    event: Event
    document: Document
    cut: Cut
    paper: Paper | None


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
        cuts = [draft.cut for draft in drafts if isinstance(draft, Draft)]
        embedded = iter(embed(self.embedder, cuts, stored_vectors))
        return [self._complete(draft, next(embedded)) if isinstance(draft, Draft) else draft for draft in drafts]

    def warm_up(self) -> None:
        """Loads the dictionaries now, so that the first document does not wait for them."""
        draft = self._draft(WARM_UP)
        self._complete(draft, *embed(self.embedder, [draft.cut], lambda _: {}))

    def _try_draft(self, original: bytes, local_copy: LocalCopy) -> Draft | BadInputError | UnavailableError:
        try:
            event = parse_event(original)
            return self._draft(event, self._read(event, local_copy) if event.kind is Kind.TENDER else None)
        except (BadInputError, UnavailableError) as error:
            return error

    def _draft(self, event: Event, paper: Paper | None = None) -> Draft:
        document = cleaning.tender_document(event, paper) if paper else cleaning.clean(event)
        return Draft(event, document, cut(embeddable(document, paper), self.embedder.tokenizer), paper)

    def _read(self, event: Event, local_copy: LocalCopy) -> Paper:
        if event.file:
            with local_copy(event.document_id, event.file) as path:
                return self._sandbox.read(path, event.file.name, self.settings.cache)
        return reading.read_html(event.html) if event.html else reading.read_text(event.text or "")

    def _complete(self, draft: Draft, embedded: Embedded) -> Prepared:
        document = draft.document
        summary, keywords = _gist(draft)
        return Prepared(
            document=document,
            terms=terms.index_terms(document),
            summary=summary,
            keywords=keywords,
            next_step=self._model_steps.get(document.kind),
            survey=self._survey(draft, draft.paper, embedded.vectors) if draft.paper else None,
            sketch=self._sketch(document, embedded) if document.kind is Kind.ARTICLE else None,
            **vars(embedded),
        )

    def _sketch(self, document: Document, embedded: Embedded) -> Sketch:
        title = embedded.title_vector[1] if embedded.title_vector else None
        return self._sketcher.sketch(document, title, [(span, embedded.vectors[d]) for span, d in embedded.passages])

    def _survey(self, draft: Draft, paper: Paper, vectors: Vectors) -> Survey:
        parts = defaultdict(list)
        for piece in draft.cut.pieces:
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


def embeddable(document: Document, paper: Paper | None) -> Embeddable:
    title = document.title if document.kind is Kind.ARTICLE else None
    return Embeddable(document.text, title, [clause.span for clause in paper.clauses] if paper else [])


def _gist(draft: Draft) -> tuple[Summary | None, list[Keyword]]:
    document = draft.document
    if document.kind is not Kind.ARTICLE:
        return summarise(document, draft.cut.sentences) if document.kind in SUMMARISED else None, []
    keywords = find_keywords(document, report := find_report(document.text))
    return summarise_article(document, report, [found.keyword for found in keywords]), keywords
