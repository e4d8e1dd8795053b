"""Finds all spellings of the private names in one pass over a text, with an Aho-Corasick automaton."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from enum import IntEnum
from functools import lru_cache
from itertools import permutations
from typing import NamedTuple

from ahocorasick_rs import AhoCorasick, Implementation

from jobs.privacy.words import JAPANESE, LISTS, RUSSIAN, UNSEEN, key, phrase_key

KANJI = "々㐀-䶿一-鿿\uf900-\ufaff\U00020000-\U0003134f"
PART = re.compile(rf"[{KANJI}]+|[ァ-ヺー]+|[ぁ-ゖ]+|[^\W_{KANJI}ぁ-ー]+")
KANJI_NAME = re.compile(f"[{KANJI}]{{3,6}}")
JAPANESE_FORM = re.compile("|".join(re.escape(form) for form in LISTS["legal_forms"] if JAPANESE.search(form)))
LEGAL_FORMS = frozenset(form.lower() for form in LISTS["legal_forms"])
GENERIC = frozenset(map(phrase_key, LISTS["generic"]))
MOST_PARTS_IN_ANY_ORDER = 3
SHORTEST_IN_COMPOUND = 4


class Strength(IntEnum):
    """How much of a name a spelling is."""

    GUESS = 0  # where a Japanese name might part
    WORD = 1  # one of several in a company's name
    PART = 2
    WHOLE = 3


class Spelling(NamedTuple):
    strength: Strength
    owner: str | None  # None where names share it

    def joined(self, other: "Spelling") -> "Spelling":
        """A whole name is its owner's, even if it is part of another."""
        strongest = self if self.strength >= other.strength else other
        outranks = self.strength != other.strength and (
            strongest.strength is Strength.WHOLE or Strength.GUESS in (self.strength, other.strength)
        )
        return strongest if outranks or self.owner == other.owner else Spelling(strongest.strength, None)


class Index:
    def __init__(self, names: frozenset[str]) -> None:
        self.names = names
        self.spellings: dict[str, Spelling] = {}
        for name in names:
            for keys, strength in _spellings(name):
                new, known = Spelling(strength, name), self.spellings.get(keys)
                self.spellings[keys] = known.joined(new) if known else new
        self.spellings.pop("", None)
        patterns = [(f" {keys}{ending}", keys) for keys in self.spellings for ending in _endings(keys)]
        self._keys = [keys for _, keys in patterns]
        self._automaton = AhoCorasick((each for each, _ in patterns), implementation=Implementation.ContiguousNFA)

    def find(self, line: str) -> Iterator[tuple[int, str, Spelling]]:
        for number, place, _ in self._automaton.find_matches_as_indexes(line, overlapping=True):
            yield place, self._keys[number], self.spellings[self._keys[number]]


shared_index = lru_cache(maxsize=2)(Index)


def _endings(keys: str) -> tuple[str, ...]:
    """An open end lets the last word begin a compound."""
    if keys[-1].isdigit() or RUSSIAN.match(keys[-1]) or JAPANESE.match(keys[-1]):
        return (" ",)
    return ("",) if len(keys) >= SHORTEST_IN_COMPOUND else (" ", "s ")


def _spellings(name: str) -> Iterator[tuple[str, Strength]]:
    plain = unicodedata.normalize("NFKC", UNSEEN.sub("", name))
    whole = PART.findall(plain)
    parts = _core(plain) or whole
    keys = list(map(phrase_key, parts))
    yield " ".join(map(phrase_key, whole)), Strength.WHOLE
    if not any(map(str.isalpha, plain)):
        yield from _figures(plain)
        return
    yield " ".join(keys), Strength.PART
    is_person = parts == whole and len(parts) <= MOST_PARTS_IN_ANY_ORDER + 1
    if len(whole) > 1 and not JAPANESE.search(plain):
        yield from ((key("".join(joined)), Strength.PART) for joined in {tuple(whole), tuple(parts)})
    if " & " in plain:
        yield from ((phrase_key(" ".join(_core(plain.replace("&", word)))), Strength.PART) for word in ("och", "and"))
    if is_person:
        yield from ((" ".join(order), Strength.PART) for order in _orders(keys))
    for part, spelling in zip(parts, keys, strict=True):
        if spelling not in GENERIC and not part.isdigit() and (len(part) > 1 or JAPANESE.match(part)):
            yield spelling, Strength.PART if is_person else Strength.WORD
    if len(parts) == 1 and KANJI_NAME.fullmatch(parts[0]):
        yield from _halves(parts[0], is_person)


def _core(name: str) -> list[str]:
    return [part for part in PART.findall(JAPANESE_FORM.sub(" ", name)) if part.lower() not in LEGAL_FORMS]


def _orders(keys: list[str]) -> Iterable[Iterable[str]]:
    """Surname first, and without a middle name or patronymic."""
    if len(keys) > MOST_PARTS_IN_ANY_ORDER:
        return [keys[-1:] + keys[:-1], keys[-2:] + keys[:-2], (keys[0], keys[-1])]
    telling = [each for each in keys if len(each) > 1 and each not in GENERIC]
    return [keys[-1:] + keys[:-1], keys[1:] + keys[:1], *permutations(telling, 2)]


def _halves(name: str, is_person: bool) -> Iterator[tuple[str, Strength]]:
    """Most Japanese surnames have two characters."""
    for cut in range(1, len(name)):
        likely = is_person and (cut == 2 or name[cut - 2 : cut - 1] == "々")
        for half in {phrase_key(name[:cut]), phrase_key(name[cut:])} - GENERIC:
            yield half, Strength.PART if likely else Strength.GUESS


def _figures(value: str) -> Iterator[tuple[str, Strength]]:
    if figure := re.fullmatch(r"-?([1-9]\d{3,17})(?:\.\d+)?", value):
        yield figure[1], Strength.PART
        yield phrase_key(f"{int(figure[1]):,}"), Strength.PART
