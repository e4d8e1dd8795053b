"""A page as grey pixels, and what they show without OCR: its slant and its rules."""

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

DPI = 250
MOST_PIXELS = 25_000_000
SLANTS = np.radians(np.arange(-50, 51) / 10)
SHORTEST_RULE = 16  # points; longer than the strokes of body text
THICKEST_RULE = 3


class Scan:
    """The page, upright in `frame`, at `scale` pixels to a point."""

    def __init__(self, page: pdfium.PdfPage, frame: Frame) -> None:
        self.frame = frame
        self.scale = min(DPI / 72, math.sqrt(MOST_PIXELS / max(frame.width * frame.height, 1)))
        self.dpi = round(72 * self.scale)
        self.bitmap = _rendered(page, frame, self.scale)
        self.ink: Ink = self.bitmap < 0.7 * np.median(self.bitmap[::8, ::8])

    def slant(self) -> float:
        """The angle, anticlockwise, at which the ink gathers into the sharpest rows."""
        y, x = np.nonzero(self.ink[::2, ::8])
        if not len(y):
            return 0.0
        rows = (np.rint(y + 4 * x * math.tan(slant)).astype(int) for slant in SLANTS)
        sharpness = [np.square(np.diff(np.bincount(row - row.min()))).sum() for row in rows]
        return float(SLANTS[np.argmax(sharpness)])

    def take_rules(self) -> list[Area]:
        """Erases them too, since Tesseract reads a rule as a letter and skips some of the cells."""
        shortest, thickest = round(SHORTEST_RULE * self.scale), round(THICKEST_RULE * self.scale)
        across = [(a, y, b, y + 1) for y, a, b in _strokes(self.ink, 2 * shortest, thickest)]
        down = [(x, a, x + 1, b) for x, a, b in _strokes(self.ink.T, shortest, thickest)]
        for left, top, right, bottom in across + down:
            place = np.s_[max(top - 1, 0) : bottom + 1, max(left - 1, 0) : right + 1]
            self.bitmap[place], self.ink[place] = 255, False
        return [self.in_points(Area(*edges)) for edges in across + down]

    def share_outside(self, areas: list[Area]) -> float:
        """Of the ink."""
        rest = self.ink.copy()
        for area in areas:
            rest[int(area.top) : int(area.bottom) + 1, int(area.left) : int(area.right) + 1] = False
        return np.count_nonzero(rest) / max(np.count_nonzero(self.ink), 1)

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


def _strokes(ink: Ink, shortest: int, thickest: int) -> Iterator[tuple[int, int, int]]:
    """The row, start and end of each long run of ink that has white above and below it."""
    rows, columns = np.nonzero(np.diff(ink, axis=1, prepend=False, append=False))
    runs = np.column_stack([rows[::2], columns[::2], columns[1::2]])
    for row, start, end in runs[runs[:, 2] - runs[:, 1] >= shortest].tolist():
        if ink[[max(row - thickest, 0), min(row + thickest, len(ink) - 1)], start:end].mean(axis=1).max() < 0.5:
            yield row, start, end
