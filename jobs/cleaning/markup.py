"""HTML as blocks of text. The parser builds no tree, since a tree has a depth past which text is dropped."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from lxml import etree

from jobs.cleaning.characters import plain_lines
from schemas.errors import BadInputError

UNSEEN = frozenset({"script", "style", "title", "template", "noscript", "iframe", "svg", "select", "xml", "rt", "rp"})
CELLS = frozenset({"td", "th"})
ROWS = frozenset({"table", "tr", "caption"})
BLOCKS = frozenset(
    {"address", "article", "aside", "blockquote", "center", "dd", "details", "div", "dl", "dt", "fieldset"}
    | {"figcaption", "figure", "footer", "form", "h1", "h2", "h3", "h4", "h5", "h6", "header", "hr", "legend", "li"}
    | {"main", "nav", "ol", "p", "pre", "section", "summary", "ul"}
)
CELL_SEPARATOR = " | "
# For each end tag the parser may search all open elements, so this bounds its time.
MAX_DEPTH_TIMES_END_TAGS = 2 * 10**9
BARE_LESS_THAN = re.compile(r"<(?=[a-zA-Z][^<>=]*+(?:<|\Z))")
RAISED = str.maketrans("0123456789-", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻")
BLANK_LINE = re.compile(r"\n\n+")


class Block(NamedTuple):
    """A paragraph, heading, list item or table row. Line breaks stay. `style` is its element's class."""

    text: str
    style: str


def blocks(html: str) -> list[Block]:
    collector = _Collector(depth_limit(html))
    parse(html, collector)
    return collector.blocks


def parse(html: str, target: object) -> None:
    """Calls the target's `start`, `end`, `data` and `close`. Every element that starts also ends."""
    parser = etree.HTMLParser(target=target, huge_tree=True, encoding="utf-8")  # type: ignore[arg-type]
    parser.feed(BARE_LESS_THAN.sub("&lt;", html.replace("\0", "")).encode(errors="ignore"))
    parser.close()


def as_displayed(text: str, is_raised: bool, is_preformatted: bool) -> str:
    """An exponent gets raised digits, or 10<sup>6</sup> would become 106. Line breaks count only inside <pre>."""
    if is_raised and text.lstrip("-").isdecimal():
        return text.translate(RAISED)
    return text if is_preformatted else text.replace("\n", " ").replace("\r", " ").replace("\t", " ")


def depth_limit(html: str) -> int:
    return MAX_DEPTH_TIMES_END_TAGS // (html.count("</") + 1)


class _Collector:
    """Receives the parser's events. A paragraph ends only when more text follows, so a row's cells stay together."""

    def __init__(self, max_depth: int) -> None:
        self.blocks: list[Block] = []
        self._levels_left = max_depth
        self._pieces: list[str] = []
        self._cells: list[str] = []
        self._style = self._next_style = ""
        self._unseen = self._preformatted = self._raised = 0
        self._has_text = self._paragraph_ended = False

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        self._levels_left -= 1
        if self._levels_left < 0:
            raise BadInputError("the HTML is nested too deeply for its size: send it as text instead")
        self._boundary(tag, 1)
        if tag in BLOCKS:
            self._next_style = attributes.get("class", "") if attributes else ""

    def end(self, tag: str) -> None:
        self._levels_left += 1
        self._boundary(tag, -1)
        if tag == "br":
            self._pieces.append("\n")

    def data(self, text: str) -> None:
        if self._unseen:
            return
        if not text.isspace():
            if self._paragraph_ended:
                self._finish_block()
            self._style = self._style or self._next_style
            self._has_text = True
        self._pieces.append(as_displayed(text, self._raised > 0, self._preformatted > 0))

    def close(self) -> None:
        self._finish_block()

    def _boundary(self, tag: str, step: int) -> None:
        if tag in BLOCKS:
            self._preformatted += step * (tag == "pre")
            self._next_style = ""
            self._paragraph_ended = self._has_text
        elif tag in CELLS:
            self._finish_cell()
        elif tag in ROWS:
            self._finish_block()
        elif tag in UNSEEN:
            self._unseen += step
        elif tag == "sup":
            self._raised += step

    def _finish_cell(self) -> None:
        if self._has_text:
            self._cells.append(plain_lines("".join(self._pieces)))
        self._pieces.clear()
        self._has_text = self._paragraph_ended = False

    def _finish_block(self) -> None:
        self._finish_cell()
        row = CELL_SEPARATOR.join(filter(None, self._cells))
        self.blocks += (Block(text, self._style) for text in BLANK_LINE.split(row) if text)
        self._cells.clear()
        self._style = ""
