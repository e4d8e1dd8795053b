"""The words of a page's text layer."""

import ctypes
import math
import re
from collections import Counter, deque
from collections.abc import Iterator
from itertools import repeat
from statistics import median
from typing import NamedTuple

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw
from numpy.typing import NDArray

from jobs.cleaning.characters import one_line
from jobs.reading.pdf.leaves import Edges, Frame, Token, around, usual_size
from schemas.errors import BadInputError
from schemas.papers import Box

MAX_CHARACTERS = 200_000
QUARTER = math.pi / 2
ASKEW = math.radians(8)

# pdfium marks a hyphen at a line's end with U+FFFE or U+0002, and gives no line break after it.
WORD = re.compile(r"[^\s\u200b\ufeff\ufffe\x02]+[\ufffe\x02]?|[\ufffe\x02]")
BOLD = re.compile(rb"bold|black|heavy|demi|cmbx|-bd|-medi$", re.IGNORECASE)
DINGBATS = re.compile(rb"dings|dingbats", re.IGNORECASE)
PRIVATE = re.compile(r"[\ue000-\uf8ff]")
UNMAPPED = re.compile(r"[\x00\x01\x03-\x08\x0e-\x1f\x7f-\x9f\ue000-\uf8ff\ufffd]")
LIGATURES = dict(zip("ﬀﬁﬂﬃﬄﬅﬆ", ["ff", "fi", "fl", "ffi", "ffl", "st", "st"], strict=True))
PLAIN = str.maketrans(LIGATURES | dict.fromkeys("\ufffe\x02\u2010", "-"))
SYMBOL_FONT = str.maketrans("\uf0a3\uf0b3\uf0b1\uf0b0\uf0b4\uf06d\uf02d\uf03c\uf03e\uf03d\uf025", "≤≥±°×µ-<>=%")

# Called for every character, so it takes bare addresses, which ctypes need not convert.
_loose_box = ctypes.PYFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_int, ctypes.c_void_p)(
    ctypes.cast(raw.FPDFText_GetLooseCharBox, ctypes.c_void_p).value or 0
)


class Font(NamedTuple):
    bold: bool = False
    dingbats: bool = False
    symbol: bool = False


class Printed(NamedTuple):
    """A word in the page's own coordinates. `x` and `y` are on its baseline."""

    text: str
    box: Box
    x: float
    y: float
    angle: float
    size: float
    bold: bool
    spaced: bool


class TextLayer(NamedTuple):
    """It is `garbled` where the fonts do not say which letters they show."""

    frame: Frame
    tokens: list[Token]
    garbled: bool


def text_layer(page: pdfium.PdfPage, number: int) -> TextLayer:
    textpage, crop = page.get_textpage(), page.get_bbox()
    text = _characters(textpage)
    words = [word for word in _words(textpage, text, number) if word.text and _is_shown(word.box, crop)]
    frame = Frame(number, crop, _direction(words) if words else page.get_rotation() / 90 * QUARTER)
    return TextLayer(frame, _without_watermarks(list(_tokens(words, frame)), words), _is_garbled(text))


def _characters(textpage: pdfium.PdfTextPage) -> str:
    """One character for each of pdfium's indices."""
    count = textpage.count_chars()
    if count > MAX_CHARACTERS:
        raise BadInputError(f"it has over {MAX_CHARACTERS:,} characters")
    text: str = textpage.get_text_range() if count else ""
    if len(text) == count:
        return text
    return "".join(chr(min(raw.FPDFText_GetUnicode(textpage.raw, index), 0x10FFFF)) for index in range(count))


def _is_garbled(text: str) -> bool:
    marks = re.sub(r"[\s._\u200b…-]+", "", text)
    unmapped, legible = len(UNMAPPED.findall(marks)), sum(map(str.isalnum, marks))
    return len(marks) > 60 and (unmapped > 0.15 * len(marks) or legible < 0.5 * len(marks))


def _words(textpage: pdfium.PdfTextPage, text: str, number: int) -> Iterator[Printed]:
    handle, boxes = textpage.raw, _character_boxes(textpage, len(text))
    spans = list(_spans(text, boxes))
    fonts: dict[bytes, Font] = {}
    matrix, x, y = raw.FS_MATRIX(), ctypes.c_double(), ctypes.c_double()
    previous, font, angle, size = b"", Font(), 0.0, 0.0
    for (start, end), edges in zip(spans, _word_boxes(spans, boxes), strict=True):
        run = raw.FPDFText_GetTextObject(handle, start)
        if bytes(run) != previous:
            previous, font = bytes(run), _font(run, fonts)
            raw.FPDFText_GetMatrix(handle, start, matrix)
            angle = math.atan2(matrix.b, matrix.a)
            size = raw.FPDFText_GetFontSize(handle, start) * math.hypot(matrix.c, matrix.d)
        raw.FPDFText_GetCharOrigin(handle, start, x, y)
        word, spaced = _spelt(text[start:end], font), text[start - 1] in " \xa0"
        shown = round(size if size > 2 else max(edges[3] - edges[1], 1), 1)  # Type 3 fonts have a scale of their own
        yield Printed(word, Box(number, *edges), x.value, y.value, angle, shown, font.bold, spaced)


