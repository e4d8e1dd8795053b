"""Pages without usable text, read by OCR. Whatever it leaves in doubt is a fault of the page."""

import math
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import pypdfium2 as pdfium

from jobs.cleaning.language import language_of
from jobs.reading.pdf.bitmaps import Scan
from jobs.reading.pdf.leaves import Area, Frame, Leaf, Token
from jobs.reading.pdf.lines import lines_of
from jobs.reading.pdf.recognition import FEWEST_WORDS, SURE, Recognition
from jobs.reading.pdf.tesseract import LANGUAGES, Tesseract
from schemas.errors import KvarnError

BLANK = 0.0001  # the share of a page that specks of dust may cover
WHOLE_PAGE = 0.65
CLEAN = 94
# Read with the letters of one of these languages, text in the other passes for it.
ALIKE = {"sv": "no", "no": "sv", "da": "no"}

PICTURE = "a picture was not read, but for any words that OCR found in it: look at the page"
UNSURE = "OCR is unsure of the text: look at the page"


class Scanner:
    """Reads in one language at a time, at first that of the page before. Several at once confuse å, ä and a."""

    def __init__(self, cache: Path) -> None:
        self.cache = cache
        self.language = "sv"
        self.is_settled = False

    def read(self, page: pdfium.PdfPage, printed: Leaf) -> Leaf:
        """The few words of `printed` stand, and OCR adds the rest."""
        scan = Scan(page, Frame(printed.frame.page, printed.frame.crop, math.radians(page.get_rotation())))
        if scan.share_outside(_places(printed, scan.frame, scan.scale)) * scan.ink.mean() < BLANK:
            return replace(printed, pictures=[])
        try:
            found = self._in_its_language(self._upright(page, scan))
        except KvarnError as error:
            return replace(printed, pictures=[], faults=[f"the page needs OCR, and was not read: {error}"])
        known = _places(printed, found.scan.frame, 1)
        tokens = [token for token in found.tokens() if not any(place.holds(token) for place in known)]
        if printed.tokens and len(tokens) < FEWEST_WORDS:
            return printed if printed.pictures else replace(printed, faults=[PICTURE])
        is_figure = 0 < printed.frame.share(area for area, _ in printed.pictures) < WHOLE_PAGE
        faults = [PICTURE] if is_figure or found.is_picture else [UNSURE] if found.is_unsure else []
        tokens += _stamps(printed, found.scan.frame)
        return Leaf(found.scan.frame, tokens, found.rules, faults=faults, scanned=bool(tokens))

    @cached_property
    def _fetched(self) -> Tesseract | KvarnError:
        """A download that fails is tried once for the file, and not for each page."""
        try:
            return Tesseract(self.cache)
        except KvarnError as error:
            return error

    @property
    def _tesseract(self) -> Tesseract:
        if isinstance(self._fetched, KvarnError):
            raise self._fetched.with_traceback(None)
        return self._fetched

    def _upright(self, page: pdfium.PdfPage, scan: Scan) -> Recognition:
        first = self._recognise(page, scan)
        if first.confidence >= SURE or not (turns := self._tesseract.quarter_turns(first.scan)):
            return first
        second = self._recognise(page, _turned(page, scan, turns * math.pi / 2))
        return max(first, second, key=lambda found: found.confidence)

    def _recognise(self, page: pdfium.PdfPage, scan: Scan) -> Recognition:
        level = _turned(page, scan, scan.slant())
        rules = level.take_rules()
        return Recognition(level, rules, self._tesseract.words(level, self.language))

    def _in_its_language(self, found: Recognition) -> Recognition:
        if len(found.words) < FEWEST_WORDS:
            return found
        guess = language_of(None, " ".join(word.text for word in found.words))
        languages = [guess] if guess in LANGUAGES and guess != self.language else []
        if guess in ALIKE and (languages or not self.is_settled) and found.confidence < CLEAN:
            languages.append(ALIKE[guess])
        self.is_settled = True
        for language in [language for language in languages if language != self.language]:
            again = found._replace(words=self._tesseract.words(found.scan, language))
            if again.confidence > found.confidence:
                found, self.language = again, language
        return found


def _turned(page: pdfium.PdfPage, scan: Scan, angle: float) -> Scan:
    return Scan(page, Frame(scan.frame.page, scan.frame.crop, scan.frame.angle + angle)) if angle else scan


def _places(printed: Leaf, frame: Frame, scale: float) -> list[Area]:
    return [Area(*(max(edge, 0) * scale for edge in frame.upright(*token.box[1:]))) for token in printed.tokens]


def _stamps(printed: Leaf, frame: Frame) -> list[Token]:
    """On a scan that had to be turned, the lines that were stamped on it afterwards stand apart."""
    if abs(math.remainder(frame.angle - printed.frame.angle, math.tau)) < math.pi / 4:
        return printed.tokens
    stamps = []
    for line in lines_of(printed.tokens):
        box = printed.frame.box(*line.edges)
        place = Area(*frame.upright(*box[1:]))
        stamps.append(Token(*place.edges, " ".join(line.text.split()), place.top, line.size, box, turned=True))
    return stamps
