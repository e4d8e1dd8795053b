"""A Word file's body, as it reads with all changes accepted. Headers, footers and comments are no part of it."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import count

from jobs.cleaning.characters import plain_lines
from jobs.reading.blocks import Content, Page
from jobs.reading.package import EMU_PER_POINT, RELATION, Element, Package, drawn_text, is_sizeable
from jobs.reading.paragraphs import Paragraph
from jobs.reading.tables import Part, Row, Slot, flow, read_drawn_table
from jobs.reading.word.numbering import Numbering
from jobs.reading.word.styles import OFF, Style, Styles, W, value, whole
from schemas.papers import Gap

ALTERNATIVES = "{http://schemas.openxmlformats.org/markup-compatibility/2006}AlternateContent"
TEXTS = {W + "t", "{http://schemas.openxmlformats.org/officeDocument/2006/math}t"}
SIGNS = {W + "tab": " ", W + "ptab": " ", W + "br": "\n", W + "cr": "\n", W + "noBreakHyphen": "-"}
SYMBOLS = {"F0A8": "☐", "F06F": "☐", "F0A3": "☐", "F0FE": "☒", "F0FD": "☒", "F078": "☒", "F0B7": "•", "F0A7": "•"}
SKIPPED = {W + tag for tag in ("del", "moveFrom", "pPr", "rPr", "sdtPr", "sdtEndPr", "instrText", "rt")}
DRAWINGS = {W + "drawing", W + "pict", W + "object"}
NOTES = {W + "footnoteReference": "footnote", W + "endnoteReference": "endnote"}
CONTENTS_LINK = "PAGEREF _Toc"
MARKED_SHARE = 0.9
PAGE_BREAK = W + "lastRenderedPageBreak"
SHAPE_SIZE = re.compile(r"\b(width|height):(\d{1,6}(?:\.\d+)?)(pt|in)")
# Word's own placeholder, which stays behind as ordinary text when a form is copied.
STOCK_PROMPT = re.compile(
    r"(?:Klicka|Klikk?|Click) (?:(?:eller|or) \w+ )?(?:här|her|here) (?:för att|for [åa]t?|to) [\w ]{1,25}\."
)


def read(package: Package, part: str) -> Content:
    body = _Body(package, part)
    for element in package.stream(part, W + "p", W + "tbl", W + "altChunk"):
        if next(element.iterancestors(W + "p", W + "tbl"), None) is None:
            if not any(map(_is_left_out, element.iterancestors())):
                yield from flow(body.parts([element]))
            element.clear()
    yield from map(Page, range(1, (body.page or 0) + 1))


@dataclass
class _Draft:
    """A paragraph being read. `after` holds its notes, text boxes and pictures."""

    style: Style
    page: int | None
    texts: list[str] = field(default_factory=list)
    after: list[Part] = field(default_factory=list)
    has_words: bool = False
    is_bold: bool = True


class _Body:
    def __init__(self, package: Package, part: str) -> None:
        self._package, self._links = package, package.links(part)
        self._styles = Styles(package.linked_tree(part, "styles"))
        self._numbering = Numbering(package.linked_tree(part, "numbering"), self._styles)
        self._notes = {
            (kind, note.get(W + "id")): note
            for kind in NOTES.values()
            for note in package.linked_tree(part, f"{kind}s")
        }
        self._tables, self._note_numbers = count(1), count(1)
        self._is_beside = False  # at the top of a cell, where a page break is that of the cell to its left
        self._run_on: _Draft | None = None
        self.page = 1 if _has_page_marks(package, part) else None

    def parts(self, elements: Iterable[Element]) -> Iterator[Part]:
        for element in _unwrapped(elements, W + "p", W + "tbl", W + "altChunk"):
            if element.tag == W + "p":
                yield from self._paragraph(element)
            elif element.tag == W + "tbl":
                table, rows = next(self._tables), _unwrapped(element, W + "tr")
                kept = (row for row in rows if value(row, "trPr", "del") is None)
                yield from read_drawn_table(table, [self._row(number, row) for number, row in enumerate(kept, 1)])
            else:
                yield Gap(self.page, "an inserted file was not read")

    def _row(self, number: int, row: Element) -> Row:
        """Word marks a page break in each cell that it passes through."""
        slots: list[Slot] = []
        column = 1 + whole(value(row, "trPr", "gridBefore"), 0)
        first_page = last_page = self.page
        for cell in _unwrapped(row, W + "tc"):
            self.page, self._is_beside = first_page, bool(slots)
            span, parts = whole(value(cell, "tcPr", "gridSpan"), 1), list(self.parts(cell))
            is_merged_up = value(cell, "tcPr", "vMerge") not in (None, "restart")
            if not slots and parts and first_page and parts[0].page:  # a row that starts a page has only this mark
                first_page = parts[0].page
            slots.append(Slot(column, parts, span, is_merged_up=is_merged_up))
            column += span
            last_page = last_page and max(last_page, self.page or 0)
        self.page, self._is_beside = last_page, False
        return Row(number, slots, value(row, "trPr", "tblHeader") not in (None, *OFF))

    def _paragraph(self, element: Element) -> Iterator[Part]:
        properties = element.find(W + "pPr")
        style = self._styles.of_paragraph(properties)
        draft, self._run_on = self._run_on or _Draft(style, self.page), None
        self._collect(element, draft, is_bold=False)
        is_joined = value(properties, "rPr", "del") or value(properties, "rPr", "moveFrom")
        following = element.getnext()
        if is_joined and following is not None and following.tag == W + "p":
            self._run_on = draft
            return
        text = plain_lines("".join(draft.texts))
        marker, level = (None, 0) if is_joined else self._numbering.next(style, value(properties, "pStyle"))
        field_codes = (code.text or "" for code in element.iter(W + "instrText"))
        is_contents = style.is_contents or any(CONTENTS_LINK in code for code in field_codes)
        if (text or marker) and not is_contents and not STOCK_PROMPT.fullmatch(text):
            yield Paragraph(text, marker, style.heading, level, draft.is_bold, draft.page)
        yield from draft.after

    def _collect(self, parent: Element, draft: _Draft, is_bold: bool) -> None:
        for element in parent:
            tag = element.tag
            if tag in TEXTS:
                self._add(element.text or "", draft, is_bold)
            elif tag == W + "r":
                properties = next(element.iterchildren(W + "rPr"), None)
                self._collect(element, draft, self._styles.is_bold(properties, draft.style))
            elif tag in SIGNS:
                draft.texts.append(SIGNS[tag])
            elif tag == PAGE_BREAK and not self._is_beside:
                self.page = self.page and self.page + 1
            elif tag not in SKIPPED:
                self._collect_other(element, draft, is_bold)

    def _collect_other(self, element: Element, draft: _Draft, is_bold: bool) -> None:
        if element.tag in DRAWINGS:
            draft.after += self._drawing(element)
        elif element.tag in NOTES:
            self._note(element, draft)
        elif element.tag == W + "sym":
            draft.texts.append(SYMBOLS.get(element.get(W + "char", "").upper(), " "))
        elif element.tag == W + "checkBox":
            draft.texts.append("☐ " if (value(element, "checked") or value(element, "default") or "0") in OFF else "☒ ")
        elif element.tag == ALTERNATIVES and len(element):
            self._collect(element[0], draft, is_bold)
        elif not _is_left_out(element):
            self._collect(element, draft, is_bold)

    def _add(self, text: str, draft: _Draft, is_bold: bool) -> None:
        draft.texts.append(text)
        if text.strip():
            draft.page = draft.page if draft.has_words else self.page
            draft.has_words, self._is_beside = True, False
            draft.is_bold &= is_bold or not any(map(str.isalpha, text))

    def _note(self, reference: Element, draft: _Draft) -> None:
        note = self._notes.pop((NOTES[reference.tag], reference.get(W + "id")), None)
        if note is not None:
            sign = f"[{next(self._note_numbers)}]"
            draft.texts.append(sign)
            for position, part in enumerate(self._aside(note)):
                draft.after.append(part._replace(marker=sign) if isinstance(part, Paragraph) and not position else part)

    def _aside(self, parent: Element) -> list[Part]:
        page, parts = self.page, list(self.parts(parent))
        self.page = page
        return parts

    def _drawing(self, drawing: Element) -> Iterator[Part]:
        for box in _unwrapped(drawing, W + "txbxContent"):
            yield from self._aside(box)
        for diagram in drawing.iter("{*}relIds"):
            if (link := self._links.get(diagram.get(RELATION + "dm", ""))) and link.part in self._package:
                yield Paragraph(plain_lines(drawn_text(self._package.tree(link.part))), page=self.page)
        is_picture = next(drawing.iter("{*}blip", "{*}imagedata", "{*}chart"), None) is not None
        if drawing.tag == W + "object" and drawing.find("{*}control") is None:
            yield Gap(self.page, "an embedded object was not read")
        elif is_picture and is_sizeable(*_size(drawing)):
            yield Gap(self.page, "a picture was not read")


def _has_page_marks(package: Package, part: str) -> bool:
    """Word leaves out the mark of many a page that starts in a table, and a wrong page is worse than none."""
    marks = package.read(part).count(b"lastRenderedPageBreak")
    pages = whole(package.linked_tree("", "extended-properties").findtext("{*}Pages"), 0)
    return marks > 0 and marks + 1 >= pages * MARKED_SHARE


def _unwrapped(elements: Iterable[Element], *tags: str) -> Iterator[Element]:
    """The outermost elements with these tags, also inside content controls and tracked insertions."""
    for element in elements:
        if element.tag in tags:
            yield element
        elif not _is_left_out(element):
            yield from _unwrapped(list(element)[:1] if element.tag == ALTERNATIVES else element, *tags)


def _is_left_out(element: Element) -> bool:
    is_placeholder = element.tag == W + "sdt" and value(element, "sdtPr", "showingPlcHdr") not in (None, *OFF)
    return is_placeholder or element.tag in SKIPPED


def _size(drawing: Element) -> tuple[float, float]:
    if (extent := drawing.find(".//{*}extent")) is not None:
        return whole(extent.get("cx"), 0) / EMU_PER_POINT, whole(extent.get("cy"), 0) / EMU_PER_POINT
    styles = " ".join(shape.get("style", "") for shape in drawing)
    sides = {side: float(length) * (72 if unit == "in" else 1) for side, length, unit in SHAPE_SIZE.findall(styles)}
    return sides.get("width", 0), sides.get("height", 0)
