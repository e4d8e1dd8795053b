"""Joins the lines of older Riksdag text into paragraphs, where they were wrapped at the width of a column."""

import re
from itertools import pairwise
from statistics import median

MAX_COLUMN_WIDTH = 100
SENTENCE_END = tuple('.!?:)"”')
# "miljö- och energifrågor" keeps its hyphen and its space.
CONJUNCTION = re.compile(r"(?:och|eller|samt|respektive|resp|men|som|än)\b")
# "EU-länder", "1970-talet" and "u-hjälp" keep their hyphens.
SYLLABLE = re.compile(r"[^\W\d_][a-zåäöé](?<!\btv)(?<!\bicke)-$")


def unwrapped(text: str) -> list[str]:
    """The paragraphs of a text without blank lines."""
    lines = text.split("\n")
    if len(lines) == 1 or not _is_wrapped(lines):
        return lines
    width = min(max(map(len, lines)), MAX_COLUMN_WIDTH)
    joined = (_with_joint(line, following, width) for line, following in pairwise(lines))
    return ("".join(joined) + lines[-1]).split("\n")


def _is_wrapped(lines: list[str]) -> bool:
    open_ended = sum(not line.endswith(SENTENCE_END) for line in lines[:-1])
    return median(map(len, lines)) <= MAX_COLUMN_WIDTH and 3 * open_ended >= len(lines) - 1


def _with_joint(line: str, following: str, width: int) -> str:
    if line.endswith("-") and line[-2:-1].isalnum() and not CONJUNCTION.match(following):
        if not (following[0].islower() and SYLLABLE.search(line[-8:])):
            return line
        return line[:-2] if line[-3] == line[-2] == following[0] else line[:-1]  # till-låta is tillåta
    room = width * (0.9 if line.endswith(SENTENCE_END) else 0.5)
    next_word_fits = len(line) + len(following.partition(" ")[0]) < room
    return line + ("\n" if next_word_fits and not following[0].islower() else " ")
