"""From pages to blocks. A page is laid out when a few after it have been read, which shows what repeats."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from itertools import chain, islice, takewhile
from pathlib import Path

from jobs.reading.blocks import Content, Page
from jobs.reading.limits import refuse_above
from jobs.reading.pdf.furniture import EDGE_SHARE, MARGIN, PageEdges
from jobs.reading.pdf.grids import grids
from jobs.reading.pdf.joins import Joiner
from jobs.reading.pdf.layout import Layout
from jobs.reading.pdf.leaves import Leaf, are_few, usual_size
from jobs.reading.pdf.lines import SMALL_TYPE, lines_of
from jobs.reading.pdf.outline import Body, Outline
from jobs.reading.pdf.pages import leaves, opened, outside_the_pages
from jobs.reading.pdf.paragraphs import Paragraph, Piece
from jobs.reading.pdf.spelling import Speller
from jobs.reading.words import holds
from schemas.papers import Gap

MAX_PAGES = 10_000
NEIGHBOURS = 4
SIZEABLE_PICTURE = 0.05
LARGEST_ICON, MOST_ICONS = 100.0, 12  # more may be the tiles of one picture


class Sheet:
    """A page with its lines, its ruled tables, and the edges that nearby pages are compared by."""

    def __init__(self, leaf: Leaf, speller: Speller) -> None:
        self.leaf = leaf
        self.lines = lines_of(token for token in leaf.tokens if not token.turned)
        self.grids = grids(leaf.rules)
        self.edges = PageEdges(leaf, self.lines, self.grids)
        speller.learn(self.lines)


def content(path: Path, cache: Path) -> Content:
    with closing(opened(path)) as document:
        count, gaps = len(document), list(outside_the_pages(document))
    refuse_above(MAX_PAGES, count, "pages")
    yield from gaps
    speller, joiner = Speller(), Joiner()
    outline, body = Outline(speller), Body(0, False)
    for sheet, others in _with_neighbours(Sheet(leaf, speller) for leaf in leaves(path, count, cache)):
        number, body = sheet.leaf.frame.page, _body([sheet, *others])
        yield Page(number, sheet.leaf.scanned)
        yield from (Gap(number, fault) for fault in _faults(sheet.leaf, others))
        for piece in _pieces(sheet, others, body):
            for whole in joiner.add(piece, number):
                yield from outline.blocks(whole, body)
    for whole in joiner.release():
        yield from outline.blocks(whole, body)


def _with_neighbours(sheets: Iterable[Sheet]) -> Iterator[tuple[Sheet, list[Sheet]]]:
    behind: deque[Sheet] = deque(maxlen=NEIGHBOURS)
    coming = iter(sheets)
    ahead = deque(islice(coming, NEIGHBOURS))
    while ahead:
        ahead.extend(islice(coming, 1))
        sheet = ahead.popleft()
        yield sheet, [*behind, *ahead]
        behind.append(sheet)


def _body(sheets: Sequence[Sheet]) -> Body:
    """The largest size that much of the text has, since tables in small type may have more."""
    lines = [line for sheet in sheets for line in sheet.lines]
    sizes = sorted(chain.from_iterable([line.size] * len(line.tokens) for line in lines)) or [0.0]
    bold = sum(len(line.tokens) for line in lines if line.bold)
    return Body(sizes[int(0.7 * (len(sizes) - 1))], bold > 0.7 * len(sizes))


def _faults(leaf: Leaf, others: Sequence[Sheet]) -> Iterator[str]:
    """Icons and what other pages repeat are decoration, and a picture with text on it is read already."""
    yield from leaf.faults
    decoration = {picture.identity for other in others for picture in other.leaf.pictures}
    unread = [
        area
        for area, identity in leaf.pictures
        if identity not in decoration and are_few(list(filter(area.holds, leaf.tokens)))
    ]
    larger = [area for area in unread if max(area.width, area.height) > LARGEST_ICON]
    if leaf.frame.share(larger if len(unread) - len(larger) <= MOST_ICONS else unread) > SIZEABLE_PICTURE:
        yield "a picture was not read: look at the page"


def _pieces(sheet: Sheet, others: Sequence[Sheet], body: Body) -> list[Piece]:
    frame = sheet.leaf.frame
    furniture = set(sheet.edges.furniture([other.edges for other in others if other.lines], body.size))
    lines = [line for line in sheet.lines if line.tokens[0] not in furniture]
    turned = [token for token in sheet.leaf.tokens if token.turned and token not in furniture]
    pieces = list(Layout().page(lines, turned, sheet.grids, frame.width))
    _mark_asides(pieces, frame.height, usual_size(sheet.leaf.tokens))
    return pieces


def _mark_asides(pieces: list[Piece], height: float, size: float) -> None:
    """Footnotes, and headers that no other page repeats, do not interrupt a sentence that crosses the page."""

    def is_aside(piece: Piece) -> bool:
        if not isinstance(piece, Paragraph):
            return False
        line = piece.lines[0]
        if piece.aside or line.size < SMALL_TYPE * size:
            return piece.aside or not EDGE_SHARE / 2 * height < line.level < height / 2
        in_margin = not MARGIN < line.level < height - MARGIN and len(piece.lines) == 1 and line.size <= size
        is_prose = line.starts_small or line.text.endswith(".") or holds("duties", line.text)
        return in_margin and not (is_prose or line.bold or line.marker) and len(line.tokens) < 6

    for piece in [*takewhile(is_aside, pieces), *takewhile(is_aside, reversed(pieces))]:
        if isinstance(piece, Paragraph):
            piece.aside = True
