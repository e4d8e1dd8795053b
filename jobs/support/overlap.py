"""How much of a sentence's wording each original holds."""

import math
import re
from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from jobs.summary.language import Role, language_of
from jobs.support.original import Original
from jobs.support.speakers import PARTIES, REPORTING, WORDS
from jobs.terms.words import LETTER, pairs

WORD = re.compile(f"{LETTER}{{3,}}")
FRAMING = re.compile(
    "|".join([REPORTING, *WORDS["framing"].split(), *(f"(?:{p.pattern}).*" for p in PARTIES.values())])
)
WEIGHTS = {Role.NAME: 1.0, Role.NOUN: 1.0, Role.ADJECTIVE: 0.6, Role.OTHER: 0.6, Role.ROUTINE: 0.2}
SHORTEST_PART = 5
MOST_WORDS = 60


class Overlap:
    """A stem is sought as a string, which finds it inside compounds and spares reading the originals word by word."""

    def __init__(self, originals: Sequence[Original], language: str) -> None:
        self._originals, self._language = originals, language_of(language)
        self._names = {name for original in originals for name in original.speaker.split()}
        self._held = cache(self._find)

    def stems(self, sentence: str) -> dict[str, float]:
        """Those of its telling words, each with a weight."""
        written = [word for word in WORD.findall(sentence)[:MOST_WORDS] if word not in self._names]
        words = [self._language.word(word, False) for word in written if not FRAMING.fullmatch(word)]
        stems = {_stem(word.written, word.lemma): WEIGHTS[word.role] for word in words if word.role in WEIGHTS}
        return stems | dict.fromkeys(pairs(sentence)[:MOST_WORDS], WEIGHTS[Role.OTHER])

    def shares(self, stems: dict[str, float], cited: Sequence[int]) -> tuple[float, list[float]]:
        """The share that the cited originals hold together, and the share that each original holds.

        A word that many of the originals use says little about which one is meant.
        """
        held = np.array([self._held(stem) for stem in stems])
        weights = np.array([weight / math.sqrt(max(1, self._held(stem).sum())) for stem, weight in stems.items()])
        weights /= weights.sum()
        return float(weights @ held[:, cited].max(1)), (weights @ held).tolist()

    def _find(self, stem: str) -> NDArray[np.float64]:
        """Half for one end of a long word."""
        ends = (stem[: SHORTEST_PART + 1], stem[-SHORTEST_PART - 1 :]) if len(stem) > SHORTEST_PART + 1 else ()
        texts = (original.lowered for original in self._originals)
        return np.array([1.0 if stem in text else 0.5 * any(end in text for end in ends) for text in texts])


def _stem(written: str, lemma: str) -> str:
    """What the form shares with its lemma. A short one must begin a word."""
    form = written.lower()
    shared = next(form[:end] for end in range(len(form), -1, -1) if lemma.lower().startswith(form[:end]))
    stem = re.sub(r"(?<=....)(?:ing|ed|[aes])$", "", shared if len(shared) > 2 else form)
    return stem if len(stem) >= SHORTEST_PART else f" {stem}"
