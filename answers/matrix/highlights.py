"""The original PDF, with a highlight annotation over each requirement."""

import ctypes
import threading
from collections import defaultdict
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import IO

import pypdfium2 as pdfium
import pypdfium2.raw as raw
from more_itertools import map_reduce

from schemas.errors import BadInputError
from schemas.papers import Box
from schemas.tenders import PackClause, Strength

HIGHLIGHTED = ".highlighted.pdf"
COLOURS = {Strength.MANDATORY: (255, 221, 64), Strength.SCORED: (140, 205, 255), Strength.OPTIONAL: (170, 230, 160)}
OPAQUE = 255  # a highlight is multiplied into the page, so the text shows through

ONE_AT_A_TIME = threading.Lock()  # PDFium is not thread-safe, even across documents


def highlight(original: IO[bytes], requirements: Sequence[PackClause], stream: IO[bytes]) -> None:
    """`requirements` are those of this file. One that runs over a page break gets an annotation on each page."""
    by_page = defaultdict(list)
    for clause in requirements:
        for number, boxes in map_reduce(clause.boxes, lambda box: box.page).items():
            by_page[number].append((clause, boxes))
    try:
        with ONE_AT_A_TIME, closing(pdfium.PdfDocument(original)) as document:
            for number, marks in by_page.items():
                with closing(document[number - 1]) as page:
                    for clause, boxes in marks:
                        _annotate(page, clause, boxes)
            document.save(stream)
    except pdfium.PdfiumError as error:
        name = requirements[0].file if requirements else "The file"
        raise BadInputError(f"{name} cannot be highlighted: {error} Give a whole PDF that needs no password.") from None


def highlight_file(original: Path, requirements: Sequence[PackClause], target: Path) -> None:
    with original.open("rb") as source, target.open("wb") as stream:
        highlight(source, requirements, stream)


def _annotate(page: pdfium.PdfPage, clause: PackClause, boxes: list[Box]) -> None:
    annotation = raw.FPDFPage_CreateAnnot(page, raw.FPDF_ANNOT_HIGHLIGHT)
    _, lefts, bottoms, rights, tops = zip(*boxes, strict=True)
    raw.FPDFAnnot_SetRect(annotation, raw.FS_RECTF(min(lefts), max(tops), max(rights), min(bottoms)))
    for _, left, bottom, right, top in boxes:
        corners = raw.FS_QUADPOINTSF(left, top, right, top, left, bottom, right, bottom)
        raw.FPDFAnnot_AppendAttachmentPoints(annotation, corners)
    raw.FPDFAnnot_SetColor(annotation, raw.FPDFANNOT_COLORTYPE_Color, *COLOURS[clause.strength], OPAQUE)
    raw.FPDFAnnot_SetFlags(annotation, raw.FPDF_ANNOT_FLAG_PRINT)
    for key, text in ((b"T", "Kvarn"), (b"Contents", f"{clause.id}: {clause.category}, {clause.strength}")):
        wide = ctypes.create_string_buffer(f"{text}\0".encode("utf-16-le"))
        raw.FPDFAnnot_SetStringValue(annotation, key, ctypes.cast(wide, raw.FPDF_WIDESTRING))
    raw.FPDFPage_CloseAnnot(annotation)
