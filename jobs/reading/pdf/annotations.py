"""What was typed onto a page afterwards: form fields and comments. Files pinned to it are reported."""

import ctypes
from collections.abc import Callable, Iterator
from functools import partial

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from jobs.cleaning.characters import one_line, plain_lines
from jobs.reading.pdf.leaves import Area, Frame, Leaf, Token, usual_size

COMMENTS = (raw.FPDF_ANNOT_FREETEXT, raw.FPDF_ANNOT_TEXT)
TICK_BOXES = (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON)
TYPED_FIELDS = (raw.FPDF_FORMFIELD_TEXTFIELD, raw.FPDF_FORMFIELD_COMBOBOX, raw.FPDF_FORMFIELD_LISTBOX)


def annotate(leaf: Leaf, page: pdfium.PdfPage) -> None:
    for annotation, area in _shown(page, leaf.frame):
        kind = raw.FPDFAnnot_GetSubtype(annotation)
        if kind == raw.FPDF_ANNOT_FILEATTACHMENT:
            leaf.faults.append("a file that is attached to the page was not read: save it, and add it to the pack")
        elif kind in COMMENTS and (text := one_line(_string(partial(_contents, annotation)))):
            box, size = leaf.frame.box(*area.edges), usual_size(leaf.tokens)
            leaf.tokens.append(Token(*area.edges, text, area.top, size, box, turned=True))
        elif kind == raw.FPDF_ANNOT_WIDGET and page.formenv and (text := _value(page.formenv, annotation)):
            leaf.tokens += _filled_in(text, area, leaf)


def _shown(page: pdfium.PdfPage, frame: Frame) -> Iterator[tuple[raw.FPDF_ANNOTATION, Area]]:
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation, place = raw.FPDFPage_GetAnnot(page, index), raw.FS_RECTF()
        raw.FPDFAnnot_GetRect(annotation, place)
        if not raw.FPDFAnnot_GetFlags(annotation) & raw.FPDF_ANNOT_FLAG_HIDDEN:
            yield annotation, Area(*frame.upright(place.left, place.bottom, place.right, place.top))
        raw.FPDFPage_CloseAnnot(annotation)


def _contents(annotation: raw.FPDF_ANNOTATION, buffer: object, length: int) -> int:
    return int(raw.FPDFAnnot_GetStringValue(annotation, b"Contents", buffer, length))


def _value(form: pdfium.PdfFormEnv, field: raw.FPDF_ANNOTATION) -> str:
    kind = raw.FPDFAnnot_GetFormFieldType(form, field)
    if kind in TICK_BOXES:
        return "☒" if raw.FPDFAnnot_IsChecked(form, field) else "☐"
    return plain_lines(_string(partial(raw.FPDFAnnot_GetFormFieldValue, form, field))) if kind in TYPED_FIELDS else ""


def _string(fill: Callable[[object, int], int]) -> str:
    length = fill(None, 0)
    buffer = (ctypes.c_ushort * (length // 2))()
    fill(buffer, length)
    return bytes(buffer).decode("utf-16-le", "ignore")


def _filled_in(text: str, field: Area, leaf: Leaf) -> list[Token]:
    """The lines of a field share its height, and each is one token."""
    lines = list(filter(None, text.split("\n")))
    step, size, box = field.height / len(lines), usual_size(leaf.tokens), leaf.frame.box(*field.edges)
    tokens = []
    for index, line in enumerate(lines):
        top, right = field.top + index * step, min(field.right, field.left + len(line) * size / 2)
        tokens.append(Token(field.left, top, right, top + step, line, top + step / 2, size, box))
    return tokens
