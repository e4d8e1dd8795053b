"""How alike two articles are, on a scale where 1 is just enough for one story."""

import re
from collections.abc import Callable, Sequence
from datetime import timedelta
from difflib import SequenceMatcher
from functools import cache
from math import sqrt
from typing import NamedTuple

import numpy as np

from jobs.embedding.batching import Floats
from jobs.keywords.choice import LONGEST_TITLE
from jobs.stories.words import MOST_WORDS
from schemas.stories import Article, Hashes, Role, Sample, Sketch

ENOUGH, ENOUGH_ACROSS_LANGUAGES = 0.385, 0.63
LESS_IF_SHORT = 0.11  # two teasers in two languages each tell a different part of the event
NAMES = 1.5  # across languages only names and figures can be shared, so they raise a likeness that rests on meaning
SYNONYMS, HALF_AT_WORDS = 0.22, 200  # short texts may share few words, so some of their meaning counts as words
AGREEING, AGREEING_ACROSS_LANGUAGES, DISAGREEING = 0.45, 0.8, 0.6  # the most that names and figures add or take
OWN_OUTLET = 0.9
KEPT_PER_DAY = 0.95

# Imagined articles and words that match nothing, so that a small sample or a short text proves little.
UNSEEN_ARTICLES, UNSEEN_IN_OUTLET, UNSEEN_WORDS, UNSEEN_NAMES = 20, 6, 2, 0.3

Indices = np.typing.NDArray[np.intp]

DAY = timedelta(days=1)
FIGURE = re.compile(r"\d+(?:[.,:/-]\d+)*")


class Overlap(NamedTuple):
    """Where two sketches have the words that they share, and how far each word is news."""

    in_a: Indices
    in_b: Indices
    news: Floats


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
        if outlet and _are_instalments(one.sketch.title or "", other.sketch.title or "", days):
            return 0
        a, b = one.sketch, other.sketch
        overlap = self._overlap(a, b, outlet)
        content = self._in_content(a, b, overlap) * (OWN_OUTLET if outlet and a.language == b.language else 1)
        return float(content * self._agreement(a, b, overlap) * KEPT_PER_DAY**days)

    def _overlap(self, a: Sketch, b: Sketch, outlet: int | None) -> Overlap:
        """Words that the two articles' outlet also has in half of its others are its form, and no news."""
        words, in_a, in_b = np.intersect1d(a.words, b.words, assume_unique=True, return_indices=True)
        if not outlet:
            return Overlap(in_a, in_b, np.ones(len(words), np.float32))
        sample = self._outlet(outlet)
        habit = (_uses(sample, words) - 2) / (sample.articles - 2 + UNSEEN_IN_OUTLET)
        return Overlap(in_a, in_b, np.clip(1 - 2 * habit, 0, 1, dtype=np.float32))

    def _in_content(self, a: Sketch, b: Sketch, overlap: Overlap) -> float:
        words = float(self.weights(a)[overlap.in_a] * self.weights(b)[overlap.in_b] @ overlap.news)
        meaning = max(0, float(a.meaning.astype(np.float32) @ b.meaning))
        if a.language != b.language:
            substance = min(float(np.linalg.norm(self.weights(sketch))) for sketch in (a, b))
            enough = ENOUGH_ACROSS_LANGUAGES - LESS_IF_SHORT * _brevity(a, b)
            return substance * meaning * (1 + NAMES * words) / enough
        synonyms = SYNONYMS * meaning / (1 + min(len(a.words), len(b.words)) / HALF_AT_WORDS)
        return sqrt((words + synonyms) * meaning) / ENOUGH

    def _agreement(self, a: Sketch, b: Sketch, overlap: Overlap) -> float:
        """Two articles disagree as far as each has names, or each has figures, that the other lacks.

        Those that they share count in short texts, which have little else to go by.
        """
        one_language = a.language == b.language
        shared, figures, names = 0.0, [], []
        for sketch, common in ((a, overlap.in_a), (b, overlap.in_b)):
            weights = self.weights(sketch).copy()
            shared += float(weights[common] * sketch.roles[common].astype(bool) @ overlap.news) / 2
            weights[common] = 0
            own = np.bincount(sketch.roles, weights, len(Role)).tolist()
            figures.append(own[Role.FIGURE])
            names.append(own[Role.LATIN_NAME] + one_language * own[Role.OTHER_NAME])
        against: float = min(figures) + min(names)
        gain = _brevity(a, b) * (AGREEING if one_language else AGREEING_ACROSS_LANGUAGES)
        return 1 + (gain * shared - DISAGREEING * against) / (shared + against + UNSEEN_NAMES)

    def _weigh(self, sketch: Sketch) -> Floats:
        sample = self._language(sketch.language)
        articles = sample.articles + UNSEEN_ARTICLES
        rarity = np.log(articles / (1 + _uses(sample, sketch.words))) / np.log(articles / 2)
        weights = sketch.prominence * rarity**1.5
        return np.asarray(weights / sqrt(weights @ weights + UNSEEN_WORDS), np.float32)


def common_outlet(one: Article, other: Article) -> int | None:
    return one.sketch.outlet if one.sketch.outlet == other.sketch.outlet else None


def _brevity(a: Sketch, b: Sketch) -> float:
    return 1 - min(len(a.words), len(b.words)) / MOST_WORDS


def _are_instalments(title: str, other: str, days: float) -> bool:
    """Of one outlet's series: the same title on another day, or like titles with other versions, dates or sums."""
    figures, others = set(FIGURE.findall(title)), set(FIGURE.findall(other))
    if not (figures - others and others - figures):
        return bool(title) and title == other and days > 0.75
    forms = [FIGURE.sub("0", written[:LONGEST_TITLE]) for written in (title, other)]
    return SequenceMatcher(a=forms[0], b=forms[1]).ratio() >= 0.5


def _joined(stored: Sample, sketches: Sequence[Sketch]) -> Sample:
    words = np.concatenate([stored.words, *(sketch.words for sketch in sketches)])
    return Sample(stored.articles + len(sketches), np.sort(words))


def _uses(sample: Sample, words: Hashes) -> Indices:
    return sample.words.searchsorted(words, "right") - sample.words.searchsorted(words, "left")
