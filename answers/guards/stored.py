"""Checks a draft with the vectors that the store has, which spares embedding its sources."""

from collections.abc import Mapping
from contextlib import suppress

from answers.guards.drafts import Verdict, check
from answers.guards.register import Register
from answers.resources import Resources
from answers.tools.citations import Citation
from jobs.embedding.embedder import Embedder
from jobs.support import Passages
from schemas.errors import UnavailableError
from schemas.results import Span
from store.questions import passages_within
from store.search import searching
from store.vectors import active_set


def check_with_store(draft: str, register: Register, question: str, resources: Resources) -> Verdict:
    return check(draft, register, question, *_meaning_of(register, resources))


def _meaning_of(register: Register, resources: Resources) -> tuple[Embedder | None, Mapping[str, Passages]]:
    """The vectors of what was shown, and the model that made them. While either is away, words decide."""
    if not register.documents:
        return None, {}
    citations = (Citation.read(source.id) for shown in register.documents.values() for source in shown)
    stretches = [(cited.document_id, Span(cited.start, cited.end)) for cited in citations if cited]
    with suppress(UnavailableError):
        with resources.pool.connection() as connection, searching(connection):
            active, stored = active_set(connection), passages_within(connection, stretches)
        return resources.embedders.of(active) if active else None, stored
    return None, {}
