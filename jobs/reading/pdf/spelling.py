"""A paragraph's text, with its lines joined, and where each word of it is printed."""

import re
from collections.abc import Iterable

from jobs.reading.blocks import Word
from jobs.reading.markers import split_marker
from jobs.reading.pdf.leaves import Token
from jobs.reading.pdf.lines import Line

MOST_WORDS = 100_000
PUNCTUATION = ".,;:!?()[]\"'“”’«»"
# "varu- och tjänsteavtal" keeps its hyphen and its space.
CONJUNCTION = re.compile(r"(?:och|eller|samt|respektive|som|men|og|and|or|to|und|oder)(?:/\w+)?")
PREFIX = re.compile(r"it|tv|icke|ikke|non|self|third|well|cross", re.IGNORECASE)
SYLLABLES = re.compile(r"[^\W\d_][a-zß-ÿ]+")
LEADERS = re.compile(r"[.·…](?: ?[.·…]){3,}")


class Speller:
    """Whether a hyphen at a line's end belongs to the word is decided by how the file spells it elsewhere."""

    def __init__(self) -> None:
        self.seen: set[str] = set()

    def learn(self, lines: Iterable[Line]) -> None:
        if len(self.seen) > MOST_WORDS:
            self.seen.clear()
        after_hyphen = False
        for line in lines:
            self.seen.update([word.strip(PUNCTUATION) for word in line.text.lower().split()[after_hyphen:]])
            after_hyphen = line.text.endswith("-")

    def spell(self, lines: list[Line]) -> tuple[str | None, str, tuple[Word, ...]]:
        """The marker, the text after it, and its words."""
        marker, rest = split_marker(lines[0].text)
        skip = len(lines[0].text) - len(rest)
        text = ""
        words: list[Word] = []
        for line in lines:
            for index, (gap, piece, token) in enumerate(_pieces(line, skip)):
                if text and not index:
                    text, gap = self._joint(text, piece)
                    words[-1] = words[-1]._replace(end=len(text))
                text += gap + piece if text else piece
                words.append(Word(len(text) - len(piece), len(text), token.box))
            skip = 0
        return marker, text, tuple(words)

    def _joint(self, text: str, following: str) -> tuple[str, str]:
        stem, rest = text[-80:-1].rpartition(" ")[2].lstrip(PUNCTUATION), following.rstrip(PUNCTUATION)
        if not (text.endswith("-") and stem[-1:].isalnum()):
            return text, " "
        if (whole := (stem + rest).lower()) in self.seen and f"{stem}-{rest}".lower() not in self.seen:
            return (text[:-1] if whole.isalpha() else text), ""
        if CONJUNCTION.fullmatch(rest):
            return text, " "
        return (text if self._keeps_hyphen(stem, rest) else text[:-1]), ""

    def _keeps_hyphen(self, stem: str, rest: str) -> bool:
        if not (SYLLABLES.fullmatch(stem) and rest[:1].islower()) or PREFIX.fullmatch(stem):
            return True
        are_words = min(len(stem), len(rest)) > 3 and {stem.lower(), rest} <= self.seen
        return are_words or f"{stem}-{rest}".lower() in self.seen


def _pieces(line: Line, skip: int) -> list[tuple[str, str, Token]]:
    """Each token's text and the space before it, less the first `skip` characters of the line and any leader dots."""
    text = line.text
    if skip or ".." in text or ". ." in text or "…" in text or "··" in text:
        text = "\0" * skip + LEADERS.sub(lambda dots: "\0" * len(dots[0]), text[skip:])
    pieces = []
    end, cut = 0, False
    for gap, token in zip(line.gaps, line.tokens, strict=True):
        start, end = end + len(gap), end + len(gap) + len(token.text)
        piece = text[start:end]
        gap = " " if gap or cut or piece[0] == "\0" else ""
        if cut := "\0" in piece:
            piece = " ".join(piece.replace("\0", " ").split())
        if piece:
            pieces.append((gap, piece, token))
    return pieces
