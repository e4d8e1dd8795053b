"""The text that a page shows, turned upright, in ordinary characters and without watermarks."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from statistics import median

import numpy as np
import pypdfium2 as pdfium

from jobs.cleaning.characters import one_line
from jobs.reading.pdf.glyphs import Font, Glyphs, Run
from jobs.reading.pdf.leaves import Frame, Leaf, Token, around, usual_size
from schemas.papers import Box

QUARTER = math.pi / 2
ASKEW = math.radians(8)
FIRST_COMBINING = "\u0300"

PRIVATE = re.compile(r"[\ue000-\uf8ff]")
LIGATURES = dict(zip("ﬀﬁﬂﬃﬄﬅﬆ", ["ff", "fi", "fl", "ffi", "ffl", "st", "st"], strict=True))
PLAIN = str.maketrans(LIGATURES | dict.fromkeys("\ufffe\x02\u2010", "-"))
SYMBOL_FONT = str.maketrans("\uf0a3\uf0b3\uf0b1\uf0b0\uf0b4\uf06d\uf02d\uf03c\uf03e\uf03d\uf025", "≤≥±°×µ-<>=%")

# Alone before a space, such a character is a bullet.
UNMAPPED = re.compile(r"[\x00\x01\x03-\x08\x0e-\x1f\x7f-\x9f\ue000-\uf8ff\ufffd](?!\s)")
MOST_UNMAPPED = 20


def text_layer(page: pdfium.PdfPage, number: int) -> tuple[Leaf, bool]:
    """Also whether it is garbled, as it is where the fonts do not say which letters they show."""
    glyphs = Glyphs(page)
    angle = _direction(glyphs.runs) if glyphs.runs else math.radians(page.get_rotation())
    frame = Frame(number, page.get_bbox(), angle)
    leaf = Leaf(frame, _without_watermarks(_with_turned_runs(_tokens(glyphs, frame), frame), glyphs.runs))
    unmapped = len(UNMAPPED.findall(glyphs.text))
    if unmapped > MOST_UNMAPPED:
        leaf.faults.append("some characters are in a font that does not name them: look at the page")
    return leaf, unmapped > max(MOST_UNMAPPED, 0.07 * len(glyphs.text)) or _is_scrambled(glyphs.text)


def _is_scrambled(text: str) -> bool:
    """A third or more of the letters in real text are vowels, and a fifth by chance."""
    counts = np.bincount(np.frombuffer(text.encode("latin-1", "ignore").lower(), np.uint8), minlength=256)
    letters, vowels = counts[ord("a") : ord("z") + 1].sum(), counts[list("aeiouyåäöæø".encode("latin-1"))].sum()
    signs = counts[list(b"!\"#$%&'*+<=>?@[\\]^`{|}~")]
    return bool((letters > 300 and vowels < 0.23 * letters) or signs.sum() - signs.max() > max(100, letters))


def _direction(runs: list[Run]) -> float:
    """That of most words, with the slant that the text layer of a scan may have."""
    angles = Counter([run.angle for run in runs])
    quarters = Counter[int]()
    for angle, count in angles.items():
        quarters[round(angle / QUARTER) % 4] += count
    quarter = quarters.most_common(1)[0][0] * QUARTER
    slants = [slant for angle in angles.elements() if abs(slant := math.remainder(angle - quarter, math.tau)) < ASKEW]
    return quarter + median(slants or [0.0])


def _tokens(glyphs: Glyphs, frame: Frame) -> Iterator[Token]:
    """What lies outside the crop box is left out, unless it is the rest of a line that runs over the edge."""
    text, previous = glyphs.text, None
    last: Token | None = None
    upright = np.column_stack(frame.upright(*glyphs.boxes.T.astype(float))).tolist()
    words = zip(glyphs.spans, glyphs.boxes.tolist(), upright, glyphs.runs, strict=True)
    for (start, end), box, (left, top, right, bottom), run in words:
        if run is not previous:
            previous, level = run, frame.depth(run.x, run.y) - 0.3 * run.size
            turned = abs(math.remainder(run.angle - frame.angle, math.tau)) > ASKEW
        word, spaced = _spelt(text[start:end], run.font), text[start - 1] in " \xa0"
        is_shown = right >= 0 and bottom >= 0 and left <= frame.width and top <= frame.height
        if word and (is_shown or (last and abs(left - last.right) + abs(level - last.level) < run.size)):
            place = Box(frame.page, *box)
            yield (last := Token(left, top, right, bottom, word, level, run.size, place, run.font.bold, spaced, turned))


def _spelt(word: str, font: Font) -> str:
    if font.dingbats and word[0] < "\u2000":
        word = "•" + word[1:]
    if word.isprintable() and (word.isascii() or max(word) < FIRST_COMBINING):
        return word
    word = word.encode("utf-16", "surrogatepass").decode("utf-16", "ignore").translate(PLAIN)
    if font.symbol:
        word = word.translate(SYMBOL_FONT)
    if PRIVATE.match(word):
        word = "•" + word[1:]
    return one_line(word[:-1] + "-" if word.endswith("\xad") else word)


def _with_turned_runs(tokens: Iterator[Token], frame: Frame) -> list[Token]:
    joined: list[Token] = []
    for token in tokens:
        if token.turned and joined and _follows(last := joined[-1], token):
            last.text += " " + token.text
            last.left, last.top, last.right, last.bottom = around([last, token])
            last.box = frame.box(*last.edges)
        else:
            joined.append(token)
        if token.turned:
            joined[-1].level = (joined[-1].top + joined[-1].bottom) / 2
    return joined


def _follows(last: Token, token: Token) -> bool:
    apart = max(last.left - token.right, token.left - last.right, last.top - token.bottom, token.top - last.bottom)
    return last.turned and token.size == last.size and apart < token.size


def _without_watermarks(tokens: list[Token], runs: list[Run]) -> list[Token]:
    """A watermark is large, and lies aslant or across other text."""
    large = 2 * usual_size(tokens)
    aslant = {run.size for run in runs if run.size > large and abs(math.remainder(run.angle, QUARTER)) > ASKEW}

    def is_watermark(mark: Token) -> bool:
        if mark.turned:
            return mark.size in aslant
        covered = (token for token in tokens if token.size <= large and abs(token.level - mark.level) < mark.size / 3)
        return mark.size > 1.5 * large and len(mark.text) > 2 and any(map(mark.holds, covered))

    return [token for token in tokens if token.size <= large or not is_watermark(token)]
