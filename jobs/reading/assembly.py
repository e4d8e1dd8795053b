"""Joins a reader's blocks into a paper: one text, and the clauses that point into it."""

from collections.abc import Iterator
from io import StringIO

from jobs.reading.blocks import Block, Content, Page
from jobs.reading.clauses import Placed, find_clauses
from jobs.reading.limits import MAX_CHARACTERS, refuse_above
from schemas.papers import Gap, Paper


def assemble(content: Content) -> Paper:
    pages: list[Page] = []
    gaps: list[Gap] = []
    placed: list[Placed] = []
    text = StringIO()
    for part in content:
        if isinstance(part, Page):
            pages.append(part)
        elif isinstance(part, Gap):
            gaps.append(part)
        elif part.text or part.marker:
            text.write("".join(_opening(placed[-1].block if placed else None, part)))
            placed.append(Placed(text.tell(), part))
            text.write(part.text)
            refuse_above(MAX_CHARACTERS, text.tell(), "characters")
    whole = text.getvalue()
    scanned = tuple(page.number for page in pages if page.scanned)
    return Paper(whole, find_clauses(whole, placed), len(pages) or None, scanned, tuple(gaps))


def _opening(before: Block | None, block: Block) -> Iterator[str]:
    if before:
        yield _separator(before, block)
    if block.sheet and not (before and before.sheet == block.sheet):
        yield f"{block.sheet}\n\n"
    if block.marker:
        yield f"{block.marker} " if block.text else block.marker


def _separator(before: Block, block: Block) -> str:
    if before.cell and block.cell and before.cell.table == block.cell.table:
        return " | " if before.cell.row == block.cell.row and before.cell != block.cell else "\n"
    return "\n" if block.item and before.item else "\n\n"
