"""The numbers and bullets that Word computes, and never stores with the text."""

import re
from collections import defaultdict

from jobs.cleaning.characters import one_line
from jobs.reading.markers import counted
from jobs.reading.package import Element
from jobs.reading.word.styles import OFF, Style, Styles, W, value, whole

LEVELS = 9
PLACEHOLDER = re.compile(r"%([1-9])")


class Numbering:
    """Lists that share a definition share their counters, unless one starts anew."""

    def __init__(self, root: Element, styles: Styles) -> None:
        self._styles = styles
        self._definitions = {each.get(W + "abstractNumId"): each for each in root.iterchildren(W + "abstractNum")}
        self._lists = {each.get(W + "numId"): each for each in root.iterchildren(W + "num")}
        self._levels: dict[str, dict[int, Element]] = {}
        self._restarts: dict[str, dict[int, int]] = {}
        self._counters: defaultdict[str | None, dict[int, int]] = defaultdict(dict)

    def next(self, style: Style, style_id: str | None) -> tuple[str | None, int]:
        """Counts a paragraph, and gives its marker and its level from 1."""
        if style.list_id is None or style.list_id not in self._lists:
            return None, 0
        definition = self._definition_id(style.list_id)
        if style.list_id not in self._levels:
            self._load(style.list_id, definition)
        levels, counters = self._levels[style.list_id], self._counters[definition]
        linked = (depth for depth, level in levels.items() if style_id and value(level, "pStyle") == style_id)
        depth = whole(style.list_level, 0) if style.list_level else next(linked, 0)
        if depth not in levels:
            return None, 0
        _count(levels, counters, depth, self._restarts[style.list_id].pop(depth, None))
        return _marker(levels, counters, depth), depth + 1

    def _definition_id(self, list_id: str) -> str | None:
        own = value(self._lists[list_id], "abstractNumId")
        borrowed = self._styles[value(self._definitions.get(own), "numStyleLink")].list_id
        return value(self._lists[borrowed], "abstractNumId") if borrowed and borrowed in self._lists else own

    def _load(self, list_id: str, definition: str | None) -> None:
        owners = [owner for owner in (self._definitions.get(definition), self._lists[list_id]) if owner is not None]
        self._levels[list_id] = {_depth(level): level for owner in owners for level in owner.iter(W + "lvl")}
        self._restarts[list_id] = {
            _depth(override): whole(start, 1)
            for override in self._lists[list_id].iterchildren(W + "lvlOverride")
            if (start := value(override, "startOverride"))
        }


def _depth(level: Element) -> int:
    return whole(level.get(W + "ilvl"), 0) % LEVELS


def _start(level: Element | None) -> int:
    return whole(value(level, "start"), 0)


def _count(levels: dict[int, Element], counters: dict[int, int], depth: int, restart: int | None) -> None:
    for above in range(depth):
        counters.setdefault(above, _start(levels.get(above)))
    following = counters[depth] + 1 if depth in counters else _start(levels[depth])
    counters[depth] = following if restart is None else restart
    for below in [known for known in counters if known > depth]:
        if depth < whole(value(levels.get(below), "lvlRestart"), below):
            del counters[below]


def _marker(levels: dict[int, Element], counters: dict[int, int], depth: int) -> str | None:
    if value(levels[depth], "numFmt") == "bullet":
        return "•"
    is_legal = value(levels[depth], "isLgl") not in (None, *OFF)

    def number(placeholder: re.Match[str]) -> str:
        level = int(placeholder[1]) - 1
        form = None if is_legal else value(levels.get(level), "numFmt")
        return counted(counters.get(level, 1), form or "decimal")

    pattern = levels[depth].find(W + "lvlText")
    return None if pattern is None else one_line(PLACEHOLDER.sub(number, pattern.get(W + "val", "")[:100])) or None
