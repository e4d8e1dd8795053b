"""Plain text and Markdown. The stored text is the file's own, so the blocks are found in it rather than joined."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import accumulate, count, groupby

from more_itertools import stagger

from jobs.cleaning.characters import storable
from jobs.reading.blocks import Block
from jobs.reading.clauses import Placed, find_clauses
from jobs.reading.furniture import without_furniture
from jobs.reading.limits import MAX_CHARACTERS, refuse_above
from jobs.reading.lines import Line, find_paragraphs
from jobs.reading.markers import split_marker, starts_item
from jobs.reading.paragraphs import Paragraph
from jobs.reading.tables import Row, Slot, read_table
from jobs.reading.words import could_be_title, is_open, last_mark
from schemas.papers import Paper

HASHES = re.compile(r"(#{1,6})\s+")
STARRED = re.compile(r"(\*\*|__)([^*_]+)\1")
MAX_BARE_TITLE_WORDS = 6


def read_text(text: str) -> Paper:
    refuse_above(MAX_CHARACTERS, len(text), "characters")
    pages = [storable(page) for page in text.rstrip().split("\f")]
    whole = "\n".join(pages)
    stored = whole.strip()
    starts = list(accumulate((len(page) + 1 for page in pages), initial=len(whole.lstrip()) - len(whole)))
    body = without_furniture(stored, starts)
    flat = body.replace("\n", " ")
    clauses = find_clauses(stored, _placed(flat, _blocks(flat, find_paragraphs(stored, body))))
    if len(pages) == 1:
        return Paper(stored, clauses)
    return Paper(stored, [replace(c, page=bisect_right(starts, c.span.start)) for c in clauses], len(pages))


def _placed(flat: str, blocks: Iterable[Block]) -> Iterator[Placed]:
    end = 0
    for block in blocks:
        if block.marker and block.marker != "•":
            end = flat.index(block.marker, end) + len(block.marker)
        start = flat.index(block.text, end)
        end = start + len(block.text)
        yield Placed(start, block)


def _blocks(flat: str, paragraphs: Iterable[Line]) -> Iterator[Block]:
    tables = count(1)
    for is_table, group in groupby(paragraphs, key=lambda line: bool(line.cells)):
        if is_table:
            rows = [_row(number, line) for number, line in enumerate(group, 1)]
            yield from (block for block in read_table(next(tables), rows) if isinstance(block, Block))
            continue
        texts = [(line.span.of(flat), line) for line in group]
        for (before, _), (text, line), (after, _) in stagger(texts, (-1, 0, 1), longest=True, fillvalue=("", None)):
            if line:
                yield from _paragraph(before, text, after, line).blocks()


def _row(number: int, line: Line) -> Row:
    slots = [Slot(column, [Paragraph(text)]) for column, text in enumerate(line.cells, 1)]
    return Row(number, slots, line.is_underlined)


def _paragraph(before: str, text: str, after: str, line: Line) -> Paragraph:
    if hashes := HASHES.match(text):
        return Paragraph(text[hashes.end() :].rstrip("# "), heading=len(hashes[1]))
    if starred := STARRED.fullmatch(text):
        return Paragraph(starred[2].strip(), bold=True)
    marker, words = split_marker(text)
    stands_out = line.is_underlined or words.isupper() or (not marker and _is_bare_title(before, text, after))
    return Paragraph(text, item=1 + line.indent if starts_item(marker) else 0, bold=stands_out)


def _is_bare_title(before: str, text: str, after: str) -> bool:
    """A few words between finished sentences."""
    if not could_be_title(text) or len(text.split()) > MAX_BARE_TITLE_WORDS:
        return False
    return last_mark(before) in ("", ".") and bool(after) and not is_open(after) and not after[0].islower()
