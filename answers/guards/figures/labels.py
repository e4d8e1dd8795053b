"""Finds the labels of rows and columns in a text, inflected or not."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from typing import Generic, TypeVar

from answers.guards.figures.words import PATTERNS
from jobs.numbers.tokens import fold
from schemas.results import Span

Meaning = TypeVar("Meaning")

# Japanese has no spaces, so each of its characters counts as a word.
WORD = re.compile(r"[\u3040-\u9fff]|\d+|[^\W\d_\u3040-\u9fff]+")
ENDINGS = range(1, 5)
LONGEST_CODE = 2
MOST_WORDS = 24


class Labels(Generic[Meaning]):
    def __init__(self) -> None:
        self._meanings: dict[tuple[str, ...], list[Meaning]] = defaultdict(list)
        self._first_words: set[str] = set()
        self._longest = 0

    def add(self, label: str, meaning: Meaning) -> None:
        if 0 < len(key := tuple(map(_stem, WORD.findall(label)))) <= MOST_WORDS:
            self._meanings[key].append(meaning)
            self._first_words.add(key[0])
            self._longest = max(self._longest, len(key))

    def find(self, text: str) -> Iterator[tuple[Span, list[Meaning]]]:
        """In order, and the longest where several begin at one word."""
        words = list(WORD.finditer(text))
        stems = [_stem(word[0]) for word in words]
        start = 0
        while start < len(words):
            longest = self._longest if stems[start] in self._first_words else 1
            for stop in range(min(start + longest, len(words)), start, -1):
                if meanings := self._look_up(stems[start:stop]):
                    yield Span(words[start].start(), words[stop - 1].end()), meanings
                    start = stop - 1
                    break
            start += 1

    def _look_up(self, stems: list[str]) -> list[Meaning] | None:
        *first, last = stems
        bare = (last[:-size] for size in ENDINGS if PATTERNS["ending"].fullmatch(last, max(len(last) - size, 0)))
        return next(filter(None, (self._meanings.get((*first, form)) for form in (last, *bare, f"{last}s"))), None)


@lru_cache(10_000)
def _stem(word: str) -> str:
    """A code keeps its case, so that the party S is not the end of "North's"."""
    if len(word) <= LONGEST_CODE:
        return word
    return word.lower() if word.isascii() else PATTERNS["russian_ending"].sub("", fold(word))
