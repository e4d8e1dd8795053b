"""The patterns and word lists by which a message is read. docs/chat-rules.md describes their files."""

import re
import unicodedata
from functools import cache
from typing import Any

from answers.builtin.wording import SCRIPTS, WORD, language_of, whole, wording_for
from schemas.word_files import read_languages

MARKS = ",.!?;:、。"
SHARED = {"start": rf"(?:^|(?<=[{MARKS}])) ?", "end": rf"(?= ?(?:[{MARKS}]|$))", "plain": f"[^{MARKS}]"}
PART = re.compile(r"{([a-z_]+)}")
APOSTROPHE = re.compile("[‘’ʼ´`]")
PICTURES = re.compile(r"[\u2600-\u27bf\U0001f000-\U0001faff]+|(?<!\S)(?:[:;]-?[()DP]|<3|[-–—])(?!\S)")
COMPOUND = re.compile(r"(?i)(?<=\w{3})(?=nyheter)")  # "sportnyheter" is news with a topic
UNSEEN = re.compile(r"[\x00-\x08\u200b-\u200f\u20e3\ufe0f\ufeff]")


class Words:
    def __init__(self, language: str, data: dict[str, Any]) -> None:
        self.wording, self.data = wording_for(language), data
        self.lists = {name: set(words.split()) for name, words in self.data["lists"].items()}
        self._empty = self.lists["empty"] | self.wording.words("filler")
        self.typical = self.lists["typical"] | self.wording.words("filler")
        self._compiled: dict[str, re.Pattern[str]] = {}

    def __getitem__(self, name: str) -> re.Pattern[str]:
        if name not in self._compiled:
            self._compiled[name] = whole(self._source(name))
        return self._compiled[name]

    def _source(self, name: str) -> str:
        """Each line is an alternative, and {other} stands for another pattern."""
        parts = {"spelt": self.wording.lists["time"]["numbers"], "ordinal": self.data["ordinals"]}
        lines = parts.get(name) or (SHARED.get(name) or self.data["patterns"][name]).strip("\n").splitlines()
        return PART.sub(lambda part: f"(?:{self._source(part[1])})", "|".join(lines))

    def has(self, name: str, text: str) -> bool:
        return bool(self[name].search(text))

    def without(self, text: str, *names: str) -> str:
        for name in names:
            text = self[name].sub(" ", text)
        return " ".join(text.split())

    def kind(self, table: str, text: str) -> str:
        """The first of a table's kinds whose pattern is in the text, or nothing."""
        return next((kind for kind in self.data[table] if self.has(kind, text)), "")

    def telling(self, text: str) -> list[str]:
        """An abbreviation such as US or IT is no filler."""
        words = dict.fromkeys(WORD.findall(self.without(text, "padding")))
        return [
            word for word in words if word.lower() not in self._empty or (word[1:].isupper() and not text.isupper())
        ]

    def topic(self, text: str) -> str:
        return " ".join(self.telling(text)[:8])


@cache
def _all_words() -> dict[str, Words]:
    return {language: Words(language, data) for language, data in read_languages(__file__).items()}


def words_for(language: str) -> Words:
    return _all_words().get(language, _all_words()["en"])


def compile_patterns() -> None:
    """Ahead of the first message, which would wait half a second for those of its language."""
    for words in _all_words().values():
        for name in words.data["patterns"]:
            words.has(name, "")


def caught(found: re.Match[str]) -> str:
    """What the group of the matching line holds."""
    return next(filter(None, found.groups()), "")


def tidied(message: str) -> str:
    """One spelling for every width and apostrophe. A line break or an emoji ends a clause, as a comma does."""
    text = unicodedata.normalize("NFKC", APOSTROPHE.sub("'", COMPOUND.sub(" ", UNSEEN.sub("", message))))
    return ", ".join(" ".join(line.split()) for line in PICTURES.sub("\n", text).splitlines() if line.strip())


def bare(text: str) -> str:
    """Without the marks that are left where something has been taken out."""
    return re.sub(rf"(?<=[{MARKS}])(?: ?[,.、。])+", "", " ".join(text.split())).lstrip(f"{MARKS} ").rstrip(",、 ")


def language_in(text: str, so_far: str | None) -> str:
    """By script and everyday words. Where they do not tell, the chat's language stays."""
    words = WORD.findall(text.lower())
    votes = {code: sum(map(known.typical.__contains__, words)) for code, known in _all_words().items()}
    votes["sv"] += any(word.islower() and re.search("[åäö]", word) for word in WORD.findall(text))
    votes |= {code: len(script.findall(text)) for code, script in SCRIPTS.items()}
    first, second, *_ = sorted(votes, key=votes.__getitem__, reverse=True)
    if votes[first] > votes[second]:
        return first
    return so_far or (language_of(text) if any(map(str.isalpha, words)) else "en")
