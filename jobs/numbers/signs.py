"""Lets a figure count as negative where the words around it tell of a fall or a loss."""

import re
from collections.abc import Iterator

from jobs.numbers.figure import Figure, Reading
from jobs.numbers.vocabulary import Vocabulary, vocabulary_of

CLAUSE_BREAK = re.compile(r"[.,;!?]\s|[。、\n]")
LONGEST_CLAUSE = 60


def signed_readings(figure: Figure, folded: str, language: str) -> Iterator[Reading]:
    """The 5 of "fell by 5" is also −5. That of "fell to 5" or "costs fell and sales rose 5" is not."""
    yield from figure.readings
    if figure.value > 0 and _is_negative(figure, folded, vocabulary_of(language)):
        yield Reading(figure.value.copy_negate(), figure.precision, figure.unit)


def _is_negative(figure: Figure, text: str, vocabulary: Vocabulary) -> bool:
    start, end = figure.span
    before = CLAUSE_BREAK.split(text[max(start - LONGEST_CLAUSE, 0) : start])[-1]
    after = CLAUSE_BREAK.split(text[end : end + LONGEST_CLAUSE])[0]

    def distance(direction: re.Pattern[str]) -> int:
        """A word on the side where the language has its verb is nearer than any on the other."""
        back = [len(before) - word.end() for word in direction.finditer(before)]
        ahead = [word.start() for word in direction.finditer(after)]
        near, far = (ahead, back) if vocabulary.unspaced else (back, ahead)
        return min(near or [LONGEST_CLAUSE + min(far, default=LONGEST_CLAUSE)])

    if distance(vocabulary.loss) < distance(vocabulary.profit):
        return True
    return distance(vocabulary.fall) < distance(vocabulary.rise) and not vocabulary.level.search(f"{before}#{after}")
