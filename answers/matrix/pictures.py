"""A PDF's page as a picture. This runs in the sandbox."""

import math
from contextlib import closing
from io import BytesIO
from pathlib import Path
from typing import NamedTuple

import pypdfium2 as pdfium

from jobs.reading.pdf.pages import opened
from schemas.errors import BadInputError

PIXELS, LONGEST_SIDE = 2_400_000, 4000  # whatever the page's size: A4 gets about 160 to the inch


class Picture(NamedTuple):
    """`matrix` takes the page's own coordinates to pixels, as a PDF or an SVG writes it."""

    png: bytes
    width: int
    height: int
    matrix: tuple[float, ...]


def draw(path: Path, number: int) -> Picture:
    try:
        with closing(opened(path)) as document, closing(document[number - 1]) as page:
            width, height = page.get_size()
            bitmap = page.render(min(math.sqrt(PIXELS / (width * height)), LONGEST_SIDE / max(width, height)))
            bitmap.to_pil().save(png := BytesIO(), "PNG", compress_level=1)
            return Picture(png.getvalue(), bitmap.width, bitmap.height, _matrix(page, bitmap))
    except (pdfium.PdfiumError, ZeroDivisionError):
        raise BadInputError("the page is damaged") from None


def _matrix(page: pdfium.PdfPage, bitmap: pdfium.PdfBitmap) -> tuple[float, ...]:
    """From where three corners land, since a page may be cropped and turned."""
    left, bottom, right, top = page.get_bbox()
    to_pixels = bitmap.get_posconv(page).to_bitmap
    (x, y), along, up = to_pixels(left, bottom), to_pixels(right, bottom), to_pixels(left, top)
    a, b = (along[0] - x) / (right - left), (along[1] - y) / (right - left)
    c, d = (up[0] - x) / (top - bottom), (up[1] - y) / (top - bottom)
    return a, b, c, d, x - a * left - c * bottom, y - b * left - d * bottom
