"""The order of stories: by how widely and how lately they are reported, and by what the reader cares about."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from answers.chat.news.fitting import FITS
from jobs.embedding.batching import Floats
from schemas.chat import Interest

# What a story gets for each doubling, and then at most for each of the rest. One more outlet outweighs those.
OUTLETS, ARTICLES = 2.0, 0.2
RECENCY, SUBSTANCE, LANGUAGE = 0.4, 0.4, 0.3
WORDS_OF_SUBSTANCE = 25
RELEVANCE = 6.0  # for fitting the topic that is asked about
SATED = 0.55  # what is left of an interest's pull after each story that it has brought
SURELY_FITS = 0.65  # an interest pulls by half where a story only just fits it, and in full from here
SAME_OUTLET = 0.15
PULL_MARGIN = 2.0  # by which a strong interest lifts a small story over the greatest


class Pick(NamedTuple):
    story: int
    interest: str | None
    is_disliked: bool


class Stories:
    """The articles of a period, grouped. Each array has an entry for each story."""

    def __init__(self, facts: NDArray[np.void]) -> None:
        self._order = np.lexsort((facts["outlet"], facts["story"]))
        facts = facts[self._order]
        self.ids, self._starts, articles = np.unique(facts["story"], return_index=True, return_counts=True)
        is_another = np.diff(facts["outlet"], prepend=0) != 0
        is_another[self._starts] = True
        outlets = np.add.reduceat(is_another, self._starts, dtype=int)
        latest, words, in_language = (self._best(facts[name]) for name in ("time", "words", "in_language"))
        self._outlet = facts["outlet"][self._starts]
        self._importance = (
            OUTLETS * np.log2(outlets)
            + ARTICLES * np.log2(articles)
            + RECENCY * (latest - latest.min()) / max(np.ptp(latest), 1)
            + SUBSTANCE * np.minimum(words / WORDS_OF_SUBSTANCE, 1)
            + LANGUAGE * in_language
        )

    def fits(self, of_articles: Floats) -> Floats:
        """A story fits a topic as well as its best article does, and not at all below `FITS`."""
        fits = self._best(of_articles[:, self._order])
        return np.where(fits >= FITS, fits, 0)

    def ranked(self, relevance: Floats, interests: Sequence[Interest], fits: Floats) -> Iterator[Pick]:
        """Those of any relevance. An interest pulls less each time that it is served, so that others get a place."""
        weights = np.array([interest.weight for interest in interests])
        reach = self._importance.max() + PULL_MARGIN
        pulls = (reach * np.sqrt(weights.clip(0) / max(weights.max(initial=0), 1))).astype(np.float32)
        is_read = np.array([interest.learnt_from == "read" for interest in interests], bool)
        fits = fits * ~(is_read[:, None] & (fits < SURELY_FITS))  # a keyword of something read is only a hint
        is_disliked = _disliked(fits, weights)
        scores = np.where(relevance > 0, self._importance + RELEVANCE * relevance, -np.inf)
        scores -= (reach + RELEVANCE) * is_disliked
        appeal = np.interp(fits, [FITS, SURELY_FITS], [0.5, 1], left=0).astype(np.float32) * ~is_disliked
        for _ in range(np.count_nonzero(relevance)):
            lifts = appeal * pulls[:, None]
            best = int(np.argmax(scores + lifts.max(0, initial=0)))
            served = interests[int(lifts[:, best].argmax())].topic if lifts[:, best].any() else None
            yield Pick(int(self.ids[best]), served, bool(is_disliked[best]))
            pulls[appeal[:, best] > 0] *= SATED
            scores[self._outlet == self._outlet[best]] -= SAME_OUTLET
            scores[best] = -np.inf

    def _best(self, values: NDArray[np.generic]) -> Floats:
        return np.maximum.reduceat(values, self._starts, axis=-1)


def _disliked(fits: Floats, weights: NDArray[np.float64]) -> NDArray[np.bool_]:
    """One who dislikes sport and likes golf still gets the golf."""
    against, in_favour = (fits[side].max(0, initial=0) for side in (weights < 0, weights > 0))
    return np.asarray((against > 0) & (against >= in_favour))
