"""Renders a page as grey pixels for OCR, measures its slant, and finds and erases its ruled lines."""

import math
from collections.abc import Iterator
from contextlib import closing

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw
from numpy.typing import NDArray

from jobs.reading.pdf.leaves import Area, Frame

Bitmap = NDArray[np.uint8]
Ink = NDArray[np.bool_]

DPI = 300
MOST_PIXELS = 25_000_000
SLANTS = np.radians(np.arange(-50, 51) / 10)
SHORTEST_RULE = 16  # points; longer than the strokes of body text
THICKEST_RULE = 3
BAND_HEIGHTS = (8, 80)
# As shares of the paper's brightness.
INK = 0.7
FAINT = 0.85


class Scan:
    """The page, upright in `frame`, at `scale` pixels to a point."""

    def __init__(self, page: pdfium.PdfPage, frame: Frame) -> None:
        self.frame = frame
        self.scale = min(DPI / 72, math.sqrt(MOST_PIXELS / max(frame.width * frame.height, 1)))
        self.dpi = round(72 * self.scale)
        self.bitmap = _rendered(page, frame, self.scale)
        self.paper = int(np.median(self.bitmap[::8, ::8]))
        self.ink: Ink = self.bitmap < int(INK * self.paper)

    def slant(self) -> float:
        """The angle, anticlockwise, at which the ink gathers into the sharpest rows."""
        y, x = np.nonzero(self.ink[::2, ::16])
        if not len(y):
            return 0.0
        rows = (np.rint(y + 8 * x * math.tan(slant)).astype(int) for slant in SLANTS)
        sharpness = [np.square(np.diff(np.bincount(row - row.min()))).sum() for row in rows]
        return float(SLANTS[np.argmax(sharpness)])

    def take_rules(self) -> list[Area]:
        """Erases them too, since Tesseract reads a rule as a letter and skips some of the cells."""
        shortest, thickest = round(SHORTEST_RULE * self.scale), round(THICKEST_RULE * self.scale)
        bands = list(self._lighten_bands(2 * shortest))
        faint = self.bitmap < int(FAINT * self.paper)
        across = [(a, y, b, y + 1) for y, a, b in _strokes(faint, 2 * shortest, thickest)] + bands
        down = [(x, a, x + 1, b) for x, a, b in _strokes(faint.T, shortest, thickest)]
        for left, top, right, bottom in across + down:
            place = np.s_[max(top - 1, 0) : bottom + 1, max(left - 1, 0) : right + 1]
            self.bitmap[place], self.ink[place] = self.paper, False
        return [self.in_points(Area(*edges)) for edges in across + down]

    def _lighten_bands(self, shortest: int) -> Iterator[tuple[int, int, int, int]]:
        """Tesseract skips light text on a dark band, as in a table's heading. Gives the bands' edges."""
        lowest, highest = (round(height * self.scale) for height in BAND_HEIGHTS)
        for top, left, right in _runs(self.ink, shortest):
            if self.ink[top : top + lowest, left:right].mean() < 0.7 or self.ink[top - 1, left:right].mean() > 0.9:
                continue
            height = int(np.argmax(self.ink[top : top + highest, left:right].mean(axis=1) < 0.3))
            if height >= lowest:
                place = np.s_[top : top + height, left:right]
                self.ink[place] = self.bitmap[place] > (np.median(self.bitmap[place]) + self.paper) / 2
                self.bitmap[place] = np.where(self.ink[place], 0, self.paper)
                yield from ((left, y - 1, right, y + 1) for y in (top, top + height))

    def share_outside(self, areas: list[Area]) -> float:
        """Of the ink."""
        rest = self.ink.copy()
        for area in areas:
            rest[int(area.top) : int(area.bottom) + 1, int(area.left) : int(area.right) + 1] = False
        return int(np.count_nonzero(rest)) / max(int(np.count_nonzero(self.ink)), 1)

    def in_points(self, area: Area) -> Area:
        return Area(*(edge / self.scale for edge in area.edges))


def _rendered(page: pdfium.PdfPage, frame: Frame, scale: float) -> Bitmap:
    """pdfium applies the matrix after it has turned the page as a viewer would."""
    shown = Frame(frame.page, frame.crop, math.radians(page.get_rotation()))
    matrix = _to_upright(shown, inverse=True).multiply(_to_upright(frame)).scale(scale, scale)
    width, height = math.ceil(frame.width * scale), math.ceil(frame.height * scale)
    with closing(pdfium.PdfBitmap.new_native(width, height, raw.FPDFBitmap_Gray)) as bitmap:
        bitmap.fill_rect((255, 255, 255, 255), 0, 0, width, height)
        raw.FPDF_RenderPageBitmapWithMatrix(bitmap, page, matrix.to_raw(), raw.FS_RECTF(0, 0, width, height), 0)
        return np.array(bitmap.to_numpy()).reshape(height, width)


def _to_upright(frame: Frame, inverse: bool = False) -> pdfium.PdfMatrix:
    mirror = pdfium.PdfMatrix(frame.cos, frame.sin, frame.sin, -frame.cos)
    if inverse:
        return pdfium.PdfMatrix().translate(frame.x, frame.y).multiply(mirror)
    return mirror.translate(-frame.x, -frame.y)


def _runs(ink: Ink, shortest: int) -> list[list[int]]:
    """The row, start and end of each long run of ink."""
    rows, columns = np.nonzero(np.diff(ink, axis=1, prepend=False, append=False))
    runs = np.column_stack([rows[::2], columns[::2], columns[1::2]])
    long: list[list[int]] = runs[runs[:, 2] - runs[:, 1] >= shortest].tolist()
    return long


def _strokes(ink: Ink, shortest: int, thickest: int) -> Iterator[tuple[int, int, int]]:
    """The runs that have white above and below them."""
    for row, start, end in _runs(ink, shortest):
        if ink[[max(row - thickest, 0), min(row + thickest, len(ink) - 1)], start:end].mean(axis=1).max() < 0.5:
            yield row, start, end
