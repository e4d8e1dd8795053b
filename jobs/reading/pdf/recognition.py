"""What OCR made of one page, as tokens, and how far that can be trusted."""

from collections.abc import Iterator
from statistics import fmean, median
from typing import NamedTuple

from more_itertools import windowed

from jobs.reading.pdf.bitmaps import Scan
from jobs.reading.pdf.grids import grids
from jobs.reading.pdf.leaves import Area, Token
from jobs.reading.pdf.lines import lines_of
from jobs.reading.pdf.tesseract import Recognised

# Tesseract's confidence is from 0 to 100.
SURE = 80
DOUBTFUL = 50
MOST_DOUBTFUL_WORDS = 0.04
MOST_UNREAD_INK = 0.25
FEWEST_WORDS = 15
LONGEST_LABEL = 12  # times the type size

MISREAD_BULLETS = frozenset("*«»°©¢+e")


class Recognition(NamedTuple):
    scan: Scan
    rules: list[Area]
    words: list[Recognised]

    @property
    def confidence(self) -> float:
        """Tesseract also reads lines that run down the page, but their boxes cannot be laid out."""
        return fmean([word.confidence * (word.area.width > word.area.height) for word in self._long_words] or [0])

    @property
    def is_unsure(self) -> bool:
        doubtful = sum(word.confidence < DOUBTFUL for word in self._long_words)
        return self.confidence < SURE or doubtful > MOST_DOUBTFUL_WORDS * len(self._long_words)

    @property
    def is_picture(self) -> bool:
        """The words in a diagram or a photograph do not say all that it does."""
        sure = [word.area for word in self.words if word.confidence >= DOUBTFUL]
        return len(sure) < FEWEST_WORDS or self.scan.share_outside(sure) > MOST_UNREAD_INK or self._is_all_labels()

    def tokens(self) -> Iterator[Token]:
        """The size that OCR finds varies from line to line, so all that are near the usual one are given that."""
        scan, usual = self.scan, median([word.size for word in self.words] or [1])
        for word, text in self._kept():
            size = (usual if 0.75 < word.size / usual < 1.25 else word.size) / scan.scale
            edges, level = scan.in_points(word.area).edges, word.baseline / scan.scale - 0.3 * size
            yield Token(*edges, text, level, max(round(size), 1), scan.frame.box(*edges))

    @property
    def _long_words(self) -> list[Recognised]:
        return [word for word in self.words if len(word.text) > 3]

    def _kept(self) -> Iterator[tuple[Recognised, str]]:
        """A doubtful word stays in its sentence. By itself it is an icon or a speck, and so it is among many."""
        is_noise = self.confidence < DOUBTFUL
        for before, word, after in windowed([None, *self.words, None], 3):
            if not word:
                continue
            leads, ends = not _adjoin(before, word), not _adjoin(word, after)
            is_speck = leads and ends and len(word.text) < 3 and not word.text.isdecimal() and word.confidence < SURE
            if is_speck or (is_noise and word.confidence < DOUBTFUL):
                continue
            if word.text != "|":
                yield word, "•" if leads and word.text in MISREAD_BULLETS else word.text
            elif after and after.text[0].islower():  # or else it is what is left of a rule
                yield word, "I"

    def _is_all_labels(self) -> bool:
        tables = [grid for grid in grids(self.rules) if len(grid.across) > 2]
        loose = [token for token in self.tokens() if not any(table.holds(token) for table in tables)]
        phrases = [phrase for line in lines_of(loose) for phrase in line.phrases()]
        labels = sum(phrase.width for phrase in phrases if phrase.width < LONGEST_LABEL * phrase.height)
        return 2 * len(loose) > len(self.words) and labels > 0.7 * sum(phrase.width for phrase in phrases)


def _adjoin(word: Recognised | None, following: Recognised | None) -> bool:
    if not word or not following:
        return False
    return word.baseline == following.baseline and following.area.left - word.area.right < 3 * word.size
