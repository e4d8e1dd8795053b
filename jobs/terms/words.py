"""What counts as a word, and the keys that it is indexed and sought under.

A key begins with a letter that names its language, so the rules of one language never meet the words of another.
"""

import re
import unicodedata
from enum import StrEnum
from functools import lru_cache
from itertools import pairwise
from pathlib import Path

import Stemmer

from jobs.terms import swedish

LONGEST_WORD = 100
KANJI_AND_KANA = "々-〇ぁ-ゖゝ-ゟァ-ヺー-ヿ㐀-䶿一-鿿\uf900-\ufaffｦ-ﾝ\U00020000-\U0003134f"
LETTER = rf"[^\W_{KANJI_AND_KANA}]"
THOUSANDS = r"\d{1,3}(?:[ ,.，\u00a0\u2009\u202f]\d{3}(?!\d))+"
FIGURE = rf"(?:{THOUSANDS}(?:[.,．]\d+)?|\d+[.,．]\d+)"
WORD = re.compile(rf"{FIGURE}|{LETTER}+(?:[\u00ad\u0300-\u036f]+{LETTER}*)*|[{KANJI_AND_KANA}][ﾞﾟ]?")
UNSPACED = re.compile(rf"(?:[{KANJI_AND_KANA}][ﾞﾟ]?)+")
THOUSANDS_SEPARATOR = re.compile(r"[ ,.](?=\d{3}(?!\d))")
FOREIGN_ACCENT = re.compile(r"(?<!a)\u030a|(?<![ao])\u0308|[\u0300-\u0307\u0309\u030b-\u036f]|[^\w.\u0300-\u309a]")
STOP_WORDS = frozenset(re.sub("#.*", "", Path(__file__).with_name("stop_words.txt").read_text("utf-8")).split())


class Language(StrEnum):
    SWEDISH = "s"
    ENGLISH = "e"

    @classmethod
    def of(cls, code: str) -> "Language":
        """The Latin words of a Japanese text are mostly English. Other languages are nearer to Swedish rules."""
        return cls.ENGLISH if code.lower().startswith(("en", "ja", "zh")) else cls.SWEDISH


@lru_cache(maxsize=10_000)
def fold(word: str) -> str:
    """One spelling for every case, width and accent. Å, ä and ö are letters of their own."""
    plain = unicodedata.normalize("NFKD", word[:LONGEST_WORD]).casefold()
    if plain[:1].isdigit():
        plain = THOUSANDS_SEPARATOR.sub("", plain).replace(",", ".")
    return unicodedata.normalize("NFC", FOREIGN_ACCENT.sub("", plain))


@lru_cache(maxsize=100_000)
def key(language: Language, word: str) -> str:
    folded = fold(word)
    if not folded.isalpha():
        return language + folded
    if language is Language.SWEDISH:
        return language + swedish.without_genitive(folded)
    return language + str(Stemmer.Stemmer("english", 0).stemWord(folded))  # a stemmer is not safe to share


@lru_cache(maxsize=1000)
def inflected_keys(word: str) -> frozenset[str]:
    """The keys of all its forms in both languages, less grammatical words that only look like forms of it."""
    folded = fold(word)
    forms = swedish.forms(folded) - STOP_WORDS if folded.isalpha() and folded not in STOP_WORDS else ()
    return plain_keys(word).union(Language.SWEDISH + form for form in forms)


def plain_keys(word: str) -> frozenset[str]:
    return frozenset(key(language, word) for language in Language)


def is_stop_word(word: str) -> bool:
    """An abbreviation such as IT or WHO is none."""
    return word.lower() in STOP_WORDS and not (len(word) > 1 and word.isupper())


def pairs(text: str) -> list[str]:
    """Japanese has no spaces, so each character is a word, and each two neighbours are one more."""
    runs = (WORD.findall(run) for run in UNSPACED.findall(text))
    return [first + second for run in runs for first, second in pairwise(run)]
