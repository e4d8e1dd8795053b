"""Pages without usable text, read by OCR. Whatever it leaves in doubt is a fault of the page."""

import math
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from statistics import fmean, median
from typing import NamedTuple

import numpy as np
import pypdfium2 as pdfium

from jobs.reading.pdf.bitmaps import Scan
from jobs.reading.pdf.leaves import Area, Frame, Leaf, Token
from jobs.reading.pdf.tesseract import Recognised, Tesseract
from schemas.errors import KvarnError

BLANK = 0.0001  # the share of a page that specks of dust may cover
FEWEST_WORDS = 15
SURE = 80
DOUBTFUL = 50
MOST_UNREAD_INK = 0.25


class Attempt(NamedTuple):
    scan: Scan
    rules: list[Area]
    words: list[Recognised]

    @property
    def confidence(self) -> float:
        """Tesseract also reads lines that run down the page, but their boxes cannot be laid out."""
        long = [word for word in self.words if len(word.text) > 3]
        return fmean([word.confidence * (word.area.width > word.area.height) for word in long] or [0])


class Scanner:
    def __init__(self, cache: Path) -> None:
        self.cache = cache

    def read(self, page: pdfium.PdfPage, printed: Leaf) -> Leaf:
        """The few words of `printed` stand, and OCR adds the rest."""
        scan = Scan(page, Frame(printed.frame.page, printed.frame.crop, math.radians(page.get_rotation())))
        if scan.share_outside([_in_pixels(token, scan) for token in printed.tokens]) * np.mean(scan.ink) < BLANK:
            return Leaf(printed.frame, printed.tokens)
        try:
            attempt = self._best_attempt(page, scan)
        except KvarnError as error:
            return Leaf(printed.frame, printed.tokens, faults=[f"The page needs OCR, and was not read: {error}"])
        fault = _fault(attempt)
        tokens = _tokens(attempt, DOUBTFUL if attempt.confidence < SURE else 0)
        if len(tokens) < 2 * len(printed.tokens):
            return Leaf(
                printed.frame, printed.tokens, printed.rules, printed.pictures, [] if printed.pictures else fault
            )
        return Leaf(attempt.scan.frame, _beside(printed, tokens, attempt.scan), attempt.rules, [], fault, bool(tokens))

    @cached_property
    def _tesseract(self) -> Tesseract | KvarnError:
        """A download that fails is tried once for the file, and not for each page."""
        try:
            return Tesseract(self.cache)
        except KvarnError as error:
            return error

    def _best_attempt(self, page: pdfium.PdfPage, scan: Scan) -> Attempt:
        tesseract = self._tesseract
        if isinstance(tesseract, KvarnError):
            raise tesseract.with_traceback(None)
        first = _attempt(tesseract, page, scan)
        if first.confidence >= SURE or not (turns := tesseract.quarter_turns(scan.bitmap, scan.dpi)):
            return first
        second = _attempt(tesseract, page, _turned(page, scan, turns * math.pi / 2))
        return max(first, second, key=lambda attempt: attempt.confidence)


def _turned(page: pdfium.PdfPage, scan: Scan, angle: float) -> Scan:
    return Scan(page, Frame(scan.frame.page, scan.frame.crop, scan.frame.angle + angle)) if angle else scan


def _attempt(tesseract: Tesseract, page: pdfium.PdfPage, scan: Scan) -> Attempt:
    level = _turned(page, scan, scan.slant())
    rules = level.take_rules()
    return Attempt(level, rules, tesseract.words(level.bitmap, level.dpi))


def _fault(attempt: Attempt) -> list[str]:
    sure = [word.area for word in attempt.words if word.confidence >= DOUBTFUL]
    if len(sure) < FEWEST_WORDS or attempt.scan.share_outside(sure) > MOST_UNREAD_INK:
        return ["A picture was not read, but for any words that OCR found in it. Look at the page."]
    return ["OCR is unsure of the text. Look at the page."] if attempt.confidence < SURE else []


def _tokens(attempt: Attempt, least_confidence: float) -> list[Token]:
    """The size that OCR finds varies from line to line, so all that are near the usual one are given that."""
    scan, tokens = attempt.scan, []
    usual = median([word.size for word in attempt.words] or [0])
    for word in attempt.words:
        if word.confidence >= least_confidence:
            size = (usual if 0.75 < word.size / usual < 1.25 else word.size) / scan.scale
            edges, level = scan.in_points(word.area).edges, word.baseline / scan.scale - 0.3 * size
            tokens.append(Token(*edges, word.text, level, max(round(size), 1), scan.frame.box(*edges)))
    return tokens


def _in_pixels(token: Token, scan: Scan) -> Area:
    return Area(*(max(edge, 0) * scan.scale for edge in scan.frame.upright(*token.box[1:])))


def _beside(printed: Leaf, recognised: list[Token], scan: Scan) -> list[Token]:
    """Where the file has the words itself, as in a stamped header, they replace those of OCR."""
    own = []
    for token in printed.tokens:
        left, top, right, bottom = scan.frame.upright(*token.box[1:])
        turned = token.turned or abs(math.remainder(scan.frame.angle - printed.frame.angle, math.tau)) > 0.2
        own.append(
            replace(token, left=left, top=top, right=right, bottom=bottom, level=(top + bottom) / 2, turned=turned)
        )
    return own + [token for token in recognised if not any(word.holds(token) for word in own)]
