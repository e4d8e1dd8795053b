"""Turns a file's texts into lines of words, with BUYER and SUPPLIER for the parties, and finds the cues in them."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from jobs.tenders.builtin.lexicon import ANY, any_of, line_of, lists_for, pattern, words_of

LONGEST_NAME = 4
MOST_NAMES = 20


@dataclass(slots=True)
class Phrase:
    """`lists` names the word lists that it is read with."""

    line: str
    lists: str
    _cues: dict[str, bool] = field(default_factory=dict)

    @property
    def length(self) -> int:
        return self.line.count(" ") - line_of([]).count(" ")

    @property
    def is_label(self) -> bool:
        return self.line.endswith(" : END ")

    @property
    def is_foreign(self) -> bool:
        """Whether its language has no word lists."""
        return self.lists == ANY

    @property
    def is_buyers(self) -> bool:
        """Whether it tells what the buyer does, and nothing that the supplier does."""
        return "BUYER" in self.line and self.has("buyers_act") and not self.has("suppliers_duty", "suppliers_act")

    def says_more_than(self, cue: str) -> bool:
        return any(map(str.islower, self.replacing(cue, "").line))

    def has(self, *cues: str) -> bool:
        """Whether it has any of them."""
        for cue in cues:
            if (found := self._cues.get(cue)) is None:
                found = self._cues[cue] = pattern(self.lists, cue).search(self.line) is not None
            if found:
                return True
        return False

    def replacing(self, cue: str, words: str) -> "Phrase":
        return Phrase(pattern(self.lists, cue).sub(words, self.line), self.lists)


class Phrasing:
    """Reads the texts of one file, whose buyer is known by what it does: it invites, evaluates and reserves rights."""

    def __init__(self, texts: Iterable[str], language: str) -> None:
        self._language = language
        self._known = {text: self._with_parties(text) for text in dict.fromkeys(texts)}
        names = Counter(filter(None, map(_buyers_name, self._known.values())))
        self._buyer = any_of(sorted((re.escape(name) for name, _ in names.most_common(MOST_NAMES)), reverse=True))
        self._known = {text: self._with_buyer(phrase) for text, phrase in self._known.items()}

    def __call__(self, text: str) -> Phrase:
        if text not in self._known:
            self._known[text] = self._with_buyer(self._with_parties(text))
        return self._known[text]

    def _with_parties(self, text: str) -> Phrase:
        words = words_of(text)
        phrase = Phrase(line_of(words), lists_for(words, self._language))
        return phrase.replacing("supplier", " SUPPLIER").replacing("buyer", " BUYER")

    def _with_buyer(self, phrase: Phrase) -> Phrase:
        return Phrase(self._buyer.sub(" BUYER", phrase.line), phrase.lists)


def _buyers_name(phrase: Phrase) -> str | None:
    if act := pattern(phrase.lists, "after_buyers_name").search(phrase.line):
        name = phrase.line[: act.start()].split()[1:]
        if len(name) <= LONGEST_NAME and not Phrase(line_of(name), phrase.lists).has("no_name"):
            return " ".join(name)
    return None
