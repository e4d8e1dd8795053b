"""A file's texts as lines of words in which the parties are named, and the cues in them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from jobs.tenders.builtin.lexicon import line_of, lists_for, pattern, words_of

LONGEST_NAME = 4


@dataclass(slots=True)
class Phrase:
    """Some words, and the cues in them."""

    line: str
    lists: str
    _cues: dict[str, bool] = field(default_factory=dict)

    @property
    def length(self) -> int:
        return self.line.count(" ") - 3

    def has(self, *cues: str) -> bool:
        for cue in cues:
            if (found := self._cues.get(cue)) is None:
                found = self._cues[cue] = pattern(self.lists, cue).search(self.line) is not None
            if found:
                return True
        return False

    def with_cue_as(self, cue: str, words: str) -> "Phrase":
        return Phrase(pattern(self.lists, cue).sub(words, self.line), self.lists)

    @property
    def is_buyers(self) -> bool:
        """Whether it tells what the buyer does, and nothing that the supplier does."""
        return "BUYER" in self.line and self.has("buyers_own") and not self.has("suppliers_duty", "suppliers_act")


class Phrasing:
    """Reads the texts of one file, whose buyer is known by what it does: it invites, evaluates and reserves rights."""

    def __init__(self, texts: Iterable[str], language: str) -> None:
        self._language = language
        self._unnamed = {text: self._with_parties(text) for text in dict.fromkeys(texts)}
        self._known: dict[str, Phrase] = {}
        names = {name for phrase in self._unnamed.values() if (name := _buyers_name(phrase))}
        self._buyer = re.compile(f" (?:{'|'.join(map(re.escape, sorted(names, reverse=True))) or '(?!)'})(?= )")

    def __call__(self, text: str) -> Phrase:
        if text not in self._known:
            phrase = self._unnamed.get(text) or self._with_parties(text)
            self._known[text] = Phrase(self._buyer.sub(" BUYER", phrase.line), phrase.lists)
        return self._known[text]

    def _with_parties(self, text: str) -> Phrase:
        words = words_of(text)
        phrase = Phrase(line_of(words), lists_for(words, self._language))
        return phrase.with_cue_as("supplier", " SUPPLIER").with_cue_as("buyer", " BUYER")


def _buyers_name(phrase: Phrase) -> str | None:
    if act := pattern(phrase.lists, "buyers_act").search(phrase.line):
        name = phrase.line[: act.start()].split()[1:]
        if 0 < len(name) <= LONGEST_NAME and not pattern(phrase.lists, "no_name").search(f" {' '.join(name)} "):
            return " ".join(name)
    return None
