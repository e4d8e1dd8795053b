"""What each format's reader gives: the file's paragraphs in reading order, and what it could not read."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from schemas.papers import Box, Cell, Gap


class Word(NamedTuple):
    """Where `Block.text[start:end]` is printed."""

    start: int
    end: int
    box: Box


@dataclass(frozen=True, slots=True)
class Block:
    """A heading, a paragraph or a list item, whole even where it crosses a page. A cell may hold several.

    `text` is as it will be stored (see `jobs.cleaning.characters`), and lacks `marker`: the number or bullet before it,
    typed or automatic. `heading` and `item` are levels from 1, and 0 for a block that is neither. `page` is where it
    starts. `sheet` is set in a workbook, and `words` in a PDF.
    """

    text: str
    marker: str | None = None
    heading: int = 0
    item: int = 0
    page: int | None = None
    cell: Cell | None = None
    sheet: str | None = None
    words: tuple[Word, ...] = ()


class Page(NamedTuple):
    """Given once for each page, in a format that has them."""

    number: int
    scanned: bool = False


Content = Iterator[Block | Page | Gap]
