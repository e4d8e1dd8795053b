"""Excel's own formats: xlsx, xlsm and xltx. Only cells that hold something cost time, however large the used range."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import count

from jobs.cleaning.characters import one_line, plain_lines
from jobs.reading.blocks import Block, Content
from jobs.reading.figures import BUILT_IN, as_shown
from jobs.reading.limits import MAX_CELLS, MAX_CHARACTERS, refuse_above
from jobs.reading.package import EMU_PER_POINT, RELATION, Element, Package, drawn_text, is_sizeable
from jobs.reading.paragraphs import Paragraph
from jobs.reading.sheets import address, read_sheet
from jobs.reading.tables import Row, Slot
from schemas.papers import Gap

X = "{http://schemas.openxmlformats.org/spreadsheetml/2006/main}"
ADDRESS = re.compile(r"([A-Z]{1,3})(\d{1,7})")
ESCAPED = re.compile(r"_x([0-9A-Fa-f]{4})_")
QUOTED_WORDS = re.compile(r'"[^\W\d]+ [^\W\d]+')
QUOTED = re.compile(r""""[^"]*"|'[^']*'|\[[^\[\]]*\]""")
PROSE = re.compile(r"[^\W\d] [^\W\d]+ [^\W\d]")
USUAL_CELL = 64, 15  # points

Place = tuple[int, int]


def read(package: Package, part: str) -> Content:
    book = _Workbook(package, part)
    links, tables = package.links(part), count(1)
    for sheet in package.tree(part).iter(X + "sheet"):
        name, link = one_line(sheet.get("name", "")), links[sheet.get(RELATION + "id", "")]
        gaps: list[Gap] = []
        yield from read_sheet(name, book.rows(link.part, name, gaps), tables)
        yield from gaps
        yield from _drawings(package, link.part, name)


class _Workbook:
    def __init__(self, package: Package, part: str) -> None:
        self._package = package
        self._strings = [_text(string) for string in package.linked_tree(part, "sharedStrings")]
        self._looks = list(_looks(package.linked_tree(part, "styles")))
        self._is_1904 = any(each.get("date1904") in ("1", "true") for each in package.tree(part).iter(X + "workbookPr"))
        self._cells = self._characters = 0

    def rows(self, part: str, name: str, gaps: list[Gap]) -> Iterator[Row]:
        cells: defaultdict[Place, list[Paragraph]] = defaultdict(list)
        merged: dict[Place, Place] = {}
        number = 0
        for element in self._package.stream(part, X + "row", X + "mergeCell"):
            if element.tag == X + "row":
                number = int(element.get("r", number + 1))
                for place, paragraph in self._filled(element, number, name, gaps):
                    cells[place].append(paragraph)
            else:
                first, _, last = element.get("ref", "").partition(":")
                merged[_place(first)] = _place(last or first)
            element.clear()
        for comment in self._package.linked_tree(part, "comments").iter(X + "comment"):
            cells[_place(comment.get("ref", ""))].append(Paragraph(_text(comment)))
        return _rows(cells, merged)

    def _filled(self, row: Element, number: int, name: str, gaps: list[Gap]) -> Iterator[tuple[Place, Paragraph]]:
        column = 0
        for cell in row:
            reference = cell.get("r")
            if reference and not len(cell):
                continue
            column = _place(reference)[1] if reference else column + 1
            style = int(cell.get("s", 0))
            pattern, is_bold = self._looks[style] if style < len(self._looks) else ("General", False)
            if text := self._shown(cell, pattern):
                self._count(text)
                yield (number, column), Paragraph(text, bold=is_bold)
            elif cell.get("t") != "str" and QUOTED_WORDS.search(cell.findtext(X + "f") or ""):
                gaps.append(Gap(None, f"the formula in {name}!{address(number, column)} was saved without its result"))

    def _shown(self, cell: Element, pattern: str) -> str:
        kind, stored, formula = cell.get("t", "n"), cell.findtext(X + "v"), cell.findtext(X + "f")
        if formula and PROSE.search(QUOTED.sub("", formula)):  # programs save any text that starts with = as a formula
            return plain_lines(f"={formula}")
        if kind == "inlineStr":
            return _text(cell)
        if not stored or kind == "e":
            return ""
        if kind == "s":
            return self._strings[int(stored)]
        if kind == "b":
            return "TRUE" if stored == "1" else "FALSE"
        if kind == "n" and math.isfinite(float(stored)):
            return one_line(as_shown(float(stored), pattern, self._is_1904))
        return plain_lines(stored.removesuffix("T00:00:00"))

    def _count(self, text: str) -> None:
        self._cells += 1
        self._characters += len(text)
        refuse_above(MAX_CELLS, self._cells, "filled cells")
        refuse_above(MAX_CHARACTERS, self._characters, "characters")


