"""What a page has besides text: rules, pictures, and bullets that are drawn as shapes."""

import ctypes
from collections.abc import Iterator
from dataclasses import dataclass, field

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from jobs.reading.pdf.leaves import Area, Frame, Picture, Token

THIN = 3.2
ICON = 60
LARGEST_DOT = 13
MOST_SEGMENTS_OF_A_GRID = 2000
# Letters that are drawn as outlines take about twenty segments each.
SEGMENTS_OF_A_LETTER = 9
SEGMENTS_OF_A_SENTENCE = 1200


@dataclass
class Drawings:
    frame: Frame
    rules: list[Area] = field(default_factory=list)
    pictures: list[Picture] = field(default_factory=list)
    dots: list[Area] = field(default_factory=list)
    outlines: list[Area] = field(default_factory=list)
    segments: int = 0

    def add_image(self, image: raw.FPDF_PAGEOBJECT, area: Area) -> None:
        if min(area.width, area.height) <= 1.5:
            self.rules.append(area)
        elif max(area.width, area.height) > ICON:
            stored_bytes = raw.FPDFImageObj_GetImageDataRaw(image, None, 0)
            self.pictures.append(Picture(area, (round(area.width), round(area.height), stored_bytes)))

    def add_path(self, path: raw.FPDF_PAGEOBJECT, area: Area, outer: pdfium.PdfMatrix) -> None:
        short, long = sorted((area.width, area.height))
        segments = raw.FPDFPath_CountSegments(path)
        if 2 < short <= long < min(1.2 * short, LARGEST_DOT):
            self.dots.append(area)
        elif short <= THIN and long > THIN:
            self.rules.append(area)
        elif long > LARGEST_DOT and segments < MOST_SEGMENTS_OF_A_GRID and _is_stroked(path):
            self.rules += _straight_sides(path, segments, outer, self.frame)
            return
        if segments >= SEGMENTS_OF_A_LETTER and long > 2:
            self.outlines.append(area)
            self.segments += segments

    @property
    def has_outlined_text(self) -> bool:
        return self.segments >= SEGMENTS_OF_A_SENTENCE

    def bullets(self, tokens: list[Token]) -> Iterator[Token]:
        for dot in [] if self.has_outlined_text else self.dots:
            beside = [word for word in tokens if dot.top - 1 < word.level < dot.bottom + 1]
            near = [word for word in beside if word.right > dot.left - word.size and word.left < dot.right + 20]
            if near and all(word.left > dot.right for word in near):
                yield Token(*dot.edges, "•", near[0].level, near[0].size, self.frame.box(*dot.edges))


def drawings(page: pdfium.PdfPage, frame: Frame) -> Drawings:
    found, whole = Drawings(frame), Area(0, 0, frame.width, frame.height)
    edges = [ctypes.c_float() for _ in range(4)]
    for kind, shape, matrix in _shapes(_parts_of_page(page), pdfium.PdfMatrix()):
        raw.FPDFPageObj_GetBounds(shape, *edges)
        area = Area(*frame.upright(*matrix.on_rect(*(edge.value for edge in edges))))
        if kind == raw.FPDF_PAGEOBJ_IMAGE and (whole.holds(area) or area.holds(whole)):
            found.add_image(shape, area)
        elif kind == raw.FPDF_PAGEOBJ_PATH and whole.holds(area):
            found.add_path(shape, area, matrix)
    return found


def _parts_of_page(page: pdfium.PdfPage) -> Iterator[raw.FPDF_PAGEOBJECT]:
    handle = page.raw
    return (raw.FPDFPage_GetObject(handle, index) for index in range(raw.FPDFPage_CountObjects(handle)))


def _shapes(
    parts: Iterator[raw.FPDF_PAGEOBJECT], outer: pdfium.PdfMatrix
) -> Iterator[tuple[int, raw.FPDF_PAGEOBJECT, pdfium.PdfMatrix]]:
    for part in parts:
        kind = raw.FPDFPageObj_GetType(part)
        if kind == raw.FPDF_PAGEOBJ_FORM:
            inner = [raw.FPDFFormObj_GetObject(part, index) for index in range(raw.FPDFFormObj_CountObjects(part))]
            yield from _shapes(iter(inner), _matrix(part).multiply(outer))
        elif kind != raw.FPDF_PAGEOBJ_TEXT:
            yield kind, part, outer


def _matrix(part: raw.FPDF_PAGEOBJECT) -> pdfium.PdfMatrix:
    matrix = raw.FS_MATRIX()
    raw.FPDFPageObj_GetMatrix(part, matrix)
    return pdfium.PdfMatrix.from_raw(matrix)


def _is_stroked(path: raw.FPDF_PAGEOBJECT) -> bool:
    stroked = ctypes.c_int()
    raw.FPDFPath_GetDrawMode(path, ctypes.c_int(), stroked)
    return bool(stroked.value)


def _straight_sides(path: raw.FPDF_PAGEOBJECT, segments: int, outer: pdfium.PdfMatrix, frame: Frame) -> Iterator[Area]:
    matrix = _matrix(path).multiply(outer)
    x, y, start = ctypes.c_float(), ctypes.c_float(), (0.0, 0.0)
    for index in range(segments):
        segment = raw.FPDFPath_GetPathSegment(path, index)
        raw.FPDFPathSegment_GetPoint(segment, x, y)
        end = matrix.on_point(x.value, y.value)
        if raw.FPDFPathSegment_GetType(segment) == raw.FPDF_SEGMENT_LINETO:
            side = Area(*frame.upright(*start, *end))
            if min(side.width, side.height) < 1 and max(side.width, side.height) > THIN:
                yield side
        start = end
