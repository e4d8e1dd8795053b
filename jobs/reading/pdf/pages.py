"""Opens the file and gives its pages one by one, each from its text layer or by OCR."""

from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from jobs.cleaning.characters import one_line
from jobs.reading.pdf.annotations import annotate
from jobs.reading.pdf.drawings import drawings
from jobs.reading.pdf.glyphs import text_layer
from jobs.reading.pdf.leaves import Frame, Leaf
from jobs.reading.pdf.scans import Scanner
from schemas.errors import BadInputError
from schemas.papers import MAX_FILE_BYTES, Gap

MAX_PAGES = 10_000
PAGES_AT_A_TIME = 200  # pdfium keeps all that it has parsed until the file is closed
FEW_WORDS = 60
SCAN_SHARE = 0.3

CAUSES = {
    raw.FPDF_ERR_PASSWORD: "needs a password. Save a copy without one.",
    raw.FPDF_ERR_SECURITY: "is encrypted for certain readers only. Ask for a copy without protection.",
}


def opened(path: Path) -> pdfium.PdfDocument:
    if path.stat().st_size > MAX_FILE_BYTES:
        raise BadInputError(f"{path.name} is larger than {MAX_FILE_BYTES // 2**20} MiB. Split it.")
    try:
        document = pdfium.PdfDocument(path)
    except pdfium.PdfiumError as error:
        cause = CAUSES.get(error.err_code, "is damaged, or is not a PDF. Download or export it again.")
        raise BadInputError(f"{path.name} {cause}") from error
    if len(document) > MAX_PAGES:
        document.close()
        raise BadInputError(f"{path.name} has over {MAX_PAGES:,} pages. Split it.")
    if document.get_formtype() == raw.FORMTYPE_ACRO_FORM:
        document.init_forms()
    return document


def outside_the_pages(document: pdfium.PdfDocument) -> Iterator[Gap]:
    for index in range(document.count_attachments()):
        name = one_line(document.get_attachment(index).get_name())
        yield Gap(None, f"The attached file {name} was not read. Save it, and add it to the pack.")
    if document.get_formtype() == raw.FORMTYPE_XFA_FULL:
        yield Gap(None, "The XFA form was not read. Print it to a PDF from Adobe Reader.")


def leaves(path: Path, count: int, cache: Path) -> Iterator[Leaf]:
    scanner = Scanner(cache)
    for first in range(0, count, PAGES_AT_A_TIME):
        with closing(opened(path)) as document:
            for index in range(first, min(first + PAGES_AT_A_TIME, count)):
                yield _leaf(document, index + 1, scanner)


def _leaf(document: pdfium.PdfDocument, number: int, scanner: Scanner) -> Leaf:
    try:
        with closing(document[number - 1]) as page:
            leaf = _printed(page, number, scanner)
            annotate(leaf, page)
            return leaf
    except (pdfium.PdfiumError, BadInputError) as error:
        cause = error if isinstance(error, BadInputError) else "it is damaged"
        return Leaf(Frame(number, (0, 0, 1, 1), 0), faults=[f"The page was not read: {cause}."])


def _printed(page: pdfium.PdfPage, number: int, scanner: Scanner) -> Leaf:
    frame, tokens, garbled = text_layer(page, number)
    drawn = drawings(page, frame)
    leaf = Leaf(frame, [] if garbled else tokens, drawn.rules, drawn.pictures)
    pictured = sum(area.width * area.height for area, _ in drawn.pictures) / max(frame.width * frame.height, 1)
    is_scan = (
        pictured > SCAN_SHARE or drawn.has_outlined_text or (not tokens and bool(drawn.pictures or drawn.outlines))
    )
    if garbled or (len(tokens) < FEW_WORDS and is_scan):
        return scanner.read(page, leaf)
    leaf.tokens += list(drawn.bullets(tokens))
    return leaf
