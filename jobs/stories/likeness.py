"""How alike two articles are, on a scale where 1 is just enough for one story."""

import re
from collections.abc import Callable, Sequence
from datetime import timedelta
from functools import cache
from math import sqrt
from typing import TYPE_CHECKING

import numpy as np

from jobs.embedding.batching import Floats
from schemas.stories import Article, Sample, Sketch

if TYPE_CHECKING:
    from schemas.stories import Hashes

ENOUGH, ENOUGH_ACROSS_LANGUAGES = 0.385, 0.63
NAMES = 1.5  # across languages only names and figures can be shared, so they raise a likeness that rests on meaning
SYNONYMS, HALF_AT_WORDS = 0.22, 200  # short texts may share few words, so some of their meaning counts as words
OWN_OUTLET = 0.9
KEPT_PER_DAY = 0.95

# Imagined articles and words that match nothing, so that a small sample or a short text proves little.
UNSEEN_ARTICLES, UNSEEN_IN_OUTLET, UNSEEN_WORDS = 20, 6, 2

DAY = timedelta(days=1)
FIGURE = re.compile(r"\d+(?:[.,:/-]\d+)*")


class Judge:
    """Rarity is taken from the latest articles in a language or outlet, with the newcomers that are being placed."""

    def __init__(
        self, newcomers: Sequence[Article], in_language: Callable[[str], Sample], in_outlet: Callable[[int], Sample]
    ) -> None:
        new = [article.sketch for article in newcomers]
        self._language = cache(lambda code: _joined(in_language(code), [s for s in new if s.language == code]))
        self._outlet = cache(lambda outlet: _joined(in_outlet(outlet), [s for s in new if s.outlet == outlet]))
        self.weights = cache(self._weigh)

    def likeness(self, one: Article, other: Article) -> float:
        days, outlet = abs(one.dated_at - other.dated_at) / DAY, common_outlet(one, other)
        if outlet and _are_instalments(one.sketch.title, other.sketch.title, days):
            return 0
        return float(self._in_content(one.sketch, other.sketch, outlet) * KEPT_PER_DAY**days)

    def _in_content(self, a: Sketch, b: Sketch, outlet: int | None) -> float:
        words, meaning = self._shared(a, b, outlet), max(0, float(a.meaning.astype(np.float32) @ b.meaning))
        if a.language != b.language:
            substance = min(float(np.linalg.norm(self.weights(sketch))) for sketch in (a, b))
            return substance * meaning * (1 + NAMES * words) / ENOUGH_ACROSS_LANGUAGES
        synonyms = SYNONYMS * meaning / (1 + min(len(a.words), len(b.words)) / HALF_AT_WORDS)
        return sqrt((words + synonyms) * meaning) / ENOUGH * (OWN_OUTLET if outlet else 1)

    def _shared(self, a: Sketch, b: Sketch, outlet: int | None) -> float:
        """A cosine. Words that the two articles' outlet also has in half of its others are its form, and no news."""
        words, in_a, in_b = np.intersect1d(a.words, b.words, assume_unique=True, return_indices=True)
        products = self.weights(a)[in_a] * self.weights(b)[in_b]
        if outlet:
            sample = self._outlet(outlet)
            habit = (_uses(sample, words) - 2) / (sample.articles - 2 + UNSEEN_IN_OUTLET)
            products *= np.clip(1 - 2 * habit, 0, 1)
        return float(products.sum())

    def _weigh(self, sketch: Sketch) -> Floats:
        sample = self._language(sketch.language)
        articles = sample.articles + UNSEEN_ARTICLES
        rarity = np.log(articles / (1 + _uses(sample, sketch.words))) / np.log(articles / 2)
        weights = sketch.prominence * rarity**1.5
        return np.asarray(weights / sqrt(weights @ weights + UNSEEN_WORDS), np.float32)


def common_outlet(one: Article, other: Article) -> int | None:
    return one.sketch.outlet if one.sketch.outlet == other.sketch.outlet else None


def _are_instalments(title: str | None, other: str | None, days: float) -> bool:
    """Of one outlet's series: the same title on another day, or titles with different versions, dates or sums."""
    figures, others = set(FIGURE.findall(title or "")), set(FIGURE.findall(other or ""))
    return bool(figures - others and others - figures) or (bool(title) and title == other and days > 0.75)


def _joined(stored: Sample, sketches: Sequence[Sketch]) -> Sample:
    words = np.concatenate([stored.words, *(sketch.words for sketch in sketches)])
    return Sample(stored.articles + len(sketches), np.sort(words))


def _uses(sample: Sample, words: "Hashes") -> np.typing.NDArray[np.intp]:
    return sample.words.searchsorted(words, "right") - sample.words.searchsorted(words, "left")
