"""Windows: the runs of clauses that a reader gets at one time, and what it answers."""

import zlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from schemas.papers import Clause, Form
from schemas.tenders import FileType

MOST_CLAUSES = 60


@dataclass(frozen=True, slots=True)
class Window:
    """`positions` index `clauses`, which are the whole file's."""

    clauses: Sequence[Clause]
    positions: range
    type: FileType

    def halves(self) -> tuple["Window", "Window"]:
        middle = len(self.positions) // 2
        first, second = self.positions[:middle], self.positions[middle:]
        return Window(self.clauses, first, self.type), Window(self.clauses, second, self.type)


@dataclass(frozen=True, slots=True)
class Reading:
    """One reader's answer, in positions: those that it found, with a category if it gives one, and those it missed."""

    found: Mapping[int, str | None] = field(default_factory=dict)
    missed: frozenset[int] = frozenset()

    def __or__(self, other: "Reading") -> "Reading":
        return Reading({**self.found, **other.found}, self.missed | other.missed)


class Reader(Protocol):
    """A model's replica, or a built-in reader."""

    @property
    def name(self) -> str: ...

    async def read(self, window: Window) -> Reading: ...


def split_into_windows(clauses: Sequence[Clause], type: FileType, characters: int) -> Iterator[Window]:
    """Each cut is chosen by the words that follow it, not by counting, so an amendment moves only the cuts near it."""
    start = 0
    while start < len(clauses):
        end = _furthest_end(clauses, start, characters)
        if end < len(clauses):
            end = min(range(start + (end - start + 1) // 2, end + 1), key=lambda cut: _cost_of_cut(clauses, cut))
        yield Window(clauses, range(start, end), type)
        start = end


def _furthest_end(clauses: Sequence[Clause], start: int, characters: int) -> int:
    end, room = start + 1, characters - len(clauses[start].text)
    while end < min(len(clauses), start + MOST_CLAUSES) and (room := room - len(clauses[end].text)) >= 0:
        end += 1
    return end


def _cost_of_cut(clauses: Sequence[Clause], cut: int) -> tuple[bool, bool, int]:
    """Paragraphs and rows stay whole, and a new section is the best place."""
    before, after = clauses[cut - 1], clauses[cut]
    in_one_row = bool(before.cell and after.cell and before.cell.row_id == after.cell.row_id)
    divides = in_one_row or before.paragraph == after.paragraph or before.form == Form.HEADING
    return divides, after.form != Form.HEADING, zlib.crc32(after.text.encode())
