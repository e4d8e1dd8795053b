"""The fixed phrases of a reply. A language that has none gets English."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date

from answers.clipping import clipped
from schemas.word_files import read_languages

PHRASES = read_languages(__file__)
BRACKETS = str.maketrans("[]［］【】", "()()()")
LONGEST_ECHO = 120


@dataclass(frozen=True)
class Phrases:
    """Where a phrase has several wordings, `turn` chooses, so that a chat varies and yet can be repeated."""

    language: str
    today: date
    turn: int

    def __call__(self, name: str, /, **values: object) -> str:
        return self.nth(name, self.turn, **values)

    def nth(self, name: str, place: int, /, **values: object) -> str:
        phrase = PHRASES.get(self.language, PHRASES["en"])[name]
        return str(phrase if isinstance(phrase, str) else phrase[place % len(phrase)]).format(**values)

    def joined(self, sentences: Iterable[str]) -> str:
        return self("space").join(filter(None, sentences))

    def all_of(self, things: Iterable[str]) -> str:
        *others, last = map(echo, things)
        return self("and", others=self("comma").join(others), last=last) if others else last

    def day(self, day: date) -> str:
        return self("date", day=day.day, month=self.nth("months", day.month - 1), year=day.year)

    def period(self, since: date, until: date) -> str:
        if since != until:
            return self("days", since=self.day(since), until=self.day(until))
        return self({0: "today", 1: "yesterday"}.get((self.today - since).days, "day"), day=self.day(since))


def echo(words: str) -> str:
    """A reader's or a feed's own words, on one line, and with nothing that could pass for a citation."""
    return clipped(" ".join(words.split()), LONGEST_ECHO).translate(BRACKETS)