def _rows(cells: dict[Place, list[Paragraph]], merged: dict[Place, Place]) -> Iterator[Row]:
    rows: defaultdict[int, list[Slot]] = defaultdict(list)
    reach = (0, 0)  # the last row and the column of the latest merged cell that starts a row
    for row, column in sorted(cells):
        last_row, last_column = merged.get((row, column), (row, column))
        if row not in rows and row <= reach[0] and column > reach[1]:
            rows[row].append(Slot(reach[1], [], is_merged_up=True))
        elif row not in rows:
            reach = last_row, column
        rows[row].append(Slot(column, cells[row, column], last_column - column + 1, address(row, column)))
    return (Row(number, slots) for number, slots in rows.items())


def _place(reference: str) -> Place:
    found = ADDRESS.fullmatch(reference.replace("$", "").upper())
    if not found:
        raise ValueError(f"{reference[:20]!r} is no cell")
    return int(found[2]), sum((ord(letter) - ord("@")) * 26**power for power, letter in enumerate(found[1][::-1]))


def _text(element: Element) -> str:
    """Without the readings that Japanese workbooks keep beside the text."""
    runs = (run for parent in element.iter() if parent.tag != X + "rPh" for run in parent.iterchildren(X + "t"))
    return plain_lines(ESCAPED.sub(lambda code: chr(int(code[1], 16)), "".join(run.text or "" for run in runs)))


def _looks(styles: Element) -> Iterator[tuple[str, bool]]:
    """Each cell style's number format, and whether it is bold."""
    own = {int(each.get("numFmtId", 0)): each.get("formatCode", "") for each in styles.iterfind(f"{X}numFmts/*")}
    bold = {
        number
        for number, font in enumerate(styles.iterfind(f"{X}fonts/*"))
        if any(switch.get("val") not in ("0", "false") for switch in font.iter(X + "b"))
    }
    patterns = BUILT_IN | own
    for style in styles.iterfind(f"{X}cellXfs/*"):
        yield patterns.get(int(style.get("numFmtId", 0)), "General"), int(style.get("fontId", 0)) in bold


def _drawings(package: Package, part: str, name: str) -> Content:
    for anchor in package.linked_tree(part, "drawing"):
        for block in Paragraph(plain_lines(drawn_text(anchor))).blocks():
            yield Block(block.text, block.marker, item=block.item, sheet=name)
        if anchor.find(".//{*}pic") is not None and is_sizeable(*_size(anchor)):
            yield Gap(None, f"a picture on the sheet {name} was not read")
    if package.linked(part, "oleObject") or package.linked(part, "package"):
        yield Gap(None, f"an embedded object on the sheet {name} was not read")


def _size(anchor: Element) -> tuple[float, float]:
    for extent in anchor.iterfind(".//{*}ext[@cx]"):
        if width := int(extent.get("cx", 0)):
            return width / EMU_PER_POINT, int(extent.get("cy", 0)) / EMU_PER_POINT
    columns, rows = (
        int(anchor.findtext(f"{{*}}to/{{*}}{axis}") or 0) - int(anchor.findtext(f"{{*}}from/{{*}}{axis}") or 0)
        for axis in ("col", "row")
    )
    return columns * USUAL_CELL[0], rows * USUAL_CELL[1]
