"""The words of a page as pdfium has them: in the file's order, and in the page's own coordinates."""

import ctypes
import math
import re
from collections import deque
from collections.abc import Callable, Iterator
from itertools import repeat
from typing import NamedTuple

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw
from numpy.typing import NDArray

from schemas.errors import BadInputError

MAX_CHARACTERS = 200_000
FARTHEST = 100_000  # points. The largest page has 14,400

# pdfium marks a hyphen at a line's end with U+FFFE or U+0002, and gives no line break after it.
WORD = re.compile(r"[^\s\u200b\ufeff\ufffe\x02]+[\ufffe\x02]?|[\ufffe\x02]")
BOLD = re.compile(rb"bold|black|heavy|demi|cmbx|-bd|-medi$", re.IGNORECASE)
DINGBATS = re.compile(rb"dings|dingbats", re.IGNORECASE)

Boxes = NDArray[np.float32]


def _bare(function: Callable[..., object], result: type, *more: type) -> Callable[..., int]:
    """For a call that is made for every character or word: bare addresses need no conversion."""
    address = ctypes.cast(function, ctypes.c_void_p).value  # type: ignore[arg-type]
    return ctypes.PYFUNCTYPE(result, ctypes.c_void_p, ctypes.c_int, *more)(address or 0)


_loose_box = _bare(raw.FPDFText_GetLooseCharBox, ctypes.c_int, ctypes.c_void_p)
_text_object = _bare(raw.FPDFText_GetTextObject, ctypes.c_size_t)


class Font(NamedTuple):
    bold: bool
    dingbats: bool
    symbol: bool


class Run(NamedTuple):
    """Characters that are set in one go. `x` and `y` are on their baseline."""

    x: float
    y: float
    angle: float
    size: float
    font: Font


class Glyphs:
    """Word n is `text[start:end]` for `spans[n]`, and has `boxes[n]` (left, bottom, right, top) and `runs[n]`."""

    def __init__(self, page: pdfium.PdfPage) -> None:
        self._page = page.get_textpage()
        self._address = ctypes.cast(self._page.raw, ctypes.c_void_p).value
        self._fonts: dict[bytes, Font] = {}
        self.text = self._characters()
        characters = self._character_boxes()
        self.spans = list(_spans(self.text, characters))
        self.boxes = _word_boxes(self.spans, characters)
        self.runs = list(self._runs())

    def _characters(self) -> str:
        """One character for each of pdfium's indices."""
        count = self._page.count_chars()
        if count > MAX_CHARACTERS:
            raise BadInputError(f"it has over {MAX_CHARACTERS:,} characters")
        text: str = self._page.get_text_range() if count else ""
        if len(text) == count:
            return text
        return "".join(chr(min(raw.FPDFText_GetUnicode(self._page.raw, index), 0x10FFFF)) for index in range(count))

    def _character_boxes(self) -> Boxes:
        """Left, top, right and bottom, with a spare row at the end."""
        boxes = np.zeros((len(self.text) + 1, 4), np.float32)
        rows = range(boxes.ctypes.data, boxes.ctypes.data + boxes.nbytes, boxes.strides[0])
        deque(map(_loose_box, repeat(self._address), range(len(self.text)), rows), maxlen=0)
        return np.nan_to_num(boxes, posinf=0, neginf=0).clip(-FARTHEST, FARTHEST)

    def _runs(self) -> Iterator[Run]:
        handle, previous = self._page.raw, None
        matrix, x, y = raw.FS_MATRIX(), ctypes.c_double(), ctypes.c_double()
        for index, (start, _) in enumerate(self.spans):
            if (current := _text_object(self._address, start)) != previous:
                raw.FPDFText_GetMatrix(handle, start, matrix)
                raw.FPDFText_GetCharOrigin(handle, start, x, y)
                size = abs(raw.FPDFText_GetFontSize(handle, start)) * math.hypot(matrix.c, matrix.d)
                if not 2 < size < 2000:  # Type 3 fonts have a scale of their own
                    size = max(float(self.boxes[index, 3] - self.boxes[index, 1]), 1)
                font = self._font(raw.FPDFText_GetTextObject(handle, start))
                place = x.value, y.value, math.atan2(matrix.b, matrix.a)
                left, level, angle = place if math.isfinite(sum(place)) else (0, 0, 0)
                previous, run = current, Run(left, level, angle, round(size, 1), font)
            yield run

    def _font(self, text: raw.FPDF_PAGEOBJECT) -> Font:
        handle = raw.FPDFTextObj_GetFont(text)
        if not (font := self._fonts.get(bytes(handle))):
            buffer = ctypes.create_string_buffer(256)
            raw.FPDFFont_GetBaseFontName(handle, buffer, len(buffer))
            name = buffer.value
            font = Font(bool(BOLD.search(name)), bool(DINGBATS.search(name)), b"Symbol" in name)
            self._fonts[bytes(handle)] = font
        is_thickened = raw.FPDFTextObj_GetTextRenderMode(text) == raw.FPDF_TEXTRENDERMODE_FILL_STROKE
        return font._replace(bold=True) if is_thickened else font


def _spans(text: str, boxes: Boxes) -> Iterator[tuple[int, int]]:
    """A word also ends where the next character stands far off, as in the next cell, or is a footnote mark."""
    (left, top, right, bottom), (next_left, next_top, next_right, next_bottom) = boxes[:-1].T, boxes[1:].T
    apart = np.maximum.reduce([next_left - right, left - next_right, next_bottom - top, bottom - next_top])
    height, rise = top - bottom, next_bottom - bottom
    is_raised = (rise > 0.2 * height) & (rise < 0.75 * height) & (next_top - next_bottom < 0.85 * height)
    jumps = ((apart > 0.6 * np.maximum(height, right - left)) | is_raised).tobytes()
    for word in WORD.finditer(text):
        start, end = word.span()
        while jump := jumps.find(1, start, end - 1) + 1:
            yield start, jump
            start = jump
        yield start, end


def _word_boxes(spans: list[tuple[int, int]], boxes: Boxes) -> Boxes:
    bounds = np.array(spans, np.intp).ravel()
    least, most = np.minimum.reduceat(boxes, bounds)[::2], np.maximum.reduceat(boxes, bounds)[::2]
    return np.hstack([least[:, [0, 3]], most[:, [2, 1]]])
