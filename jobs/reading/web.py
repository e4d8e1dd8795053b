"""HTML with its headings, lists and tables. Like `jobs.cleaning.markup`, it builds no tree."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import count

from jobs.cleaning.characters import plain_lines
from jobs.cleaning.markup import BLOCKS, CELLS, ROWS, UNSEEN, as_displayed, depth_limit, parse
from jobs.reading.assembly import assemble
from jobs.reading.markers import counted
from jobs.reading.package import is_sizeable
from jobs.reading.paragraphs import Paragraph
from jobs.reading.tables import MAX_SPAN, Part, Row, Slot, flow, read_drawn_table
from schemas.errors import BadInputError
from schemas.papers import Gap, Paper

MAX_TABLE_DEPTH = 50
LEVELS = {f"h{level}": level for level in range(1, 7)}
FORMS = {"a": "lowerLetter", "A": "upperLetter", "i": "lowerRoman", "I": "upperRoman"}
BOLD_TAGS = frozenset({"b", "strong", "th", "dt", "summary", "legend"})
BOLD_STYLE = re.compile(r"font-weight:\s*(?:bold|[6-9]00)")
WHOLE = re.compile(r"\d{1,6}")
POINTS_PER_PIXEL = 0.75

Attributes = Mapping[str, str]


def read_html(html: str) -> Paper:
    page = _Page(depth_limit(html))
    parse(html, page)
    return assemble(flow(page.parts))


@dataclass
class _List:
    form: str | None
    next: int


@dataclass
class _Table:
    """`merged` gives, for a column, the last row that a cell from above covers."""

    number: int
    outside: list[Part]
    rows: list[Row] = field(default_factory=list)
    merged: dict[int, int] = field(default_factory=dict)

    def add_cell(self, attributes: Attributes) -> list[Part]:
        row = self.rows[-1]
        column = row.slots[-1].column + row.slots[-1].span if row.slots else 1
        if column == 1 and self.merged.get(1, 0) >= row.number:
            row.slots.append(Slot(1, [], is_merged_up=True))
        while self.merged.get(column, 0) >= row.number:
            column += 1
        span, height = min(_whole(attributes, "colspan") or 1, MAX_SPAN), _whole(attributes, "rowspan")
        if height > 1 and column < MAX_SPAN:
            self.merged |= dict.fromkeys(range(column, column + span), row.number + height - 1)
        parts: list[Part] = []
        row.slots.append(Slot(column, parts, span))
        return parts


class _Page:
    def __init__(self, max_depth: int) -> None:
        self._max_depth = max_depth
        self.parts: list[Part] = []  # of the open cell, or of the page
        self._texts: list[str] = []
        self._lists: list[_List] = []
        self._tables: list[_Table] = []
        self._table_numbers = count(1)
        self._bold = [False]
        self._is_all_bold = True
        self._marker: str | None = None
        self._heading = self._unseen = self._preformatted = self._raised = 0

    def start(self, tag: str, attributes: Attributes) -> None:
        if len(self._bold) > self._max_depth or len(self._tables) > MAX_TABLE_DEPTH:
            raise BadInputError("the HTML is nested too deeply: save the page as PDF or text")
        self._bold.append(self._bold[-1] or tag in BOLD_TAGS or bool(BOLD_STYLE.search(attributes.get("style", ""))))
        self._boundary(tag, 1)
        if tag in ("ul", "ol"):
            form = FORMS.get(attributes.get("type", ""), "decimal") if tag == "ol" else None
            self._lists.append(_List(form, _whole(attributes, "start") or 1))
        elif tag == "li":
            self._marker = self._next_marker(attributes)
        elif tag in ROWS or tag in CELLS:
            self._start_in_table(tag, attributes)
        elif tag == "img" and is_sizeable(*(_whole(attributes, s) * POINTS_PER_PIXEL for s in ("width", "height"))):
            self.parts.append(Gap(None, "a picture was not read"))

    def end(self, tag: str) -> None:
        self._bold.pop()
        self._boundary(tag, -1)
        if tag == "br":
            self._texts.append("\n")
        elif tag in ("ul", "ol"):
            self._lists.pop()
        elif tag == "li":
            self._marker = None
        elif tag in CELLS and self._tables:
            self.parts = self._tables[-1].outside
        elif tag == "table":
            table = self._tables.pop()
            self.parts = table.outside
            self.parts += read_drawn_table(table.number, table.rows)

    def data(self, text: str) -> None:
        if not self._unseen:
            self._texts.append(as_displayed(text, self._raised > 0, self._preformatted > 0))
            self._is_all_bold &= self._bold[-1] or not any(map(str.isalpha, text))

    def close(self) -> None:
        self._finish_paragraph()

    def _boundary(self, tag: str, step: int) -> None:
        if tag in BLOCKS or tag in ROWS or tag in CELLS:
            self._finish_paragraph()
        if tag in LEVELS:
            self._heading = LEVELS[tag] if step > 0 else 0
        self._unseen += step * (tag in UNSEEN or tag == "nav")
        self._preformatted += step * (tag == "pre")
        self._raised += step * (tag == "sup")

    def _next_marker(self, attributes: Attributes) -> str:
        if not self._lists or not (form := self._lists[-1].form):
            return "•"
        number = _whole(attributes, "value") or self._lists[-1].next
        self._lists[-1].next = number + 1
        return f"{counted(number, form)}."

    def _start_in_table(self, tag: str, attributes: Attributes) -> None:
        if tag == "table":
            self._tables.append(_Table(next(self._table_numbers), self.parts))
        elif self._tables and tag != "caption":
            table = self._tables[-1]
            if tag == "tr" or not table.rows:
                table.rows.append(Row(len(table.rows) + 1, []))
            if tag in CELLS:
                self.parts = table.add_cell(attributes)

    def _finish_paragraph(self) -> None:
        if text := plain_lines("".join(self._texts)):
            self.parts.append(Paragraph(text, self._marker, self._heading, len(self._lists), self._is_all_bold))
            self._marker = None
        self._texts.clear()
        self._is_all_bold = True


def _whole(attributes: Attributes, name: str) -> int:
    found = WHOLE.match(attributes.get(name, ""))
    return int(found[0]) if found else 0
