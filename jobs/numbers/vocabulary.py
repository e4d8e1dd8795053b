"""One language's number words and the patterns around them, from words/*.toml. common.toml explains those."""

import re
import unicodedata
from collections.abc import Iterable
from decimal import Decimal
from enum import StrEnum, auto
from functools import cache, lru_cache
from typing import Any, Literal, NamedTuple

from jobs.numbers.figure import Unit
from schemas.word_files import language_code, read_languages

TABLES = read_languages(__file__)
COMMON = TABLES["common"]
REMEMBERED_WORDS = 50_000


class Kind(StrEnum):
    """A word in two tables is of the earlier kind."""

    DIGITS = auto()
    NUMBER = auto()
    ARTICLE = auto()
    ORDINAL = auto()
    PART = auto()
    HALF = auto()
    AND_A_HALF = auto()
    SCALE = auto()
    COUNTED_SCALE = auto()
    LETTER_SCALE = auto()
    POINT = auto()
    DECIMAL_ZERO = auto()
    AND = auto()


class Meaning(NamedTuple):
    kind: Kind
    value: Decimal


class Vocabulary:
    def __init__(self, table: dict[str, Any], decimal_mark: str) -> None:
        self.decimal_mark = decimal_mark
        self.unspaced: bool = table.get("unspaced", False)
        self.ordinals_are_parts: bool = table.get("ordinals_are_parts", False)
        self.implied = {word: int(value) for value, words in table.get("implied", {}).items() for word in words.split()}
        self.words = {
            word.replace("_", " ") + ending: Meaning(kind, Decimal(value))
            for kind in reversed(Kind)
            for value, words in table.get(kind, {}).items()
            for word in words.split()
            for ending in table.get("endings", {}).get(kind, [""])
        }
        self._morpheme = re.compile(any_of(self.words))
        self.split = lru_cache(REMEMBERED_WORDS)(self._split)

        def pattern(name: str, template: str = "{}") -> re.Pattern[str]:
            choices = [source["patterns"][name] for source in (table, COMMON) if name in source.get("patterns", {})]
            return re.compile(template.format("|".join(choices).replace("|\n", "|") or "(?!)"))

        self.units = {unit: pattern(unit, r"[ -]?(?:{})") for unit in Unit}
        self.currency = pattern("currency", r"(?:{}) ?\Z")
        self.minus = pattern("minus", r"(?:{})\Z")
        self.about = pattern("about", r"(?:{}) ?[$€£¥]?\Z")
        self.every = pattern("every", r"\b(?:{}) \Z")
        self.or_so = pattern("or_so")
        self.tail = pattern("tail")
        self.idiom = pattern("idiom", "{}" if self.unspaced else r"\b(?:{})\b")
        self.range = pattern("range", " ?(?:{}) ?")
        self.out_of = pattern("out_of")
        self.parts_of = pattern("parts_of")
        self.decade = pattern("decade")
        self.fall, self.rise = pattern("fall"), pattern("rise")
        self.loss, self.profit = pattern("loss"), pattern("profit")
        self.level = pattern("level")

    def _split(self, word: str) -> tuple[tuple[Meaning, int], ...]:
        """The number words that a word is made of, and their lengths. Only a known tail may follow them."""
        composed = unicodedata.normalize("NFC", word)
        form: Literal["NFC", "NFD"] = "NFC" if composed == word else "NFD"
        if composed in self.words:
            return ((self.words[composed], len(word)),)
        found, position = [], 0
        while match := self._morpheme.match(composed, position):
            meaning = self.words[match[0]]
            if meaning.kind in (Kind.LETTER_SCALE, Kind.DECIMAL_ZERO):
                break
            found.append((meaning, len(unicodedata.normalize(form, match[0]))))
            position = match.end()
            if position == len(composed) or self.tail.match(composed, position):
                return tuple(found)
        return ()


def any_of(words: Iterable[str]) -> str:
    return "|".join(map(re.escape, sorted(words, key=len, reverse=True))) or "(?!)"


def vocabulary_of(language: str) -> Vocabulary:
    """A language with no table has digits only."""
    code = language_code(language)
    return _vocabulary(code if code in TABLES else "", "." if code in COMMON["decimal_point"].split() else ",")


@cache
def _vocabulary(code: str, decimal_mark: str) -> Vocabulary:
    return Vocabulary(TABLES.get(code, {}), decimal_mark)