def _character_boxes(textpage: pdfium.PdfTextPage, count: int) -> NDArray[np.float32]:
    """Left, top, right and bottom, with a spare row at the end."""
    boxes = np.zeros((count + 1, 4), np.float32)
    rows = range(boxes.ctypes.data, boxes.ctypes.data + boxes.nbytes, boxes.strides[0])
    deque(map(_loose_box, repeat(ctypes.cast(textpage.raw, ctypes.c_void_p).value), range(count), rows), maxlen=0)
    return np.nan_to_num(boxes, posinf=0, neginf=0)


def _spans(text: str, boxes: NDArray[np.float32]) -> Iterator[tuple[int, int]]:
    """A word also ends where the next character stands far off, as in the next cell."""
    left, top, right, bottom = boxes.T
    apart = np.maximum.reduce(
        [left[1:] - right[:-1], left[:-1] - right[1:], bottom[1:] - top[:-1], bottom[:-1] - top[1:]]
    )
    jumps = (apart > 0.6 * np.maximum(top - bottom, right - left)[:-1]).tobytes()
    for word in WORD.finditer(text):
        start, end = word.span()
        while jump := jumps.find(1, start, end - 1) + 1:
            yield start, jump
            start = jump
        yield start, end


def _word_boxes(spans: list[tuple[int, int]], boxes: NDArray[np.float32]) -> list[list[float]]:
    bounds = np.array(spans, np.intp).ravel()
    least, most = np.minimum.reduceat(boxes, bounds)[::2], np.maximum.reduceat(boxes, bounds)[::2]
    edges: list[list[float]] = np.hstack([least[:, [0, 3]], most[:, [2, 1]]]).tolist()
    return edges


def _font(run: raw.FPDF_PAGEOBJECT, known: dict[bytes, Font]) -> Font:
    handle = raw.FPDFTextObj_GetFont(run)
    if bytes(handle) not in known:
        buffer = ctypes.create_string_buffer(256)
        raw.FPDFFont_GetBaseFontName(handle, buffer, len(buffer))
        name = buffer.value
        known[bytes(handle)] = Font(bool(BOLD.search(name)), bool(DINGBATS.search(name)), b"Symbol" in name)
    font = known[bytes(handle)]
    outlined = raw.FPDFTextObj_GetTextRenderMode(run) == raw.FPDF_TEXTRENDERMODE_FILL_STROKE
    return font._replace(bold=True) if outlined else font


def _spelt(word: str, font: Font) -> str:
    if font.dingbats and word[0] < "\u2000":
        word = "•" + word[1:]
    if word.isascii() and word.isprintable():
        return word
    word = word.encode("utf-16", "surrogatepass").decode("utf-16", "ignore").translate(PLAIN)
    if font.symbol:
        word = word.translate(SYMBOL_FONT)
    if PRIVATE.match(word):
        word = "•" + word[1:]
    return one_line(word[:-1] + "-" if word.endswith("\xad") else word)


def _is_shown(box: Box, crop: Edges) -> bool:
    return box.right >= crop[0] and box.top >= crop[1] and box.left <= crop[2] and box.bottom <= crop[3]


def _direction(words: list[Printed]) -> float:
    """That of most words, with the slant that the text layer of a scan may have."""
    quarter = Counter(round(word.angle / QUARTER) % 4 for word in words).most_common(1)[0][0] * QUARTER
    slants = [slant for word in words if abs(slant := math.remainder(word.angle - quarter, math.tau)) < ASKEW]
    return quarter + median(slants or [0.0])


def _tokens(words: list[Printed], frame: Frame) -> Iterator[Token]:
    last: Token | None = None
    for word in words:
        left, top, right, bottom = frame.upright(*word.box[1:])
        turned = abs(math.remainder(word.angle - frame.angle, math.tau)) > ASKEW
        level = (top + bottom) / 2 if turned else frame.depth(word.x, word.y) - 0.3 * word.size
        token = Token(left, top, right, bottom, word.text, level, word.size, word.box, word.bold, word.spaced, turned)
        if turned and last and last.turned and _distance(last, token) < token.size == last.size:
            last.text += " " + token.text
            last.left, last.top, last.right, last.bottom = around([last, token])
            last.box = frame.box(*last.edges)
        else:
            yield (last := token)


def _distance(one: Token, other: Token) -> float:
    return max(one.left - other.right, other.left - one.right, one.top - other.bottom, other.top - one.bottom)


def _without_watermarks(tokens: list[Token], words: list[Printed]) -> list[Token]:
    """A watermark is large, and lies aslant or across other text."""
    large = 2 * usual_size(tokens)
    aslant = {word.size for word in words if word.size > large and abs(math.remainder(word.angle, QUARTER)) > ASKEW}

    def is_watermark(mark: Token) -> bool:
        if mark.turned:
            return mark.size in aslant
        return mark.size > 1.5 * large and len(mark.text) > 2 and sum(map(mark.holds, tokens)) > 3

    return [token for token in tokens if token.size <= large or not is_watermark(token)]
