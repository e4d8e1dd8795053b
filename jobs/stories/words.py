"""The words that an article is compared by. They are cut alike in every language, so that names and figures meet."""

import re
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from heapq import nlargest
from math import log1p

from jobs.keywords.choice import names_and_terms
from jobs.numbers import read_figures
from jobs.summary.language import WORD_LISTS
from jobs.summary.report import find_report
from jobs.terms.words import FIGURE, LETTER, STOP_WORDS, fold
from schemas.stories import Role

CHARACTERS_READ, OPENING = 8000, 400
MOST_WORDS = 150
HALF_WEIGHT_AT = 1500  # characters into the text, since news tells the event first and its background later
TITLE_WEIGHT = 2.0
STEM_LETTERS = 5

KANJI, KATAKANA = "々㐀-䶿一-鿿", "ァ-ヺーｦ-ﾟ"
# Japanese has no spaces: a run of katakana is a word, and so is each pair of kanji. Hiragana is mostly grammar.
WORD = re.compile(rf"(?=([{KANJI}]{{2}}))[{KANJI}]|{FIGURE}|{LETTER}+|[{KATAKANA}]+")
LATIN = re.compile("[ -ɏ]")
DATE = re.compile(r"\d\d?(?:[月日](?![間分])|時(?!間))")  # where other languages name the weekday
ADDRESS = re.compile(r"https?://[!-~]+")
ENDING = re.compile(r"(?<=...)(?:ing|ed|(?:[aeo]rna|[aeo]r|[ae]n|et|[ae]|(?<=[kg])t)?s?)$")
GENERAL = STOP_WORDS.union(
    *(lists["words"].get(name, "").split() for lists in WORD_LISTS.values() for name in ("stop", "vague"))
)


def find_roles(title: str, text: str, language: str) -> dict[int, Role]:
    """The opening's names and figures. A figure goes by its value, so that 120万 meets 1.2 million."""
    title, text = (ADDRESS.sub(" ", part[:OPENING]) for part in (title, text))
    sentences = [span.of(text) for span in find_report(text)]
    names, _ = names_and_terms(title, sentences, language)
    opening = DATE.sub(" ", "\n".join([title, *sentences]))
    role = Role.LATIN_NAME if 2 * len(LATIN.findall(opening)) > len(opening) else Role.OTHER_NAME
    values = (abs(figure.value) for figure in read_figures(opening, language) if any(map(str.isdigit, figure.text)))
    figures = {hashed(f"{float(value):.15g}"): Role.FIGURE for value in values}
    return {word: role for name in names for _, word in _words(name)} | figures


def weigh_words(title: str, text: str, implied: Iterable[int] = ()) -> dict[int, float]:
    """The most prominent words, by their hashes. An `implied` one that the text lacks counts as used once."""
    uses: dict[int, float] = defaultdict(float)
    for _, word in _words(title):
        uses[word] += TITLE_WEIGHT
    for offset, word in _words(text):
        uses[word] += HALF_WEIGHT_AT / (HALF_WEIGHT_AT + offset)
    uses = dict.fromkeys(implied, 1.0) | uses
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
