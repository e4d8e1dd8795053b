"""A writer's own count of what it cites, as in "two speakers [1][2]"."""

from collections.abc import Sequence

from answers.guards.figures.words import PATTERNS, precedes
from jobs.numbers import Figure
from schemas.sources import Source


def counts_sources(figure: Figure, text: str, sources: Sequence[Source]) -> bool:
    """Several articles can tell one story, so there may be fewer stories than documents."""
    start, end = figure.span
    counted = PATTERNS["counted"].match(text, end)
    if counted and counted.lastgroup not in (None, "story"):
        return figure.value == len({getattr(source, str(counted.lastgroup)) for source in sources} - {None})
    is_stories = counted or (precedes("before_stories", text, start) and PATTERNS["after_stories"].match(text, end))
    return bool(is_stories) and figure.value in range(1, len({source.document_id for source in sources}) + 1)
