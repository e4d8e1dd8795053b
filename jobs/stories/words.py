"""The words that an article is compared by. They are cut alike in every language, so that names and figures meet."""

import re
import zlib
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from heapq import nlargest
from math import log1p

from jobs.summary.language import WORD_LISTS
from jobs.terms.words import FIGURE, LETTER, STOP_WORDS, fold

CHARACTERS_READ = 8000
MOST_WORDS = 150
HALF_WEIGHT_AT = 1500  # characters into the text, since news tells the event first and its background later
TITLE_WEIGHT = 2.0
STEM_LETTERS = 5

KANJI, KATAKANA = "々㐀-䶿一-鿿", "ァ-ヺーｦ-ﾟ"
# Japanese has no spaces: a run of katakana is a word, and so is each pair of kanji. Hiragana is mostly grammar.
WORD = re.compile(rf"(?=([{KANJI}]{{2}}))[{KANJI}]|{FIGURE}|{LETTER}+|[{KATAKANA}]+")
ADDRESS = re.compile(r"https?://[!-~]+")
ENDING = re.compile(r"(?<=...)(?:ing|ed|(?:[aeo]rna|[aeo]r|[ae]n|et|[ae]|(?<=[kg])t)?s?)$")
GENERAL = STOP_WORDS.union(
    *(lists["words"].get(name, "").split() for lists in WORD_LISTS.values() for name in ("stop", "vague"))
)


def weigh_words(title: str, text: str) -> dict[int, float]:
    """The most prominent words, by their hashes."""
    uses: dict[int, float] = defaultdict(float)
    for _, word in _words(title):
        uses[word] += TITLE_WEIGHT
    for offset, word in _words(text):
        uses[word] += HALF_WEIGHT_AT / (HALF_WEIGHT_AT + offset)
    return {word: log1p(uses[word]) for word in sorted(nlargest(MOST_WORDS, uses, key=uses.__getitem__))}


def hashed(text: str) -> int:
    """Never negative, and small enough for a Postgres integer."""
    return zlib.crc32(text.encode()) >> 1


def _words(text: str) -> Iterator[tuple[int, int]]:
    found = WORD.finditer(ADDRESS.sub(" ", text[:CHARACTERS_READ]))
    return ((match.start(), word) for match in found if (word := _stem(match[1] or match[0])))


@lru_cache(maxsize=100_000)
def _stem(written: str) -> int | None:
    word = fold(written)
    if any(map(str.isdigit, word)):
        return hashed(word)
    return None if len(word) < 2 or word in GENERAL else hashed(ENDING.sub("", word, count=1)[:STEM_LETTERS])
