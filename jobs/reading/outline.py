"""Tracks the headings above a clause, and its lead-in: the words that it continues, as in "The bid must hold:"."""

import re
from typing import NamedTuple

from jobs.reading.markers import is_bullet, numbers
from jobs.reading.words import FIGURE, WORD, holds, is_open, last_mark

# Levels 1 to 9 are a file's own headings. Those that are only known by their looks rank below them.
NUMBERED_LEVEL = 10
UNNUMBERED_LEVEL = 20
TABLE_LEVEL = 30
RUN_IN_LEVEL = 50
MAX_LIST_DEPTH = 9
MAX_WORDS_IN_VALUE = 3
LABEL = re.compile(r"\w+")


def level_by_looks(marker: str | None) -> int:
    return NUMBERED_LEVEL + len(numbers(marker)) if numbers(marker) else UNNUMBERED_LEVEL


class _Heading(NamedTuple):
    level: int
    number: tuple[int, ...]
    title: str


class Headings:
    def __init__(self, sheet: str | None = None) -> None:
        self._open = [_Heading(0, (), sheet)] if sheet else []
        self.path: tuple[str, ...] = (sheet,) if sheet else ()

    def open(self, level: int, marker: str | None, title: str) -> None:
        self.close(level)
        if level < TABLE_LEVEL:
            self.pass_number(numbers(marker))
        title = " ".join(f"{marker or ''} {title}".split())
        self._keep([*self._open, _Heading(level, numbers(marker), title)])

    def close(self, level: int) -> None:
        if self._open and self._open[-1].level >= level:
            self._keep([heading for heading in self._open if heading.level < level])

    def pass_number(self, number: tuple[int, ...]) -> None:
        """Section 7.3 is over at 7.4 or 8, whatever their looks."""
        for position, heading in enumerate(self._open):
            if heading.number and heading.number < number[: len(heading.number)]:
                self._keep(self._open[:position])
                return

    def _keep(self, headings: list[_Heading]) -> None:
        self._open = headings
        self.path = tuple(heading.title for heading in headings)


class _List(NamedTuple):
    level: int
    shape: str
    label: str
    lead_in: str | None


class LeadIns:
    """Follows a run of paragraphs and items. `above` leads in to those that have nothing nearer."""

    def __init__(self, above: str | None = None) -> None:
        self.last = ""  # the latest clause, unless it is a heading
        self._title = ""
        self._above = above
        self._lists: list[_List] = []
        self._after_colon: str | None = None

    def follow(self, text: str, is_title: bool) -> None:
        text = " ".join(text.split())
        self._after_colon = None if is_title else self._after_colon
        self._title, self.last = (text, "") if is_title and last_mark(text) != ":" else ("", text)

    def of_paragraph(self, text: str) -> str | None:
        """What follows a colon continues it, and so do further lines that are no sentences of their own.

        A bare date or amount continues its heading.
        """
        if last_mark(self.last) == ":":
            self._after_colon = self.last
        elif self._title and FIGURE.search(text) and len(WORD.findall(text)) <= MAX_WORDS_IN_VALUE:
            self._after_colon = self._title
        elif self._lists or not (text[:1].islower() or (is_open(self.last) and is_open(text))):
            self._after_colon = None
        self._lists.clear()
        return self._after_colon or self._above

    def of_item(self, text: str, marker: str | None, level: int) -> str | None:
        label = "".join(LABEL.findall(marker or ""))
        shape = self._shape(marker or "", label)
        while self._lists and self._lists[-1].level > level:
            self._lists.pop()
        depth = next((n for n, known in enumerate(self._lists) if known[:2] == (level, shape)), MAX_LIST_DEPTH)
        lead_in = self._lists[depth].lead_in if depth < len(self._lists) else self._new_list(text, marker)
        self._lists[depth:] = [_List(level, shape, label, lead_in)]
        return lead_in or self._above

    def _new_list(self, text: str, marker: str | None) -> str | None:
        outer = self._lists[-1].lead_in if self._lists else None
        depends = text[:1].islower() or is_bullet(marker or "")
        if depends or last_mark(self.last) != "." or holds("pointers", self.last):
            continued_title = self._title if text[:1].islower() else ""
            return " ".join(filter(None, (outer, self.last or continued_title))) or None
        return outer

    def _shape(self, marker: str, label: str) -> str:
        """The same for all items of one list. (i) is a letter after (h), and otherwise a numeral."""
        if label.isalpha():
            for known in self._lists:
                if len(label) == len(known.label) == 1 and ord(label) == ord(known.label) + 1:
                    return known.shape
            first = "a" if label.lower().strip("ivx") else "i"
            return LABEL.sub(first.upper() if label.isupper() else first, marker)
        return LABEL.sub("1", marker)
