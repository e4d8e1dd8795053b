"""Which figures of a claim a source does not support."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable
from decimal import Decimal, localcontext
from functools import cached_property
from typing import Self

from jobs.numbers.figure import EXACT, Figure, Reading, Unit
from jobs.numbers.reader import read_figures
from jobs.numbers.signs import signed_readings
from jobs.numbers.tokens import fold
from jobs.numbers.vocabulary import any_of, vocabulary_of
from jobs.sentences import find_sentences

# Part of the recipe of every model-written summary. Change it only where those are worth a model call each.
RECIPE = "e88e4acea5ec62ed"
NEXT_STEM = re.compile(r"[ -](\w{2,4})")


class Evidence:
    """The figures of one source. It is read once, when a claim first states a figure."""

    def __init__(self, text: str, language: str) -> None:
        self._text = text
        self._language = language

    @classmethod
    def from_values(cls, values: Iterable[Decimal | float], language: str) -> Self:
        """Values with no unit, such as the cells of a table. Percentages are in percent."""
        evidence = cls("", language)
        decimals = (Decimal(str(value) if isinstance(value, float) else value) for value in values)
        evidence._values = {None: sorted(value for value in decimals if value.is_finite())}
        return evidence

    def unsupported(self, claim: str, language: str | None = None) -> list[Figure]:
        """In order. The claim is in the source's language unless another is given."""
        language = language or self._language
        text = fold(claim)
        with localcontext(EXACT):
            missing = [figure for figure in read_figures(claim, language) if not self._supports(figure, text, language)]
        return self._not_quoted(missing, claim) if missing and self._text else missing

    def _supports(self, figure: Figure, claim: str, language: str) -> bool:
        if any(map(self._holds, signed_readings(figure, claim, language))):
            return True
        stem = NEXT_STEM.match(claim, figure.span.end)
        return bool(stem and figure.value in (1, 2) and (int(figure.value), stem[1]) in self._implied)

    def _holds(self, reading: Reading) -> bool:
        """Whether a value of no other kind of unit lies within half a unit of the last digit stated."""
        low, high = reading.bounds
        return any(
            bisect_left(values, low) < bisect_right(values, high)
            for unit, values in self._values.items()
            if unit in (None, reading.unit) or (reading.unit is None and unit != Unit.SHARE)
        )

    def _not_quoted(self, figures: list[Figure], claim: str) -> list[Figure]:
        """A sentence of the source passes, even where its neighbours made it read otherwise there."""
        sentences = find_sentences(claim)
        quoted = [claim[start:end] in self._sentences for start, end in sentences]
        starts = [start for start, _ in sentences]
        return [
            figure
            for figure in figures
            if not all(quoted[bisect_right(starts, figure.span.start) - 1 : bisect_left(starts, figure.span.end)])
        ]

    @cached_property
    def _values(self) -> dict[Unit | None, list[Decimal]]:
        values = defaultdict(list)
        for figure in read_figures(self._text, self._language):
            for reading in figure.readings:
                values[reading.unit].append(reading.value)
        return {unit: sorted(found) for unit, found in values.items()}

    @cached_property
    def _implied(self) -> set[tuple[int, str]]:
        """Words that are no figures, yet support one of the same thing: "a doctor", "första januari"."""
        implied = vocabulary_of(self._language).implied
        pairs = re.findall(rf"\b({any_of(implied)})(?={NEXT_STEM.pattern})", fold(self._text))
        return {(implied[word], stem) for word, stem in pairs}

    @cached_property
    def _sentences(self) -> set[str]:
        return {self._text[start:end] for start, end in find_sentences(self._text)}
