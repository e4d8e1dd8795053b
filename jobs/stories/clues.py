"""Index keys for an article, from its words and its vector, by which related ones are found without a scan."""

from functools import cache

import numpy as np

from jobs.embedding.batching import Floats
from schemas.stories import Sketch

WORDS, DIRECTIONS = 16, 16
ALL_DIRECTIONS = 4096


def clues(sketch: Sketch, weights: Floats) -> list[int]:
    """Its weightiest words and, below zero, the fixed directions nearest to its meaning, which no language changes."""
    words = sketch.words[np.argsort(-weights)[:WORDS]]
    nearness = _directions(len(sketch.meaning)) @ sketch.meaning.astype(np.float32)
    return [*words.tolist(), *(-1 - np.argpartition(-nearness, DIRECTIONS)[:DIRECTIONS]).tolist()]


@cache
def _directions(dimensions: int) -> Floats:
    """RandomState gives the same numbers in every version of numpy."""
    return np.random.RandomState(0).choice(np.array([-1, 1], np.float32), (ALL_DIRECTIONS, dimensions))
