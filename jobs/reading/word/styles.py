"""What a paragraph is, by its own properties and by those of its styles."""

import re
from typing import NamedTuple

from jobs.reading.package import Element

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
OFF = ("0", "false", "off")
BODY_LEVEL = 9
# Word stores the names of its built-in styles in English, whatever language it shows.
HEADING_NAME = re.compile(r"heading ([1-9])")
CONTENTS_NAME = re.compile(r"toc \d|contents \d+|table of figures")


def value(element: Element | None, *path: str) -> str | None:
    """An element without a value is a switch that is on."""
    for tag in path:
        element = None if element is None else next(element.iterchildren(W + tag), None)
    return None if element is None else element.get(W + "val", "1")


def whole(text: str | None, default: int) -> int:
    return int(text) if text and text.isdecimal() else default


class Style(NamedTuple):
    """Values are as the file gives them, and None where it says nothing."""

    outline: str | None = None
    list_id: str | None = None
    list_level: str | None = None
    bold: str | None = None
    name: str | None = None

    def over(self, base: "Style") -> "Style":
        return Style(*(inherited if own is None else own for own, inherited in zip(self, base, strict=True)))

    @property
    def heading(self) -> int:
        level = whole(self.outline, BODY_LEVEL)
        return level + 1 if level < BODY_LEVEL else 0

    @property
    def is_contents(self) -> bool:
        return bool(CONTENTS_NAME.fullmatch(self.name or ""))


class Styles:
    def __init__(self, root: Element) -> None:
        self._elements = {style.get(W + "styleId"): style for style in root.iterchildren(W + "style")}
        self._known: dict[str | None, Style] = {None: Style()}

    def __getitem__(self, style_id: str | None) -> Style:
        if style_id not in self._known:
            self._known[style_id] = Style()  # a style may be based on itself
            if (element := self._elements.get(style_id)) is not None:
                self._known[style_id] = _declared(element).over(self[value(element, "basedOn")])
        return self._known[style_id]

    def of_paragraph(self, properties: Element | None) -> Style:
        return Style() if properties is None else _placing(properties).over(self[value(properties, "pStyle")])

    def is_bold(self, run_properties: Element | None, paragraph: Style) -> bool:
        bold = value(run_properties, "b") or self[value(run_properties, "rStyle")].bold or paragraph.bold
        return bold is not None and bold not in OFF


def _declared(style: Element) -> Style:
    name = (value(style, "name") or "").lower()
    by_name = HEADING_NAME.fullmatch(name)
    bold = "1" if name == "title" else value(style, "rPr", "b")
    named = Style(outline=str(int(by_name[1]) - 1) if by_name else None, bold=bold, name=name)
    return _placing(style.find(W + "pPr")).over(named)


def _placing(properties: Element | None) -> Style:
    return Style(
        value(properties, "outlineLvl"), value(properties, "numPr", "numId"), value(properties, "numPr", "ilvl")
    )
