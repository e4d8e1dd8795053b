"""Opens the file and gives its pages one by one, each from its text layer or by OCR."""

from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from jobs.cleaning.characters import one_line
from jobs.reading.pdf.annotations import annotate
from jobs.reading.pdf.drawings import Drawings, drawings
from jobs.reading.pdf.leaves import Area, Frame, Leaf, Picture, are_few, around
from jobs.reading.pdf.scans import Scanner
from jobs.reading.pdf.text_layer import text_layer
from schemas.errors import BadInputError
from schemas.papers import Gap

PAGES_AT_A_TIME = 200  # pdfium keeps all that it has parsed until the file is closed
SCAN_SHARE = 0.3

DAMAGED = "the file is damaged, or is not a PDF: fetch it again, or open it and save a new copy"
CAUSES = {
    raw.FPDF_ERR_PASSWORD: "the file is encrypted: save a copy without its password",
    raw.FPDF_ERR_SECURITY: "the file is encrypted for certain readers: ask for a copy without protection",
}


def opened(path: Path) -> pdfium.PdfDocument:
    try:
        document = pdfium.PdfDocument(path)
    except pdfium.PdfiumError as error:
        raise BadInputError(CAUSES.get(error.err_code, DAMAGED)) from error
    if document.get_formtype() == raw.FORMTYPE_ACRO_FORM:
        document.init_forms()
    return document


def outside_the_pages(document: pdfium.PdfDocument) -> Iterator[Gap]:
    for index in range(document.count_attachments()):
        name = one_line(document.get_attachment(index).get_name())
        yield Gap(None, f"the attached file {name} was not read: save it, and add it to the pack")
    if document.get_formtype() == raw.FORMTYPE_XFA_FULL:
        yield Gap(None, "the XFA form was not read: print it to a PDF from Adobe Reader")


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
        return Leaf(Frame(number, (0, 0, 1, 1), 0), faults=[f"the page was not read, since {cause}"])


def _printed(page: pdfium.PdfPage, number: int, scanner: Scanner) -> Leaf:
    leaf, is_garbled = text_layer(page, number)
    drawn = drawings(page, leaf.frame)
    leaf.rules, leaf.pictures = drawn.rules, drawn.pictures
    if is_garbled:
        return scanner.read(page, Leaf(leaf.frame))
    if _may_show_text(leaf, drawn) and are_few(leaf.tokens):
        return scanner.read(page, leaf)
    if drawn.has_outlined_text:
        leaf.pictures.append(Picture(Area(*around(drawn.outlines)), (drawn.segments,)))
    leaf.tokens += list(drawn.bullets(leaf.tokens))
    return leaf


def _may_show_text(leaf: Leaf, drawn: Drawings) -> bool:
    if not leaf.tokens:
        return bool(drawn.pictures or drawn.outlines)
    return drawn.has_outlined_text or leaf.frame.share(area for area, _ in leaf.pictures) > SCAN_SHARE
